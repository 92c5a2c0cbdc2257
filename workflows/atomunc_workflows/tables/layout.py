"""Finding the header among the first rows of a sheet, which may open with titles or have none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from atomunc_workflows.tables.names import fold_name
from atomunc_workflows.tables.structure_column import (
    SMILES_SHAPE,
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
    starts, count = _structure_runs(head)
    if not starts:
        columns: Sequence[int] = range(max(map(len, head)))
        above, data = head, head
    else:
        columns = list(starts)
        first = min(starts.values())
        above, data = head[:first], head[first:]
    usual_width = median(map(_filled, data))

    def rank(row: Sequence[str]) -> int:
        if wanted is not None and fold_name(wanted) in map(fold_name, row):
            return 3
        return max((name_rank(row[i]) for i in columns if i < len(row)), default=0)

    def promise(index: int) -> tuple[int, bool, int, int]:
        row = above[index]
        # A title may mention SMILES too, but it does not span the table.
        return rank(row) // 2, 2 * _filled(row) > usual_width, rank(row), _filled(row)

    headers = [
        index
        for index, row in enumerate(above)
        if not starts or rank(row) >= 2 or _reads_as_names(row, columns)
    ]
    if not headers:
        return Layout(_invented_names(head), 0, count, 0)
    best = max(headers, key=promise)
    return Layout(list(above[best]), best + 1, count, rank(above[best]))


def _structure_runs(head: Grid) -> tuple[dict[int, int], int]:
    """Where structures begin in each column that goes on holding them, and the most in one."""
    starts, most = {}, 0
    for column in range(max(map(len, head))):
        cells = {i: row[column] for i, row in enumerate(head) if row[column:] and row[column]}
        found = [i for i, cell in cells.items() if is_structure(cell)]
        if found and 2 * len(found) >= sum(i >= found[0] for i in cells):
            starts[column] = found[0]
            most = max(most, len(found))
    return starts, most


def _reads_as_names(row: Sequence[str], columns: Sequence[int]) -> bool:
    """False for a data row whose structure is missing or mistyped."""
    return not any(map(NUMBER.fullmatch, row)) and any(
        row[i].strip() and not SMILES_SHAPE.fullmatch(row[i].strip())
        for i in columns
        if i < len(row)
    )


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _invented_names(rows: Grid) -> list[str]:
    names = [f"column_{place + 1}" for place in range(max(map(len, rows)))]
    found = candidate_columns(names, rows) or ([0] if is_structure(rows[0][0]) else [])
    if len(found) == 1:
        names[found[0]] = "smiles"
    return names
