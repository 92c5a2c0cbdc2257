"""A model's answers for a list of molecules."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from atomunc_core.arrays import Floats, Ints
from atomunc_core.notices import Notice
from atomunc_core.results import result_objects
from atomunc_core.spec import ModelIdentity, Target

if TYPE_CHECKING:
    from atomunc_core.drawing import ColourBy


@dataclass(frozen=True, slots=True, eq=False)
class AtomValues:
    """The first three have shape (atoms,), and the rest (atoms, targets).

    The shares add up to the molecule's variances; an atom's own variances do not.
    """

    index: Ints
    element: NDArray[np.object_]
    training_count: Ints
    mean: Floats
    aleatoric_variance: Floats
    epistemic_variance: Floats
    aleatoric_share: Floats
    epistemic_share: Floats


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Predictions:
    """Arrays have shape (molecules, targets), in the targets' units, and are NaN where refused."""

    smiles: list[str | None]
    model: ModelIdentity
    targets: tuple[Target, ...]
    coverage: float
    mean: Floats
    aleatoric_variance: Floats
    epistemic_variance: Floats
    total_variance: Floats
    lower: Floats
    upper: Floats
    errors: list[Notice | None]
    warnings: list[tuple[Notice, ...]]
    # Every molecule's atoms end to end, and where each molecule's begin.
    atom_values: AtomValues | None
    atom_offsets: Ints

    def __len__(self) -> int:
        return len(self.smiles)

    def __repr__(self) -> str:
        refused = sum(error is not None for error in self.errors)
        return f"<Predictions of {self.model}: {len(self):,} molecules, {refused:,} refused>"

    def atoms(self, molecule: int) -> AtomValues | None:
        """None if the molecule was refused, or atoms were not asked for or the model has none."""
        molecule = range(len(self))[molecule]
        if self.atom_values is None or self.errors[molecule] is not None:
            return None
        own = slice(self.atom_offsets[molecule], self.atom_offsets[molecule + 1])
        return AtomValues(*(getattr(self.atom_values, f.name)[own] for f in fields(AtomValues)))

    def to_dicts(
        self, ids: Sequence[Any] | None = None, mapped_smiles: bool = False
    ) -> list[dict[str, Any]]:
        """The HTTP result objects."""
        return result_objects(self, ids, mapped_smiles)

    def to_json(self, ids: Sequence[Any] | None = None, mapped_smiles: bool = False) -> list[bytes]:
        return [orjson.dumps(result) for result in self.to_dicts(ids, mapped_smiles)]

    def depict(
        self, molecule: int = 0, colour_by: "ColourBy | None" = None, target: str | None = None
    ) -> str:
        """An SVG of the molecule, coloured by its atoms' values. It shows itself in a notebook."""
        # Most programs never draw, and need not load those libraries.
        from atomunc_core.drawing import depict

        return depict(self, molecule, colour_by, target)

    def _repr_html_(self) -> str:
        from atomunc_core.drawing import notebook_html

        return notebook_html(self)
