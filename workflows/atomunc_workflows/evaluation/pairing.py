"""Measured values set beside a model's predictions, target by target."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from atomunc_core.arrays import Floats
from atomunc_core.errors import InvalidRequest
from atomunc_core.model import Model
from atomunc_core.spec import Target
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.labels.data import EXACT
from atomunc_workflows.labels.units import same_units_key
from atomunc_workflows.metrics import COVERAGE, Scores, score
from atomunc_workflows.tables.names import fold_name


@dataclass(frozen=True, slots=True, eq=False)
class Pairs:
    """The rows that have both a label and a prediction for one target. All arrays are flat.

    `rows` indexes the data, and `lower` and `upper` end the 90% interval.
    """

    rows: NDArray[np.intp]
    labels: Floats
    bounds: NDArray[np.int8]
    mean: Floats
    aleatoric: Floats
    epistemic: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def errors(self) -> Floats:
        return self.mean - self.labels

    @property
    def total(self) -> Floats:
        return self.aleatoric + self.epistemic

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    def exact(self) -> Self:
        return self.take(self.bounds == EXACT)

    def score(self, bins: int | None = None) -> Scores:
        """The figures of the rows with exact labels."""
        rows = self.exact()
        variances = rows.aleatoric, rows.epistemic
        return score(rows.labels, rows.mean, *variances, rows.lower, rows.upper, bins=bins)


def pair(model: Model, data: LabelledData) -> dict[Target, Pairs]:
    """Predict the data's structures, and pair each of its columns with a target of the model."""
    targets = match_targets(model.spec.targets, [column.name for column in data.targets])
    predictions = model.predict(data.smiles, coverage=COVERAGE, atoms=False)
    outputs = (
        predictions.mean,
        predictions.aleatoric_variance,
        predictions.epistemic_variance,
        predictions.lower,
        predictions.upper,
    )
    paired = {}
    for column, target in enumerate(targets):
        _check_units(data.targets[column].units, target)
        slot = model.spec.targets.index(target)
        rows = np.flatnonzero(~np.isnan(data.values[:, column] + predictions.mean[:, slot]))
        paired[target] = Pairs(
            rows,
            data.values[rows, column],
            data.bounds[rows, column],
            *(output[rows, slot].astype(np.float64) for output in outputs),
        )
    return paired


def match_targets(targets: Sequence[Target], columns: Sequence[str]) -> list[Target]:
    """The target that each column measures: by name, or else by position if all are given."""
    exactly = {target.name: target for target in targets}
    nearly = {fold_name(target.name): target for target in targets}
    matched = [exactly.get(column) or nearly.get(fold_name(column)) for column in columns]
    if len(columns) == len(targets) and None in matched:
        matched = [named or placed for named, placed in zip(matched, targets, strict=True)]
    found = [target for target in matched if target]
    if len(set(found)) != len(columns):
        raise InvalidRequest(
            f"Cannot tell which target each of the columns {list(columns)} measures. The model "
            f"predicts {[target.name for target in targets]}: give --target-columns with those "
            "names, or one for each target in that order."
        )
    return found


def held_out(data: LabelledData) -> LabelledData:
    """The `test` rows if the data has splits, else all of it."""
    if data.splits is None:
        return data
    if not (data.splits == "test").any():
        raise InvalidRequest(
            "No usable row is marked 'test'. Mark some, or leave out --splits-column to use all."
        )
    return data.take(data.splits == "test")


def _check_units(units: str | None, target: Target) -> None:
    if units and target.units and same_units_key(units) != same_units_key(target.units):
        raise InvalidRequest(
            f"The measured values are in {units}, but the model predicts {target.name} in "
            f"{target.units}. Convert them first."
        )
