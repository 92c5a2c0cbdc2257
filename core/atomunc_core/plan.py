"""The network's work for a batch of graphs, with each distinct neighbourhood listed once.

A directed bond's state after t steps depends only on what lies within t bonds behind it, and such
neighbourhoods repeat. Hashing them the way the network sums them finds the repeats exactly.

Row 0 of every table stands for "nothing" and is zero in the network, so padding points at it.
"""

from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Hashes, Ints, Singles
from atomunc_core.features import ATOM_LAYOUT, BOND_LAYOUT
from atomunc_core.graphs import Graphs, scramble

# Below this many atoms, finding the repeats costs more than computing them.
FEWEST_ATOMS_TO_SHARE = 48
TYPICAL_SIZE = 20


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """Row r of the new table is made from input row `own[r]` and the states `entering[:, r]`."""

    own: Ints  # (rows,)
    entering: Ints  # (most neighbours, rows)


@dataclass(frozen=True, slots=True, eq=False)
class Plan:
    bond_inputs: Singles  # (distinct directed bonds, BOND_LAYOUT.width)
    bond_steps: tuple[Step, ...]
    atom_inputs: Singles  # (distinct atoms, ATOM_LAYOUT.width)
    atom_step: Step
    atom_rows: Ints  # (molecules, largest molecule): each atom's row of the atom step, then 0
    sizes: Singles  # (molecules, 1): how many atoms
    size_inputs: Singles  # (molecules, 2): 1, and the logarithm of the size over TYPICAL_SIZE


def make_plan(graphs: Graphs, depth: int) -> Plan:
    share = len(graphs.atom_kinds) >= FEWEST_ATOMS_TO_SHARE
    entering_bonds = _padded(graphs.bond_offsets)

    kinds = graphs.bond_kinds | graphs.atom_kinds[graphs.source]
    chosen, input_rows = _distinct(kinds.view(np.uint64), len(kinds))
    bond_inputs = BOND_LAYOUT.encode(kinds[chosen])

    rows = input_rows
    steps: list[Step] = []
    start = states = scramble(kinds.view(np.uint64)) if share else None
    for _ in range(depth - 1):
        if start is not None and states is not None:
            behind = graphs.sum_entering(states)[graphs.source] - states[graphs.reverse]
            states = scramble(start + scramble(behind))
        chosen, new_rows = _distinct(states, len(kinds))
        if share or not steps:
            feeding = _feeding_bonds(graphs, entering_bonds, chosen)
        steps.append(_step(input_rows[chosen], feeding, rows))
        rows = new_rows

    atom_hashes = graphs.atom_kinds.view(np.uint64)
    chosen, input_rows = _distinct(atom_hashes, len(atom_hashes))
    atom_inputs = ATOM_LAYOUT.encode(graphs.atom_kinds[chosen])
    around = None if states is None else atom_hashes + scramble(graphs.sum_entering(states))
    chosen, atom_rows = _distinct(around, len(atom_hashes))
    sizes = graphs.sizes[:, None].astype(np.float32)
    size_inputs = np.ones((len(sizes), 2), np.float32)
    size_inputs[:, 1:] = np.log(sizes / TYPICAL_SIZE)
    return Plan(
        bond_inputs=bond_inputs,
        bond_steps=tuple(steps),
        atom_inputs=atom_inputs,
        atom_step=_step(input_rows[chosen], entering_bonds[:, chosen], rows),
        atom_rows=_or_zero(atom_rows)[_padded(graphs.atom_offsets).T],
        sizes=sizes,
        size_inputs=size_inputs,
    )


def _distinct(hashes: Hashes | None, count: int) -> tuple[Ints, Ints]:
    """One item for each distinct hash, and each item's row. Without hashes, all are distinct."""
    if hashes is None or count == 0:
        return np.arange(count), np.arange(1, count + 1)
    order = hashes.argsort()
    ordered = hashes[order]
    is_first = np.ones(count, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    rows = np.empty(count, np.int64)
    rows[order] = is_first.cumsum()
    return order[is_first], rows


def _padded(offsets: Ints) -> Ints:
    """Shape (longest run, runs): the row numbers of each run, and then -1."""
    lengths = offsets[1:] - offsets[:-1]
    place = np.arange(max(2, lengths.max()))[:, None]
    return np.where(place < lengths, offsets[:-1] + place, -1)


def _feeding_bonds(graphs: Graphs, entering_bonds: Ints, bonds: Ints) -> Ints:
    """The bonds that enter each bond's source atom, but for its own reverse; padded with -1."""
    entering = entering_bonds[:, graphs.source[bonds]]
    return np.where(entering[:-1] < graphs.reverse[bonds], entering[:-1], entering[1:])


def _or_zero(rows: Ints) -> Ints:
    """Lets index -1 find row 0."""
    return np.concatenate([rows, [0]])


def _step(own: Ints, entering_bonds: Ints, row_of_bond: Ints) -> Step:
    table = np.zeros((len(entering_bonds) + 1, len(own) + 1), np.int64)
    table[0, 1:] = own
    table[1:, 1:] = _or_zero(row_of_bond)[entering_bonds]
    return Step(table[0], table[1:])
