"""The network and the paper's equations, written out for one molecule with plain loops."""

import numpy as np

from atomunc_core.chunks import ChunkReader
from atomunc_core.features import ATOM_LAYOUT, BOND_LAYOUT

DRUGS = (
    "CC(=O)Oc1ccccc1C(=O)O",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "CN1CC[C@]23c4c5ccc(O)c4O[C@H]2[C@@H](O)C=C[C@H]3[C@H]1C5",
    "Cc1ccc(NC(=O)c2ccc(CN3CCN(C)CC3)cc2)cc1Nc1nccc(-c2cccnc2)n1",
    "C/C=C/C(=O)N[C@@H](CS)C(=O)[O-]",
    "FS(F)(F)(F)(F)c1ccc(C#N)cc1",
    "C12C3C4C1C5C2C3C45",
    "CCCC[Sn](CCCC)(CCCC)Cl",
    "O",
)
FIELDS = ("mean", "aleatoric_variance", "epistemic_variance")
ATOM_FIELDS = (*FIELDS, "aleatoric_share", "epistemic_share")


def assert_same(actual, expected):
    """The contract's tolerance."""
    assert np.shape(actual) == np.shape(expected)
    assert (np.abs(actual - expected) <= 1e-4 * np.maximum(1, np.abs(expected))).all()


def fingerprints(weights, depth, graphs):
    """Shape (atoms, width), from one member's weights."""
    atoms = range(len(graphs.atom_kinds))
    starts = {}
    for target in atoms:
        for bond in range(*graphs.bond_offsets[target : target + 2]):
            source = graphs.source[bond]
            kind = np.array([graphs.bond_kinds[bond] | graphs.atom_kinds[source]])
            starts[source, target] = BOND_LAYOUT.encode(kind)[1] @ weights["bond_input"]
    nothing = np.zeros(weights["bond_input"].shape[1])

    def entering(states, atom, but=None):
        return sum((h for (s, t), h in states.items() if t == atom and s != but), nothing)

    states = {bond: np.maximum(start, 0) for bond, start in starts.items()}
    for step in range(depth - 1):
        states = {
            (s, t): np.maximum(start + entering(states, s, t) @ weights[f"message.{step}"], 0)
            for (s, t), start in starts.items()
        }
    own = ATOM_LAYOUT.encode(graphs.atom_kinds)[1:] @ weights["atom_input"]
    return np.maximum(own + [entering(states, a) @ weights["atom_message"] for a in atoms], 0)


def members(bundle, smiles):
    """Each member's atom means and deviations, (atoms, targets), and its atoms' correlations.

    For the atom readout with sum aggregation, no context, no baseline and no scaling by size.
    """
    architecture = bundle.spec.architecture
    (chunk,) = ChunkReader([smiles], bundle.spec.featurizer)
    scales = np.array([target.scale for target in bundle.spec.targets])
    for member in range(architecture.members):
        weights = {
            name: array[member].astype(float)
            for name, array in bundle.weights.items()
            if array.ndim == 3
        }
        atoms = fingerprints(weights, architecture.depth, chunk.graphs)
        deviations = np.abs(atoms @ weights["std_head"] + weights["std_bias"])
        correlations = np.atleast_2d(np.corrcoef(atoms))
        yield scales * (atoms @ weights["mean_head"]), scales * deviations, correlations
