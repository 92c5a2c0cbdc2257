"""What the front process and its workers say to each other.

Messages are pickled. The socket joins a parent to its own child, so both ends are trusted.
"""

import pickle
import struct
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from atomunc_core.errors import StructureError
from atomunc_core.spec import ModelIdentity
from atomunc_store.bundle import Bundle
from atomunc_store.manifest import Manifest

HEADER = struct.Struct("<Q")
# The drawing package has its own, but importing that would load RDKit into the front process.
ColourBy = Literal["contribution", "aleatoric", "epistemic"]


@dataclass(frozen=True, slots=True, eq=False)
class ServedModel:
    """Sent to a worker, it is loaded. The front keeps it, so a new worker needs no store."""

    identity: ModelIdentity
    manifest: Manifest
    bundle: Bundle


@dataclass(frozen=True, slots=True)
class Unload:
    models: set[ModelIdentity]


@dataclass(frozen=True, slots=True)
class Ping:
    pass


@dataclass(frozen=True, slots=True)
class Recipe:
    """Everything that requests must agree on to share a batch."""

    output: Literal["json", "columns", "picture"]
    coverage: float
    atoms: bool
    mapped_smiles: bool = False
    colour_by: ColourBy | None = None
    target: str | None = None


@dataclass(frozen=True, slots=True)
class Score:
    """Several requests' molecules, end to end. `ids` are JSON texts."""

    model: ModelIdentity
    recipe: Recipe
    smiles: list[str | None]
    ids: list[bytes]
    sizes: list[int]


@dataclass(frozen=True, slots=True)
class Part:
    """One request's share of a batch, ready to send, so that the front does no work per atom."""

    # JSON objects joined by commas, or an SVG.
    text: bytes = b""
    # For each output column, JSON values joined by commas.
    columns: dict[str, bytes] = field(default_factory=dict)
    # Why the first molecule was refused, if it was.
    refusal: StructureError | None = None


@dataclass(frozen=True, slots=True)
class Scored:
    parts: list[Part]
    molecules: int
    errors: Counter[str]
    warnings: Counter[str]
    # For each target, the scored molecules' epistemic variances over the held-out median.
    epistemic_ratios: dict[str, list[float]]


Message = ServedModel | Unload | Ping | Score


def encode(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(payload)) + payload
