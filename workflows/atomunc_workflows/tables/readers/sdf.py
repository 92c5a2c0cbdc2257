"""SD files, V2000 and V3000.

RDKit's suppliers drop the fields of a record that they cannot read, so records are split here and
only the connection table is left to RDKit.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.molblocks import END_OF_TABLE
from atomunc_workflows.tables.names import find_column, fold
from atomunc_workflows.tables.readers.lines import open_lines
from atomunc_workflows.tables.table import Column, Row, Table

COUNTS_LINE = re.compile(r"[ \d]{6,}V[23]000")
# A header such as `> <NAME> (12)`, then lines up to an empty one or the next header.
FIELD = re.compile(r"^>[^<\n]*<(.*)>.*\n((?:(?!> +<.*>).+\n)*)", re.MULTILINE)


@contextmanager
def open_sdf(path: Path, smiles_column: str | None) -> Iterator[Table]:
    """The columns are the structure as SMILES, the title line, and every field of any record."""
    fields = _field_names(path)
    taken = set(map(fold, fields))
    derived = [f"molblock_{name}" if name in taken else name for name in ("smiles", "name")]
    names = [*derived, *fields]
    structure = 0 if smiles_column is None else find_column(names, smiles_column, "-s")

    def row(line: int, record: str) -> Row:
        values = _fields(record)
        cells = ["", record.partition("\n")[0], *(values.get(name, "") for name in fields)]
        if structure:
            return Row(line, cells[1:], cells[structure])
        return Row(line, cells, None, record=record)

    with open_lines(path) as (lines, fraction_read):
        columns = tuple(map(Column, names[1:] if structure else names))
        yield Table(path, columns, (row(*found) for found in _records(lines)), fraction_read)


def _field_names(path: Path) -> list[str]:
    names: dict[str, None] = {}
    is_sdf = False
    with open_lines(path) as (lines, _):
        for _line, record in _records(lines):
            names.update(dict.fromkeys(_fields(record)))
            is_sdf = is_sdf or END_OF_TABLE.search(record) is not None
    if not is_sdf:
        raise InvalidRequest(f"{path} has no SDF records: no line reads 'M  END'.")
    return list(names)


def _records(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Each record's first line number and its text, without the closing `$$$$`."""
    start, record = 1, []
    for number, line in enumerate(chain(lines, ["$$$$"]), start=1):
        if not line.startswith("$$$$"):
            record.append(line.rstrip("\r\n") + "\n")
            continue
        if any(map(str.strip, record)):
            yield start, _with_three_header_lines(record)
        start, record = number + 1, []


def _with_three_header_lines(lines: list[str]) -> str:
    """Editing by hand adds blank lines between records, or trims a blank title away."""
    counts = next((i for i, line in enumerate(lines) if COUNTS_LINE.match(line)), 3)
    if counts > 3 and not "".join(lines[: counts - 3]).strip():
        lines = lines[counts - 3 :]
    return "\n" * (3 - counts) + "".join(lines)


def _fields(record: str) -> dict[str, str]:
    end = END_OF_TABLE.search(record)
    fields: dict[str, str] = {}
    for name, lines in FIELD.findall(record, end.end() if end else 0):
        value = "\n".join(line for line in lines.split("\n") if line.strip())
        fields[name] = f"{fields[name]}\n{value}" if name in fields else value
    return fields
