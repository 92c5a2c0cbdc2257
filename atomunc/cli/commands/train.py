"""`atomunc train`: fit a calibrated ensemble to measured values, and publish it."""

import sys
from dataclasses import replace
from importlib.util import find_spec
from typing import Annotated

import typer

from atomunc.cli import label_options
from atomunc.cli.options import DeviceOption, SmilesColumnOption, StoreOption
from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Aggregation, Fragments, Readout
from atomunc_training.options import Preset, Split, TrainOptions

_HEADINGS = {
    "test": "On the test rows:",
    "validation": "On the validation rows:",
    "out_of_fold": "Out of fold, on rows judged by members that never trained on them:",
}


def register(app: typer.Typer) -> None:
    app.command()(train)


def train(
    data_path: label_options.DataPathOption,
    name: Annotated[str, typer.Option(help="The name to publish under.")],
    target_columns: label_options.TargetColumnsOption = None,
    store: StoreOption = None,
    smiles_column: SmilesColumnOption = None,
    units: label_options.UnitsOption = None,
    splits_column: label_options.SplitsColumnOption = None,
    split: Annotated[Split | None, typer.Option(help="Hold out a tenth for testing.")] = None,
    ensemble_size: Annotated[
        int | None, typer.Option(help="Default: 10; 4 from 50,000 rows.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(help="Default: by the number of rows.")] = None,
    width: Annotated[int | None, typer.Option(help="Default: 64; 128 from 50,000 rows.")] = None,
    seed: Annotated[int, typer.Option(help="Decides the splits and the training.")] = 0,
    preset: Annotated[Preset, typer.Option(help="paper is the method as published.")] = "default",
    readout: Annotated[Readout, typer.Option(help="molecule gives no per-atom values.")] = "atom",
    aggregation: Annotated[
        Aggregation, typer.Option(help="mean suits a property that does not grow with size.")
    ] = "sum",
    fragments: Annotated[
        Fragments, typer.Option(help="Score a salt's neutral parent, or all that is written.")
    ] = "parent",
    chiral: Annotated[bool, typer.Option("--chiral", help="Tell R from S.")] = False,
    pretrained: Annotated[
        bool, typer.Option(help="Start from pretrained layers, at the default width and preset.")
    ] = True,
    where: label_options.WhereOption = None,
    relation_column: label_options.RelationColumnOption = None,
    transform: label_options.TransformOption = None,
    sheet: label_options.SheetOption = None,
    device: DeviceOption = "auto",
    threads: Annotated[int, typer.Option(help="More help a wide network, on idle cores.")] = 1,
    promote: Annotated[bool, typer.Option("--promote", help="Promote the new version.")] = False,
) -> None:
    """Train a calibrated ensemble on measured values, and publish it to the store."""
    if find_spec("torch") is None:
        raise InvalidRequest(
            'Training needs torch. In a clone, run `make install` or `pip install ".[train]"`.'
        )
    from rich.console import Console

    from atomunc.cli.figures import OWN_COVERAGE, print_figures
    from atomunc.cli.progress import stage_progress
    from atomunc.cli.publishing import announce
    from atomunc_store.store import ModelStore
    from atomunc_workflows.labels import read_labelled, summarize

    options = TrainOptions(
        preset=preset,
        ensemble_size=ensemble_size,
        epochs=epochs,
        width=width,
        seed=seed,
        readout=readout,
        aggregation=aggregation,
        fragments=fragments,
        chiral=chiral,
        pretrained=pretrained,
        split=split,
        device=device,
        threads=threads,
    )
    opened = ModelStore(store)
    opened.check_publishable(name)
    data = read_labelled(
        data_path,
        target_columns,
        smiles_column=smiles_column,
        splits_column=splits_column,
        units=units,
        where=where,
        relation_column=relation_column,
        transform=transform,
        sheet=sheet,
    )
    print(summarize(data), file=sys.stderr)

    # Last, because torch takes seconds to import and a mistake in a flag should not wait for it.
    from atomunc_training.cautions import cautions
    from atomunc_training.train import train as train_bundle

    with stage_progress() as progress:
        bundle = train_bundle(data, options, progress)
    settings = bundle.provenance.settings | {
        "splits_column": splits_column,
        "where": where or [],
        "sheet": sheet,
    }
    provenance = bundle.provenance.model_copy(update={"settings": settings})
    identity = opened.publish(name, replace(bundle, provenance=provenance), promote)

    if twins := settings["twins_left_out"]:
        print(f"Left out {twins:,} training rows that repeat a test molecule.", file=sys.stderr)
    kind = next(kind for kind in _HEADINGS if kind in provenance.metrics)
    print(_HEADINGS[kind], file=sys.stderr)
    print_figures(provenance.metrics[kind], Console(stderr=True))
    if kind != "test":
        print(OWN_COVERAGE, file=sys.stderr)
    for caution in cautions(data, bundle, kind):
        print(f"Warning: {caution}", file=sys.stderr)
    announce(opened, identity, f"Published {identity} to {opened.location}.")
