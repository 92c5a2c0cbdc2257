"""The shipped models, against chemistry that is common knowledge."""

import pytest

import atomunc


@pytest.mark.parametrize(
    ("name", "smiles", "element"),
    [
        ("logd", "CCCC[Sn](Cl)(CCCC)CCCC", "Sn"),
        ("logd", "O[Sn](c1ccccc1)(c1ccccc1)c1ccccc1", "Sn"),
        ("enthalpy", "CCSC", "S"),
        ("enthalpy", "c1ccsc1", "S"),
        ("enthalpy", "CS(C)(=O)=O", "S"),
    ],
)
def test_an_unseen_element_is_flagged_and_has_the_largest_epistemic_share(name, smiles, element):
    result = atomunc.load(name).predict(smiles)
    atoms, warnings = result.atoms(0), {warning.code: warning for warning in result.warnings[0]}
    largest = atoms.epistemic_share.argmax()
    assert atoms.element[largest] == element
    assert warnings["unseen_element"].atoms == (atoms.index[largest],)
    assert "high_uncertainty" in warnings


@pytest.mark.parametrize(
    ("name", "ascending"),
    [
        ("solubility", ["c1ccc2cc3ccccc3cc2c1", "c1ccc2ccccc2c1", "c1ccccc1", "c1ccccc1O", "CCO"]),
        (
            "logd",
            ["CC(=O)Oc1ccccc1C(=O)O", "CC(=O)Nc1ccc(O)cc1", "CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21"],
        ),
        ("enthalpy", ["CCCCCC", "CCCCC", "CCCC", "CCCO"]),
    ],
)
def test_familiar_compounds_come_in_their_known_order(name, ascending):
    means = atomunc.load(name).predict(ascending).mean[:, 0].tolist()
    assert means == sorted(means)
