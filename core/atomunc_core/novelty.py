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

# One for each level, and one for an element that training never saw.
PRIOR_TERMS = len(LEVELS) + 1


@dataclass(frozen=True, slots=True, eq=False)
class Familiarity:
    counts: Ints  # (levels, atoms): training molecules with that environment
    neighbourhoods: Ints  # (atoms,): rows of that level's census, or -1


class Novelty:
    def __init__(self, weights: Weights) -> None:
        self._censuses = [Census.stored(weights, level) for level in LEVELS]

    def of(self, graphs: Graphs) -> Familiarity:
        hashes = hash_environments(graphs)
        rows = [census.rows(level) for census, level in zip(self._censuses, hashes, strict=True)]
        counts = [census.counts[row] for census, row in zip(self._censuses, rows, strict=True)]
        return Familiarity(np.array(counts, np.int64), rows[NEIGHBOURHOOD])


class Prior(NamedTuple):
    """Shape (places, targets): each place's own variance, and its share of the molecule's."""

    variance: Floats
    share: Floats


def prior_amplitudes(counts: Ints, sizes: Ints, aggregation: Aggregation) -> Floats:
    """Shape (PRIOR_TERMS, atoms). Training fits the variance that each term stands for."""
    amplitudes = np.empty((PRIOR_TERMS, counts.shape[1]))
    np.divide(1, counts + 1, out=amplitudes[:-1])
    if aggregation == "mean":
        amplitudes[:-1] /= sizes.repeat(sizes)
    amplitudes[-1] = counts[ELEMENT] == 0
    return amplitudes


def prior_of(amplitudes: Floats, graphs: Graphs, term_variances: Floats) -> Prior:
    """A new group spans several atoms and misleads about all of them at once, so within a term
    the amplitudes add up before they are squared."""
    summed = np.add.reduceat(amplitudes, graphs.atom_offsets[:-1], axis=1)
    shares = amplitudes * summed.repeat(graphs.sizes, axis=1)
    return Prior((amplitudes * amplitudes).T @ term_variances, shares.T @ term_variances)
