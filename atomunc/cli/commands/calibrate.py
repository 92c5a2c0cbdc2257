"""`atomunc calibrate`: adapt a model's error bars to a laboratory's own measurements."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from atomunc.cli import label_options, measurement_options
from atomunc.cli.options import JsonOption, ModelOption, SmilesColumnOption, StoreOption
from atomunc_core.errors import InvalidRequest

if TYPE_CHECKING:
    from atomunc_workflows.recalibration import Recalibration


def register(app: typer.Typer) -> None:
    app.command()(calibrate)


def calibrate(
    data_path: label_options.DataPathOption,
    model: ModelOption,
    name: Annotated[str, typer.Option(help="The name to publish under: new, or the model's own.")],
    store: StoreOption = None,
    target_columns: measurement_options.MeasuredColumnsOption = None,
    splits_column: measurement_options.TestRowsOption = None,
    promote: Annotated[bool, typer.Option("--promote", help="Promote the new version.")] = False,
    as_json: JsonOption = False,
    smiles_column: SmilesColumnOption = None,
    sheet: label_options.SheetOption = None,
    where: label_options.WhereOption = None,
    relation_column: label_options.RelationColumnOption = None,
    units: label_options.UnitsOption = None,
    no_transform: measurement_options.NoTransformOption = False,
) -> None:
    """Fit a model's error bars to your own measurements, and publish that as a new version."""
    from atomunc.cli.publishing import announce
    from atomunc_store.store import ModelStore
    from atomunc_workflows.evaluation import find_reuse, read_measurements
    from atomunc_workflows.labels import summarize
    from atomunc_workflows.recalibration import recalibrate
    from atomunc_workflows.recalibration.wording import remarks

    opened = ModelStore(store)
    manifest = opened.manifest(model)
    opened.check_publishable(name)
    data = read_measurements(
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
    print(summarize(data), file=sys.stderr)
    reuse = find_reuse(
        manifest.provenance,
        data,
        data_path,
        smiles_column=smiles_column,
        sheet=sheet,
        splits_column=splits_column,
    )
    if reuse:
        if reuse.trained:
            raise InvalidRequest(
                f"Calibration would leave the error bars too narrow. {reuse.warning}"
            )
        print(f"Warning: {reuse.warning}", file=sys.stderr)

    parent = str(manifest.identity)
    result = recalibrate(opened.load(parent), opened.read(parent), data)
    identity = opened.publish(name, result.bundle, promote)
    if as_json:
        print(json.dumps({"model": asdict(identity), **result.to_dict()}, indent=2))
    else:
        _print_tables(result)
    announce(
        opened, identity, "\n".join([*remarks(result), f"Published {identity}, from {parent}."])
    )


def _print_tables(result: "Recalibration") -> None:
    from rich.console import Console

    from atomunc.cli.figures import print_table
    from atomunc_workflows.evaluation.wording import heading
    from atomunc_workflows.recalibration.wording import compare

    for change in result.changes:
        title = heading(change.target.name, change.target.units)
        print_table(title, ("", "Before", "After, cross-validated"), compare(change), Console())
