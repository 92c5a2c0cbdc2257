"""A model's figures on a labelled data set."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from atomunc_core.model import Model
from atomunc_core.spec import ModelIdentity, Target
from atomunc_workflows.evaluation.pairing import Pairs, held_out, pair
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.labels.data import ABOVE, BELOW, EXACT
from atomunc_workflows.metrics import Scores


@dataclass(frozen=True, slots=True, eq=False)
class TargetEvaluation:
    """`scores` covers the exact labels. `pairs` also holds those that are only bounds."""

    target: Target
    pairs: Pairs
    scores: Scores

    @property
    def bounds_met(self) -> int | None:
        """How many bounds the 90% interval agrees with, by reaching the side that they allow."""
        pairs = self.pairs
        if np.isnan(pairs.lower).any():
            return None
        under = (pairs.bounds == BELOW) & (pairs.lower <= pairs.labels)
        over = (pairs.bounds == ABOVE) & (pairs.upper >= pairs.labels)
        return int((under | over).sum())

    def to_dict(self) -> dict[str, Any]:
        bounds = {"n": int((self.pairs.bounds != EXACT).sum()), "met": self.bounds_met}
        return {**self.scores.to_dict(), "units": self.target.units, "bounds": bounds}


@dataclass(frozen=True, slots=True, eq=False)
class Evaluation:
    """`data` holds the rows that were scored. `targets` is keyed by the model's own names."""

    model: ModelIdentity
    data: LabelledData
    targets: dict[str, TargetEvaluation]

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": asdict(self.model),
            "targets": {name: result.to_dict() for name, result in self.targets.items()},
        }


def evaluate(model: Model, data: LabelledData, *, bins: int | None = None) -> Evaluation:
    """Score the model on the data's `test` rows, or on every row if it has no splits."""
    data = held_out(data)
    results = {
        target.name: TargetEvaluation(target, pairs, pairs.score(bins))
        for target, pairs in pair(model, data).items()
    }
    return Evaluation(model.identity, data, results)
