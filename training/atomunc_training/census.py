"""Counts the atom environments of the training molecules."""

from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Floats, Ints, Weights
from atomunc_core.environments import LEVELS, NEIGHBOURHOOD, Census, hash_environments
from atomunc_core.graphs import Graphs
from atomunc_core.novelty import PRIOR_TERMS, Novelty, prior_amplitudes, prior_of
from atomunc_core.spec import Aggregation

# A level with more environments than this is left out, to keep the bundle small.
MOST_KEYS = 300_000


@dataclass(frozen=True, slots=True, eq=False)
class TrainingCensus:
    weights: Weights
    neighbourhoods: Ints  # (atoms,)
    # (rows, PRIOR_TERMS): each term's size, had the row's own molecule not been in training.
    prior_terms: Floats


def take_census(graphs: Graphs, identities: Ints, aggregation: Aggregation) -> TrainingCensus:
    """Replicates count once."""
    hashes, molecules = hash_environments(graphs), identities[graphs.molecule_of_atom]
    weights: Weights = {}
    dropped = []
    for level in LEVELS:
        census = Census.of(hashes[level], molecules)
        if level > NEIGHBOURHOOD:
            if len(census.keys) > MOST_KEYS:
                census = Census(census.keys[:1], np.zeros(2, np.uint8))
                dropped.append(level)
            # These tables are long, and past a few hundred the count no longer matters.
            census = Census(census.keys, np.minimum(census.counts, 255).astype(np.uint8))
        weights |= census.to_weights(level)
    own = Novelty(weights).of(graphs)
    amplitudes = prior_amplitudes(np.maximum(own.counts - 1, 0), graphs.sizes, aggregation)
    amplitudes[dropped] = 0
    terms = prior_of(amplitudes, graphs, np.eye(PRIOR_TERMS)).share
    by_row = np.add.reduceat(terms, graphs.atom_offsets[:-1])
    return TrainingCensus(weights, own.neighbourhoods, by_row)
