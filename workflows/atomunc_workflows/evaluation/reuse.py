"""Whether a model has met these measurements before.

A bundle holds no training rows, so only the very same file can be recognized.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from atomunc_store.bundle import Provenance
from atomunc_workflows.labels import LabelledData


@dataclass(frozen=True, slots=True)
class Reuse:
    """`trained` is set only where nothing suggests that these rows were held out."""

    warning: str
    trained: bool = False


def find_reuse(
    provenance: Provenance,
    data: LabelledData,
    splits_column: str | None = None,
    where: Sequence[str] | None = None,
) -> Reuse | None:
    """`splits_column` and `where` are the flags that `data` was read with."""
    settings = provenance.settings
    if data.sha256 == provenance.data_sha256:
        if splits_column is not None and splits_column == settings.get("splits_column"):
            return _recalibrated_on(provenance, data)
        if where and settings.get("where") and set(where) != set(settings["where"]):
            return Reuse(
                f"The model was trained on this file's rows where {', '.join(settings['where'])}. "
                "Any of those among these rows will flatter it."
            )
        held_out = settings.get("splits_column")
        return Reuse(
            "The model was trained on this file, so its errors here are smaller than on new "
            "molecules. Use other measurements"
            + (f", or its held-out rows: --splits-column {held_out}" if held_out else "."),
            trained=True,
        )
    return _recalibrated_on(provenance, data)


def _recalibrated_on(provenance: Provenance, data: LabelledData) -> Reuse | None:
    if data.sha256 == provenance.settings.get("recalibration", {}).get("data_sha256"):
        return Reuse("The model's error bars were fitted on this file, so they suit it.")
    return None
