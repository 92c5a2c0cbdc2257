"""The queue in front of the workers: large requests are cut up and small ones merged."""

import asyncio
import bisect
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from atomunc_core.errors import AtomuncError
from atomunc_service.workers.messages import Part, Recipe, ServedModel

# Below this, a batch's fixed cost outweighs what another worker would save.
SMALLEST_CUT_ATOMS = 1_000
# How far down the queue to look for pieces that can share a batch.
LOOKAHEAD = 1_024


@dataclass(slots=True, eq=False)
class Piece:
    """A whole small request, or a slice of a large one."""

    model: ServedModel
    recipe: Recipe
    smiles: list[str | None]
    ids: list[bytes]
    atoms: int
    reply: asyncio.Future[Part | AtomuncError]
    alone: bool
    retried: bool = False
    turn: int = 0

    def settle(self, outcome: Part | AtomuncError) -> None:
        if not self.reply.done():
            self.reply.set_result(outcome)


def atom_bound(smiles: str | None) -> int:
    """An atom takes at least one character. Parsing for the true count is the workers' job."""
    return len(smiles) if smiles else 1


def cut(smiles: list[str | None], max_atoms: int, workers: int) -> Iterator[tuple[slice, int]]:
    """Even slices with their sizes, in a number that keeps every worker busy to the end."""
    ends = list(itertools.accumulate(map(atom_bound, smiles), initial=0))
    rounds = math.ceil(ends[-1] / (max_atoms * workers))
    count = max(
        math.ceil(ends[-1] / max_atoms), min(rounds * workers, ends[-1] // SMALLEST_CUT_ATOMS)
    )
    start = 0
    while start < len(smiles):
        even = bisect.bisect_left(ends, ends[start] + (ends[-1] - ends[start]) / max(count, 1))
        largest = bisect.bisect_right(ends, ends[start] + max_atoms) - 1
        stop = max(min(even, largest), start + 1)
        yield slice(start, stop), ends[stop] - ends[start]
        start, count = stop, count - 1


class FairQueue:
    """Serves requests as if each had an equal share of the workers, counted in atoms.

    A piece's turn is the clock at its arrival plus the atoms of its request up to and including
    itself (self-clocked fair queueing). So a single molecule goes ahead of the rest of a large
    batch, and a stream of single molecules moves the clock on until the batch is due again.
    """

    def __init__(self, max_atoms: int) -> None:
        self._max_atoms = max_atoms
        self._pieces: list[Piece] = []
        self._clock = 0

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def add(self, pieces: list[Piece]) -> None:
        """Queue the pieces of one request."""
        turn = self._clock
        for piece in pieces:
            piece.turn = turn = turn + piece.atoms
            bisect.insort(self._pieces, piece, key=lambda queued: queued.turn)

    def withdraw(self, pieces: list[Piece]) -> int:
        """Drop those that no worker has started, and count their molecules."""
        skipped = 0
        for piece in set(pieces).intersection(self._pieces):
            self._pieces.remove(piece)
            skipped += len(piece.smiles)
        return skipped

    def take(self) -> list[Piece]:
        """The piece that is due, with whatever is waiting and can share its batch."""
        first = self._pieces.pop(0)
        self._clock = max(self._clock, first.turn)
        batch, atoms, passed = [first], first.atoms, []
        if first.alone:
            return batch
        for piece in self._pieces[:LOOKAHEAD]:
            fits = not piece.alone and atoms + piece.atoms <= self._max_atoms
            if fits and piece.model is first.model and piece.recipe == first.recipe:
                batch.append(piece)
                atoms += piece.atoms
            else:
                passed.append(piece)
        self._pieces[:LOOKAHEAD] = passed
        return batch
