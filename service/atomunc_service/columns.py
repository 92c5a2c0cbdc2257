"""The outputs of the V2 protocol, which are named like the columns of a scored CSV file."""

from collections.abc import Iterable

QUANTITIES = (
    "mean",
    "aleatoric_variance",
    "epistemic_variance",
    "total_variance",
    "lower",
    "upper",
)
TEXT_COLUMNS = ("model", "warnings", "error")


def number_columns(targets: Iterable[str]) -> dict[str, tuple[str, int]]:
    """For each column's name, its quantity and the position of its target."""
    return {
        f"{target}_{quantity}": (quantity, position)
        for position, target in enumerate(targets)
        for quantity in QUANTITIES
    }
