"""CSV with any usual separator, TSV and SMILES files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from atomunc_core.errors import InvalidRequest, StructureError
from atomunc_workflows.tables.formats import format_suffix
from atomunc_workflows.tables.layout import HEAD_ROWS, Layout, find_layout
from atomunc_workflows.tables.readers.dialects import Records, Separated, Spaced
from atomunc_workflows.tables.readers.lines import open_lines
from atomunc_workflows.tables.readers.sdf import COUNTS_LINE
from atomunc_workflows.tables.structure_column import choose_structure_column, is_structure
from atomunc_workflows.tables.table import Column, Row, Table, is_blank

SMILES_FILES = (".smi", ".smiles", ".ism", ".can", ".cxsmiles")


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
    # Comments do not count towards the sample, but every identifier may begin with a # too.
    for line in islice(lines, 20 * HEAD_ROWS):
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
    head = [cells for _, cells in dialect.split(start, cut_short=len(start) >= HEAD_ROWS)]
    return Reading(dialect, head, find_layout(head, wanted)) if head else None


def _rows(records: Records, width: int, structure: int, separator: str) -> Iterator[Row]:
    for line, cells in records:
        problem = None
        if len(cells) > width and _is_shifted(cells, width, structure):
            problem = StructureError(
                "extra_cells",
                f"The row has {len(cells)} cells but the header has {width}. "
                f"Put quotes around any cell that contains {separator!r}.",
            )
            cells[width - 1] = separator.join(cells[width - 1 :])
        if len(cells) != width:
            cells = (cells + [""] * width)[:width]
        yield Row(line, cells, cells[structure], problem)


def _is_shifted(cells: list[str], width: int, structure: int) -> bool:
    """A spare separator at the end is harmless, but `N,N,CN(C)C,` must not be scored as N."""
    pushed = cells[structure + len(cells) - width]
    return not is_blank(cells[width:]) or (structure > 0 and is_structure(pushed))
