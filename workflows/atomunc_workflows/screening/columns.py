"""The columns that predictions add to a table, and their values."""

import math
from typing import Any

import numpy as np

from atomunc_core.predictions import Predictions
from atomunc_core.spec import ModelSpec
from atomunc_workflows.tables import Column

PER_MOLECULE = (
    "mean",
    "aleatoric_variance",
    "epistemic_variance",
    "total_variance",
    "lower",
    "upper",
)
PER_ATOM = (
    "mean",
    "aleatoric_variance",
    "epistemic_variance",
    "aleatoric_share",
    "epistemic_share",
)


def added_columns(spec: ModelSpec, atoms: bool, prefix: str) -> list[Column]:
    names = [prefix + target.name for target in spec.targets]
    columns = [Column(f"{name}_{field}", "number") for name in names for field in PER_MOLECULE]
    columns += [Column(prefix + name) for name in ("model", "warnings", "error")]
    if atoms:
        columns.append(Column(f"{prefix}atom_index", "atom_index"))
        columns.append(Column(f"{prefix}atom_training_count", "atom_integer"))
        columns += [
            Column(f"{name}_atom_{field}", "atom_number") for name in names for field in PER_ATOM
        ]
    return columns


def added_values(predictions: Predictions, atoms: bool) -> list[list[Any]]:
    """A list for each molecule, in the order of `added_columns`."""
    numbers = np.stack([getattr(predictions, field) for field in PER_MOLECULE], axis=2)
    model = str(predictions.model)
    rows = []
    for index, values in enumerate(numbers.reshape(len(predictions), -1).tolist()):
        error = predictions.errors[index]
        row = [None if math.isnan(value) else value for value in values]
        row += [model, ";".join(notice.code for notice in predictions.warnings[index])]
        row.append("" if error is None else error.code)
        rows.append(row + _atom_lists(predictions, index) if atoms else row)
    return rows


def _atom_lists(predictions: Predictions, index: int) -> list[Any]:
    atoms, targets = predictions.atoms(index), range(len(predictions.targets))
    if atoms is None:
        return [None] * (2 + len(targets) * len(PER_ATOM))
    lists = [getattr(atoms, field)[:, target] for target in targets for field in PER_ATOM]
    return [array.tolist() for array in (atoms.index, atoms.training_count, *lists)]
