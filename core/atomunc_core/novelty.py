"""How often training saw each atom's surroundings, and the variance owed to not having seen them.

Members trained on the same rows can agree about an element or a group that none of them has met.
So each atom also carries a prior variance, which falls as examples of its environment add up.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from atomunc_core.arrays import Floats, Ints, Weights
from atomunc_core.environments import ELEMENT, LEVELS, NEIGHBOURHOOD, Census, hash_environments
from atomunc_core.graphs import Graphs
from atomunc_core.spec import Aggregation

# One for each level, one for an unusual size, and one for an element that training never saw.
PRIOR_TERMS = len(LEVELS) + 2
UNUSUAL_SIZE, UNSEEN_ELEMENT = -2, -1


@dataclass(frozen=True, slots=True, eq=False)
class Familiarity:
    counts: Ints  # (levels, atoms): training molecules with that environment
    # (targets, levels, atoms): those with a label for the target. One row serves all if they agree.
    by_target: Ints
    neighbourhoods: Ints  # (atoms,): rows of that level's census, or -1
    doublings: Floats  # (molecules,): how far the atom count lies outside the usual ones


class Novelty:
    def __init__(self, weights: Weights) -> None:
        self._censuses = [Census.stored(weights, level) for level in LEVELS]
        self._smallest, self._largest = weights["census.usual_sizes"].tolist()

    def of(self, graphs: Graphs) -> Familiarity:
        hashes = hash_environments(graphs)
        rows = [census.rows(level) for census, level in zip(self._censuses, hashes, strict=True)]
        found = list(zip(self._censuses, rows, strict=True))
        counts = np.array([census.counts[row] for census, row in found], np.int64)
        own = [census.by_target[:, row] for census, row in found if census.by_target is not None]
        by_target = np.stack(own, axis=1).astype(np.int64) if own else counts[None]
        nearest = np.minimum(np.maximum(graphs.sizes, self._smallest), self._largest)
        doublings = np.abs(np.log2(graphs.sizes / nearest))
        return Familiarity(counts, by_target, rows[NEIGHBOURHOOD], doublings)


class Prior(NamedTuple):
    """Shape (places, targets): each place's own variance, and its share of the molecule's."""

    variance: Floats
    share: Floats


def prior_amplitudes(
    counts: Ints, doublings: Floats, sizes: Ints, aggregation: Aggregation
) -> Floats:
    """Shape (PRIOR_TERMS, atoms). Training fits the variance that each term stands for."""
    amplitudes = np.empty((PRIOR_TERMS, counts.shape[1]))
    np.divide(1, counts + 1, out=amplitudes[:UNUSUAL_SIZE])
    if aggregation == "mean":
        amplitudes[:UNUSUAL_SIZE] /= sizes.repeat(sizes)
    amplitudes[UNUSUAL_SIZE] = (doublings / sizes).repeat(sizes)
    amplitudes[UNSEEN_ELEMENT] = counts[ELEMENT] == 0
    return amplitudes


def prior_of(amplitudes: Floats, graphs: Graphs, term_variances: Floats) -> Prior:
    """A new group spans several atoms and misleads about all of them at once, so within a term
    the amplitudes add up before they are squared."""
    summed = np.add.reduceat(amplitudes, graphs.atom_offsets[:-1], axis=1)
    shares = amplitudes * summed.repeat(graphs.sizes, axis=1)
    return Prior((amplitudes * amplitudes).T @ term_variances, shares.T @ term_variances)


def prior_by_target(
    seen: Familiarity, graphs: Graphs, aggregation: Aggregation, term_variances: Floats
) -> Prior:
    """`term_variances` is (PRIOR_TERMS, targets)."""
    amplitudes = [
        prior_amplitudes(counts, seen.doublings, graphs.sizes, aggregation)
        for counts in seen.by_target
    ]
    if len(amplitudes) == 1:
        return prior_of(amplitudes[0], graphs, term_variances)
    each = [prior_of(own, graphs, term_variances[:, [t]]) for t, own in enumerate(amplitudes)]
    return Prior(*map(np.hstack, zip(*each, strict=True)))
