"""Figures in words, the same in the terminal and in the report."""

import math
from collections.abc import Mapping
from typing import Any

UNDEFINED = "n/a"
KINDS = ("aleatoric", "epistemic", "total")


def describe(figures: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """One target's JSON figures as rows of (name, value, what to compare the value with)."""
    rows = [("Exact labels", f"{figures['n']:,}", "")]
    if figures["n"]:
        rows += _accuracy_rows(figures) + _calibration_rows(figures)
    bounds = figures.get("bounds")
    if bounds and bounds["n"]:
        rows.append(("Bounds met", number(bounds["met"], ","), f"of {bounds['n']:,}"))
    return rows


def heading(name: str, units: str | None) -> str:
    return f"{name}, in {units}" if units else name


def number(value: float | None, style: str = ".3f") -> str:
    return UNDEFINED if value is None or math.isnan(value) else format(value, style)


def _accuracy_rows(figures: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    constant = number(figures["nll_constant_variance"])
    chance = (0.9 * 0.1 / figures["n"]) ** 0.5
    return [
        ("MAE", number(figures["mae"], "#.4g"), ""),
        ("RMSE", number(figures["rmse"], "#.4g"), ""),
        ("NLL", number(figures["nll"]), f"{constant} with one constant variance"),
        ("90% coverage", number(figures["coverage_90"], ".1%"), f"90% ± {chance:.1%} by chance"),
        ("Spearman", number(figures["spearman"], ".2f"), "0 if variance does not rank errors"),
    ]


def _calibration_rows(figures: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    notes = {"ece": "", "ence": f", bins: {figures['ence_bins']}"}
    return [
        (
            f"{metric.upper()}, {kind}",
            number(figures[metric][kind]),
            f"{number(figures[f'{metric}_floor'][kind])} noise floor{note}",
        )
        for metric, note in notes.items()
        for kind in KINDS
    ]
