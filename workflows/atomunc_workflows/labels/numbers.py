"""From a cell to a measurement: missing values, bounds, and the local ways to write a number."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.labels.data import ABOVE, BELOW, EXACT
from atomunc_workflows.tables.names import fold
from atomunc_workflows.tables.table import cell_text

Mark = Literal[".", ","]

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nd", "n/d", "n.d.", "n.d", "nan", "none", "null"}
RELATIONS = {
    **dict.fromkeys(("", "="), EXACT),
    **dict.fromkeys(("<", "<=", "<<", "≤"), BELOW),
    **dict.fromkeys((">", ">=", ">>", "≥"), ABOVE),
}
RELATION_THEN_NUMBER = re.compile(r"(<[=<]?|>[=>]?|[≤≥=]?)\s*(.*)", re.DOTALL)
DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{3}})+|\d+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


NUMBER: dict[Mark, re.Pattern[str]] = {
    ".": _number_pattern(".", ","),
    ",": _number_pattern(",", "."),
}


class Cell(NamedTuple):
    line: int
    content: object


def is_missing(content: object) -> bool:
    return fold(cell_text(content)) in MISSING


def read_measurements(
    cells: Sequence[Cell], name: str, neighbours: Iterable[object], separator: str | None
) -> tuple[list[float], list[int], list[str]]:
    """One column's values and bounds, and notes on how they were read.

    `1,234` may be a thousand or a little over one. The column's other values settle that, or else
    `neighbours`, cells of other columns.
    """
    parts = [_split(cell, name) for cell in cells]
    typed = [(cell, text) for cell, (_, text) in zip(cells, parts, strict=True) if _typed(cell)]
    mark = _decimal_mark(typed, name, neighbours, separator)
    values = [
        _value(cell, text, mark if _typed(cell) else ".", name)
        for cell, (_, text) in zip(cells, parts, strict=True)
    ]
    thousands = "," if mark == "." else "."
    grouped = (
        f"{_place(cell, name)}, which was read as {_value(cell, text, mark, name):.12g}."
        for cell, text in typed
        if thousands in text
    )
    return values, [bound for bound, _ in parts], list(islice(grouped, 1))


def is_number(content: object) -> bool:
    return bool(_possible_marks(cell_text(content).strip()))


def relation_text(content: object) -> str:
    # ChEMBL wraps each relation in quotes, and writes ~ for an approximate value.
    text = fold(cell_text(content)).strip("'")
    return "" if text in MISSING or text == "~" else text


def read_relation(cell: Cell, name: str) -> int:
    text = relation_text(cell.content)
    if text not in RELATIONS:
        raise InvalidRequest(f"{_place(cell, name)}, which is not one of =, <, <=, >, >= or ~.")
    return RELATIONS[text]


def _typed(cell: Cell) -> bool:
    return isinstance(cell.content, str)


def _split(cell: Cell, name: str) -> tuple[int, str]:
    """The bound, and the number as text, which is empty if the value is missing."""
    if is_missing(cell.content):
        return EXACT, ""
    text = cell_text(cell.content).strip().lower()
    # Folding makes full-width digits and no-break spaces plain, but would read 10³ as 103.
    if not any(unicodedata.category(character) == "No" for character in text):
        text = fold(text)
    parts = RELATION_THEN_NUMBER.fullmatch(text.translate(DASHES))
    if parts is None or not _possible_marks(parts[2]):
        raise InvalidRequest(
            f"{_place(cell, name)}, which is not a number. Write a number, a bound such as <0.1, "
            "or NA for a missing value."
        )
    return RELATIONS[parts[1]], parts[2]


def _possible_marks(text: str) -> list[Mark]:
    return [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(text)]


def _decimal_mark(
    typed: Sequence[tuple[Cell, str]],
    name: str,
    neighbours: Iterable[object],
    separator: str | None,
) -> Mark:
    proofs: dict[Mark, Cell] = {}
    doubtful = []
    for cell, text in typed:
        marks = _possible_marks(text)
        if len(marks) == 1:
            proofs.setdefault(marks[0], cell)
        elif "." in text or "," in text:
            doubtful.append(cell)
    if len(proofs) == 2:
        raise InvalidRequest(
            f"{_place(proofs[','], name)}, with a decimal comma, but line {proofs['.'].line} has "
            f"{proofs['.'].content!r}. Use one decimal mark throughout."
        )
    if proofs or not doubtful:
        return next(iter(proofs), ".")

    around = [_possible_marks(text.strip()) for text in neighbours if isinstance(text, str)]
    seen = {marks[0] for marks in around if len(marks) == 1}
    with_comma = [cell for cell in doubtful if "," in cell_text(cell.content)]
    if seen == {"."} or (not with_comma and "," not in seen and separator != ";"):
        return "."
    if seen == {","} and separator != ",":
        return ","
    raise InvalidRequest(
        f"{_place((with_comma or doubtful)[0], name)}, which could have a decimal mark or a "
        "thousands separator. Leave out thousands separators, or show a fourth decimal."
    )


def _value(cell: Cell, text: str, mark: Mark, name: str) -> float:
    if not text:
        return math.nan
    value = float(re.sub(rf"[^-+\de{mark}]", "", text).replace(mark, "."))
    if not math.isfinite(value):
        raise InvalidRequest(f"{_place(cell, name)}, which is too large to be a measurement.")
    return value


def _place(cell: Cell, name: str) -> str:
    return f"Line {cell.line} has {cell_text(cell.content)[:80]!r} in column {name!r}"
