"""One pass over a pool of any size, keeping a bounded shortlist that stands for all of it."""

import hashlib
import heapq
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Floats
from atomunc_core.model import Model
from atomunc_core.structures import molecule_key
from atomunc_workflows.screening import Tally, predict_rows
from atomunc_workflows.selection.goal import Goal
from atomunc_workflows.tables import Row
from atomunc_workflows.tables.table import in_chunks

CHUNK_ROWS = 1000
# The fewest molecules kept for their variance, and how many times as many are sampled.
MOST_UNCERTAIN = 1000
SAMPLED_PER_UNCERTAIN = 4


@dataclass(frozen=True, slots=True, eq=False)
class Shortlist:
    """Different molecules, each with how many of the pool's it stands for."""

    rows: list[Row]
    weights: Floats
    tally: Tally


class _Highest:
    """The rows of highest priority so far, one for each molecule."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._heap: list[tuple[float, str]] = []
        self.rows: dict[str, Row] = {}

    @property
    def threshold(self) -> float:
        """What a priority, which is never negative, must reach."""
        return self._heap[0][0] if len(self._heap) == self._size else 0.0

    def offer(self, priority: float, key: str, row: Row) -> None:
        if priority < self.threshold or key in self.rows:
            return
        self.rows[key] = row
        heapq.heappush(self._heap, (priority, key))
        if len(self._heap) > self._size:
            del self.rows[heapq.heappop(self._heap)[1]]


def shortlist(
    model: Model,
    pool: Iterable[Row],
    count: int,
    goal: Goal,
    excluded: Collection[str],
    progress: Callable[[int], None],
) -> Shortlist:
    """The most uncertain molecules, which a sample would miss, and a uniform sample of the rest."""
    size = max(MOST_UNCERTAIN, count)
    uncertain, sample = _Highest(size), _Highest(SAMPLED_PER_UNCERTAIN * size)
    tally = Tally()
    for rows in in_chunks(pool, CHUNK_ROWS):
        predictions = predict_rows(model, rows)
        variances = goal.combine(predictions.epistemic_variance).tolist()
        for row, variance, error in zip(rows, variances, predictions.errors, strict=True):
            if error is not None:
                continue
            ticket = _lottery_number(row.smiles)
            # A key costs as much as a prediction, and few rows of a large pool need one.
            if variance < uncertain.threshold and ticket < sample.threshold:
                continue
            if (key := molecule_key(row.smiles, model.spec.featurizer.fragments)) not in excluded:
                uncertain.offer(variance, key, row)
                sample.offer(ticket, key, row)
        tally.add(Tally.of(rows, predictions))
        progress(tally.rows)

    kept = uncertain.rows | sample.rows
    keys = sorted(kept)
    weights = [1.0 if key in uncertain.rows else 1 / (1 - sample.threshold) for key in keys]
    return Shortlist([kept[key] for key in keys], np.array(weights), tally)


def _lottery_number(smiles: str) -> float:
    """Uniform on 0 to 1. Taken from the text, so the order of the pool does not matter."""
    return int.from_bytes(hashlib.blake2b(smiles.encode(), digest_size=6).digest()) / 2**48
