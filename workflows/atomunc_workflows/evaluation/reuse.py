"""Whether a model has met these measurements before.

A bundle holds no training rows, so only the very same file can be recognized.
"""

from dataclasses import dataclass
from pathlib import Path

from atomunc_store.bundle import Provenance
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.labels.filters import RowFilter
from atomunc_workflows.tables import open_table
from atomunc_workflows.tables.names import fold


@dataclass(frozen=True, slots=True)
class Reuse:
    """`trained` says that some rows trained the model, and not only its error bars."""

    warning: str
    trained: bool = False


def find_reuse(
    provenance: Provenance,
    data: LabelledData,
    path: Path,
    *,
    smiles_column: str | None = None,
    sheet: str | None = None,
    splits_column: str | None = None,
) -> Reuse | None:
    """The other arguments are those that `data` was read with."""
    settings = provenance.settings
    held_out = settings.get("splits_column")
    if (
        data.sha256 != provenance.data_sha256
        or (splits_column is not None and splits_column == held_out)
        or (sheet and settings.get("sheet") and fold(sheet) != fold(settings["sheet"]))
    ):
        return _recalibrated_on(provenance, data)
    source = "this file"
    if where := settings.get("where"):
        source = f"this file's rows where {' and '.join(where)}"
        with open_table(path, smiles_column, sheet) as table:
            chosen = RowFilter(table.names, where)
            trained_lines = {row.line for row in table.rows if chosen.passes(row)}
        if trained_lines.isdisjoint(data.lines.tolist()):
            return _recalibrated_on(provenance, data)
    return Reuse(
        f"The model was trained on {source}, so its errors here are smaller than on new "
        "molecules. Use other measurements"
        + (f", or its held-out rows: --splits-column {held_out}" if held_out else "."),
        trained=True,
    )


def _recalibrated_on(provenance: Provenance, data: LabelledData) -> Reuse | None:
    if data.sha256 == provenance.settings.get("recalibration", {}).get("data_sha256"):
        return Reuse("The model's error bars were fitted on this file, so they suit it.")
    return None
