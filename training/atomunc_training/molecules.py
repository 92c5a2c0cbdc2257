"""The rows' structures, as graphs and as groups that a split must keep together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold

from atomunc_core.arrays import Ints
from atomunc_core.chunks import ChunkReader
from atomunc_core.errors import InvalidRequest
from atomunc_core.graphs import Graphs, join
from atomunc_core.spec import Featurizer
from atomunc_core.structures import molecule_key
from atomunc_workflows.labels import LabelledData


@dataclass(frozen=True, slots=True, eq=False)
class Molecules:
    graphs: Graphs
    # The same number for replicates and stereoisomers, and for salts if only parents are scored.
    identities: Ints
    keys: list[str]

    def take(self, rows: Ints) -> "Molecules":
        """Numbered afresh, so that the rows left out have no effect on a seeded split."""
        keys = [self.keys[row] for row in rows]
        return Molecules(self.graphs.take(rows), _numbered(keys), keys)


def read_molecules(data: LabelledData, featurizer: Featurizer) -> Molecules:
    reader = ChunkReader(data.smiles, featurizer)
    parts = [chunk.graphs for chunk in reader]
    for line, error in zip(data.lines, reader.errors, strict=True):
        if error is not None:
            raise InvalidRequest(f"Line {line} cannot be trained on. {error.message}")
    keys = [molecule_key(text, featurizer.fragments) for text in data.smiles]
    return Molecules(join(parts), _numbered(keys), keys)


def scaffolds(keys: Sequence[str]) -> Ints:
    """A number for each Bemis-Murcko scaffold. A molecule with no ring is its own."""

    def scaffold(key: str) -> str:
        mol = Chem.MolFromSmiles(key)
        return (mol and Chem.MolToSmiles(MurckoScaffold.GetScaffoldForMol(mol))) or key

    return _numbered([scaffold(key) for key in keys])


def _numbered(keys: Sequence[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
