"""Reads measurements onto the scale of a model that is already trained."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Target
from atomunc_store.manifest import Manifest
from atomunc_workflows.evaluation.pairing import match_targets
from atomunc_workflows.labels import LabelledData, read_labelled

_NAMES_A_LOGARITHM = re.compile(r"\s*p[A-Z]|.*(?<![a-z])[Ll]og|pchembl")
_RATIO_OF_UNITS = re.compile(r"[^\W\d_]+/[^\W\d_]+")


def read_measurements(
    path: Path,
    manifest: Manifest,
    target_columns: Sequence[str] | None = None,
    *,
    smiles_column: str | None = None,
    splits_column: str | None = None,
    units: Sequence[str] | None = None,
    where: Sequence[str] | None = None,
    relation_column: str | None = None,
    sheet: str | None = None,
    transformed: bool = False,
) -> LabelledData:
    """As `read_labelled`, with the columns, units and transform that the model was trained on.

    `transformed` says that the file's values are on the model's scale already.
    """
    columns = target_columns or [target.name for target in manifest.spec.targets]
    targets = match_targets(manifest.spec.targets, columns)
    # Training applies one transform to every target.
    transform = None if transformed else targets[0].transform
    if transform:
        _refuse_logarithms(columns, targets)
    elif not units:
        _refuse_other_units(columns, targets)
    data = read_labelled(
        path,
        columns,
        smiles_column=smiles_column,
        splits_column=splits_column,
        units=units or [t.units_before_transform if transform else t.units for t in targets],
        where=where,
        relation_column=relation_column,
        transform=transform,
        sheet=sheet,
    )
    notes = [
        f"{column!r} is compared with the model's {target.name!r}."
        for column, target in zip(columns, targets, strict=True)
        if column != target.name
    ]
    notes += [
        f"{column.name!r} was read in {column.units_before_transform or 'its own units'} and "
        f"transformed by {transform}, as in training. --no-transform takes it as it is."
        for column in data.targets
        if transform
    ]
    return replace(data, notes=(*data.notes, *notes))


def _refuse_logarithms(columns: Sequence[str], targets: Sequence[Target]) -> None:
    """A pKi of 7 read as 7 nM becomes 8.2, which is wrong and looks right."""
    for column, target in zip(columns, targets, strict=True):
        if _NAMES_A_LOGARITHM.match(column) and not _NAMES_A_LOGARITHM.match(target.name):
            raise InvalidRequest(
                f"The model transforms {target.name!r} by {target.transform}, but {column!r} is "
                "named like a logarithm. Add --no-transform if it is one, or else rename it."
            )


def _refuse_other_units(columns: Sequence[str], targets: Sequence[Target]) -> None:
    """Such as `log solubility (ug/mL)` for a model in log10(mol/L)."""
    for column, target in zip(columns, targets, strict=True):
        stated, wanted = (
            set(_RATIO_OF_UNITS.findall(text.lower())) for text in (column, target.units or "")
        )
        if column != target.name and stated and wanted and stated.isdisjoint(wanted):
            raise InvalidRequest(
                f"The model predicts {target.name!r} in {target.units}, but {column!r} names other "
                f"units. Convert the values, or if they are right, add --units '{target.units}'."
            )
