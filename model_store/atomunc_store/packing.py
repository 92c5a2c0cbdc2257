"""From a bundle to a manifest and a weights file, and from those to a checked model."""

import logging
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load, save

from atomunc_core.spec import Device, ModelIdentity
from atomunc_store import replay
from atomunc_store.bundle import Bundle
from atomunc_store.documents import checksum, checksum_of_values
from atomunc_store.errors import DamagedBundle
from atomunc_store.manifest import Manifest, library_versions
from atomunc_store.settings import read_settings

if TYPE_CHECKING:
    from atomunc_core.model import Model

logger = logging.getLogger("atomunc.store")


def pack(name: str, bundle: Bundle) -> tuple[Manifest, bytes]:
    """The manifest, not yet numbered, and the weights file, tried out together."""
    # safetensors writes an array's memory as it lies, whatever the strides say.
    weights = save({key: np.asarray(array, order="C") for key, array in bundle.weights.items()})
    weights_checksum = checksum(weights)
    digest = checksum_of_values({"spec": bundle.spec.model_dump(), "weights": weights_checksum})
    identity = ModelIdentity(name, 0, digest)

    answers = replay.record(_build(bundle, identity))
    references = tuple(answer for answer in answers if answer is not None)
    if len(references) < len(answers):
        raise DamagedBundle(
            f"{name} gives no finite answer for an ordinary molecule, so it was not published. "
            "Check the labels for extreme values and train it again."
        )
    reloaded = _build(Bundle(bundle.spec, load(weights), bundle.provenance), identity)
    if difference := replay.first_difference(reloaded, references):
        raise DamagedBundle(f"{name} changed when saved, so it was not published: {difference}.")

    manifest = Manifest(
        name=name,
        version=identity.version,
        created=datetime.now(UTC).replace(microsecond=0),
        digest=digest,
        weights_checksum=weights_checksum,
        libraries=library_versions(),
        provenance=bundle.provenance,
        spec=bundle.spec,
        references=references,
    )
    return manifest, weights


def unpack(manifest: Manifest, weights: bytes) -> Bundle:
    return Bundle(manifest.spec, load(weights), manifest.provenance)


def load_model(
    bundle: Bundle,
    manifest: Manifest,
    device: Device = "cpu",
    threads: int = 1,
    *,
    strict: bool = False,
) -> "Model":
    """A model that has replayed its reference inputs. `strict` ignores the overriding setting."""
    model = _build(bundle, manifest.identity, device, threads)
    if difference := replay.first_difference(model, manifest.references):
        complaint = (
            f"{manifest.identity} no longer gives its recorded answers: {difference}. It was "
            f"exported with {_listed(manifest.libraries)}; this is {_listed(library_versions())}."
        )
        if strict or not read_settings().allow_replay_mismatch:
            raise DamagedBundle(
                f"{complaint} Install the earlier versions or train it again. To accept the "
                "changed answers, set ATOMUNC_ALLOW_REPLAY_MISMATCH=1."
            )
        logger.warning(complaint)
    return model


def _build(
    bundle: Bundle, identity: ModelIdentity, device: Device = "cpu", threads: int = 1
) -> "Model":
    # Imported late, so that a process which only lists or polls models never loads RDKit.
    from atomunc_core.model import Model

    return Model(bundle.spec, bundle.weights, identity, device=device, threads=threads)


def _listed(libraries: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in libraries.items())
