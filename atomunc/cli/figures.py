"""A model's figures as tables for the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

OWN_COVERAGE = "Intervals are fitted on held-out training rows, so only test rows check coverage."


def print_figures(targets: Mapping[str, Mapping[str, Any]], console: Console) -> None:
    """Print a table for each target, from `{name: Scores.to_dict()}`."""
    # This loads RDKit and SciPy, which `atomunc models list` should not wait for.
    from atomunc_workflows.evaluation.wording import describe, heading

    for name, figures in targets.items():
        title = heading(name, figures.get("units"))
        print_table(title, ("", "Value", "Compare with"), describe(figures), console)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], console: Console
) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    # Names and units are the user's text, and "[nM]" must not be read as markup.
    console.print(Text(title, style="bold"), table)
