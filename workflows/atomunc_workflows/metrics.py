"""Accuracy, and the honesty of the error bars, for one target."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from atomunc_core.arrays import Floats
from atomunc_core.errors import InvalidRequest
from atomunc_workflows.calibration_curves import confidence_curve, default_bins, error_curve

COVERAGE = 0.9


@dataclass(frozen=True, slots=True)
class ByKind:
    """One figure, computed from each kind of variance in turn."""

    aleatoric: float = math.nan
    epistemic: float = math.nan
    total: float = math.nan


@dataclass(frozen=True, slots=True)
class Scores:
    """NaN marks a figure that these rows cannot give, such as the correlation of one row.

    A floor is what a perfectly calibrated model would score, on average, on as many rows.
    """

    n: int
    mae: float = math.nan
    rmse: float = math.nan
    nll: float = math.nan
    coverage_90: float = math.nan
    spearman: float = math.nan
    ece: ByKind = ByKind()
    ence: ByKind = ByKind()
    ece_floor: ByKind = ByKind()
    ence_floor: ByKind = ByKind()
    ence_bins: int = 0
    # The NLL of the one variance that suits these rows best: what `nll` has to beat.
    nll_constant_variance: float = math.nan

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON, with None for NaN."""
        return asdict(self, dict_factory=nulls_for_nan)


def score(
    labels: ArrayLike,
    mean: ArrayLike,
    aleatoric: ArrayLike,
    epistemic: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    *,
    bins: int | None = None,
) -> Scores:
    """Score flat arrays of exact labels, means, variances and the ends of 90% intervals.

    `bins` is for ENCE. It follows the number of rows unless given; the paper uses 100.
    """
    rows = np.array([labels, mean, aleatoric, epistemic, lower, upper], dtype=np.float64)
    truth, centre, noise, ignorance, low, high = rows
    if bins is not None and bins < 1:
        raise InvalidRequest(f"ENCE needs at least 1 bin, not {bins}.")
    if not len(truth):
        return Scores(n=0)

    errors = centre - truth
    total = noise + ignorance
    bins = min(bins or default_bins(len(errors)), len(errors))
    by_confidence = [confidence_curve(errors, variance) for variance in (noise, ignorance, total)]
    by_error = [error_curve(errors, variance, bins) for variance in (noise, ignorance, total)]
    return Scores(
        n=len(errors),
        mae=float(np.mean(np.abs(errors))),
        rmse=float(np.sqrt(np.mean(errors**2))),
        nll=gaussian_nll(errors, total),
        coverage_90=coverage(truth, low, high),
        spearman=_rank_correlation(np.abs(errors), total),
        ece=ByKind(*(curve.ece for curve in by_confidence)),
        ence=ByKind(*(curve.ence for curve in by_error)),
        ece_floor=ByKind(*(curve.floor for curve in by_confidence)),
        ence_floor=ByKind(*(curve.floor for curve in by_error)),
        ence_bins=bins,
        nll_constant_variance=gaussian_nll(errors, np.full_like(errors, np.mean(errors**2))),
    )


def gaussian_nll(errors: Floats, variance: Floats) -> float:
    if not (variance > 0).all():
        return math.nan
    return float(np.mean(np.log(2 * np.pi * variance) + errors**2 / variance) / 2)


def coverage(labels: Floats, lower: Floats, upper: Floats) -> float:
    """NaN if there are no intervals: counting those as misses would be a wrong answer."""
    if np.isnan(lower).any():
        return math.nan
    return float(np.mean((lower <= labels) & (labels <= upper)))


def nulls_for_nan(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in fields
    }


def _rank_correlation(first: Floats, second: Floats) -> float:
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return math.nan
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Floats) -> Floats:
    # Ties share their mean rank. scipy.stats does the same, but takes a second to import.
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[group], dtype=np.float64)
