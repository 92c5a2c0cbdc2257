"""Counts of what a run scored and refused, which stay small however long it runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from atomunc_core.predictions import Predictions
from atomunc_workflows.labels.summary import MOST_LINES, describe_rows
from atomunc_workflows.tables import Row


@dataclass(slots=True)
class Tally:
    rows: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    # For each error code, the first few lines that had it, with their messages.
    examples: dict[str, list[tuple[int, str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Sequence[Row], predictions: Predictions) -> Self:
        tally = cls(len(rows))
        tally.warnings.update(notice.code for found in predictions.warnings for notice in found)
        for row, error in zip(rows, predictions.errors, strict=True):
            if error is not None:
                tally.errors[error.code] += 1
                tally.examples.setdefault(error.code, []).append((row.line, error.message))
        return tally

    def add(self, later: "Tally") -> None:
        self.rows += later.rows
        self.errors += later.errors
        self.warnings += later.warnings
        for code, examples in later.examples.items():
            self.examples[code] = (self.examples.get(code, []) + examples)[:MOST_LINES]

    def summary(self) -> str:
        lines = [f"Scored {self.rows - self.errors.total():,} of {self.rows:,} rows."]
        for code, examples in self.examples.items():
            where = [line for line, _ in examples]
            lines.append(describe_rows("Refused", code, self.errors[code], where, examples[0][1]))
        if self.warnings:
            counts = ", ".join(f"{count:,} {code}" for code, count in self.warnings.most_common())
            lines.append(f"  Warnings: {counts}.")
        return "\n".join(lines)
