"""A trained model before it has a name and a version."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from pydantic import Field

from atomunc_core.spec import ModelSpec, Record


class Provenance(Record):
    """Where a model came from, and how well it did. None of it affects a prediction."""

    data_sha256: str | None = None
    rows: int | None = None
    seed: int | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    # Kind of held-out rows -> target -> figures.
    metrics: dict[str, dict[str, dict[str, Any]]] = Field(default_factory=dict)
    # Markdown.
    card: str | None = None
    # NAME@V of the model that this one was derived from.
    parent: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Bundle:
    spec: ModelSpec
    weights: dict[str, NDArray[Any]]
    provenance: Provenance
