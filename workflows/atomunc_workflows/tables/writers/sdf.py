"""SD files. An input record is copied as it stands, with fields added; other rows are drawn."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from atomunc_workflows.tables.molblocks import count_atoms, smiles_to_molblock
from atomunc_workflows.tables.table import Row, cell_text
from atomunc_workflows.tables.writers.base import Extended, Writer, added_text

# RDKit turns fields with these prefixes into properties of the atoms.
ATOM_LISTS = {"atom_number": "atom.dprop.", "atom_integer": "atom.iprop."}
LONGEST_LINE = 190


class SdfWriter(Writer):
    @property
    def names(self) -> list[str]:
        added = [ATOM_LISTS.get(column.kind, "") + column.name for column in self.added]
        return [column.name for column in self.columns] + added

    def render(self, rows: Iterable[Extended]) -> bytes:
        keys, title = self.keys, self.identifier_column()
        input_keys, added_keys = keys[: len(self.columns)], keys[len(self.columns) :]
        parts = []
        for row, added in rows:
            if row.record is None:
                name = "" if title is None else " ".join(cell_text(row.cells[title]).split())
                text, atoms = smiles_to_molblock("" if row.problem else row.smiles, _safe(name))
                parts += [text, *map(_field, input_keys, map(cell_text, row.cells))]
            else:
                atoms = count_atoms(row.record) if row.record_atoms else 0
                parts.append(_ready_for_fields(row.record))
            parts += [*self._added_fields(added_keys, added, row, atoms), "$$$$\n"]
        return "".join(parts).encode()

    def _added_fields(
        self, keys: Sequence[str], values: Sequence[Any], row: Row, atoms: int
    ) -> Iterator[str]:
        places: Sequence[int] = ()
        for key, column, value in zip(keys, self.added, values, strict=True):
            if value is None:
                continue
            if column.kind == "atom_index":
                places = value if row.record is None else [row.record_atoms[i] for i in value]
            elif column.kind in ATOM_LISTS:
                entries = ["n/a"] * atoms
                for place, entry in zip(places, value, strict=True):
                    entries[place] = added_text(entry)
                wrapped = textwrap.fill(" ".join(entries), LONGEST_LINE, break_on_hyphens=False)
                yield _field(key, wrapped)
            else:
                yield _field(key, added_text(value))


def _ready_for_fields(record: str) -> str:
    """A field must end in a blank line, and the connection table must not."""
    text = record.rstrip("\n")
    return text + ("\n" if text.rpartition("\n")[2].startswith("M  END") else "\n\n")


def _field(name: str, value: str) -> str:
    # A blank line would end the field.
    lines = "".join(f"{_safe(line)}\n" for line in value.splitlines() if line.strip())
    return f">  <{' '.join(name.splitlines())}>\n{lines}\n"


def _safe(line: str) -> str:
    """The line, indented if it would otherwise end the record or begin a field."""
    return f" {line}" if re.match(r"\$\$\$\$|> +<", line) else line
