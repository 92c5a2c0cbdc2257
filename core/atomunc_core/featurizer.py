"""RDKit molecules to graphs. A plain molecule takes three calls and no loop over its atoms."""

from itertools import chain

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdCIPLabeler
from rdkit.Chem.rdMolDescriptors import GetConnectivityInvariants

from atomunc_core import features as f
from atomunc_core.arrays import Floats, Ints, offsets_of
from atomunc_core.errors import StructureError
from atomunc_core.graphs import Graphs
from atomunc_core.structures import Structure, without_atom_maps

_ORDERS = {
    Chem.BondType.SINGLE: f.SINGLE,
    Chem.BondType.AROMATIC: f.AROMATIC,
    Chem.BondType.DOUBLE: f.DOUBLE,
    Chem.BondType.TRIPLE: f.TRIPLE,
}
_ORDER_BY_HALVES = np.array([f.OTHER, f.OTHER, f.SINGLE, f.AROMATIC, f.DOUBLE, f.OTHER, f.TRIPLE])
_CIP_CODES = {"R": 1, "r": 1, "S": 2, "s": 2, "E": 1, "Z": 2}
# Labelling some symmetric cages never ends. This many comparisons take about a second.
_CIP_COMPARISONS = 1_250_000

# RDKit's invariant hashes what `_atom_kind` reads. It is only 32 bits wide, so it is trusted just
# for the few hundred kinds of plain atom, among which a test finds no collision.
_kind_by_invariant: dict[int, int] = {}


