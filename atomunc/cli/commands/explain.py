"""`atomunc explain`: draw where one molecule's prediction and its uncertainty come from."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from atomunc.cli.options import CoverageOption, ModelOption, StoreOption
from atomunc_core.drawing import ColourBy, depict, describe_value
from atomunc_core.errors import InvalidRequest


def register(app: typer.Typer) -> None:
    app.command()(explain)


def explain(
    smiles: Annotated[str, typer.Argument(help="One structure. Quote it for the shell.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The SVG file to write.")],
    model: ModelOption = "solubility",
    store: StoreOption = None,
    colour_by: Annotated[
        ColourBy | None, typer.Option(help="Draw one picture. Default: all three, side by side.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(help="The property to draw. Default: the model's first.")
    ] = None,
    coverage: CoverageOption = 0.9,
) -> None:
    """Draw which atoms a prediction and its uncertainty come from."""
    from atomunc_store.store import ModelStore

    if output.suffix.lower() != ".svg":
        raise InvalidRequest(f"The picture is SVG, so end the file's name with .svg: {output}")
    predictions = ModelStore(store).load(model).predict([smiles], coverage=coverage)
    picture = depict(predictions, 0, colour_by, target)
    try:
        output.write_text(picture, encoding="utf-8")
    except OSError as error:
        raise InvalidRequest(f"Cannot write {output}: {error.strerror}.") from None
    for t, predicted in enumerate(predictions.targets):
        print(f"{predicted.name} = {describe_value(predictions, 0, t)}", file=sys.stderr)
    for warning in predictions.warnings[0]:
        print(f"Warning ({warning.code}): {warning.message}", file=sys.stderr)
    print(f"Wrote {output}, from {predictions.model}.", file=sys.stderr)
