"""One target's column, read together with those that give its relation, units and endpoint."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Transform
from atomunc_workflows.labels.companions import endpoint_column, relation_column, units_column
from atomunc_workflows.labels.data import EXACT, LabelColumn
from atomunc_workflows.labels.numbers import Cell, is_missing, read_measurements, read_relation
from atomunc_workflows.labels.units import (
    molar_exponent,
    molar_offsets,
    same_units_key,
    transformed_column,
    units_in_name,
)
from atomunc_workflows.tables.names import fold
from atomunc_workflows.tables.table import Row, Table, cell_text

NEIGHBOUR_ROWS = 200


class Measured(NamedTuple):
    column: LabelColumn
    values: NDArray[np.float64]
    bounds: NDArray[np.int8]
    relation_column: int | None
    notes: list[str]


@dataclass(frozen=True, slots=True)
class TargetReader:
    table: Table
    column: int
    relation_column: int | None
    units: str | None
    transform: Transform | None
    # Columns that --where chose values from.
    filtered: Collection[int]
    # The cell just under the header, where some tables keep the units.
    first_cell: object

    @property
    def name(self) -> str:
        return self.table.names[self.column].strip()

    def read(self, rows: Sequence[Row]) -> Measured:
        measured = [row for row in rows if not is_missing(row.cells[self.column])]
        self._refuse_mixtures(measured)
        cells = [Cell(row.line, row.cells[self.column]) for row in rows]
        neighbours = (cell for row in rows[:NEIGHBOUR_ROWS] for cell in row.cells)
        separator = self.table.separator
        numbers, signs, notes = read_measurements(cells, self.name, neighbours, separator)
        values, bounds = np.array(numbers), np.array(signs, dtype=np.int8)
        relation = self.relation_column
        if relation is None:
            relation = relation_column(self.table.names, self.column, measured)
        if relation is not None:
            self._add_relations(rows, relation, values, bounds)
            notes.append(f"Bounds on {self.name!r} come from {self.table.names[relation]!r}.")

        row_units = self._units_of(rows)
        counts = Counter(filter(None, self._units_of(measured)))
        units = self._settle_units([unit for unit, _ in counts.most_common()], notes)
        if self.transform is not None:
            offsets = molar_offsets(row_units, values, self.name) if self.transform == "p" else 0
            self._refuse_non_positive(rows, values)
            values = np.log10(values) + offsets
        if self.transform == "p":
            values, bounds = -values, -bounds
        column = transformed_column(self.name, units, self.transform)
        return Measured(column, values, bounds, relation, notes)

    def _units_of(self, rows: Sequence[Row]) -> list[str | None]:
        column = units_column(self.table.names, self.column)
        below = cell_text(self.first_cell).strip(" ()[]")
        fallback = units_in_name(self.name) or units_in_name(f"{self.name} {below}") or self.units
        if column is None:
            return [fallback] * len(rows)
        cells = (row.cells[column] for row in rows)
        return [fallback if is_missing(cell) else cell_text(cell).strip() for cell in cells]

    def _refuse_mixtures(self, rows: Sequence[Row]) -> None:
        mixtures = []
        endpoint = endpoint_column(self.table.names, self.column)
        if endpoint is not None and endpoint not in self.filtered:
            endpoints = Counter(cell_text(row.cells[endpoint]).strip() for row in rows)
            if len(set(map(fold, endpoints))) > 1:
                mixtures.append(("endpoints", endpoint, endpoints))
        column = units_column(self.table.names, self.column)
        units = Counter(unit or "" for unit in self._units_of(rows))
        convertible = self.transform == "p" and None not in map(molar_exponent, units)
        if column is not None and len(set(map(same_units_key, units))) > 1 and not convertible:
            mixtures.append(("units", column, units))
        if not mixtures:
            return
        found = " and ".join(
            f"{what} ({self.table.names[place]!r} has {_tally(counts)})"
            for what, place, counts in mixtures
        )
        place = mixtures[0][1]
        molar = compress(rows, (molar_exponent(unit) is not None for unit in self._units_of(rows)))
        example = mode(cell_text(row.cells[place]).strip() for row in list(molar) or rows)
        raise InvalidRequest(
            f"Column {self.name!r} mixes {found}. Choose rows with --where, as in --where "
            f'"{self.table.names[place]}={example}". A model trained with --transform p takes '
            "molar concentrations in any units."
        )

    def _add_relations(
        self,
        rows: Sequence[Row],
        column: int,
        values: NDArray[np.float64],
        bounds: NDArray[np.int8],
    ) -> None:
        name = self.table.names[column]
        for index in np.flatnonzero(~np.isnan(values)).tolist():
            row = rows[index]
            relation = read_relation(Cell(row.line, row.cells[column]), name)
            if relation * bounds[index] < 0:
                raise InvalidRequest(
                    f"Line {row.line} has opposite bounds in {self.name!r} and {name!r}. Keep one."
                )
            if relation != EXACT:
                bounds[index] = relation

    def _settle_units(self, stated: list[str], notes: list[str]) -> str | None:
        """The units to record, given those that the rows have, commonest first."""
        if not stated or self.units is None:
            return next(iter(stated), self.units)
        others = [unit for unit in stated if same_units_key(unit) != same_units_key(self.units)]
        if not others:
            return self.units
        if self.transform == "p":
            notes.append(f"{self.name!r} was converted from the units that the file states.")
            return stated[0]
        if None not in (molar_exponent(others[0]), molar_exponent(self.units)):
            raise InvalidRequest(
                f"The file has {self.name!r} in {others[0]}, but {self.units} was expected. "
                "Convert the values, or correct the units."
            )
        notes.append(f"The file has {self.name!r} in {others[0]!r}, taken to mean {self.units!r}.")
        return self.units

    def _refuse_non_positive(self, rows: Sequence[Row], values: NDArray[np.float64]) -> None:
        if (found := np.flatnonzero(values <= 0)).size:
            raise InvalidRequest(
                f"Line {rows[found[0]].line} has {values[found[0]]:g} in column {self.name!r}, "
                f"which has no logarithm ({found.size} such rows). Write a bound such as <0.1, "
                "or leave out --transform if the values are logarithms already."
            )


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {text or 'blank'}" for text, count in counts.most_common(12))
