"""The columns that describe a target's values: their relation, units and endpoint."""

import re
from collections.abc import Collection, Sequence

from atomunc_workflows.labels.data import EXACT
from atomunc_workflows.labels.numbers import RELATIONS, is_missing, is_number, relation_text
from atomunc_workflows.tables.names import fold, fold_name
from atomunc_workflows.tables.table import Row

RELATION_WORDS = ("relation", "qualifier", "operator", "modifier", "sign", "prefix")
UNITS_WORDS = ("units", "unit")
ENDPOINT_WORDS = ("type", "endpoint")


def units_column(names: Sequence[str], target: int) -> int | None:
    named = _named_after(names, target, UNITS_WORDS)
    if named is None and target + 1 < len(names) and fold(names[target + 1]) in UNITS_WORDS:
        return target + 1
    return named


def endpoint_column(names: Sequence[str], target: int) -> int | None:
    """Only a column of nameless values can mix endpoints; `Ki type` is something else."""
    is_value = fold_name(names[target]).endswith(("value", "result"))
    return _named_after(names, target, ENDPOINT_WORDS) if is_value else None


def relation_column(names: Sequence[str], target: int, rows: Sequence[Row]) -> int | None:
    """One named after the target, or else a neighbour that can belong to no other number."""
    if (named := _named_after(names, target, RELATION_WORDS)) is not None:
        return named
    for step in (-1, 1):
        beside, beyond = target + step, target + 2 * step
        if not 0 <= beside < len(names) or fold(names[beside]) not in RELATION_WORDS:
            continue
        shared = 0 <= beyond < len(names) and all(map(is_number, _filled(rows, beyond) or [""]))
        if count_bounds(rows, beside) and not shared:
            return beside
    return None


def unused_relation_notes(
    names: Sequence[str], rows: Sequence[Row], used: Collection[int | None]
) -> list[str]:
    return [
        f"Warning: column {name!r} has < or > in {count:,} of these rows, and was not used. If it "
        "belongs to a target, name it with --relation-column."
        for column, name in enumerate(names)
        if column not in used and (count := count_bounds(rows, column))
    ]


def count_bounds(rows: Sequence[Row], column: int) -> int:
    """How many rows the column marks as bounds; none if it holds anything but relations."""
    count = 0
    for row in rows:
        sign = relation_text(row.cells[column])
        if sign not in RELATIONS:
            return 0
        count += RELATIONS[sign] != EXACT
    return count


def _named_after(names: Sequence[str], target: int, words: Sequence[str]) -> int | None:
    """`Standard Units` for `Standard Value`, and `Ki relation` for `Ki` or `Ki (nM)`."""
    folded = [fold_name(name) for name in names]
    bare = re.sub(r"[(\[].*| [munpf\u03bc]m$", "", folded[target]).strip()
    stems = (folded[target], re.sub(r"(value|result)$", "", bare), bare)
    wanted = (fold(f"{stem} {word}") for stem in stems for word in words)
    return next((folded.index(name) for name in wanted if name in folded), None)


def _filled(rows: Sequence[Row], column: int) -> list[object]:
    return [row.cells[column] for row in rows if not is_missing(row.cells[column])]
