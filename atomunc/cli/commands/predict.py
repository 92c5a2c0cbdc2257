"""`atomunc predict`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from atomunc.cli.label_options import SheetOption
from atomunc.cli.options import (
    CoverageOption,
    DeviceOption,
    ModelOption,
    PrefixOption,
    SmilesColumnOption,
    StoreOption,
)
from atomunc_core.errors import InvalidRequest

if TYPE_CHECKING:
    from atomunc_workflows.screening import Request, Tally


def register(app: typer.Typer) -> None:
    app.command()(predict)


def predict(
    smiles: Annotated[
        list[str] | None, typer.Argument(metavar="SMILES", help="Structures to score.")
    ] = None,
    input_path: Annotated[
        Path | None,
        typer.Option("-i", "--test-path", help="A CSV, TSV, xlsx, .smi, SDF or Parquet file."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            "--preds-path",
            help="A .csv, .tsv, .jsonl, .parquet, .xlsx or .sdf file. Default: standard output.",
        ),
    ] = None,
    model: ModelOption = "solubility",
    store: StoreOption = None,
    smiles_column: SmilesColumnOption = None,
    sheet: SheetOption = None,
    atoms: Annotated[
        bool | None,
        typer.Option("--atoms/--no-atoms", help="Add per-atom values. Default: in SDF only."),
    ] = None,
    coverage: CoverageOption = 0.9,
    prefix: PrefixOption = "",
    device: DeviceOption = "auto",
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Worker processes. Default: one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Score on the Dask cluster at this address.")
    ] = None,
) -> None:
    """Score SMILES, or every row of a file."""
    source = input_path or smiles
    if not source or (input_path and smiles):
        raise InvalidRequest("Give either SMILES or -i FILE, as in: atomunc predict CCO")
    for text in smiles or ():
        if "." in text and len(text) < 255 and Path(text).is_file():
            raise InvalidRequest(f"{text} is a file. To score it, write: -i {text}")
        if not text.isprintable() and text.encode(errors="replace").decode() != text:
            raise InvalidRequest(f"{text!a} is not valid text. Retype the SMILES.")

    from atomunc_workflows.screening import Request

    request = Request(
        source=source,
        output=output,
        model=model,
        smiles_column=smiles_column,
        sheet=sheet,
        store=store,
        coverage=coverage,
        atoms=atoms,
        prefix=prefix,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    tally = _screen_with_progress(request)
    if input_path or tally.errors:
        print(tally.summary(), file=sys.stderr)
    if smiles and tally.errors.total() == len(smiles):
        raise typer.Exit(2)


def _screen_with_progress(request: "Request") -> "Tally":
    from atomunc.cli.progress import row_progress
    from atomunc_workflows.screening import screen

    # A job scheduler's SIGTERM then unwinds as Ctrl-C does, and removes the partial output.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with row_progress(results_on_stdout=request.output is None) as report:
            return screen(request, report)
    finally:
        signal.signal(signal.SIGTERM, previous)