class GraphBuilder:
    """Collects molecules one by one, keeping none of them, then does the rest on whole arrays."""

    def __init__(self, chiral: bool = False) -> None:
        self._chiral = chiral
        self._sizes: list[int] = []
        self._atom_kinds: list[int] = []
        self._cells: list[Ints] = []  # where each bond lies in its molecule's adjacency matrix
        self._orders: list[Floats] = []
        self._listed_bonds: list[tuple[int, int, int]] = []  # target, source, kind
        self._rings: list[tuple[tuple[int, ...], ...]] = []

    @property
    def atom_count(self) -> int:
        return len(self._atom_kinds)

    def add(self, structure: Structure) -> None:
        mol = structure.mol
        first_atom = self.atom_count
        if structure.plain:
            self._add_plain(mol)
        else:
            self._add_atom_by_atom(_with_cip_labels(mol) if self._chiral else mol)
        self._sizes.append(self.atom_count - first_atom)
        self._rings.append(mol.GetRingInfo().AtomRings())

    def _add_plain(self, mol: Chem.Mol) -> None:
        invariants = GetConnectivityInvariants(mol, False)
        try:
            self._atom_kinds += [_kind_by_invariant[invariant] for invariant in invariants]
        except KeyError:
            kinds = [_atom_kind(atom) for atom in mol.GetAtoms()]
            _kind_by_invariant.update(zip(invariants, kinds, strict=True))
            self._atom_kinds += kinds
        adjacency = Chem.GetAdjacencyMatrix(mol, True).ravel()
        cells = (adjacency > 0).nonzero()[0]
        self._cells.append(cells)
        self._orders.append(adjacency[cells])

    def _add_atom_by_atom(self, mol: Chem.Mol) -> None:
        first = self.atom_count
        for atom in mol.GetAtoms():
            self._atom_kinds.append(_atom_kind(atom) | f.CIP.pack(self._cip_code(atom)))
        for bond in mol.GetBonds():
            one, other = first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx()
            kind = f.ORDER.pack(_ORDERS.get(bond.GetBondType(), f.OTHER))
            kind |= f.BOND_CIP.pack(self._cip_code(bond))
            self._listed_bonds += [(one, other, kind), (other, one, kind)]
        self._cells.append(np.empty(0, np.int64))
        self._orders.append(np.empty(0))

    def _cip_code(self, part: Chem.Atom | Chem.Bond) -> int:
        labelled = self._chiral and part.HasProp("_CIPCode")
        return _CIP_CODES.get(part.GetProp("_CIPCode"), 0) if labelled else 0

    def build(self) -> Graphs:
        """Needs at least one molecule."""
        atoms, sizes = self.atom_count, np.array(self._sizes)
        atom_offsets = offsets_of(sizes)
        target, source, bond_kinds = self._bonds(sizes, atom_offsets)
        keys = target * atoms + source
        reverse = keys.searchsorted(source * atoms + target)

        atom_kinds = np.array(self._atom_kinds, np.int64)
        # The orders of an atom's bonds are counted in one pass, a byte for each order.
        one_byte_each = 1 << (8 * f.ORDER.read(bond_kinds))
        counts = np.bincount(target, one_byte_each, atoms).astype(np.int64)
        for field, order in (
            (f.DOUBLE_BONDS, f.DOUBLE),
            (f.TRIPLE_BONDS, f.TRIPLE),
            (f.AROMATIC_BONDS, f.AROMATIC),
        ):
            atom_kinds |= field.pack_all((counts >> (8 * order)) & 255)

        if any(self._rings):
            atom, following, size_bits = self._ring_steps(atom_offsets)
            bond = keys.searchsorted(atom * atoms + following)
            both_ways = np.concatenate([bond, reverse[bond]])
            atom_kinds |= f.RINGS.pack_all(np.bincount(atom, minlength=atoms))
            bond_kinds |= f.BOND_RINGS.pack_all(np.bincount(both_ways, minlength=len(keys)))
            np.bitwise_or.at(atom_kinds, atom, size_bits << f.IN_RING_OF_SIZE[0].shift)
            size_bits <<= f.BOND_IN_RING_OF_SIZE[0].shift
            np.bitwise_or.at(bond_kinds, both_ways, np.concatenate([size_bits, size_bits]))

        bond_offsets = target.searchsorted(np.arange(atoms + 1))
        return Graphs(atom_offsets, atom_kinds, bond_offsets, bond_kinds, source, reverse)

    def _bonds(self, sizes: Ints, atom_offsets: Ints) -> tuple[Ints, Ints, Ints]:
        """Targets, sources and kinds, sorted by target and then source."""
        counts = [len(cells) for cells in self._cells]
        row, column = np.divmod(np.concatenate(self._cells), sizes.repeat(counts))
        first = atom_offsets[:-1].repeat(counts)
        halves = (2 * np.concatenate(self._orders)).astype(np.int64)
        bonds = row + first, column + first, _ORDER_BY_HALVES[halves] << f.ORDER.shift
        if not self._listed_bonds:
            return bonds
        merged = np.concatenate([np.array(bonds), np.array(self._listed_bonds).T], axis=1)
        target, source, kinds = merged[:, np.lexsort((merged[1], merged[0]))]
        return target, source, kinds

    def _ring_steps(self, atom_offsets: Ints) -> tuple[Ints, Ints, Ints]:
        """For each step around each ring: its atom, the next atom and a bit for the ring's size."""
        rings = list(chain.from_iterable(self._rings))
        lengths = np.array([len(ring) for ring in rings])
        first = atom_offsets[:-1].repeat([len(found) for found in self._rings])
        atom = np.fromiter(chain.from_iterable(rings), np.int64) + first.repeat(lengths)
        ring_offsets = offsets_of(lengths)
        following = np.arange(1, len(atom) + 1)
        following[ring_offsets[1:] - 1] = ring_offsets[:-1]
        size_bits = 1 << np.minimum(lengths - f.SMALLEST_RING, f.RING_SIZES - 1)
        return atom, atom[following], size_bits.repeat(lengths)


def _atom_kind(atom: Chem.Atom) -> int:
    hydrogens = atom.GetTotalNumHs(includeNeighbors=True)
    return (
        f.ELEMENT.pack(atom.GetAtomicNum())
        | f.NEIGHBOURS.pack(atom.GetTotalDegree() - hydrogens)
        | f.HYDROGENS.pack(hydrogens)
        | f.CHARGE.pack(atom.GetFormalCharge() + f.NEUTRAL)
        | f.RADICAL.pack(atom.GetNumRadicalElectrons())
    )


def _with_cip_labels(mol: Chem.Mol) -> Chem.Mol:
    """Raw chiral tags depend on the spelling, and atom maps can fake a stereocentre."""
    mol = without_atom_maps(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    try:
        rdCIPLabeler.AssignCIPLabels(mol, maxRecursiveIterations=_CIP_COMPARISONS)
    except RuntimeError:
        raise StructureError(
            "too_large", "The stereocentres are too intricate to label. Remove their marks."
        ) from None
    return mol
