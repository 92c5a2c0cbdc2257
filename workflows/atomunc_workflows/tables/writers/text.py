"""CSV, TSV and JSON Lines."""

import csv
import io
from collections.abc import Iterable
from typing import BinaryIO

from atomunc_workflows.tables.table import cell_text
from atomunc_workflows.tables.writers.base import Extended, Writer, added_text, to_json


class CsvWriter(Writer):
    separator = ","

    def render(self, rows: Iterable[Extended]) -> bytes:
        return self._lines(
            [*map(cell_text, row.cells), *map(added_text, added)] for row, added in rows
        )

    def write(self, file: BinaryIO, chunks: Iterable[bytes]) -> None:
        file.write(self._lines([self.names]))
        file.writelines(chunks)

    def _lines(self, rows: Iterable[list[str]]) -> bytes:
        text = io.StringIO()
        plain = csv.writer(text, delimiter=self.separator, lineterminator="\n")
        quoting = csv.writer(
            text, delimiter=self.separator, lineterminator="\n", quoting=csv.QUOTE_ALL
        )
        for cells in rows:
            # Before Python 3.13, csv leaves a lone carriage return unquoted.
            (quoting if "\r" in "".join(cells) else plain).writerow(cells)
        return text.getvalue().encode()


class TsvWriter(CsvWriter):
    separator = "\t"


class JsonLinesWriter(Writer):
    def render(self, rows: Iterable[Extended]) -> bytes:
        keys = self.keys
        return b"".join(
            to_json(dict(zip(keys, [*row.cells, *added], strict=True))) + b"\n"
            for row, added in rows
        )
