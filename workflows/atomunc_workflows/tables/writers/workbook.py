"""Excel workbooks, in which text is always text and never a formula, link or number."""

import datetime
import math
import shutil
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.table import cell_text
from atomunc_workflows.tables.writers.base import Extended, Writer, added_text

LONGEST_CELL = 32_767
# Excel keeps 15 digits, so a longer identifier would be rounded.
LARGEST_INTEGER = 10**15
DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}


class WorkbookWriter(Writer):
    most_rows = 1_048_575

    def render(self, rows: Iterable[Extended]) -> list[list[Any]]:
        return [
            [*map(_storable, row.cells), *(_storable(_flat(value)) for value in added)]
            for row, added in rows
        ]

    def write(self, file: BinaryIO, chunks: Iterable[list[list[Any]]]) -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            # xlsxwriter keeps hold of a file that it failed to write, so it gets one of its own.
            finished = Path(scratch, "book.xlsx")
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
            book = xlsxwriter.Workbook(finished, options)
            self._fill(book, chain.from_iterable(chunks))
            try:
                book.close()
            except FileCreateError as error:
                raise OSError(str(error)) from error
            with finished.open("rb") as source:
                shutil.copyfileobj(source, file)

    def _fill(self, book: Any, rows: Iterable[list[Any]]) -> None:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(self.names) - 1, 18)
        sheet.add_write_handler(str, _write_text)
        styles = {kind: book.add_format({"num_format": f}) for kind, f in DATE_FORMATS.items()}
        bold = book.add_format({"bold": True})
        for index, cells in enumerate(chain([self.names], rows)):
            for place, cell in enumerate(cells):
                if sheet.write(index, place, cell, styles.get(type(cell)) if index else bold) < 0:
                    raise InvalidRequest(
                        f"Row {index + 1}, column {place + 1} does not fit in a workbook, whose "
                        f"cells hold {LONGEST_CELL:,} characters. Write CSV instead."
                    )


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> int:
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would take this for its own markup, and copy it into the file unescaped.
        return int(sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:]))
    return int(sheet.write_string(row, column, text, style)) if text else 0


def _flat(value: object) -> object:
    return added_text(value) if isinstance(value, list) else value


def _storable(cell: object) -> object:
    """The cell itself if a workbook can hold it exactly, and otherwise its text."""
    if cell is None or (type(cell) in DATE_FORMATS and getattr(cell, "tzinfo", None) is None):
        return cell
    if isinstance(cell, float) and math.isfinite(cell):
        return cell
    if isinstance(cell, int) and abs(cell) < LARGEST_INTEGER:
        return cell
    return cell_text(cell)
