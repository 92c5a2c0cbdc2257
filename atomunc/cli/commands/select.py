"""`atomunc select`: which molecules of a pool to measure next."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from atomunc.cli.label_options import DataPathOption, SheetOption
from atomunc.cli.options import ModelOption, PrefixOption, SmilesColumnOption, StoreOption


def register(app: typer.Typer) -> None:
    app.command()(select)


def select(
    pool: DataPathOption,
    model: ModelOption,
    count: Annotated[int, typer.Option("-n", "--count", help="How many molecules to pick.")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", help="A .csv, .tsv, .jsonl, .parquet, .xlsx or .sdf file."),
    ],
    store: StoreOption = None,
    target: Annotated[
        str | None, typer.Option(help="The property you will measure. Default: all the model's.")
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(help="A file of molecules not to pick, such as those measured. Repeatable."),
    ] = None,
    smiles_column: SmilesColumnOption = None,
    sheet: SheetOption = None,
    prefix: PrefixOption = "",
) -> None:
    """Pick the molecules whose measurement would teach a model most about the pool."""
    from atomunc.cli.progress import row_progress
    from atomunc_store.store import ModelStore
    from atomunc_workflows.selection import Request, select_from_file

    request = Request(
        pool, output, count, target, tuple(exclude or ()), smiles_column, sheet, prefix
    )
    loaded = ModelStore(store).load(model)
    with row_progress(results_on_stdout=False) as report:
        selection = select_from_file(loaded, request, report)

    picked = len(selection.picks)
    print(selection.tally.summary(), file=sys.stderr)
    if picked < count:
        print(f"The pool has only {picked:,} different molecules to pick from.", file=sys.stderr)
    print(f"Wrote {picked:,} picks by {loaded.identity} to {output}.", file=sys.stderr)
