"""What the output formats have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, ClassVar

import orjson

from atomunc_workflows.tables.names import fold_name, unique_names
from atomunc_workflows.tables.table import Column, Row, cell_text

# An input row and the values of the added columns; None leaves a cell empty.
Extended = tuple[Row, Sequence[Any]]
# The names of columns that identify a row, the likeliest first.
IDENTIFIERS = ("id", "molblock name", "name", ".* id", ".* name")


@dataclass(frozen=True)
class Writer(ABC):
    """Rendering is apart from writing so that workers can share it. A writer holds no open file."""

    columns: tuple[Column, ...]
    added: tuple[Column, ...]

    most_rows: ClassVar[int | None] = None

    @abstractmethod
    def render(self, rows: Iterable[Extended]) -> Any:
        """Some rows, in the form that `write` takes."""

    def write(self, file: BinaryIO, chunks: Iterable[Any]) -> None:
        file.writelines(chunks)

    @property
    def names(self) -> list[str]:
        return [column.name for column in (*self.columns, *self.added)]

    @property
    def keys(self) -> list[str]:
        return unique_names(self.names)

    def identifier_column(self) -> int | None:
        folded = [fold_name(column.name) for column in self.columns]
        found = (
            i for how in IDENTIFIERS for i, name in enumerate(folded) if re.fullmatch(how, name)
        )
        return next(found, None)


def added_text(value: object) -> str:
    """Seven significant digits are all that the single-precision network computes."""
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, list):
        return f"[{','.join(map(added_text, value))}]"
    return cell_text(value)


def to_json(value: object) -> bytes:
    return orjson.dumps(value, default=cell_text, option=orjson.OPT_NON_STR_KEYS)
