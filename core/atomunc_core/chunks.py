"""Reads a list of SMILES as graphs, a bounded number of atoms at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Ints
from atomunc_core.errors import StructureError
from atomunc_core.featurizer import GraphBuilder
from atomunc_core.graphs import Graphs
from atomunc_core.notices import Notice
from atomunc_core.spec import Featurizer
from atomunc_core.structures import parse

ATOMS_A_CHUNK = 30_000


@dataclass(frozen=True, slots=True, eq=False)
class Chunk:
    rows: Ints  # (molecules,): where each is in the list
    graphs: Graphs
    input_indices: Ints  # (atoms,): in the molecule as it was sent


class ChunkReader:
    """Iterating fills in `errors` and `warnings`, which have an entry for each text."""

    def __init__(self, texts: Sequence[str | None], featurizer: Featurizer) -> None:
        self._texts = texts
        self._featurizer = featurizer
        self.errors: list[Notice | None] = [None] * len(texts)
        self.warnings: list[tuple[Notice, ...]] = [()] * len(texts)

    def __iter__(self) -> Iterator[Chunk]:
        waiting = enumerate(self._texts)
        while chunk := self._read(waiting):
            yield chunk

    def _read(self, waiting: Iterator[tuple[int, str | None]]) -> Chunk | None:
        fragments, chiral = self._featurizer.fragments, self._featurizer.chiral
        builder = GraphBuilder(chiral)
        rows: list[int] = []
        renumbered: dict[int, tuple[int, ...]] = {}
        for row, text in waiting:
            try:
                structure = parse(text, fragments, chiral)
                builder.add(structure)
            except StructureError as error:
                self.errors[row] = Notice(error.code, error.message)
                continue
            self.warnings[row] = structure.warnings
            if structure.input_indices is not None:
                renumbered[len(rows)] = structure.input_indices
            rows.append(row)
            if builder.atom_count >= ATOMS_A_CHUNK:
                break
        if not rows:
            return None
        graphs = builder.build()
        offsets = graphs.atom_offsets
        indices = np.arange(offsets[-1]) - offsets[:-1].repeat(graphs.sizes)
        for molecule, own in renumbered.items():
            indices[offsets[molecule] : offsets[molecule + 1]] = own
        return Chunk(np.array(rows), graphs, indices)
