"""Hashes of what surrounds each atom, and how often training saw each. Bundles store them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atomunc_core import features as f
from atomunc_core.arrays import Hashes, Ints, Weights
from atomunc_core.graphs import Graphs, scramble

ELEMENT, NEIGHBOURHOOD, ONE_BOND, TWO_BONDS, THREE_BONDS = LEVELS = range(5)

FEWEST_TO_SORT = 500
_ALL_BUT_STEREO = ~(f.CIP.mask | f.BOND_CIP.mask)


def hash_environments(graphs: Graphs) -> Hashes:
    """Shape (levels, atoms), each level finer than the last.

    The neighbourhood is an atom's element and charge, and the elements bonded to it. The finer
    levels know every feature of each atom and bond within one, two or three bonds.
    """
    kinds, source = graphs.atom_kinds, graphs.source
    hashes = np.empty((len(LEVELS), len(kinds)), np.uint64)
    hashes[ELEMENT] = scramble((kinds & f.ELEMENT.mask).view(np.uint64))

    centre = (kinds & (f.ELEMENT.mask | f.CHARGE.mask | f.RADICAL.mask)).view(np.uint64)
    hashes[NEIGHBOURHOOD] = scramble(centre + graphs.sum_entering(hashes[ELEMENT][source]))

    bonds = (graphs.bond_kinds & _ALL_BUT_STEREO).view(np.uint64)
    inner = (kinds & _ALL_BUT_STEREO).view(np.uint64)
    for level in (ONE_BOND, TWO_BONDS, THREE_BONDS):
        around = graphs.sum_entering(scramble(inner[source] + bonds))
        inner = hashes[level] = scramble(inner + around)
    return hashes


def short_keys(hashes: Hashes | NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Halves a bundle's tables. A million keys then mistake 1 in 4,000 new environments."""
    return hashes.astype(np.uint32)


@dataclass(frozen=True, slots=True, eq=False)
class Census:
    """How many training molecules held each environment of one level."""

    keys: NDArray[np.uint32]  # ascending
    counts: NDArray[np.unsignedinteger]  # one more than the keys: a last 0, for any other
    # A row like `counts` for each target, if they were not all measured on the same molecules.
    by_target: NDArray[np.unsignedinteger] | None = None

    @classmethod
    def of(cls, hashes: Hashes, molecule_of_atom: Ints) -> "Census":
        pairs = np.unique(
            short_keys(hashes).astype(np.uint64) << 32 | molecule_of_atom.view(np.uint64)
        )
        keys, counts = np.unique((pairs >> 32).astype(np.uint32), return_counts=True)
        return cls(keys, np.append(counts, 0).astype(np.min_scalar_type(counts.max())))

    def rows(self, hashes: Hashes | NDArray[np.uint32]) -> Ints:
        """Where each hash is in the table, or -1."""
        keys = short_keys(hashes)
        if len(keys) < FEWEST_TO_SORT:
            rows = self.keys.searchsorted(keys)
        else:
            # In ascending order the searches stay in cache, which more than pays for the sort.
            order, rows = keys.argsort(), np.empty(len(keys), np.int64)
            rows[order] = self.keys.searchsorted(keys[order])
        return np.where(self.keys.take(rows, mode="clip") == keys, rows, -1)

    @classmethod
    def stored(cls, weights: Weights, level: int) -> "Census":
        name = f"census.{level}."
        return cls(
            weights[name + "keys"], weights[name + "counts"], weights.get(name + "by_target")
        )

    def to_weights(self, level: int) -> Weights:
        tables = {"keys": self.keys, "counts": self.counts, "by_target": self.by_target}
        return {f"census.{level}.{name}": a for name, a in tables.items() if a is not None}
