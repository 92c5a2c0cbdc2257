"""Named, numbered models: a user's own store laid over the built-in ones."""

from os import PathLike, fspath
from pathlib import Path
from typing import Any

from atomunc_core.errors import InvalidRequest
from atomunc_core.model import Model
from atomunc_core.spec import Device, ModelIdentity
from atomunc_store.bundle import Bundle
from atomunc_store.errors import DamagedBundle, ModelNotFound
from atomunc_store.manifest import Manifest
from atomunc_store.names import check_name, parse_reference
from atomunc_store.objects import Objects
from atomunc_store.packing import checked_model, pack, unpack
from atomunc_store.promotions import Promotion
from atomunc_store.settings import read_settings
from atomunc_store.shelf import Shelf

BUILT_IN_FOLDER = Path(__file__).parent / "builtin"
# A built-in starts at version 1 and users' own models of that name go on from 2. Its retrained
# versions are numbered from here, so that no release takes a number that a user's store has.
FIRST_RETRAINED_BUILT_IN = 1_000_001


class ModelStore:
    """A reference is NAME, for the promoted version, or NAME@3.

    `location` is a folder or a URL; None means ATOMUNC_STORE, else a per-user folder. Opening
    BUILT_IN_FOLDER itself is how built-in models are published.
    """

    def __init__(
        self, location: str | PathLike[str] | None = None, *, built_in: Path = BUILT_IN_FOLDER
    ) -> None:
        self._settings = settings = read_settings()
        objects = Objects(fspath(location or settings.store), settings.s3_instance_credentials)
        self.location = objects.location
        self._own = Shelf(objects)
        is_built_in = objects.folder is not None and objects.folder.resolve() == built_in.resolve()
        self._built_in = self._own if is_built_in else Shelf(Objects(str(built_in)))

    def names(self) -> list[str]:
        return sorted({*self._own.names(), *self._built_in.names()})

    def versions(self, name: str) -> list[int]:
        return sorted(self._shelves(name))

    def resolve(self, reference: str) -> ModelIdentity:
        """Reads no weights, so it is cheap enough to poll."""
        return self.manifest(reference).identity

    def manifest(self, reference: str) -> Manifest:
        return self._find(reference)[1]

    def read(self, reference: str) -> Bundle:
        shelf, manifest = self._find(reference)
        return unpack(manifest, shelf.weights(manifest))

    def load(self, reference: str, device: Device = "cpu", threads: int = 1) -> Model:
        shelf, manifest = self._find(reference)
        allow_mismatch = self._settings.allow_replay_mismatch
        return checked_model(manifest, shelf.weights(manifest), device, threads, allow_mismatch)

    def verify(self, reference: str) -> ModelIdentity:
        """Check the checksums and replay the reference inputs, whatever the settings allow."""
        shelf, manifest = self._find(reference)
        checked_model(manifest, shelf.weights(manifest), "cpu", 1, allow_mismatch=False)
        return manifest.identity

    def describe(self, reference: str) -> dict[str, Any]:
        shelf, manifest = self._find(reference)
        shelves = self._shelves(manifest.name)
        return {
            **manifest.describe(),
            "built_in": shelf is self._built_in,
            "promoted_version": self._promoted(manifest.name, shelves),
            "versions": sorted(shelves),
        }

    def history(self, name: str) -> list[Promotion]:
        """Promotions and rollbacks, oldest first."""
        self._shelves(name)
        return [self._own.promotion(name, n) for n in self._own.promotion_numbers(name)]

    def check_publishable(self, name: str) -> None:
        """Find what would stop `publish` before the time to train a model is spent."""
        check_name(name)
        self._own.objects.prepare()
        for taken in self._own.objects.children():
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
        # The manifest goes last and makes the version exist, so a killed writer leaves none.
        while True:
            version = max(self._next_version(name), manifest.version + 1)
            manifest = manifest.model_copy(update={"version": version})
            if self._own.add_manifest(manifest):
                break
        if promote:
            self._record_promotion(manifest.identity)
        return manifest.identity

    def promote(self, reference: str) -> ModelIdentity:
        name, version = parse_reference(reference)
        if version is None:
            versions = _listed(self.versions(name))
            raise InvalidRequest(f"Say which version to promote, as {name}@V. It has {versions}.")
        identity = self.load(reference).identity
        self._record_promotion(identity)
        return identity

    def rollback(self, name: str) -> ModelIdentity:
        """Undo the latest promotion that still stands, and return what is promoted now."""
        if parse_reference(name)[1] is not None:
            raise InvalidRequest(
                f"A rollback takes a name alone. To go to {name}, promote that version."
            )
        while True:
            shelves = self._shelves(name)
            last = self._own.last_promotion_number(name)
            previous = self._own.promotion(name, last).previous
            if previous is None:
                raise InvalidRequest(
                    f"{name} has no earlier promotion to return to. "
                    f"Promote one of its versions instead: {_listed(sorted(shelves))}."
                )
            earlier = self._own.promotion(name, previous)
            version = earlier.version or self._unpromoted(name, shelves)
            identity = self.load(f"{name}@{version}").identity
            entry = Promotion(action="rollback", version=earlier.version, previous=earlier.previous)
            if self._own.add_promotion(name, last + 1, entry):
                return identity

    def _record_promotion(self, identity: ModelIdentity) -> None:
        name = identity.name
        while True:
            last = self._own.last_promotion_number(name)
            previous: int | None = last
            try:
                current = self._own.promotion(name, last).version
            except DamagedBundle:
                # Promoting is the way out of a damaged log.
                previous = None
            else:
                # A repeated command must not become a step that a rollback has to undo.
                if identity.version == (current or self._unpromoted(name, self._shelves(name))):
                    return
            entry = Promotion(action="promote", version=identity.version, previous=previous)
            if self._own.add_promotion(name, last + 1, entry):
                return

    def _next_version(self, name: str) -> int:
        highest = max(self._own.versions(name), default=0)
        if self._own is self._built_in:
            return max(highest + 1, FIRST_RETRAINED_BUILT_IN) if highest else 1
        return max(highest, 1 if self._built_in.versions(name) else 0) + 1

    def _find(self, reference: str) -> tuple[Shelf, Manifest]:
        name, version = parse_reference(reference)
        # The log is read before the versions, so a version that it names is always listed.
        if version is None:
            version = self._own.promotion(name, self._own.last_promotion_number(name)).version
        shelves = self._shelves(name)
        if version is None:
            version = self._unpromoted(name, shelves)
        if version not in shelves:
            raise ModelNotFound(
                f"{name} has no version {version}. It has {_listed(sorted(shelves))}."
            )
        return shelves[version], shelves[version].manifest(name, version)

    def _shelves(self, name: str) -> dict[int, Shelf]:
        """Where each version lies. The user's own wins, should a later release take its name."""
        parse_reference(name)
        found = {v: shelf for shelf in (self._built_in, self._own) for v in shelf.versions(name)}
        if not found:
            known = ", ".join(self.names()) or "none"
            raise ModelNotFound(f"There is no model named {name}. The store has: {known}.")
        return found

    def _promoted(self, name: str, shelves: dict[int, Shelf]) -> int:
        latest = self._own.promotion(name, self._own.last_promotion_number(name))
        return latest.version or self._unpromoted(name, shelves)

    def _unpromoted(self, name: str, shelves: dict[int, Shelf]) -> int:
        """What a name means before any promotion: its own first version, or the built-in."""
        if shelves.get(1) is self._own:
            return 1
        return max((v for v, shelf in shelves.items() if shelf is self._built_in), default=1)


def _listed(versions: list[int]) -> str:
    return ", ".join(map(str, versions))
