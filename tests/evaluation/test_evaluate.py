import json

import numpy as np
import pytest
from scipy import stats

from tests.evaluation.laboratory import bundle_with, measure, molecules, trained_on, write_csv
from tests.models import random_bundle

SMILES = molecules(60)


@pytest.fixture
def figures(atomunc):
    def run(flags="", *words, model="m"):
        printed = atomunc(f"evaluate -i lab.csv --json --model {model} {flags}", *words)
        return json.loads(printed.out)["targets"]

    return run


def test_figures_are_those_of_the_models_own_predictions(store, figures):
    model = store.load("m")
    labels, result = measure(model, SMILES, 1.5), model.predict(SMILES)
    write_csv("lab.csv", smiles=SMILES, y=labels)

    found = figures()["y"]

    errors, std = np.abs(labels - result.mean).ravel(), np.sqrt(result.total_variance).ravel()
    expected = {
        "n": 60,
        "mae": errors.mean(),
        "rmse": np.sqrt(np.mean(errors**2)),
        "nll": -stats.norm.logpdf(errors, scale=std).mean(),
        "coverage_90": np.mean((result.lower <= labels) & (labels <= result.upper)),
        "spearman": stats.spearmanr(errors, std).statistic,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    for name in ("ece", "ence", "ece_floor", "ence_floor"):
        assert list(found[name]) == ["aleatoric", "epistemic", "total"]


def test_the_table_puts_each_figure_beside_its_floor(store, atomunc, figures):
    write_csv("lab.csv", smiles=SMILES, y=measure(store.load("m"), SMILES))
    found = figures()["y"]

    lines = atomunc("evaluate -i lab.csv --model m").out.splitlines()

    (line,) = (line for line in lines if "ENCE, total" in line)
    assert line.split()[2:4] == [f"{found[name]['total']:.3f}" for name in ("ence", "ence_floor")]


def test_only_test_rows_are_scored(store, atomunc, figures):
    off_by = np.tile([[100], [100], [2]], (20, 1))
    labels = store.load("m").predict(SMILES).mean + off_by
    splits = ["train", "val", "test"] * 20
    write_csv("lab.csv", smiles=SMILES, y=labels, part=splits, none=["train"] * 60)

    found = figures("--splits-column part")["y"]

    assert (found["n"], found["rmse"]) == pytest.approx((20, 2), rel=1e-4)
    refusal = atomunc("evaluate -i lab.csv --model m --splits-column none", status=2)
    assert "marked 'test'" in refusal.err


def test_rows_that_cannot_be_scored_are_listed_and_left_out(atomunc):
    write_csv("lab.csv", smiles=["CCO", "C1CC", "CCN", "CCC"], y=["1", "2", "", "4"])

    printed = atomunc("evaluate -i lab.csv --model m --json")

    assert json.loads(printed.out)["targets"]["y"]["n"] == 2
    assert "(invalid_smiles), line 3" in printed.err
    assert "(no_label), line 4" in printed.err


def test_bounds_are_counted_apart_from_exact_values(figures):
    write_csv("lab.csv", smiles=SMILES[:5], y=["1", "2", "<1000", ">-1000", ">1000"])

    found = figures()["y"]

    assert (found["n"], found["bounds"]) == (2, {"n": 3, "met": 2})


def test_columns_find_their_targets_by_name_or_else_by_place(store, atomunc, figures):
    store.publish("two", random_bundle(targets=("a", "b")))
    a, b = (store.load("two").predict(SMILES).mean + np.array([1, 3])).T
    write_csv("lab.csv", smiles=SMILES, B=b, a=a, first=a, second=b)

    def errors(*columns):
        flags = "".join(f" --target-columns {column}" for column in columns)
        return {name: round(one["mae"], 3) for name, one in figures(flags, model="two").items()}

    assert errors() == errors("B", "a") == errors("first", "second") == {"a": 1, "b": 3}
    assert errors("B") == {"b": 3}
    refusal = atomunc("evaluate -i lab.csv --model two --target-columns first", status=2)
    assert "Cannot tell which target" in refusal.err


def test_values_are_transformed_as_in_training(store, atomunc, figures):
    described = {"transform": "p", "units": "-log10(mol/L)", "units_before_transform": "nM"}
    store.publish("ki", bundle_with("Ki", **described))
    p_ki = store.load("ki").predict(SMILES).mean + 9
    write_csv("lab.csv", smiles=SMILES, Ki=10 ** (9 - p_ki), weak=10 ** (6 - p_ki), pKi=p_ki)

    for flags in ("", "--target-columns weak --units uM", "--target-columns pKi --no-transform"):
        assert figures(flags, model="ki")["Ki"]["mae"] == pytest.approx(9, abs=1e-3)
    refusal = atomunc("evaluate -i lab.csv --model ki --target-columns pKi", status=2)
    assert "--no-transform" in refusal.err


def test_other_units_are_refused(atomunc):
    write_csv("lab.csv", smiles=["CCO"], y=[1])
    refusal = atomunc("evaluate -i lab.csv --model m --units kcal/mol", status=2)
    assert "in kcal/mol, but the model predicts y in log10(mol/L)" in refusal.err


def test_other_units_in_a_header_are_refused_until_confirmed(atomunc):
    write_csv("lab.csv", smiles=["CCO"], **{"logS(ug/mL)": [1], "logS(mol/l)": [1]})
    command = "evaluate -i lab.csv --model m --target-columns"
    assert "names other units" in atomunc(command, "logS(ug/mL)", status=2).err
    atomunc(command, "logS(ug/mL)", "--units", "log10(mol/L)")
    atomunc(command, "logS(mol/l)")


@pytest.mark.parametrize(
    ("settings", "flags", "warning"),
    [
        ({}, "", "trained on this file"),
        ({"splits_column": "one"}, "", "--splits-column one"),
        ({"splits_column": "one"}, "--splits-column two", "--splits-column one"),
        ({"splits_column": "one"}, "--splits-column one", None),
        ({"where": ["one=train"]}, "--where one=train", "smaller than on new"),
        ({"where": ["one=train"]}, "--where one=test", None),
        ({"where": ["one=train"]}, "--where two=test", "rows where one=train"),
    ],
)
def test_the_training_file_is_recognized(store, atomunc, settings, flags, warning):
    splits = ["train", "test"]
    write_csv("lab.csv", smiles=["CCO", "CCN"], y=[1, 2], one=splits, two=splits[::-1])
    store.publish("own", trained_on("lab.csv", **settings))

    printed = atomunc(f"evaluate -i lab.csv --model own {flags}").err

    assert warning in printed if warning else "Warning" not in printed
