"""Fills the report's template."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from atomunc_core.errors import InvalidRequest
from atomunc_core.model import Model
from atomunc_workflows.evaluation.pairing import Pairs, pair
from atomunc_workflows.evaluation.scoring import Evaluation, TargetEvaluation
from atomunc_workflows.evaluation.wording import KINDS, describe, heading, number
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.report import plots
from atomunc_workflows.report.charts import SIDE
from atomunc_workflows.tables.writers.destination import open_destination

WORST_ROWS = 10


def check_report_path(path: Path) -> None:
    """Insisting on the ending also keeps a slip from overwriting the data."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InvalidRequest(f"The report is a web page, so end its name with .html: {path}")
    if not path.parent.is_dir():
        raise InvalidRequest(f"Cannot write {path}: there is no folder {path.parent}.")


def write_report(
    path: Path, model: Model, evaluation: Evaluation, source: str, notes: Sequence[str] = ()
) -> None:
    """The page for `evaluate(model, ...)`. `source` names the data, and `notes` qualify it."""
    uncalibrated = pair(model.uncalibrated(), evaluation.data)
    sections = [
        _section(evaluation.targets[target.name], before.exact(), evaluation.data)
        for target, before in uncalibrated.items()
    ]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("atomunc_workflows.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["side"] = SIDE
    page = templates.get_template("report.html").render(
        evaluation=evaluation, source=source, notes=notes, sections=sections
    )
    with open_destination(path) as file:
        # A file's name need not be valid Unicode.
        file.write(page.encode(errors="replace"))


def _section(result: TargetEvaluation, before: Pairs, data: LabelledData) -> dict[str, Any]:
    section: dict[str, Any] = {
        "title": heading(result.target.name, result.target.units),
        "figures": describe(result.to_dict()),
        "scores": result.scores,
    }
    after = result.pairs.exact()
    if not len(after):
        return section
    bins = result.scores.ence_bins
    return section | {
        "parity": plots.parity(after, data.smiles),
        "retention": plots.retention(after),
        "by_confidence": [plots.by_confidence(kind, before, after) for kind in reversed(KINDS)],
        "by_error": [plots.by_error(kind, before, after, bins) for kind in reversed(KINDS)],
        "worst": _worst_rows(after, data),
    }


def _worst_rows(pairs: Pairs, data: LabelledData) -> list[tuple[str, ...]]:
    deviations = np.abs(pairs.errors) / np.sqrt(pairs.total)
    columns = pairs.labels, pairs.mean, pairs.lower, pairs.upper
    # Two digits of the usual error bar, whether the values are near 0.001 or 1,000.
    decimals = max(0, 1 - math.floor(math.log10(np.median(pairs.total)) / 2))
    return [
        (
            data.smiles[pairs.rows[i]],
            str(data.lines[pairs.rows[i]]),
            *(number(column[i], f".{decimals}f") for column in columns),
            number(deviations[i], ".1f"),
        )
        for i in np.argsort(-deviations, kind="stable")[:WORST_ROWS]
    ]
