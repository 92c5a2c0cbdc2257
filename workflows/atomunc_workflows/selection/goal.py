"""What the measurements are for: one target, or all of a model's at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from atomunc_core.arrays import Floats
from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import ModelSpec


@dataclass(frozen=True, slots=True, eq=False)
class Goal:
    """A weight for each target's variance, which frees it of its units."""

    weights: Floats
    typical_epistemic: float

    @classmethod
    def of(cls, spec: ModelSpec, target: str | None) -> Self:
        names = [each.name for each in spec.targets]
        if target is not None and target not in names:
            raise InvalidRequest(f"The model has no target {target!r}. It predicts {names}.")
        calibrations = [each.calibration for each in spec.targets]
        epistemic = np.array([each.typical_epistemic for each in calibrations])
        aleatoric = np.array([each.typical_aleatoric for each in calibrations])
        weights = np.array([target in (None, name) for name in names]) / (epistemic + aleatoric)
        return cls(weights, float(epistemic @ weights))

    def combine(self, variances: Floats) -> Floats:
        """From shape (rows, targets) to (rows,)."""
        return variances @ self.weights
