"""Structures with their measured values, ready for training or evaluation."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Transform

BELOW, EXACT, ABOVE = -1, 0, 1


@dataclass(frozen=True, slots=True)
class LabelColumn:
    """One target. Its values are in `units`, after any `transform`."""

    name: str
    units: str | None = None
    transform: Transform | None = None
    units_before_transform: str | None = None


@dataclass(frozen=True, slots=True)
class SkippedRow:
    """`reason` is a structure error's code, `no_label`, `no_split` or `filtered`."""

    line: int
    reason: str
    message: str


@dataclass(frozen=True, slots=True, eq=False)
class LabelledData:
    """The usable rows of a data set. `values` and `bounds` have shape (rows, targets).

    A missing value is NaN. A bound is BELOW (-1) where the truth lies under the value, ABOVE (+1)
    where it lies over it, else EXACT (0). `splits` holds "train", "val" or "test" for each row,
    and `lines` each row's line in the file.
    """

    smiles: list[str]
    values: NDArray[np.float64]
    bounds: NDArray[np.int8]
    targets: tuple[LabelColumn, ...]
    splits: NDArray[np.str_] | None
    lines: NDArray[np.int64]
    sha256: str
    skipped: tuple[SkippedRow, ...] = ()
    # Choices that the reader made, in words, for the summary.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.smiles)

    @property
    def exact(self) -> NDArray[np.bool_]:
        """Shape (rows, targets): labelled, and not with a bound."""
        return np.asarray(~np.isnan(self.values) & (self.bounds == EXACT))

    def take(self, rows: ArrayLike) -> Self:
        """The rows picked by a boolean mask or by indices, in that order."""
        picker = np.asarray(rows)
        picked = np.arange(len(self))[picker if picker.size else picker.astype(np.int64)]
        return replace(
            self,
            smiles=[self.smiles[row] for row in picked],
            values=self.values[picked],
            bounds=self.bounds[picked],
            splits=None if self.splits is None else self.splits[picked],
            lines=self.lines[picked],
        )

    @classmethod
    def from_arrays(
        cls,
        smiles: Sequence[str],
        values: ArrayLike,
        names: Sequence[str],
        *,
        units: Sequence[str | None] = (),
        bounds: ArrayLike | None = None,
        splits: ArrayLike | None = None,
    ) -> Self:
        """Wrap data held in memory. With one target, `values` and `bounds` may be flat."""
        shape = (len(smiles), len(names))
        table = _as_table(values, shape, "values").astype(np.float64)
        signs = np.zeros(shape) if bounds is None else _as_table(bounds, shape, "bounds")
        signs = signs.astype(np.int8)
        digest = hashlib.sha256("\n".join(smiles).encode() + table.tobytes() + signs.tobytes())
        return cls(
            smiles=list(smiles),
            values=table,
            bounds=signs,
            targets=tuple(map(LabelColumn, names, units_per_target(units, names))),
            splits=None if splits is None else np.asarray(splits, dtype=np.str_),
            lines=np.arange(1, len(smiles) + 1),
            sha256=digest.hexdigest(),
        )


def units_per_target(units: Sequence[str | None], names: Sequence[str]) -> list[str | None]:
    if units and len(units) != len(names):
        raise InvalidRequest(
            f"Give --units once for each target, in their order: {len(names)}, not {len(units)}."
        )
    return [unit or None for unit in units] or [None] * len(names)


def _as_table(array: ArrayLike, shape: tuple[int, int], name: str) -> NDArray[np.generic]:
    table = np.asarray(array)
    table = table[:, None] if table.ndim == 1 else table
    if table.shape != shape:
        raise InvalidRequest(f"{name} has shape {table.shape}, but (rows, targets) is {shape}.")
    return table
