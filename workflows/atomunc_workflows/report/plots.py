"""What each of the report's charts shows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from atomunc_core.arrays import Floats
from atomunc_workflows.calibration_curves import LEVELS, confidence_curve, error_curve
from atomunc_workflows.evaluation.pairing import Pairs
from atomunc_workflows.evaluation.wording import number
from atomunc_workflows.report.charts import Axis, Chart, Series, against_diagonal

# These keep the page small and quick to open, whatever the size of the data.
MOST_POINTS = 2000
RETENTION_POINTS = 100


def parity(pairs: Pairs, smiles: Sequence[str]) -> Chart:
    shown = pairs.take(_evenly_spaced(len(pairs), MOST_POINTS))
    missed = (shown.labels < shown.lower) | (shown.labels > shown.upper)
    inside = "" if np.isnan(shown.lower).any() else "Inside the 90% interval"
    title = "Predicted against measured"
    if len(shown) < len(pairs):
        title += f" ({len(shown):,} of {len(pairs):,})"

    def hints(part: Pairs) -> list[str]:
        rows = zip(part.rows, part.labels, part.mean, strict=True)
        return [f"{smiles[row]}\nmeasured {x:.4g}, predicted {y:.4g}" for row, x, y in rows]

    hits, misses = shown.take(~missed), shown.take(missed)
    series = [
        Series(inside, "main", hits.labels, hits.mean, line=False, hints=hints(hits)),
        Series("Outside it", "contrast", misses.labels, misses.mean, False, hints=hints(misses)),
    ]
    return against_diagonal(title, "Measured", "Predicted", [one for one in series if len(one.x)])


def retention(pairs: Pairs) -> Chart:
    counts = np.arange(1, len(pairs) + 1)
    shown = _evenly_spaced(len(pairs), RETENTION_POINTS)
    kept = counts[shown] / len(pairs)

    def rmse_keeping_lowest(ranking: Floats) -> Floats:
        squares = pairs.errors[np.argsort(ranking, kind="stable")] ** 2
        return np.sqrt(np.cumsum(squares) / counts)[shown]

    by_variance, by_error = map(rmse_keeping_lowest, (pairs.total, np.abs(pairs.errors)))
    series = [
        Series("By total variance", "main", kept, by_variance, markers=False),
        Series("By true error, the best possible", "contrast", kept, by_error, markers=False),
        Series("At random", "guide", np.array([0.0, 1.0]), by_error[[-1, -1]], markers=False),
    ]
    return Chart(
        "Error against the fraction kept",
        Axis.covering("Fraction kept, most certain first", [0, 1]),
        Axis.covering("RMSE of those kept", [0], by_variance),
        series,
    )


def by_confidence(kind: str, before: Pairs, after: Pairs) -> Chart:
    def trace(pairs: Pairs) -> tuple[str, Floats, Floats]:
        curve = confidence_curve(pairs.errors, getattr(pairs, kind))
        return f"ECE {number(curve.ece)}", LEVELS, curve.observed

    series = _before_and_after(trace(before), trace(after))
    return against_diagonal(
        f"{kind.title()} variance", "Confidence level", "Fraction inside", series, from_zero=True
    )


def by_error(kind: str, before: Pairs, after: Pairs, bins: int) -> Chart:
    def trace(pairs: Pairs) -> tuple[str, Floats, Floats]:
        curve = error_curve(pairs.errors, getattr(pairs, kind), bins)
        return f"ENCE {number(curve.ence)}", curve.predicted, curve.observed

    series = _before_and_after(trace(before), trace(after))
    return against_diagonal(
        f"{kind.title()} variance", "Root mean variance", "RMSE", series, from_zero=True
    )


def _before_and_after(
    before: tuple[str, Floats, Floats], after: tuple[str, Floats, Floats]
) -> list[Series]:
    return [
        Series(f"Before calibration: {before[0]}", "contrast", *before[1:]),
        Series(f"After calibration: {after[0]}", "main", *after[1:]),
    ]


def _evenly_spaced(rows: int, most: int) -> NDArray[np.intp]:
    """Up to `most` indices, ending with the last."""
    count = min(rows, most)
    return np.arange(1, count + 1, dtype=np.intp) * rows // count - 1
