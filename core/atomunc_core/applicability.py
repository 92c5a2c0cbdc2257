"""The warnings that depend on what a model was trained on."""

from collections.abc import Iterator, Sequence

import numpy as np

from atomunc_core import features
from atomunc_core.arrays import Floats, Ints, Mask
from atomunc_core.chunks import Chunk
from atomunc_core.elements import SYMBOLS
from atomunc_core.environments import ELEMENT, NEIGHBOURHOOD
from atomunc_core.notices import Notice
from atomunc_core.spec import Target


class Applicability:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._names = np.array([target.name for target in targets], object)
        self._lowest = np.array([target.label_min for target in targets])
        self._highest = np.array([target.label_max for target in targets])
        self._high_epistemic = np.array([target.calibration.high_epistemic for target in targets])

    def warnings(
        self, chunk: Chunk, counts: Ints, mean: Floats, epistemic: Floats
    ) -> Iterator[tuple[int, Notice]]:
        """Each with its molecule's place in the chunk."""
        if not counts[NEIGHBOURHOOD].all():
            yield from _unseen_atoms(chunk, counts)
        for molecule, names in self._flagged(epistemic > self._high_epistemic):
            message = f"The model is less sure of {names} than for 99% of held-out molecules."
            yield molecule, Notice("high_uncertainty", message)
        for molecule, names in self._flagged((mean < self._lowest) | (mean > self._highest)):
            message = (
                f"The predicted {names} lies beyond every label that the model was trained on."
            )
            yield molecule, Notice("outside_label_range", message)

    def _flagged(self, flags: Mask) -> Iterator[tuple[int, str]]:
        for molecule in dict.fromkeys(flags.nonzero()[0].tolist()):
            yield molecule, ", ".join(self._names[flags[molecule]])


def _unseen_atoms(chunk: Chunk, counts: Ints) -> Iterator[tuple[int, Notice]]:
    for level, code, wording in (
        (ELEMENT, "unseen_element", "No training molecule held {}."),
        (NEIGHBOURHOOD, "unseen_environment", "No training molecule had {} bonded in this way."),
    ):
        atoms = (counts[level] == 0).nonzero()[0]
        found: dict[int, dict[int, str]] = {}
        for molecule, index, symbol in zip(
            (chunk.graphs.atom_offsets.searchsorted(atoms, side="right") - 1).tolist(),
            chunk.input_indices[atoms].tolist(),
            SYMBOLS[features.ELEMENT.read(chunk.graphs.atom_kinds[atoms])],
            strict=True,
        ):
            found.setdefault(molecule, {})[index] = symbol
        for molecule, symbols in found.items():
            message = wording.format(" or ".join(sorted(set(symbols.values()))))
            yield molecule, Notice(code, message, tuple(symbols))
