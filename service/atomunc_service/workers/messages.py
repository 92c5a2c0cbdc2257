"""What the front process and its workers say to each other.

Messages are pickled. The socket joins a parent to its own child, so both ends are trusted. Those
on every request's path are named tuples, which pickle several times faster than dataclasses.
"""

import pickle
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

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


class Recipe(NamedTuple):
    """Everything that requests must agree on to share a batch."""

    output: Literal["json", "columns", "picture"]
    coverage: float
    atoms: bool
    mapped_smiles: bool = False
    colour_by: ColourBy | None = None
    target: str | None = None


class Score(NamedTuple):
    """Several requests' molecules, end to end. `ids` are JSON texts."""

    model: ModelIdentity
    recipe: Recipe
    smiles: list[str | None]
    ids: list[bytes]
    sizes: list[int]


class Part(NamedTuple):
    """One request's share of a batch, ready to send, so that the front does no work per atom."""

    # JSON objects joined by commas, or an SVG.
    text: bytes = b""
    # For each output column, JSON values joined by commas.
    columns: Mapping[str, bytes] = {}
    # Why the first molecule was refused, if it was.
    refusal: StructureError | None = None


class Scored(NamedTuple):
    parts: list[Part]
    molecules: int
    # A code for each error or warning that was given.
    errors: list[str]
    warnings: list[str]
    # For each target, the scored molecules' epistemic variances over the held-out median.
    epistemic_ratios: dict[str, list[float]]


Message = ServedModel | Unload | Ping | Score


def encode(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(payload)) + payload
