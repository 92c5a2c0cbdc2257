"""The network's inputs. An atom's or a bond's kind is one integer of bit fields.

Stored weights depend on every number here: a change needs a new `Featurizer.version`.
"""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from atomunc_core.arrays import Ints, Singles


@dataclass(frozen=True, slots=True)
class Field:
    """Bits of a kind that hold a value from 0 to `values` - 1, each with its own input slot."""

    shift: int
    values: int

    @property
    def mask(self) -> int:
        return ((1 << (self.values - 1).bit_length()) - 1) << self.shift

    def pack(self, value: int) -> int:
        return min(max(value, 0), self.values - 1) << self.shift

    def pack_all(self, values: Ints) -> Ints:
        return np.minimum(values, self.values - 1) << self.shift

    def read(self, kinds: Ints) -> Ints:
        return (kinds & self.mask) >> self.shift


class Layout:
    """Turns kinds into rows with one slot set for each field."""

    def __init__(self, *fields: Field) -> None:
        *starts, self.width = accumulate((field.values for field in fields), initial=0)
        self._starts = np.array(starts)
        self._masks = np.array([field.mask for field in fields])
        self._shifts = np.array([field.shift for field in fields])

    def slots(self, kinds: Ints) -> Ints:
        """Shape (kinds, fields)."""
        slots: Ints = ((kinds[:, None] & self._masks) >> self._shifts) + self._starts
        return slots

    def encode(self, kinds: Ints) -> Singles:
        """Shape (1 + kinds, width). The first row is all zero, for padding to point at."""
        rows = np.zeros((len(kinds) + 1, self.width), np.float32)
        rows[np.arange(1, len(rows))[:, None], self.slots(kinds)] = 1
        return rows


SMALLEST_RING, RING_SIZES = 3, 7  # the last size stands for nine atoms or more
NEUTRAL = 3

ELEMENT = Field(0, 119)
NEIGHBOURS = Field(7, 7)  # other than hydrogen
HYDROGENS = Field(10, 5)
CHARGE = Field(13, 7)  # formal charge + NEUTRAL
RADICAL = Field(16, 2)
CIP = Field(17, 3)  # none, R, S
DOUBLE_BONDS = Field(19, 3)
TRIPLE_BONDS = Field(21, 2)
AROMATIC_BONDS = Field(22, 4)
RINGS = Field(24, 5)
IN_RING_OF_SIZE = tuple(Field(27 + size, 2) for size in range(RING_SIZES))
_ATOM_FIELDS = (
    *(ELEMENT, NEIGHBOURS, HYDROGENS, CHARGE, RADICAL, CIP),
    *(DOUBLE_BONDS, TRIPLE_BONDS, AROMATIC_BONDS, RINGS, *IN_RING_OF_SIZE),
)

OTHER, SINGLE, AROMATIC, DOUBLE, TRIPLE = range(5)
# A bond's fields lie above an atom's, so that a directed bond's kind can include its source atom.
ORDER = Field(40, 5)
BOND_CIP = Field(43, 3)  # none, E, Z
BOND_RINGS = Field(45, 4)
BOND_IN_RING_OF_SIZE = tuple(Field(47 + size, 2) for size in range(RING_SIZES))

ATOM_LAYOUT = Layout(*_ATOM_FIELDS)
BOND_LAYOUT = Layout(*_ATOM_FIELDS, ORDER, BOND_CIP, BOND_RINGS, *BOND_IN_RING_OF_SIZE)
