"""Flags of the commands that set measurements beside a trained model."""

from typing import Annotated

import typer

MeasuredColumnsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--target-columns",
        help="A column of measured values. Repeat for each. Default: the model's target names.",
    ),
]
TestRowsOption = Annotated[
    str | None,
    typer.Option("--splits-column", help="Use only the rows that this column marks as test."),
]
NoTransformOption = Annotated[
    bool,
    typer.Option("--no-transform", help="The values are on the model's log scale already."),
]
