"""The ways in which lines of text divide into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from atomunc_workflows.tables.table import is_blank

# Each row that is not blank, after the number of its first line.
Records = Iterator[tuple[int, list[str]]]

# A CXSMILES block belongs to the structure, though a space comes before it.
SMILES_THEN_REST = re.compile(r"(\S+(?: \|[^|]*\|(?!\S))?)\s*(.*)")

# The default, 128 kB, is less than a long comment or a picture in a cell.
csv.field_size_limit(max(csv.field_size_limit(), 2**22))


@dataclass(frozen=True, slots=True)
class Separated:
    separator: str
    padded: bool = False

    def split(self, lines: Iterable[str], cut_short: bool = False) -> Records:
        """`cut_short` says that the lines are a sample, which may end inside a quoted cell."""
        source, line = _Rereadable(lines), 1
        # Strict, because a stray quote would otherwise swallow the rows after it.
        reader = csv.reader(
            source, delimiter=self.separator, skipinitialspace=self.padded, strict=True
        )
        while True:
            source.taken.clear()
            try:
                cells = next(reader, None)
            except csv.Error:
                if cut_short and source.ended and line > 1:
                    return
                source.keep_only_first()
                cells = self._split_loosely(source.taken[0].rstrip("\r\n"))
            if cells is None:
                return
            if not is_blank(cells):
                yield line, cells
            line += len(source.taken)

    def _split_loosely(self, text: str) -> list[str]:
        """Quotes around a whole cell enclose it. As in `"Batch 2" results`, others are text."""
        mark = re.escape(self.separator)
        cells = re.findall(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', text + self.separator)
        return [quoted.replace('""', '"') or plain for quoted, plain in cells]


@dataclass(frozen=True, slots=True)
class Spaced:
    """A SMILES file. Without tabs, the last of `width` cells takes the rest of the line."""

    width: int = 2
    separator = " "

    def split(self, lines: Iterable[str], cut_short: bool = False) -> Records:
        for line, text in enumerate(lines, start=1):
            parts = SMILES_THEN_REST.match(text.strip())
            if parts is None or text.startswith("#"):
                continue
            if "\t" in text.strip():
                yield line, text.rstrip("\r\n").split("\t")
            else:
                yield line, [parts[1], *(parts[2].split(None, self.width - 2) or [""])]


class _Rereadable(Iterator[str]):
    """Lines, of which those `taken` for the current row can be put back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._again: deque[str] = deque()
        self.taken: list[str] = []
        self.ended = False

    def __next__(self) -> str:
        text = self._again.popleft() if self._again else next(self._lines, None)
        self.ended = text is None
        if text is None:
            raise StopIteration
        self.taken.append(text)
        return text

    def keep_only_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
