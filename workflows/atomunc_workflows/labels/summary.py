"""What was read from a file, in words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from atomunc_workflows.labels.data import ABOVE, BELOW, LabelledData, SkippedRow

MOST_LINES = 20


def summarize(data: LabelledData) -> str:
    """Plain text, which quotes the file: print it without interpreting markup."""
    lines = [f"Using {len(data):,} of {len(data) + len(data.skipped):,} rows."]
    lines += describe_skipped(data.skipped)
    for index, target in enumerate(data.targets):
        values, bounds = data.values[:, index], data.bounds[:, index]
        present = values[~np.isnan(values)]
        span = f" from {present.min():.4g} to {present.max():.4g}" if present.size else ""
        units = f" {target.units}" if target.units else ""
        lines.append(
            f"  {target.name}: {present.size:,} values{span}{units}; "
            f"{len(values) - present.size:,} missing; "
            f"bounds: {np.sum(bounds == BELOW):,} <, {np.sum(bounds == ABOVE):,} >."
        )
    if data.splits is not None:
        counts = Counter(data.splits.tolist())
        sizes = ", ".join(f"{counts[split]:,} {split}" for split in ("train", "val", "test"))
        lines.append(f"  Splits: {sizes}.")
    return "\n".join([*lines, *(f"  {note}" for note in data.notes)])


def describe_skipped(skipped: Sequence[SkippedRow]) -> list[str]:
    by_reason = defaultdict(list)
    for row in skipped:
        by_reason[row.reason].append(row)
    filtered = len(by_reason.pop("filtered", ()))
    lines = [f"  Skipped {filtered:,} (filtered) by --where."] if filtered else []
    return lines + [
        describe_rows("Skipped", reason, len(rows), [row.line for row in rows], rows[0].message)
        for reason, rows in by_reason.items()
    ]


def describe_rows(verb: str, reason: str, count: int, lines: Sequence[int], example: str) -> str:
    """One line about `count` rows, given the first of their `lines` and the first's message."""
    shown = ", ".join(map(str, lines[:MOST_LINES])) + (", ..." if count > MOST_LINES else "")
    place = f"line {shown}" if count == 1 else f"lines {shown}; the first"
    return f"  {verb} {count:,} ({reason}), {place}: {example}"
