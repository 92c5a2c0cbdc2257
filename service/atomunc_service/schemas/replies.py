"""Replies, for the OpenAPI document. Predictions are written from arrays, never through these."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from atomunc_core.spec import Architecture, Featurizer, ModelIdentity, Target
from atomunc_store.bundle import Provenance


class Problem(BaseModel):
    code: str = Field(description="Stable, for programs.")
    message: str = Field(description="The cause and the fix, for people.")


class Failure(BaseModel):
    error: Problem


class Caution(Problem):
    atoms: list[int] = Field(default_factory=list, description="The atoms concerned, by index.")


class Atom(BaseModel):
    index: int = Field(description="In RDKit's `MolFromSmiles` of the text as sent.")
    element: str
    mean: float = Field(description="These and the intercept add up to the molecule's mean.")
    aleatoric_variance: float = Field(description="The atom's own. These do not add up.")
    epistemic_variance: float = Field(description="The atom's own. These do not add up.")
    aleatoric_share: float = Field(description="These add up to the molecule's; may be negative.")
    epistemic_share: float = Field(description="These add up to the molecule's; may be negative.")
    training_count: int = Field(description="Training molecules with an atom bonded like it.")


class Interval(BaseModel):
    coverage: float
    lower: float | None = Field(description="Null with the warning `coverage_unsupported`.")
    upper: float | None


class Property(BaseModel):
    name: str
    units: str | None
    mean: float
    intercept: float
    aleatoric_variance: float = Field(description="Noise in the measurements.")
    epistemic_variance: float = Field(description="What the model has not learned.")
    total_variance: float
    interval: Interval
    atoms: list[Atom] | None = Field(description="Null if not asked for, or the model has none.")


class Prediction(BaseModel):
    id: Any
    smiles: str
    mapped_smiles: str = Field(default_factory=str, description="Only when asked for.")
    model: ModelIdentity
    properties: list[Property]
    warnings: list[Caution]


class Refusal(BaseModel):
    id: Any
    smiles: str | None
    error: Problem


class Batch(BaseModel):
    model: ModelIdentity
    results: list[Prediction | Refusal] = Field(description="One for each input, in order.")


class ModelDescription(BaseModel):
    name: str
    version: int
    digest: str
    created: datetime
    libraries: dict[str, str]
    provenance: Provenance
    featurizer: Featurizer
    architecture: Architecture
    targets: list[Target]
    built_in: bool | None = Field(description="Null while the store cannot say.")
    promoted_version: int | None = Field(description="Null while the promotion log is damaged.")
    versions: list[int]


class UnreadableModel(BaseModel):
    name: str
    error: Problem


class ModelList(BaseModel):
    default: str = Field(description="The model that answers when a request names none.")
    models: list[ModelDescription]
    unreadable: list[UnreadableModel]


class Health(BaseModel):
    status: str
