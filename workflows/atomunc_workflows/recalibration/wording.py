"""What a recalibration did, in words."""

from atomunc_workflows.evaluation.wording import number
from atomunc_workflows.recalibration.adapt import FEWEST_MOLECULES, Recalibration, TargetChange
from atomunc_workflows.recalibration.rescaling import likely_coverage

# Error bars five times wider more often mean a mistake than a hard data set.
SUSPECT_FACTOR = 25
# Errors on its own training rows are about this much smaller than a model expects.
TRAINING_ROWS_FACTOR = 0.6


def compare(change: TargetChange) -> list[tuple[str, str, str]]:
    """Rows of (figure, before, after)."""
    sides = change.before, change.after
    before, after = (side.score() for side in sides)
    width_before, width_after = (float((side.upper - side.lower).mean()) for side in sides)
    return [
        ("90% coverage", number(before.coverage_90, ".1%"), number(after.coverage_90, ".1%")),
        ("Mean interval width", number(width_before, "#.3g"), number(width_after, "#.3g")),
        ("NLL", number(before.nll), number(after.nll)),
        ("ECE, total", number(before.ece.total), number(after.ece.total)),
    ]


def remarks(result: Recalibration) -> list[str]:
    kept = [
        f"{name} keeps its error bars: it has exact values for under {FEWEST_MOLECULES} molecules."
        for name in result.unchanged
    ]
    return [remark for change in result.changes for remark in _remarks_on(change)] + kept


def _remarks_on(change: TargetChange) -> list[str]:
    name, factor, errors = change.target.name, change.rescaling.factor, change.before.errors
    low, high = likely_coverage(change.molecules)
    scores = len(change.rescaling.scores)
    found = [
        f"{name}: variances were multiplied by {factor:.3g}. From {change.molecules:,} molecules, "
        f"expect 90% intervals to cover {low:.0%} to {high:.0%} of others like them. Intervals "
        f"are available up to a coverage of {1000 * scores // (scores + 1) / 1000:g}."
    ]
    if abs(errors.mean()) > 3 * errors.std() / change.molecules**0.5:
        found.append(
            f"{name}: predictions are {abs(errors.mean()):.3g} too "
            f"{'high' if errors.mean() > 0 else 'low'} on average. The error bars allow for "
            "that, but only training on these measurements will move the means."
        )
    if factor > SUSPECT_FACTOR:
        found.append(
            f"Warning: {name} misses by far more than the model expected. Check the units, and "
            "look for mistyped values with: atomunc evaluate --report"
        )
    if factor < TRAINING_ROWS_FACTOR:
        found.append(
            f"Warning: {name} misses by much less than the model expected. If it was trained on "
            "these molecules, the new error bars are too narrow for any others."
        )
    return found
