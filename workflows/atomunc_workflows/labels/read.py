"""From a file to labelled data."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from atomunc_core.errors import InvalidRequest, StructureError
from atomunc_core.smiles import read_smiles
from atomunc_core.spec import Transform
from atomunc_core.structures import identity_key
from atomunc_workflows.labels.companions import unused_relation_notes
from atomunc_workflows.labels.data import LabelledData, SkippedRow, units_per_target
from atomunc_workflows.labels.filters import RowFilter
from atomunc_workflows.labels.numbers import is_missing
from atomunc_workflows.labels.summary import describe_skipped
from atomunc_workflows.labels.targets import TargetReader
from atomunc_workflows.tables import Row, open_table
from atomunc_workflows.tables.names import find_column, fold, listing
from atomunc_workflows.tables.table import cell_text

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def read_labelled(
    path: str | Path,
    target_columns: Sequence[str] | None,
    *,
    smiles_column: str | None = None,
    splits_column: str | None = None,
    units: Sequence[str | None] | None = (),
    where: Sequence[str] | None = (),
    relation_column: str | None = None,
    transform: Transform | None = None,
    sheet: str | None = None,
) -> LabelledData:
    """Read the rows that have a usable structure and a label; the others are in `.skipped`.

    `units` are those of the values in the file, before any `transform`.
    """
    with open_table(path, smiles_column, sheet) as table:
        names = table.names
        columns = _target_columns(names, target_columns or (), relation_column)
        split = _optional_column(names, splits_column, "--splits-column")
        relation = _optional_column(names, relation_column, "--relation-column")
        row_filter = RowFilter(names, where or ())
        given_units = units_per_target(units or (), target_columns or ())
        every_row = list(table.rows)
    row_filter.check_every_value_occurs(every_row)

    rows, identities, skipped = [], [], []
    for row in every_row:
        outcome = _identity_or_reason(row, row_filter, columns, split)
        if isinstance(outcome, SkippedRow):
            skipped.append(outcome)
        else:
            rows.append(row)
            identities.append(outcome)
    if not rows:
        raise InvalidRequest("\n".join([f"{path} has no usable rows.", *describe_skipped(skipped)]))

    filtered, first = row_filter.wanted.keys(), every_row[0].cells
    measured = [
        TargetReader(table, column, relation, unit, transform, filtered, first[column]).read(rows)
        for column, unit in zip(columns, given_units, strict=True)
    ]
    splits = None if split is None else [_split_of(row, split, names[split]) for row in rows]
    notes = [note for target in measured for note in target.notes]
    notes += unused_relation_notes(names, rows, [target.relation_column for target in measured])
    with Path(path).open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return LabelledData(
        smiles=[row.smiles.strip() for row in rows],
        values=np.column_stack([target.values for target in measured]),
        bounds=np.column_stack([target.bounds for target in measured]),
        # Named as asked for, so that a model's outputs do not depend on the header's case.
        targets=tuple(
            replace(target.column, name=name.strip())
            for target, name in zip(measured, target_columns or (), strict=True)
        ),
        splits=None if splits is None else np.array(splits),
        lines=np.array([row.line for row in rows]),
        sha256=sha256,
        skipped=tuple(skipped),
        notes=(*notes, *_replicates(identities, splits)),
    )


def _target_columns(
    names: Sequence[str], wanted: Sequence[str], relation_column: str | None
) -> list[int]:
    if not wanted:
        raise InvalidRequest(f"Name the measured column with --target-columns: {listing(names)}.")
    columns = [find_column(names, name, "--target-columns") for name in wanted]
    if len(set(columns)) < len(columns):
        raise InvalidRequest("--target-columns names one column twice. Give each once.")
    if relation_column is not None and len(columns) > 1:
        raise InvalidRequest(
            "--relation-column works with one target. With several, write bounds as <0.1, or "
            "call each target's relation column 'TARGET relation'."
        )
    return columns


def _optional_column(names: Sequence[str], wanted: str | None, flag: str) -> int | None:
    return None if wanted is None else find_column(names, wanted, flag)


def _identity_or_reason(
    row: Row, row_filter: RowFilter, targets: Sequence[int], split: int | None
) -> str | SkippedRow:
    if row.problem is not None and row.problem.code == "extra_cells":
        # Often an unquoted decimal comma, which would leave only the whole numbers to learn from.
        raise InvalidRequest(f"Line {row.line} cannot be read. {row.problem}")
    if not row_filter.passes(row):
        return SkippedRow(row.line, "filtered", "Left out by --where.")
    if all(is_missing(row.cells[column]) for column in targets):
        return SkippedRow(row.line, "no_label", "No target has a value.")
    if row.problem is not None:
        return SkippedRow(row.line, row.problem.code, row.problem.message)
    try:
        identity = identity_key(read_smiles(row.smiles))
    except StructureError as error:
        return SkippedRow(row.line, error.code, error.message)
    if split is not None and is_missing(row.cells[split]):
        return SkippedRow(row.line, "no_split", "The splits column is blank.")
    return identity


def _split_of(row: Row, column: int, name: str) -> str:
    text = cell_text(row.cells[column])
    if fold(text) not in SPLITS:
        raise InvalidRequest(
            f"Line {row.line} has {text[:80]!r} in column {name!r}. Write train, val or test, "
            "or choose rows with --where."
        )
    return SPLITS[fold(text)]


def _replicates(identities: Sequence[str], splits: Sequence[str] | None) -> list[str]:
    repeats = len(identities) - len(set(identities))
    notes = [f"Duplicates: {repeats:,} (stereoisomers included), kept as rows."]
    sides = defaultdict(set)
    for identity, split in zip(identities, splits or (), strict=False):
        sides[identity].add(split == "test")
    if straddling := sum(len(found) == 2 for found in sides.values()):
        notes.append(f"Structures that the file puts both in and out of test: {straddling:,}.")
    return notes
