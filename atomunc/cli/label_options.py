"""Flags of the commands that read a file, most of them about its measured values."""

from pathlib import Path
from typing import Annotated

import typer

from atomunc_core.spec import Transform

DataPathOption = Annotated[
    Path,
    typer.Option("-i", "--data-path", help="A CSV, TSV, xlsx, .smi, SDF or Parquet file."),
]
SheetOption = Annotated[
    str | None,
    typer.Option("--sheet", help="The sheet to read, if several in a workbook hold structures."),
]
TargetColumnsOption = Annotated[
    list[str] | None,
    typer.Option("--target-columns", help="A column of measured values. Repeat for each target."),
]
SplitsColumnOption = Annotated[
    str | None,
    typer.Option("--splits-column", help="A column that holds train, val or test for each row."),
]
UnitsOption = Annotated[
    list[str] | None,
    typer.Option("--units", help="Units of the values in the file. Repeat in the targets' order."),
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="COL=VALUE",
        help="Keep the rows that match. Repeat to add a column, or another value for one column.",
    ),
]
RelationColumnOption = Annotated[
    str | None,
    typer.Option("--relation-column", help="A column of =, < or > that marks values as bounds."),
]
TransformOption = Annotated[
    Transform | None,
    typer.Option("--transform", help="log10, or p for -log10 of a molar concentration."),
]
