"""Conformal quantiles of held-out scores, |error| / stretched standard deviation."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from atomunc_core.arrays import Floats

MAX_SCORES = 1999
MOST_STRETCH = 2
_LEVELS = np.arange(1, MAX_SCORES + 1) / (MAX_SCORES + 1)


def stretch(epistemic: Floats, typical: Floats | float, power: Floats | float) -> Floats:
    """What multiplies a deviation in its interval.

    Away from the training set, errors have heavier tails than any held-out row shows. So the more
    epistemic variance a molecule has beyond the typical, the more deviations its interval spans.
    """
    times_typical = np.maximum(epistemic / np.maximum(typical, 1e-300), 1)
    return np.minimum(times_typical**power, MOST_STRETCH)


def conformal_quantile(scores: Sequence[float] | Floats, coverage: float) -> float:
    """How many standard deviations cover that fraction; NaN if the ascending scores are too few."""
    # The allowance keeps 0.9 * 10, say, from rounding up to the next rank.
    rank = max(1, math.ceil(coverage * (len(scores) + 1) - 1e-9))
    return float(scores[rank - 1]) if rank <= len(scores) else math.nan


def compact_scores(scores: Sequence[float] | Floats) -> tuple[float, ...]:
    """Ascending, and thinned so that no quantile comes out smaller than it was."""
    ordered = np.sort(np.asarray(scores, np.float64))
    if len(ordered) > MAX_SCORES:
        ordered = np.array([conformal_quantile(ordered, level) for level in _LEVELS])
    return tuple((np.ceil(ordered * 1e4) / 1e4).tolist())


def gaussian_scores() -> tuple[float, ...]:
    """The scores that take a variance at its word."""
    return tuple(NormalDist().inv_cdf((1 + level) / 2) for level in _LEVELS)
