"""The record of one version. With its weights file, this is the durable format."""

from datetime import datetime
from importlib import metadata
from typing import Any

from atomunc_core.spec import ModelIdentity, ModelSpec, Record
from atomunc_store.bundle import Provenance
from atomunc_store.replay import Reference

_LIBRARIES = ("atomunc", "rdkit", "numpy", "onnxruntime", "torch")


class Manifest(Record):
    name: str
    version: int
    created: datetime
    # Covers the spec and the weights alone, so equal digests mean equal predictions.
    digest: str
    weights_checksum: str
    libraries: dict[str, str]
    provenance: Provenance
    spec: ModelSpec
    references: tuple[Reference, ...]

    @property
    def identity(self) -> ModelIdentity:
        return ModelIdentity(self.name, self.version, self.digest)

    def describe(self) -> dict[str, Any]:
        """What a user may want to know, as JSON values, without the long tables of numbers."""
        spec = self.spec.model_dump(
            mode="json", exclude={"targets": {"__all__": {"calibration": {"scores"}}}}
        )
        own = self.model_dump(
            mode="json", include={"name", "version", "digest", "created", "libraries", "provenance"}
        )
        return {**own, **spec}


def library_versions() -> dict[str, str]:
    """Of those that are installed: a serving environment has no torch."""
    return {
        name: distribution.version
        for name in _LIBRARIES
        for distribution in metadata.distributions(name=name)
    }
