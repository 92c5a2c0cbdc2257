"""Selection from a pool's file into a file of picks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from atomunc_core.errors import InvalidRequest, StructureError
from atomunc_core.model import Model
from atomunc_core.structures import molecule_key
from atomunc_workflows.screening.columns import added_columns, added_values
from atomunc_workflows.selection.choose import Selection, select
from atomunc_workflows.tables import Column, check_output, open_table, write_table


@dataclass(frozen=True, slots=True)
class Request:
    pool: Path
    output: Path
    count: int
    target: str | None = None
    # Files of structures that must not be picked.
    exclude: tuple[Path, ...] = ()
    smiles_column: str | None = None
    sheet: str | None = None
    prefix: str = ""


def select_from_file(
    model: Model,
    request: Request,
    report: Callable[[int, float], None] = lambda rows, fraction: None,
) -> Selection:
    """Write the picked rows as typed, best first, each with its reason and its prediction."""
    columns = [
        Column(f"{request.prefix}rank", "integer"),
        Column(f"{request.prefix}reason"),
        Column(f"{request.prefix}variance_removed", "number"),
        *added_columns(model.spec, False, request.prefix),
    ]
    with open_table(request.pool, request.smiles_column, request.sheet) as table:
        check_output(request.output, table, columns)
        selection = select(
            model,
            table.rows,
            request.count,
            target=request.target,
            excluded={key for path in request.exclude for key in _keys_in(path, model, request)},
            progress=lambda rows: report(rows, table.fraction_read()),
        )
        picks = selection.picks
        predicted = added_values(model.predict([p.row.smiles for p in picks], atoms=False), False)
        rows = [
            (pick.row, [rank, pick.reason, pick.variance_removed, *values])
            for rank, (pick, values) in enumerate(zip(picks, predicted, strict=True), start=1)
        ]
        write_table(request.output, table, columns, rows)
    return selection


def _keys_in(path: Path, model: Model, request: Request) -> set[str]:
    keys = set()
    with open_table(path, request.smiles_column) as table:
        if request.output.exists() and request.output.samefile(path):
            raise InvalidRequest(f"{path} is given to --exclude. Give -o another name.")
        for row in table.rows:
            # A structure that cannot be read cannot be picked either.
            with suppress(StructureError):
                keys.add(molecule_key(row.smiles, model.spec.featurizer.fragments))
    return keys
