"""How often training saw each atom's surroundings, and the variance owed to not having seen them.

Members trained on the same rows can agree about an element or a group that none of them has met.
So each atom also carries a prior variance, which falls as examples of its environment add up.
"""

from dataclasses import dataclass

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


def prior_terms(counts: Ints, sizes: Ints, aggregation: Aggregation) -> Floats:
    """Shape (atoms, PRIOR_TERMS). Training fits the variance that each term stands for."""
    terms = np.empty((PRIOR_TERMS, counts.shape[1]))
    np.divide(1, counts + 1, out=terms[:-1])
    if aggregation == "mean":
        terms[:-1] /= sizes.repeat(sizes)
    terms[-1] = counts[ELEMENT] == 0
    return terms.T
