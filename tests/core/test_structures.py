import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from atomunc_core.errors import InvalidRequest
from tests.core.reference import ATOM_FIELDS, DRUGS, FIELDS, assert_same
from tests.models import SEEN, load, random_bundle, random_model

CASES = json.loads(Path(__file__).with_name("smiles.json").read_text())
OF_THE_MODEL = {"unseen_element", "unseen_environment", "high_uncertainty", "outside_label_range"}
MODELS = {
    "parent": random_model(),
    "whole": random_model(fragments="whole"),
    "chiral": random_model(chiral=True),
}


def totals(result):
    return np.stack([getattr(result, field) for field in FIELDS], axis=1)


def warnings(result, row=0):
    return {warning.code: warning for warning in result.warnings[row]}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_each_case_gets_its_result(case, model):
    result = MODELS[model].predict([case["smiles"], case["same_as"]])
    if case["expect"] == "error":
        assert result.errors[0].code == case["code"]
        assert np.isnan(totals(result)[0]).all()
        return
    assert np.isfinite(totals(result)[0]).all()
    codes = warnings(result).keys() - OF_THE_MODEL
    assert case["code"] in codes if case["expect"] == "warning" else not codes
    if case["same_as"]:
        assert_same(*totals(result))


@given(st.sampled_from([*DRUGS, "Cl.CCN(CC)CCO"]), st.sampled_from(list(MODELS)), st.randoms())
def test_respelling_changes_nothing_and_indices_follow_the_input(smiles, model, random):
    mol = Chem.MolFromSmiles(smiles)
    order = random.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
    shuffled = Chem.RenumberAtoms(mol, order)
    text = Chem.MolToSmiles(shuffled, canonical=False, kekuleSmiles=random.random() < 0.5)
    was = [order[i] for i in json.loads(shuffled.GetProp("_smilesAtomOutputOrder"))]

    neighbours = random.sample([*SEEN, *DRUGS, "not one"], random.randrange(20))
    alone, among = MODELS[model].predict(smiles), MODELS[model].predict([*neighbours, text])
    assert_same(totals(among)[-1], totals(alone)[0])
    before, after = alone.atoms(0), among.atoms(-1)
    rows = [before.index.tolist().index(was[index]) for index in after.index]
    assert after.element.tolist() == before.element[rows].tolist()
    for field in ATOM_FIELDS:
        assert_same(getattr(after, field), getattr(before, field)[rows])


def test_many_chunks_and_odd_molecules_give_each_its_own_answer():
    distinct = [*DRUGS, "C" * 400, "F[Xe](F)(F)(F)(F)F", "F[Re](F)(F)(F)(F)(F)F", "", "C(", "CCO"]
    model = MODELS["parent"]
    alone = np.concatenate([totals(model.predict(smiles)) for smiles in distinct])
    together = totals(model.predict(distinct * 70))
    assert np.isnan(together).any(axis=(1, 2)).sum() == 2 * 70
    assert_same(np.nan_to_num(together), np.nan_to_num(np.tile(alone, (70, 1, 1))))


def test_a_parent_model_scores_the_neutral_organic_fragment_at_its_input_indices():
    result = MODELS["parent"].predict(["[O-]S(=O)(=O)[O-].C[NH3+]", "CN"])
    assert_same(*totals(result))
    assert result.atoms(0).index.tolist() == [5, 6]
    assert "CN" in warnings(result)["multiple_fragments"].message


def test_an_ion_with_no_neutral_form_is_dropped_or_scored_as_it_is():
    salts = ["CCn1cc[n+](C)c1.F[P-](F)(F)(F)(F)F", "C[Si-](F)(F)(F)F.[K+]"]
    ions = [text.partition(".")[0] for text in salts]
    assert_same(*(totals(MODELS["parent"].predict(smiles)) for smiles in (salts, ions)))


@pytest.mark.parametrize("smiles", [None, 5, b"CCO"])
def test_what_is_neither_text_nor_a_list_is_refused(smiles):
    with pytest.raises(InvalidRequest, match="Give a SMILES"):
        MODELS["parent"].predict(smiles)


def test_a_whole_model_scores_every_fragment():
    result = MODELS["whole"].predict(["Cl.CN", "CN"])
    assert result.atoms(0).element.tolist() == ["Cl", "C", "N"]
    assert abs(result.mean[0, 0] - result.mean[1, 0]) > 1e-3


@pytest.mark.parametrize("pair", [("C[C@H](N)O", "C[C@@H](N)O"), ("C/C=C/C", r"C/C=C\C")])
def test_only_a_chiral_model_tells_stereoisomers_apart(pair):
    assert_same(*totals(MODELS["parent"].predict(pair)))
    assert np.ptp(MODELS["chiral"].predict(pair).mean) > 1e-3


def test_the_atom_limit_is_exact():
    result = MODELS["parent"].predict(["C" * 500, "C" * 501])
    assert [error and error.code for error in result.errors] == [None, "too_large"]


def test_unseen_atoms_are_listed_and_seen_ones_counted():
    result = MODELS["parent"].predict(["Cl.CC[Se]C", "OCOO", "CCO"])
    assert warnings(result, 0)["unseen_element"].atoms == (3,)
    assert warnings(result, 1)["unseen_environment"].atoms == (1, 2, 3)
    assert "unseen_element" not in warnings(result, 1)
    assert not warnings(result, 2)
    oxygen_on_one_carbon = Chem.MolFromSmarts("[#8D1]~[#6]")
    count = sum(Chem.MolFromSmiles(s).HasSubstructMatch(oxygen_on_one_carbon) for s in SEEN)
    assert result.atoms(2).training_count[2] == count


def test_warnings_about_the_answer_follow_the_models_limits():
    bundle = random_bundle()
    result = load(bundle).predict(["CCO", "CCI"], coverage=0.999)
    assert ["high_uncertainty" in warnings(result, row) for row in (0, 1)] == [False, True]
    assert "coverage_unsupported" in warnings(result)
    assert result.to_dicts()[0]["properties"][0]["interval"]["lower"] is None

    assert "outside_label_range" not in warnings(result)
    target = bundle.spec.targets[0].model_copy(update={"label_max": result.mean[0, 0] - 0.01})
    narrow = type(bundle)(
        bundle.spec.model_copy(update={"targets": (target,)}), bundle.weights, None
    )
    assert "outside_label_range" in warnings(load(narrow).predict("CCO"))


@pytest.mark.parametrize("coverage", [0, 1, 90, float("nan"), "0.9"])
def test_a_coverage_outside_0_to_1_is_refused(coverage):
    with pytest.raises(InvalidRequest, match="between 0 and 1"):
        MODELS["parent"].predict("CCO", coverage=coverage)
