from dataclasses import replace

import numpy as np
import pytest
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from atomunc_core.spec import Featurizer
from atomunc_training.rows import divide_rows, keep_from_members
from atomunc_workflows.labels import LabelledData
from tests.training.toy import quickly, same_weights, structures, toy


def divided(smiles, split=None, splits=None):
    data = LabelledData.from_arrays(smiles, np.arange(len(smiles)), ["y"], splits=splits)
    return divide_rows(data, Featurizer(), split, np.random.default_rng(0))


def in_four_forms(count):
    """Row r is form r % 4 of molecule r // 4: R, S, another spelling, and a salt."""
    forms = ("{}[C@H](N)O", "{}[C@@H](N)O", "OC(N){}", "Cl.{}C(N)O")
    return [form.format("C" * length) for length in range(1, count + 1) for form in forms]


def test_forms_of_a_molecule_stay_on_one_side_of_the_test_split():
    rows = divided(in_four_forms(50), "random")
    tested = rows.test.values[:, 0] // 4
    assert (len(tested), len(set(tested)), len(rows.training)) == (20, 5, 180)


@pytest.mark.parametrize(("members", "validate"), [(10, False), (3, False), (1, False), (5, True)])
def test_forms_of_a_molecule_are_kept_from_the_same_members(members, validate):
    rng = np.random.default_rng(0)
    held_out = keep_from_members(divided(in_four_forms(90)), members, validate, rng)
    by_molecule = held_out.reshape(90, 4, members)
    assert (by_molecule == by_molecule[:, :1]).all()
    assert set(held_out.sum(1)) - {0} == {members if validate else min(2, members)}
    assert (held_out.mean(0) > 0.1).all()
    assert (held_out.mean(0) < 0.23).all()


def test_a_scaffold_split_shares_no_scaffold():
    smiles = [f"{'C' * tail}C1{'C' * ring}C1" for ring in range(1, 21) for tail in range(1, 4)]
    rows = divided(smiles, "scaffold")
    test, training = (
        {MurckoScaffoldSmiles(s) for s in d.smiles} for d in (rows.test, rows.training)
    )
    assert (len(test), len(training)) == (2, 18)


def test_a_training_row_that_repeats_a_test_molecule_is_left_out():
    rows = divided(in_four_forms(30), splits=["test"] + ["train"] * 119)
    assert rows.twins_left_out == 3
    assert rows.training.values.min() == 4


def test_test_rows_change_nothing_but_the_report():
    data = toy(80, splits=["test"] * 20 + ["train"] * 50 + ["val"] * 10)
    values = data.values.copy()
    values[:20] += 100
    other = replace(data, smiles=structures()[-20:] + data.smiles[20:], values=values)
    first, second = quickly(data), quickly(other)
    assert same_weights(first, second)
    assert first.spec == second.spec
    assert second.provenance.metrics["test"]["logP"]["mae"] > 90
