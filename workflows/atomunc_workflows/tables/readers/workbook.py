"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from operator import length_hint
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.layout import HEAD_ROWS, find_layout
from atomunc_workflows.tables.names import fold, fold_name, listing
from atomunc_workflows.tables.structure_column import candidate_columns, choose_structure_column
from atomunc_workflows.tables.table import Column, Row, Table, cell_text, is_blank

Record = tuple[int, list[Any]]


@contextmanager
def open_workbook(path: Path, smiles_column: str | None, sheet: str | None) -> Iterator[Table]:
    # The sheet is read whole, because a note in any row can widen it. Excel bounds its size.
    records = _read_sheet(path, smiles_column, sheet)
    if not records:
        raise InvalidRequest(f"{path} has no rows that can be read.")
    head = _as_text(records[:HEAD_ROWS])
    layout = find_layout(head, smiles_column)
    data = records[layout.skip :]
    width = max((len(cells) for _, cells in data), default=0)
    names = layout.names + [""] * (width - len(layout.names))
    structure = choose_structure_column(names, head[layout.skip :], smiles_column)
    remaining = iter(data)

    def rows() -> Iterator[Row]:
        for line, cells in remaining:
            cells += [None] * (len(names) - len(cells))
            yield Row(line, cells, cell_text(cells[structure]))

    columns = tuple(map(Column, names))
    yield Table(path, columns, rows(), lambda: 1 - length_hint(remaining) / len(records))


def _read_sheet(path: Path, smiles_column: str | None, wanted: str | None) -> list[Record]:
    try:
        with warnings.catch_warnings():
            # They concern styles and extensions, which would matter only to a writer.
            warnings.simplefilter("ignore", UserWarning)
            with (
                closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
                closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
            ):
                sheet = _choose_sheet(values.worksheets, smiles_column, wanted)
                return list(_records(sheet, formulas[sheet.title]))
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise InvalidRequest(
            f"{path} is damaged, has a password or is not an xlsx workbook ({error}). "
            "Save it again from a spreadsheet program."
        ) from error


def _choose_sheet(sheets: list[Any], smiles_column: str | None, wanted: str | None) -> Any:
    if wanted is not None:
        for sheet in sheets:
            if fold(sheet.title) == fold(wanted):
                return sheet
        titles = listing(sheet.title for sheet in sheets)
        raise InvalidRequest(f"There is no sheet {wanted!r}. Set --sheet to one of: {titles}.")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    holding = [sheet for sheet in visible if _holds_structures(sheet, smiles_column)]
    if len(holding) > 1:
        titles = listing(sheet.title for sheet in holding)
        raise InvalidRequest(f"Several sheets hold structures: {titles}. Choose one with --sheet.")
    return (holding or visible)[0]


def _holds_structures(sheet: Any, smiles_column: str | None) -> bool:
    head = _as_text(list(islice(_records(sheet), HEAD_ROWS)))
    if not head:
        return False
    layout = find_layout(head, smiles_column)
    if smiles_column is not None:
        return fold_name(smiles_column) in map(fold_name, layout.names)
    return layout.structures > 0 and bool(candidate_columns(layout.names, head[layout.skip :]))


def _records(sheet: Any, formulas: Any = None) -> Iterator[Record]:
    # Read no further than needed, which in most sheets is not at all.
    typed = enumerate(() if formulas is None else _rows(formulas), start=1)
    for line, row in enumerate(_rows(sheet), start=1):
        cells = [_as_shown(cell) for cell in row]
        if unknown := [place for place, cell in enumerate(row) if _may_be_uncomputed(cell)]:
            as_typed = next((found for number, found in typed if number == line), row)
            for place in unknown:
                cells[place] = getattr(as_typed[place].value, "text", as_typed[place].value)
        while cells and cells[-1] is None:
            cells.pop()
        if not is_blank(cells):
            yield line, cells


def _rows(sheet: Any) -> Iterator[Any]:
    # Some programs record a wrong size, at which openpyxl would stop reading.
    sheet.reset_dimensions()
    yield from sheet.iter_rows()


def _may_be_uncomputed(cell: Any) -> bool:
    """A formula that a script wrote has no result yet, and must not pass for an empty cell."""
    return cell.value is None and cell.data_type == "n" and cell is not EMPTY_CELL


def _as_shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        # An identifier whose leading zeros come from the cell's format.
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value


def _as_text(records: list[Record]) -> list[list[str]]:
    return [[cell_text(cell) for cell in cells] for _, cells in records]
