"""Named, numbered models: a user's own store laid over the built-in ones."""

import logging
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Device, ModelIdentity
from atomunc_store.bundle import Bundle
from atomunc_store.errors import DamagedBundle, ModelNotFound, UnsupportedFormat
from atomunc_store.lineage import Lineage
from atomunc_store.manifest import Manifest
from atomunc_store.names import check_name, parse_reference
from atomunc_store.objects import Objects
from atomunc_store.packing import load_model, pack, unpack
from atomunc_store.settings import read_settings
from atomunc_store.shelf import Shelf

if TYPE_CHECKING:
    from atomunc_core.model import Model

BUILT_IN_FOLDER = Path(__file__).parent / "builtin"

logger = logging.getLogger("atomunc.store")


class ModelStore:
    """A reference is NAME, for the promoted version, or NAME@3.

    `location` is a folder or a URL; None means ATOMUNC_STORE, else a per-user folder. Opening
    BUILT_IN_FOLDER itself is how built-in models are published.
    """

    def __init__(
        self, location: str | PathLike[str] | None = None, *, built_in: Path = BUILT_IN_FOLDER
    ) -> None:
        settings = read_settings()
        objects = Objects(fspath(location or settings.store), settings.s3_instance_credentials)
        self.location = objects.location
        self._own = Shelf(objects)
        is_built_in = objects.folder is not None and objects.folder.resolve() == built_in.resolve()
        self._built_in = self._own if is_built_in else Shelf(Objects(str(built_in)))
        self._may_be_misspelt = bool(location) or "store" in settings.model_fields_set

    def names(self) -> list[str]:
        return sorted({*self._own.names(), *self._built_in.names()})

    def versions(self, name: str) -> list[int]:
        return list(self._lineage(name).shelves())

    def resolve(self, reference: str) -> ModelIdentity:
        """Reads no weights, so it is cheap enough to poll."""
        return self.manifest(reference).identity

    def manifest(self, reference: str) -> Manifest:
        return self._find(reference)[1]

    def read(self, reference: str) -> Bundle:
        shelf, manifest = self._find(reference)
        return unpack(manifest, shelf.weights(manifest))

    def load(self, reference: str, device: Device = "cpu", threads: int = 1) -> "Model":
        shelf, manifest = self._find(reference)
        return load_model(unpack(manifest, shelf.weights(manifest)), manifest, device, threads)

    def verify(self, reference: str) -> ModelIdentity:
        """Check the checksums and replay the reference inputs, whatever the settings allow."""
        shelf, manifest = self._find(reference)
        load_model(unpack(manifest, shelf.weights(manifest)), manifest, strict=True)
        return manifest.identity

    def describe(self, reference: str) -> dict[str, Any]:
        shelf, manifest = self._find(reference)
        lineage = self._lineage(manifest.name)
        return {
            **manifest.describe(),
            "built_in": shelf is self._built_in,
            "promoted_version": lineage.promoted_if_readable(),
            "versions": list(lineage.shelves()),
        }

    def catalogue(self) -> list[dict[str, Any]]:
        """Every name's promoted version, described; one that cannot be read has an `error`."""
        entries = []
        for name in self.names():
            try:
                entries.append(self.describe(name))
            except (DamagedBundle, UnsupportedFormat, ModelNotFound) as error:
                entries.append({"name": name, "error": {"code": error.code, "message": str(error)}})
        return entries

    def history(self, name: str) -> list[dict[str, Any]]:
        """Promotions and rollbacks, oldest first, as JSON values."""
        return self._lineage(name).history()

    def check_publishable(self, name: str) -> None:
        """Find what would stop `publish` before the time to train a model is spent."""
        check_name(name)
        self._own.objects.check_writable()
        for taken in (*self._own.objects.children(), *self._built_in.objects.children()):
            # Some file systems would take the two for one folder.
            if taken != name and taken.lower() == name.lower():
                raise InvalidRequest(
                    f"The store has {taken}, which differs from {name} only in case. "
                    "Use that spelling, or another name."
                )

    def publish(self, name: str, bundle: Bundle, promote: bool = False) -> ModelIdentity:
        """Add the next version. The first of a new name is its promoted one from the start."""
        self.check_publishable(name)
        manifest, weights = pack(name, bundle)
        self._own.add_weights(manifest, weights)
        lineage = self._lineage(name)
        # The manifest goes last and makes the version exist, so a killed writer leaves none.
        while True:
            version = max(lineage.next_version(), manifest.version + 1)
            manifest = manifest.model_copy(update={"version": version})
            if self._own.add_manifest(manifest):
                break
        if promote:
            lineage.promote(version)
        return manifest.identity

    def promote(self, reference: str) -> ModelIdentity:
        """Make NAME@V what NAME means, if it loads."""
        name, version = parse_reference(reference)
        lineage = self._lineage(name)
        if version is None:
            raise InvalidRequest(
                f"Say which version to promote, as {name}@V. It has {lineage.listed()}."
            )
        identity = self.load(reference).identity
        lineage.promote(version)
        return identity

    def rollback(self, name: str) -> ModelIdentity:
        """Undo the latest promotion that still stands, and return what is promoted now."""
        return self._lineage(name).roll_back(lambda v: self.load(f"{name}@{v}").identity)

    def _lineage(self, name: str) -> Lineage:
        if parse_reference(name)[1] is not None:
            raise InvalidRequest(f"Give the model's name alone here, not a version as in {name}.")
        return Lineage(name, self._own, self._built_in)

    def _find(self, reference: str) -> tuple[Shelf, Manifest]:
        name, version = parse_reference(reference)
        shelf, version = self._lineage(name).find(version)
        self._warn_once_if_absent()
        return shelf, shelf.manifest(name, version)

    def _warn_once_if_absent(self) -> None:
        """A misspelt folder would silently give the built-in model in place of the user's own."""
        folder = self._own.objects.folder
        if self._may_be_misspelt and folder is not None and not folder.exists():
            logger.warning("The store %s does not exist, so only built-in models are used.", folder)
        self._may_be_misspelt = False
