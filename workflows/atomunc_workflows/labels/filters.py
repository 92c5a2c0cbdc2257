"""`--where COL=VALUE`."""

from collections import defaultdict
from collections.abc import Sequence

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.names import find_column, fold, listing
from atomunc_workflows.tables.table import Row, cell_text


class RowFilter:
    """A row passes if, in every column named, it has one of the values given for that column."""

    def __init__(self, names: Sequence[str], conditions: Sequence[str]) -> None:
        self._names = names
        self.wanted: dict[int, set[str]] = defaultdict(set)
        for condition in conditions:
            name, equals, value = condition.partition("=")
            if not equals:
                raise InvalidRequest(f"--where takes COL=VALUE, but {condition!r} has no =.")
            self.wanted[find_column(names, name, "--where")].add(_comparable(value))

    def passes(self, row: Row) -> bool:
        return all(_comparable(row.cells[i]) in values for i, values in self.wanted.items())

    def check_every_value_occurs(self, rows: Sequence[Row]) -> None:
        """A mistyped value would otherwise leave out its rows unnoticed."""
        for column, values in self.wanted.items():
            present = dict.fromkeys(cell_text(row.cells[column]) for row in rows)
            if absent := sorted(values - set(map(_comparable, present))):
                raise InvalidRequest(
                    f"No row has {absent[0]!r} in column {self._names[column]!r}. "
                    f"Give --where one of: {listing(present)}."
                )


def _comparable(content: object) -> str:
    """ChEMBL writes '=' for = and 4.0 for 4."""
    return fold(cell_text(content)).strip("'").removesuffix(".0")
