"""`atomunc evaluate`: how accurate a model is, and whether its error bars hold."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from atomunc.cli.label_options import (
    DataPathOption,
    RelationColumnOption,
    SheetOption,
    UnitsOption,
    WhereOption,
)
from atomunc.cli.measurement_options import (
    MeasuredColumnsOption,
    NoTransformOption,
    TestRowsOption,
)
from atomunc.cli.options import JsonOption, ModelOption, SmilesColumnOption, StoreOption


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    data_path: DataPathOption,
    model: ModelOption,
    store: StoreOption = None,
    target_columns: MeasuredColumnsOption = None,
    splits_column: TestRowsOption = None,
    as_json: JsonOption = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with plots.")
    ] = None,
    bins: Annotated[
        int | None,
        typer.Option(min=1, help="Bins for ENCE; the paper has 100. Default: by the row count."),
    ] = None,
    smiles_column: SmilesColumnOption = None,
    sheet: SheetOption = None,
    where: WhereOption = None,
    relation_column: RelationColumnOption = None,
    units: UnitsOption = None,
    no_transform: NoTransformOption = False,
) -> None:
    """Score a model's accuracy and error bars against measured values."""
    from rich.console import Console

    from atomunc.cli.figures import print_figures
    from atomunc_store.store import ModelStore
    from atomunc_workflows import evaluation
    from atomunc_workflows.labels import summarize
    from atomunc_workflows.report import check_report_path, write_report

    if report:
        check_report_path(report)
    opened = ModelStore(store)
    manifest = opened.manifest(model)
    data = evaluation.read_measurements(
        data_path,
        manifest,
        target_columns,
        smiles_column=smiles_column,
        splits_column=splits_column,
        units=units,
        where=where,
        relation_column=relation_column,
        sheet=sheet,
        transformed=no_transform,
    )
    notes = [summarize(data)]
    reuse = evaluation.find_reuse(
        manifest.provenance,
        data,
        data_path,
        smiles_column=smiles_column,
        sheet=sheet,
        splits_column=splits_column,
    )
    if reuse:
        notes.append(f"Warning: {reuse.warning}")
    print(*notes, sep="\n", file=sys.stderr)

    loaded = opened.load(str(manifest.identity))
    result = evaluation.evaluate(loaded, data, bins=bins)
    print(f"Scored {len(result.data):,} rows with {result.model}.", file=sys.stderr)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        print_figures(result.to_dict()["targets"], Console())
    if report:
        write_report(report, loaded, result, data_path.name, notes)
        print(f"Wrote {report}.", file=sys.stderr)
