import itertools
from dataclasses import fields

import numpy as np
import pytest
from rdkit import Chem, rdBase
from rdkit.Chem.rdMolDescriptors import GetConnectivityInvariants

from atomunc_core import features
from atomunc_core.featurizer import GraphBuilder
from atomunc_core.graphs import Graphs
from atomunc_core.smiles import PLAIN_ELEMENTS, read_plain
from atomunc_core.structures import Structure, parse
from tests.core.reference import DRUGS
from tests.models import SEEN


def graphs_of(structures):
    builder = GraphBuilder()
    for structure in structures:
        builder.add(structure)
    return builder.build()


def test_the_quick_path_equals_reading_atom_by_atom():
    texts = [*DRUGS, *SEEN, "CN(=O)=O", "C1=CC=CC=C1", "O=c1cccc[nH]1", "[CH3:1][OH:2]", "[Cl-]"]
    quick = [parse(text) for text in texts]
    assert sum(structure.plain for structure in quick) == len(texts) - 1
    slow = graphs_of(Structure(Chem.MolFromSmiles(text), None, (), False) for text in texts)
    for field in fields(Graphs):
        assert np.array_equal(getattr(graphs_of(quick), field.name), getattr(slow, field.name))


@pytest.mark.parametrize("smiles", DRUGS)
def test_bonds_and_rings_match_rdkit(smiles):
    mol, graphs = Chem.MolFromSmiles(smiles), graphs_of([parse(smiles)])
    targets = np.arange(mol.GetNumAtoms()).repeat(graphs.degrees)
    edges = np.column_stack([targets, graphs.source])
    assert edges.tolist() == np.argwhere(Chem.GetAdjacencyMatrix(mol)).tolist()
    assert edges[graphs.reverse].tolist() == edges[:, ::-1].tolist()
    for size, field in enumerate(features.IN_RING_OF_SIZE[:-1], features.SMALLEST_RING):
        expected = [atom.IsInRingSize(size) for atom in mol.GetAtoms()]
        assert field.read(graphs.atom_kinds).tolist() == expected


def test_no_two_kinds_of_plain_atom_share_an_invariant():
    kinds = {}
    with rdBase.BlockLogs():
        for symbol, hydrogens, charge, single, double in itertools.product(
            PLAIN_ELEMENTS, range(7), range(-4, 5), range(8), range(4)
        ):
            text = f"[{symbol}H{hydrogens}{charge:+d}]" + "(C)" * single + "(=C)" * double
            if (mol := read_plain(text)) is not None:
                atom = mol.GetAtomWithIdx(0)
                kind = symbol, atom.GetTotalNumHs(), atom.GetFormalCharge(), atom.GetDegree()
                assert kinds.setdefault(GetConnectivityInvariants(mol, False)[0], kind) == kind
    assert len(kinds) > 300
