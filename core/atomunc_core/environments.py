"""Hashes of what surrounds each atom, and how often training saw each. Bundles store them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atomunc_core import features as f
from atomunc_core.arrays import Hashes, Ints, Weights
from atomunc_core.graphs import Graphs, scramble

ELEMENT, NEIGHBOURHOOD, ONE_BOND, TWO_BONDS = LEVELS = range(4)

_ALL_BUT_STEREO = ~(f.CIP.mask | f.BOND_CIP.mask)


def hash_environments(graphs: Graphs) -> Hashes:
    """Shape (levels, atoms), each level finer than the last.

    The neighbourhood is an atom's element and charge, and the elements bonded to it. The finer
    levels know every feature of each atom and bond within one or two bonds.
    """
    kinds, source = graphs.atom_kinds, graphs.source
    hashes = np.empty((len(LEVELS), len(kinds)), np.uint64)
    hashes[ELEMENT] = scramble((kinds & f.ELEMENT.mask).view(np.uint64))

    centre = (kinds & (f.ELEMENT.mask | f.CHARGE.mask | f.RADICAL.mask)).view(np.uint64)
    hashes[NEIGHBOURHOOD] = scramble(centre + graphs.sum_entering(hashes[ELEMENT][source]))

    bonds = (graphs.bond_kinds & _ALL_BUT_STEREO).view(np.uint64)
    inner = (kinds & _ALL_BUT_STEREO).view(np.uint64)
    for level in (ONE_BOND, TWO_BONDS):
        inner = hashes[level] = scramble(inner + graphs.sum_entering(scramble(inner[source] + bonds)))
    return hashes


def short_keys(hashes: Hashes) -> NDArray[np.uint32]:
    """Half of each hash halves a bundle's tables, and confuses under 1 in 5,000 new environments."""
    return hashes.astype(np.uint32)


@dataclass(frozen=True, slots=True, eq=False)
class Census:
    """How many training molecules held each environment of one level."""

    keys: NDArray[np.uint32]  # ascending
    counts: NDArray[np.unsignedinteger]  # one more than the keys: a last 0, for any other

    def rows(self, hashes: Hashes) -> Ints:
        """Where each hash is in the table, or -1."""
        keys = short_keys(hashes)
        rows = self.keys.searchsorted(keys)
        return np.where(self.keys.take(rows, mode="clip") == keys, rows, -1)

    @classmethod
    def stored(cls, weights: Weights, level: int) -> "Census":
        return cls(weights[f"census.{level}.keys"], weights[f"census.{level}.counts"])

    def to_weights(self, level: int) -> Weights:
        return {f"census.{level}.keys": self.keys, f"census.{level}.counts": self.counts}
