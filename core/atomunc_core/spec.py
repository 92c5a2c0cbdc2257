"""Everything about a model except its weights. Stored as JSON, so fields are a durable format."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Fragments = Literal["parent", "whole"]
Readout = Literal["atom", "molecule"]
Aggregation = Literal["sum", "mean"]
Transform = Literal["log10", "p"]
Device = Literal["auto", "cpu", "cuda"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Featurizer(Record):
    version: Literal[1] = 1
    fragments: Fragments = "parent"
    chiral: bool = False


class Architecture(Record):
    members: int
    width: int
    depth: int
    # Whether one more layer lies between the fingerprints and the heads.
    hidden_layer: bool = False
    # Whether an atom's mean also depends on the molecule as a whole. For the atom readout.
    context: bool = False
    readout: Readout = "atom"
    aggregation: Aggregation = "sum"


class Calibration(Record):
    """Turns the members' raw outputs into honest variances and intervals, for one target."""

    aleatoric_factor: float = 1.0
    epistemic_factor: float = 1.0
    # See `intervals.stretch`. With 0, an interval is a multiple of the standard deviation.
    stretch_power: float = 0.0
    # |error| / stretched total deviation on held-out rows, ascending: the conformal scores.
    scores: tuple[float, ...] = Field(default=(), repr=False)
    # Held-out levels, after the factors: two medians and the 99th percentile.
    typical_aleatoric: float
    typical_epistemic: float
    high_epistemic: float


class Target(Record):
    """One predicted property. Numbers are in `units`, after any `transform` of the labels."""

    name: str
    units: str | None = None
    transform: Transform | None = None
    units_before_transform: str | None = None
    intercept: float
    scale: float
    label_min: float
    label_max: float
    calibration: Calibration


class ModelSpec(Record):
    featurizer: Featurizer
    architecture: Architecture
    targets: tuple[Target, ...]


@dataclass(frozen=True, slots=True)
class ModelIdentity:
    """Which stored version computed a result."""

    name: str
    version: int
    digest: str

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"
