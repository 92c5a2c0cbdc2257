"""One name's versions, the user's and the built-in ones, and which of them is promoted."""

from collections.abc import Callable, Iterator
from typing import Any

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import ModelIdentity
from atomunc_store.errors import DamagedBundle, ModelNotFound
from atomunc_store.promotions import Promotion
from atomunc_store.shelf import Shelf

# A built-in starts at version 1 and users' own models of that name go on from 2. Its retrained
# versions are numbered from here, so that no release takes a number that a user's store has.
FIRST_RETRAINED_BUILT_IN = 1_000_001


class Lineage:
    """Holds no state: other processes publish and promote at any time."""

    def __init__(self, name: str, own: Shelf, built_in: Shelf) -> None:
        self.name = name
        self._own = own
        self._built_in = built_in

    def shelves(self) -> dict[int, Shelf]:
        """Where each version lies. The user's own wins, should a later release take its name."""
        found = {
            version: shelf
            for shelf in (self._built_in, self._own)
            for version in shelf.versions(self.name)
        }
        if not found:
            known = ", ".join(sorted({*self._own.names(), *self._built_in.names()})) or "none"
            raise ModelNotFound(f"There is no model named {self.name}. The store has: {known}.")
        return dict(sorted(found.items()))

    def find(self, version: int | None) -> tuple[Shelf, int]:
        """A version, or else the promoted one, and where it lies."""
        # The log goes first: whatever version it names was written before it.
        if version is None:
            version = self._own.promotion(self.name, self._last_entry()).version
        shelves = self.shelves()
        if version is None:
            version = self._first_promoted(shelves)
        if version not in shelves:
            raise ModelNotFound(f"{self.name} has no version {version}. It has {self.listed()}.")
        return shelves[version], version

    def listed(self) -> str:
        return ", ".join(map(str, self.shelves()))

    def next_version(self) -> int:
        # A deleted version's number stays taken while the log names it, or a new model would
        # be served without anyone having promoted it.
        logged = [entry.version for entry in self._entries() if entry and entry.version]
        own = self._own.versions(self.name)
        highest = max([*own, *(v for v in logged if v < FIRST_RETRAINED_BUILT_IN)], default=0)
        if self._own is self._built_in:
            return max(highest + 1, FIRST_RETRAINED_BUILT_IN) if highest else 1
        return max(highest, 1 if self._built_in.versions(self.name) else 0) + 1

    def promoted_if_readable(self) -> int | None:
        try:
            return self._version_of(self._own.promotion(self.name, self._last_entry()))
        except DamagedBundle:
            return None

    def history(self) -> list[dict[str, Any]]:
        return [
            {"action": "unreadable", "version": None, "at": None}
            if entry is None
            else {
                **entry.model_dump(mode="json", include={"action", "at"}),
                "version": self._version_of(entry),
            }
            for entry in self._entries()
        ]

    def promote(self, version: int) -> None:
        while True:
            last = self._last_entry()
            previous: int | None = last
            try:
                # A repeated command must not become a step that a rollback has to undo.
                if version == self._version_of(self._own.promotion(self.name, last)):
                    return
            except DamagedBundle:
                # Promoting is the way out of a damaged log.
                previous = None
            entry = Promotion(action="promote", version=version, previous=previous)
            if self._own.add_promotion(self.name, last + 1, entry):
                return

    def roll_back(self, check: Callable[[int], ModelIdentity]) -> ModelIdentity:
        """`check` raises for a version that could not be served, before anything is written."""
        while True:
            last = self._last_entry()
            previous = self._own.promotion(self.name, last).previous
            if previous is None:
                raise InvalidRequest(
                    f"{self.name} has no earlier promotion to return to. "
                    f"Promote one of its versions instead: {self.listed()}."
                )
            earlier = self._own.promotion(self.name, previous)
            identity = check(self._version_of(earlier))
            entry = Promotion(action="rollback", version=earlier.version, previous=earlier.previous)
            if self._own.add_promotion(self.name, last + 1, entry):
                return identity

    def _entries(self) -> Iterator[Promotion | None]:
        """The whole log, with None for a damaged entry."""
        for number in self._own.promotion_numbers(self.name):
            try:
                yield self._own.promotion(self.name, number)
            except DamagedBundle:
                yield None

    def _last_entry(self) -> int:
        return self._own.last_promotion_number(self.name)

    def _version_of(self, entry: Promotion) -> int:
        return self._first_promoted(self.shelves()) if entry.version is None else entry.version

    def _first_promoted(self, shelves: dict[int, Shelf]) -> int:
        # Before any promotion, a name means the user's own version 1 or else the newest built-in.
        # That needs no log entry, so a first version is never left waiting for one.
        if shelves.get(1) is self._own and self._own is not self._built_in:
            return 1
        return max((v for v, shelf in shelves.items() if shelf is self._built_in), default=1)
