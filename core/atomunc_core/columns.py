"""Predictions as named columns, the same in a scored file and in the V2 protocol."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

# The service's front process needs the names, and must not load RDKit.
if TYPE_CHECKING:
    from atomunc_core.predictions import Predictions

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


def as_columns(predictions: "Predictions") -> dict[str, list[Any]]:
    """The number columns, with NaN where there is no value, and then the text columns."""
    targets = (target.name for target in predictions.targets)
    numbers = {
        name: getattr(predictions, quantity)[:, target].tolist()
        for name, (quantity, target) in number_columns(targets).items()
    }
    return numbers | {
        "model": [str(predictions.model)] * len(predictions),
        "warnings": [";".join(each.code for each in row) for row in predictions.warnings],
        "error": [error.code if error else "" for error in predictions.errors],
    }
