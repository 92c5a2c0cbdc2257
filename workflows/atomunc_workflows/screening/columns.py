"""The columns that predictions add to a table, and their values."""

import math
from typing import Any

from atomunc_core.columns import TEXT_COLUMNS, as_columns, number_columns
from atomunc_core.predictions import Predictions
from atomunc_core.spec import ModelSpec
from atomunc_workflows.tables import Column

PER_ATOM = (
    "mean",
    "aleatoric_variance",
    "epistemic_variance",
    "aleatoric_share",
    "epistemic_share",
)


def added_columns(spec: ModelSpec, atoms: bool, prefix: str) -> list[Column]:
    names = [prefix + target.name for target in spec.targets]
    columns = [Column(name, "number") for name in number_columns(names)]
    columns += [Column(prefix + name) for name in TEXT_COLUMNS]
    if atoms:
        columns.append(Column(f"{prefix}atom_index", "atom_index"))
        columns.append(Column(f"{prefix}atom_training_count", "atom_integer"))
        columns += [
            Column(f"{name}_atom_{field}", "atom_number") for name in names for field in PER_ATOM
        ]
    return columns


def added_values(predictions: Predictions, atoms: bool) -> list[list[Any]]:
    """A list for each molecule, in the order of `added_columns`."""
    rows = [
        [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]
        for cells in zip(*as_columns(predictions).values(), strict=True)
    ]
    return [row + _atom_lists(predictions, i) for i, row in enumerate(rows)] if atoms else rows


def _atom_lists(predictions: Predictions, index: int) -> list[Any]:
    atoms, targets = predictions.atoms(index), range(len(predictions.targets))
    if atoms is None:
        return [None] * (2 + len(targets) * len(PER_ATOM))
    lists = [getattr(atoms, field)[:, target] for target in targets for field in PER_ATOM]
    return [array.tolist() for array in (atoms.index, atoms.training_count, *lists)]
