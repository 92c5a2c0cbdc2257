"""Counts the atom environments of the training molecules."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atomunc_core.arrays import Floats, Hashes, Ints, Mask, Weights
from atomunc_core.environments import LEVELS, NEIGHBOURHOOD, Census, hash_environments
from atomunc_core.graphs import Graphs
from atomunc_core.novelty import PRIOR_TERMS, Novelty, prior_amplitudes, prior_of
from atomunc_core.spec import Aggregation

# A level with more environments than this is left out, to keep the bundle small.
MOST_KEYS = 300_000
# Quantiles of the training molecules' atom counts.
USUAL_SIZES = (0.01, 0.99)


@dataclass(frozen=True, slots=True, eq=False)
class TrainingCensus:
    weights: Weights
    neighbourhoods: Ints  # (atoms,)
    # (rows, targets, PRIOR_TERMS): each term's size, had the row's molecule not been in training.
    prior_terms: Floats


def take_census(
    graphs: Graphs, identities: Ints, learned: Mask, aggregation: Aggregation
) -> TrainingCensus:
    """`learned` is (rows, targets): the labels that any member trains on. Replicates count once."""
    hashes, molecules = hash_environments(graphs), identities[graphs.molecule_of_atom]
    counted = np.array([np.isin(molecules, identities[rows]) for rows in learned.T])
    if (counted == counted[0]).all():
        counted = counted[:1]
    usual_sizes = np.quantile(graphs.sizes[learned.any(axis=1)], USUAL_SIZES)
    weights: Weights = {"census.usual_sizes": usual_sizes}
    dropped = []
    for level in LEVELS:
        keys = Census.of(hashes[level], molecules).keys
        counts = _count(keys, hashes[level], molecules, np.vstack([counted.any(0), counted]))
        if level > NEIGHBOURHOOD:
            if len(keys) > MOST_KEYS:
                keys, counts = keys[:1], np.zeros_like(counts[:, :2])
                dropped.append(level)
            # These tables are long, and past a few hundred the count no longer matters.
            counts = np.minimum(counts, 255)
        tables = counts.astype(np.min_scalar_type(counts.max()))
        census = Census(keys, tables[0], tables[1:] if len(counted) > 1 else None)
        weights |= census.to_weights(level)

    seen, terms = Novelty(weights).of(graphs), []
    for counts, own in zip(seen.by_target, counted, strict=True):
        others = np.maximum(counts - own, 0)
        amplitudes = prior_amplitudes(others, seen.doublings, graphs.sizes, aggregation)
        amplitudes[dropped] = 0
        by_atom = prior_of(amplitudes, graphs, np.eye(PRIOR_TERMS)).share
        terms.append(np.add.reduceat(by_atom, graphs.atom_offsets[:-1]))
    by_row = np.broadcast_to(np.stack(terms, axis=1), (*learned.shape, PRIOR_TERMS))
    return TrainingCensus(weights, seen.neighbourhoods, by_row)


def _count(keys: NDArray[np.uint32], hashes: Hashes, molecules: Ints, selections: Mask) -> Ints:
    """Shape (selections, keys + 1): the counts among each selection of atoms."""
    parts = [Census.of(hashes[atoms], molecules[atoms]) for atoms in selections]
    return np.array([np.append(part.counts[part.rows(keys)], 0) for part in parts], np.int64)
