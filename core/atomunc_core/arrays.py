"""Array types, and the helpers for runs of rows laid end to end."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Weights = dict[str, NDArray[Any]]


def offsets_of(lengths: Ints | Sequence[int]) -> Ints:
    """Where each run starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:])
    return offsets


def rows_of_runs(offsets: Ints, runs: Ints) -> Ints:
    """The row numbers of the chosen runs, in the order chosen."""
    lengths = offsets[runs + 1] - offsets[runs]
    packed = offsets_of(lengths)
    rows: Ints = np.arange(packed[-1]) + (offsets[runs] - packed[:-1]).repeat(lengths)
    return rows
