"""CSV with any usual separator, TSV and SMILES files."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from atomunc_core.errors import InvalidRequest, StructureError
from atomunc_workflows.tables.formats import format_suffix
from atomunc_workflows.tables.layout import HEAD_ROWS, Layout, find_layout
from atomunc_workflows.tables.readers.lines import open_lines
from atomunc_workflows.tables.readers.sdf import COUNTS_LINE
from atomunc_workflows.tables.structure_column import choose_structure_column
from atomunc_workflows.tables.table import Column, Row, Table, is_blank

Records = Iterator[tuple[int, list[str]]]

SMILES_FILES = (".smi", ".smiles", ".ism", ".can", ".cxsmiles")
# A CXSMILES block belongs to the structure, though a space comes before it.
SMILES_THEN_REST = re.compile(r"(\S+(?: \|[^|]*\|(?!\S))?)\s*(.*)")

# The default, 128 kB, would let one long comment stop a whole run.
csv.field_size_limit(max(csv.field_size_limit(), 2**24))


@dataclass(frozen=True, slots=True)
class Separated:
    separator: str
    padded: bool = False

    def split(self, lines: Iterable[str]) -> Records:
        text = ""
        # Strict, because an unclosed quote would otherwise swallow the rows after it.
        reader = csv.reader(
            (text := each for each in lines),
            delimiter=self.separator,
            skipinitialspace=self.padded,
            strict=True,
        )
        while True:
            line = reader.line_num + 1
            try:
                cells = next(reader, None)
            except csv.Error as error:
                if reader.line_num > line:
                    raise InvalidRequest(
                        f"Line {line} has a quotation mark that is never closed. Put that whole "
                        "cell in quotes, and double the quotes inside it."
                    ) from error
                cells = self._split_loosely(text.rstrip("\r\n"))
            if cells is None:
                return
            if not is_blank(cells):
                yield line, cells

    def _split_loosely(self, text: str) -> list[str]:
        """Quotes around a whole cell enclose it. As in `"Batch 2" results`, others are text."""
        mark = re.escape(self.separator)
        cells = re.findall(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}', text + self.separator)
        return [quoted.replace('""', '"') or plain for quoted, plain in cells]


@dataclass(frozen=True, slots=True)
class Spaced:
    """A SMILES file. Without tabs, the last of `width` cells takes the rest of the line."""

    width: int = 2
    separator = " "

    def split(self, lines: Iterable[str]) -> Records:
        for line, text in enumerate(lines, start=1):
            parts = SMILES_THEN_REST.match(text.strip())
            if parts is None or text.startswith("#"):
                continue
            if "\t" in text.strip():
                yield line, text.rstrip("\r\n").split("\t")
            else:
                yield line, [parts[1], *(parts[2].split(None, self.width - 2) or [""])]


@dataclass(frozen=True, slots=True)
class Reading:
    """The start of a file as one dialect sees it."""

    dialect: Separated | Spaced
    head: list[list[str]]
    layout: Layout

    @property
    def fit(self) -> tuple[int, ...]:
        tidy_names = sum(name[:1].strip() != "" for name in self.layout.names)
        has_header = self.layout.skip > 0
        return self.layout.structures, self.layout.header_rank, tidy_names if has_header else 0


@contextmanager
def open_delimited(path: Path, smiles_column: str | None) -> Iterator[Table]:
    with open_lines(path) as (lines, fraction_read):
        start = _first_lines(lines)
        if any(map(COUNTS_LINE.match, start[3:4])):
            raise InvalidRequest(f"{path} holds SDF records. End its name in .sdf.")
        reading = _best_reading(path, start, smiles_column)
        names, skip = reading.layout.names, reading.layout.skip
        if isinstance(reading.dialect, Spaced) and names[1:2] in ([""], ["column_2"]):
            names = [names[0], "name", *names[2:]]
        structure = choose_structure_column(names, reading.head[skip:], smiles_column)
        records = islice(reading.dialect.split(chain(start, lines)), skip, None)
        separator = reading.dialect.separator
        rows = _rows(records, len(names), structure, separator)
        yield Table(path, tuple(map(Column, names)), rows, fraction_read, separator)


def _first_lines(lines: Iterator[str]) -> list[str]:
    start, filled = [], 0
    for line in lines:
        start.append(line)
        filled += bool(line.strip()) and not line.startswith("#")
        if filled == HEAD_ROWS:
            break
    return start


def _best_reading(path: Path, start: list[str], wanted: str | None) -> Reading:
    readings = [_read(dialect, start, wanted) for dialect in _dialects(path, "".join(start))]
    best = max(filter(None, readings), key=lambda reading: reading.fit, default=None)
    if best is None:
        raise InvalidRequest(f"{path} has no rows that can be read.")
    if isinstance(best.dialect, Spaced) and best.layout.skip:
        _, header = next(islice(Spaced(width=10_000).split(start), best.layout.skip - 1, None))
        return replace(best, dialect=Spaced(len(header)), layout=replace(best.layout, names=header))
    return best


def _dialects(path: Path, text: str) -> list[Separated | Spaced]:
    """Those worth trying, with the one that should win a tie first."""
    suffix = format_suffix(path)
    order = "\t,;|" if suffix in (".tsv", ".tab") else ",;\t|"
    separators = [mark for mark in order if mark == order[0] or mark in text]
    separated = [Separated(mark) for mark in separators]
    separated += [Separated(mark, padded=True) for mark in separators if f"{mark} " in text]
    if suffix in SMILES_FILES:
        return [Spaced(), *separated]
    return [*separated] if suffix in (".csv", ".tsv") else [*separated, Spaced()]


def _read(dialect: Separated | Spaced, start: list[str], wanted: str | None) -> Reading | None:
    head = []
    # The sample may end inside a quoted cell, and a wrong dialect may fail anywhere.
    with suppress(InvalidRequest):
        for _, cells in dialect.split(start):
            head.append(cells)
    return Reading(dialect, head, find_layout(head, wanted)) if head else None


def _rows(records: Records, width: int, structure: int, separator: str) -> Iterator[Row]:
    for line, cells in records:
        problem = None
        if len(cells) > width and not is_blank(cells[width:]):
            problem = StructureError(
                "extra_cells",
                f"The row has {len(cells)} cells but the header has {width}. "
                f"Put quotes around any cell that contains {separator!r}.",
            )
            cells[width - 1] = separator.join(cells[width - 1 :])
        if len(cells) != width:
            cells = (cells + [""] * width)[:width]
        yield Row(line, cells, cells[structure], problem)
