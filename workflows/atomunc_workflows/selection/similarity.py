"""How far two molecules' errors go together: as far as they are unsure about the same things."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from atomunc_core.arrays import Floats
from atomunc_core.environments import THREE_BONDS, hash_environments
from atomunc_core.featurizer import GraphBuilder
from atomunc_core.graphs import Graphs
from atomunc_core.model import Model
from atomunc_core.predictions import Predictions
from atomunc_core.structures import parse
from atomunc_workflows.selection.goal import Goal

# For an atom's element, its neighbours, and all within one bond and within two.
LEVEL_WEIGHTS = (0.25, 0.25, 0.25, 0.25)


def directions(
    model: Model, smiles: Sequence[str], predictions: Predictions, goal: Goal
) -> sparse.csr_array:
    """A unit vector for each molecule, over the atom environments that hold its uncertainty."""
    graphs = _graphs(model, smiles)
    if predictions.atom_values is None:
        amplitudes = np.ones(len(graphs.atom_kinds))
    else:
        amplitudes = np.sqrt(np.maximum(goal.combine(predictions.atom_values.epistemic_share), 0))
    levels = []
    for hashes, weight in zip(hash_environments(graphs)[:THREE_BONDS], LEVEL_WEIGHTS, strict=True):
        environments = np.unique(hashes, return_inverse=True)[1]
        level = sparse.csr_array((amplitudes, (graphs.molecule_of_atom, environments)))
        lengths = np.sqrt((level * level).sum(axis=1))
        levels.append(scale_rows(level, weight**0.5 / np.where(lengths > 0, lengths, 1)))
    return sparse.hstack(levels, format="csr")


def scale_rows(matrix: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    return sparse.diags_array(factors, format="csr") @ matrix


def _graphs(model: Model, smiles: Sequence[str]) -> Graphs:
    builder = GraphBuilder()
    for text in smiles:
        builder.add(parse(text, model.spec.featurizer.fragments))
    return builder.build()
