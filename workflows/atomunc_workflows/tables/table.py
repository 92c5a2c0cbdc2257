"""What every reader yields and every writer takes: named columns and a stream of rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from atomunc_core.errors import StructureError
from atomunc_workflows.tables.molblocks import molblock_to_smiles

T = TypeVar("T")

# The last three hold a list with an entry per scored atom; `atom_index` says which atoms.
Kind = Literal["text", "number", "integer", "atom_index", "atom_number", "atom_integer"]


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    kind: Kind = "text"
    # Set by the Parquet reader, so that a Parquet output keeps the input's types.
    arrow_type: Any = None


class Row(NamedTuple):
    """One data row. `cells` are as typed: text, or a workbook's or Parquet file's own values."""

    line: int
    cells: Sequence[Any]
    # None only for an SDF record that `with_structure` has not yet read.
    structure: str | None
    # Why the row cannot be scored, whatever its structure says.
    problem: StructureError | None = None
    # An SDF record's text, and the place in it of each atom of `smiles`.
    record: str | None = None
    record_atoms: Sequence[int] = ()

    @property
    def smiles(self) -> str:
        return self.structure or ""

    def with_structure(self) -> "Row":
        """Read an SDF record's connection table, whose SMILES becomes the first cell."""
        if self.structure is not None or self.record is None:
            return self
        try:
            smiles, atoms = molblock_to_smiles(self.record)
        except StructureError as problem:
            return self._replace(structure="", problem=problem)
        return self._replace(cells=[smiles, *self.cells[1:]], structure=smiles, record_atoms=atoms)


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """An open file, whose rows can be read once.

    `raw_rows` leaves `Row.with_structure` to the caller, who can then spread that over workers.
    """

    path: Path | None
    columns: tuple[Column, ...]
    raw_rows: Iterator[Row]
    fraction_read: Callable[[], float]
    separator: str | None = None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> Iterator[Row]:
        return map(Row.with_structure, self.raw_rows)

    def chunks(self, size: int) -> Iterator[list[Row]]:
        return in_chunks(self.rows, size)

    @classmethod
    def from_smiles(cls, smiles: Sequence[str]) -> "Table":
        rows = (Row(line, [text], text) for line, text in enumerate(smiles, start=1))
        return cls(None, (Column("smiles"),), rows, fraction_read=lambda: 1.0)


def in_chunks(rows: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, size)):
        yield chunk


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def is_blank(cells: Iterable[object]) -> bool:
    return not any(cell_text(cell).strip() for cell in cells)
