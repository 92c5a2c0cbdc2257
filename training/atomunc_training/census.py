"""Counts the atom environments of the training molecules."""

from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Ints, Weights
from atomunc_core.environments import LEVELS, NEIGHBOURHOOD, Census, hash_environments
from atomunc_core.graphs import Graphs
from atomunc_core.novelty import Novelty


@dataclass(frozen=True, slots=True, eq=False)
class TrainingCensus:
    weights: Weights
    neighbourhoods: Ints  # (atoms,)
    # (levels, atoms): as if each atom's own molecule had not been in training.
    counts_of_others: Ints


def take_census(graphs: Graphs, identities: Ints) -> TrainingCensus:
    """Replicates count once."""
    hashes, molecules = hash_environments(graphs), identities[graphs.molecule_of_atom]
    weights: Weights = {}
    for level in LEVELS:
        census = Census.of(hashes[level], molecules)
        if level > NEIGHBOURHOOD:
            # These tables are long, and past a few hundred the count no longer matters.
            census = Census(census.keys, np.minimum(census.counts, 255).astype(np.uint8))
        weights |= census.to_weights(level)
    own = Novelty(weights).of(graphs)
    return TrainingCensus(weights, own.neighbourhoods, own.counts - 1)
