"""Flags that several commands share."""

from typing import Annotated

import typer

from atomunc_core.spec import Device

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        help="Folder or URL of the model store. Default: ATOMUNC_STORE, else a per-user folder.",
        show_default=False,
    ),
]
ModelOption = Annotated[str, typer.Option("--model", help="NAME (its promoted version) or NAME@3.")]
DeviceOption = Annotated[Device, typer.Option("--device", help="auto takes a GPU if there is one.")]
SmilesColumnOption = Annotated[
    str | None,
    typer.Option("-s", "--smiles-columns", help="The structure column, if it is not obvious."),
]
CoverageOption = Annotated[float, typer.Option("--coverage", help="The level of the interval.")]
PrefixOption = Annotated[
    str, typer.Option("--prefix", help="Text to put before each new column's name.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
