"""The two calibration curves of Yang & Li 2023 (eq. 14-17), each with its noise floor.

A noise floor is the figure expected of a perfectly calibrated model on as many rows. All arrays
are flat, with one entry for each row of one target.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from atomunc_core.arrays import Floats

# The paper averages over ten levels from 0 to 0.9. Level 0 never misses, so it is only counted.
LEVELS = np.arange(1, 10) / 10
LEVEL_COUNT = 10
MOST_BINS = 100


@dataclass(frozen=True, slots=True, eq=False)
class ConfidenceCurve:
    """The fraction of rows inside the central Gaussian interval of each of `LEVELS`."""

    observed: Floats
    rows: int

    @property
    def ece(self) -> float:
        return float(np.abs(self.observed - LEVELS).sum() / LEVEL_COUNT)

    @property
    def floor(self) -> float:
        # De Moivre's closed form for the mean absolute deviation of a binomial count.
        above = np.floor(self.rows * LEVELS) + 1
        mass = special.bdtr(above, self.rows, LEVELS) - special.bdtr(above - 1, self.rows, LEVELS)
        return float((2 * above * (1 - LEVELS) * mass).sum() / self.rows / LEVEL_COUNT)


@dataclass(frozen=True, slots=True, eq=False)
class ErrorCurve:
    """Root mean variance against RMSE, in equal bins of rising variance.

    `freedom` is Satterthwaite's count of each bin's rows: fewer where some variances dominate.
    """

    predicted: Floats
    observed: Floats
    freedom: Floats

    @property
    def ence(self) -> float:
        if not (self.predicted > 0).all():
            return np.nan
        return float(np.mean(np.abs(self.observed - self.predicted) / self.predicted))

    @property
    def floor(self) -> float:
        # Each bin's ratio is X = chi / sqrt(freedom), and E|X - 1| = E X - 1 + 2 E max(1 - X, 0).
        half = self.freedom / 2
        mean = special.poch(half, 0.5) / np.sqrt(half)
        shortfall = special.gammainc(half, half) - mean * special.gammainc(half + 0.5, half)
        return float(np.mean(mean - 1 + 2 * shortfall))


def confidence_curve(errors: Floats, variance: Floats) -> ConfidenceCurve:
    half_widths = special.ndtri(0.5 + LEVELS / 2)[:, None] * np.sqrt(variance)
    return ConfidenceCurve((np.abs(errors) <= half_widths).mean(axis=1), len(errors))


def error_curve(errors: Floats, variance: Floats, bins: int) -> ErrorCurve:
    order = np.argsort(variance, kind="stable")
    edges = np.arange(bins + 1) * len(order) // bins

    def bin_means(values: Floats) -> Floats:
        return np.add.reduceat(values[order], edges[:-1]) / np.diff(edges)

    mean_variance = bin_means(variance)
    with np.errstate(invalid="ignore"):
        freedom = np.diff(edges) * mean_variance**2 / bin_means(variance**2)
    return ErrorCurve(np.sqrt(mean_variance), np.sqrt(bin_means(errors**2)), freedom)


def default_bins(rows: int) -> int:
    """More rows buy both more bins and fuller ones, so the floor falls as the sample grows."""
    return min(MOST_BINS, max(1, round(rows**0.5 / 2)))
