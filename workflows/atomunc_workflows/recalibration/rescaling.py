"""One factor for both variances, and new conformal scores, from a few measurements.

A few dozen rows can hardly tell noise from ignorance. A single factor also leaves the scores in
their order, so fitting it on the same rows costs the intervals nothing of their guarantee.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from atomunc_core.arrays import Floats
from atomunc_core.intervals import compact_scores, conformal_quantile
from atomunc_core.spec import Calibration
from atomunc_workflows.evaluation.pairing import Pairs
from atomunc_workflows.labels.data import EXACT
from atomunc_workflows.metrics import COVERAGE

FOLDS = 10
_LOG_SCALE_RANGE = (-15, 15)
_SCALED = (
    "aleatoric_factor",
    "epistemic_factor",
    "typical_aleatoric",
    "typical_epistemic",
    "high_epistemic",
)


@dataclass(frozen=True, slots=True)
class Rescaling:
    """`factor` multiplies the variances. `scores` are in standard deviations after it."""

    factor: float
    scores: tuple[float, ...]

    def applied_to(self, old: Calibration) -> Calibration:
        # The levels move too, so `high_uncertainty` and the pictures' colours stay as they were.
        scaled = {name: self.factor * getattr(old, name) for name in _SCALED}
        # The stretch was a guess about other chemistry, and these scores measure that instead.
        return old.model_copy(update={**scaled, "scores": self.scores, "stretch_power": 0.0})

    def rescale(self, pairs: Pairs) -> Pairs:
        """The rows as the recalibrated model would predict them."""
        half_width = conformal_quantile(self.scores, COVERAGE) * np.sqrt(self.factor * pairs.total)
        return replace(
            pairs,
            aleatoric=self.factor * pairs.aleatoric,
            epistemic=self.factor * pairs.epistemic,
            lower=pairs.mean - half_width,
            upper=pairs.mean + half_width,
        )


def fit_rescaling(pairs: Pairs) -> Rescaling:
    """Maximize the Gaussian likelihood, censored where a label is only a bound."""
    residuals = (pairs.labels - pairs.mean) / np.sqrt(pairs.total)
    exact = residuals[pairs.bounds == EXACT]
    # Turned so that the true residual of every bounded row lies above this.
    least = (residuals * pairs.bounds)[pairs.bounds != EXACT]

    def nll(log_scale: float) -> float:
        scale = np.exp(log_scale)
        of_exact = np.sum((exact / scale) ** 2 / 2 + log_scale)
        return float(of_exact - special.log_ndtr(-least / scale).sum())

    scale = float(np.exp(optimize.minimize_scalar(nll, bounds=_LOG_SCALE_RANGE).x))
    scores = np.abs(np.concatenate([exact / scale, _draw_above(least / scale)]))
    return Rescaling(scale**2, compact_scores(scores))


def cross_validate(pairs: Pairs, molecules: NDArray[np.intp]) -> Pairs:
    """Each row as rescaled without its own fold. `molecules` numbers each row's structure."""
    folds = np.unique(molecules, return_inverse=True)[1] % FOLDS
    return Pairs.joined(
        [
            fit_rescaling(pairs.take(folds != fold)).rescale(pairs.take(folds == fold))
            for fold in range(FOLDS)
        ]
    )


def likely_coverage(molecules: int) -> tuple[float, float]:
    """Where the true coverage of the 90% interval lies, for nine calibration sets in ten."""
    rank = conformal_quantile(range(1, molecules + 1), COVERAGE)
    low, high = special.betaincinv(rank, molecules + 1 - rank, [0.05, 0.95])
    return float(low), float(high)


def _draw_above(least: Floats) -> Floats:
    """A standard normal draw beyond each limit, to stand for a residual that was not measured.

    Dropping those rows would hide the very misses that put a value outside an assay's range.
    """
    quantiles = (np.random.default_rng(0).permutation(len(least)) + 0.5) / max(len(least), 1)
    return np.asarray(-special.ndtri_exp(np.log(quantiles) + special.log_ndtr(-least)))
