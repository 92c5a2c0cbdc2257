"""Many molecular graphs as one set of flat arrays."""

from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Hashes, Ints, offsets_of, rows_of_runs


@dataclass(frozen=True, slots=True, eq=False)
class Graphs:
    """Molecules end to end. Each bond appears in both directions, sorted by the atom it enters."""

    atom_offsets: Ints  # (molecules + 1,)
    atom_kinds: Ints  # (atoms,)
    bond_offsets: Ints  # (atoms + 1,): the bonds that enter each atom
    bond_kinds: Ints  # (bonds,)
    source: Ints  # (bonds,): the atom that each bond leaves
    reverse: Ints  # (bonds,): the same bond in the other direction

    def __len__(self) -> int:
        return len(self.atom_offsets) - 1

    @property
    def sizes(self) -> Ints:
        return self.atom_offsets[1:] - self.atom_offsets[:-1]

    @property
    def degrees(self) -> Ints:
        return self.bond_offsets[1:] - self.bond_offsets[:-1]

    @property
    def molecule_of_atom(self) -> Ints:
        return np.arange(len(self)).repeat(self.sizes)

    def atoms_of(self, molecules: Ints) -> Ints:
        return rows_of_runs(self.atom_offsets, molecules)

    def take(self, molecules: Ints) -> "Graphs":
        atoms = self.atoms_of(molecules)
        first_bonds = self.bond_offsets[self.atom_offsets]
        bonds = rows_of_runs(first_bonds, molecules)
        degrees = self.bond_offsets[atoms + 1] - self.bond_offsets[atoms]
        return Graphs(
            atom_offsets=offsets_of(self.sizes[molecules]),
            atom_kinds=self.atom_kinds[atoms],
            bond_offsets=offsets_of(degrees),
            bond_kinds=self.bond_kinds[bonds],
            source=self.source[bonds] + (np.arange(len(atoms)) - atoms).repeat(degrees),
            reverse=self.reverse[bonds] + np.arange(len(bonds)) - bonds,
        )

    def sum_entering(self, per_bond: Hashes) -> Hashes:
        """For each atom, the wrapping sum over the bonds that enter it, in any order."""
        running = np.zeros(len(per_bond) + 1, np.uint64)
        np.add.accumulate(per_bond, out=running[1:])
        at_atoms = running[self.bond_offsets]
        return at_atoms[1:] - at_atoms[:-1]


def join(parts: list[Graphs]) -> Graphs:
    atoms = offsets_of([len(part.atom_kinds) for part in parts])
    bonds = offsets_of([len(part.source) for part in parts])
    return Graphs(
        atom_offsets=offsets_of(np.concatenate([part.sizes for part in parts])),
        atom_kinds=np.concatenate([part.atom_kinds for part in parts]),
        bond_offsets=offsets_of(np.concatenate([part.degrees for part in parts])),
        bond_kinds=np.concatenate([part.bond_kinds for part in parts]),
        source=np.concatenate([part.source + atoms[i] for i, part in enumerate(parts)]),
        reverse=np.concatenate([part.reverse + bonds[i] for i, part in enumerate(parts)]),
    )


_SHIFT = np.uint64(31)
_MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def scramble(values: Hashes) -> Hashes:
    """A one-to-one mixing of bits. Bundles store its results, so it must never change."""
    mixed = (values ^ (values >> _SHIFT)) * _MULTIPLIERS[0]
    mixed ^= mixed >> _SHIFT
    mixed *= _MULTIPLIERS[1]
    mixed ^= mixed >> _SHIFT
    return mixed
