"""Finding the header among the first rows of a sheet, which may open with titles or have none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from atomunc_workflows.tables.names import fold_name
from atomunc_workflows.tables.structure_column import (
    SMILES_SHAPE,
    STRUCTURE_NAMES,
    Grid,
    candidate_columns,
    is_structure,
    name_rank,
)

HEAD_ROWS = 100
NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")


@dataclass(frozen=True, slots=True)
class Layout:
    names: list[str]
    # How many of the rows are titles or the header.
    skip: int
    # The most structures seen in one column, and how plainly the header names that column.
    structures: int
    header_rank: int


def find_layout(head: Grid, wanted: str | None) -> Layout:
    """`head` is the first rows that are not blank; `wanted` is the structure column's name."""
    runs = _structure_runs(head)
    columns = list(runs) or range(max(map(len, head)))
    count = max(map(len, runs.values()), default=0)
    first = min((run[0] for run in runs.values()), default=len(head))
    # A line of export details can hold an N or a CO, so a plainly named header may follow those.
    certain = (i for column, run in runs.items() for i in run if len(head[i][column]) > 2)
    first_certain = min(certain, default=len(head))
    usual_width = median(map(_filled, head[first:] or head))

    def rank(row: Sequence[str]) -> int:
        if wanted is not None and fold_name(wanted) in map(fold_name, row):
            return 3
        return max((name_rank(row[i]) for i in columns if i < len(row)), default=0)

    def spans_table(row: Sequence[str]) -> bool:
        return 2 * _filled(row) > usual_width

    def could_be_header(index: int) -> bool:
        row = head[index]
        if not runs or rank(row) >= 2:
            return True
        plausible = rank(row) == 1 or spans_table(row)
        return index < first and plausible and _reads_as_names(row, columns)

    def promise(index: int) -> tuple[int, bool, int, int]:
        # A title may mention SMILES too, but it does not span the table.
        row = head[index]
        return rank(row) // 2, spans_table(row), rank(row), _filled(row)

    best = max(filter(could_be_header, range(first_certain)), key=promise, default=None)
    if best is None:
        return Layout(_invented_names(head), 0, count, 0)
    return Layout(list(head[best]), best + 1, count, rank(head[best]))


def _structure_runs(head: Grid) -> dict[int, list[int]]:
    """The rows with a structure, for each column that mostly holds them from its first one on."""
    runs = {}
    for column in range(max(map(len, head))):
        cells = {i: row[column] for i, row in enumerate(head) if column < len(row) and row[column]}
        found = [i for i, cell in cells.items() if is_structure(cell)]
        if found and 2 * len(found) >= sum(i >= found[0] for i in cells):
            runs[column] = found
    return runs


def _reads_as_names(row: Sequence[str], columns: Sequence[int]) -> bool:
    """False for a data row whose structure is missing or mistyped."""
    above = [row[i].strip() for i in columns if i < len(row)]
    if any(fold_name(cell) in STRUCTURE_NAMES for cell in above):
        return True
    has_numbers = any(map(NUMBER.fullmatch, row))
    return not has_numbers and any(cell and not SMILES_SHAPE.fullmatch(cell) for cell in above)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _invented_names(rows: Grid) -> list[str]:
    names = [f"column_{place + 1}" for place in range(max(map(len, rows)))]
    found = candidate_columns(names, rows) or ([0] if is_structure(rows[0][0]) else [])
    if len(found) == 1:
        names[found[0]] = "smiles"
    return names
