import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from atomunc_workflows.evaluation.pairing import Pairs, pair
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.recalibration import recalibrate
from atomunc_workflows.recalibration.rescaling import cross_validate, fit_rescaling, likely_coverage
from tests.evaluation.laboratory import measure, molecules, trained_on, write_csv
from tests.models import load, random_bundle

SMILES, OTHERS = np.split(np.array(molecules(560), dtype=object), [60])


def unit_pairs(labels, bounds=0):
    """Labels beside a model that always predicts 0, with a variance of 1."""
    zeros = np.zeros(len(labels))
    signs = (zeros + bounds).astype(np.int8)
    return Pairs(np.arange(len(labels)), labels, signs, zeros, *[zeros + 0.5] * 2, zeros, zeros)


def test_a_new_version_has_the_same_means_and_error_bars_that_hold(store, atomunc):
    old = store.load("m")
    write_csv("lab.csv", smiles=SMILES, y=measure(old, SMILES, spread=3))

    printed = atomunc("calibrate -i lab.csv --model m --name lab --json")

    change = json.loads(printed.out)["targets"]["y"]
    assert change["before"]["coverage_90"] < 0.6 < 0.85 < change["after"]["coverage_90"]
    assert store.manifest("lab").provenance.parent == "m@1"
    before, after = old.predict(OTHERS), store.load("lab").predict(OTHERS)
    labels = measure(old, OTHERS, spread=3, seed=1)
    assert 0.8 < np.mean((after.lower <= labels) & (labels <= after.upper)) < 0.97
    assert np.array_equal(after.mean, before.mean)
    assert after.warnings == before.warnings
    for kind in ("aleatoric", "epistemic"):
        variance = getattr(after, f"{kind}_variance")
        expected = change["variance_factor"] * getattr(before, f"{kind}_variance")
        assert variance == pytest.approx(expected)
        assert getattr(after.atoms(0), f"{kind}_share").sum() == pytest.approx(variance[0, 0])


def test_the_models_own_name_waits_for_promotion(store, atomunc):
    write_csv("lab.csv", smiles=SMILES, y=measure(store.load("m"), SMILES))

    printed = atomunc("calibrate -i lab.csv --model m --name m")
    assert "After, cross-validated" in printed.out
    assert "atomunc models promote m@2" in printed.err
    assert store.resolve("m").version == 1

    atomunc("calibrate -i lab.csv --model m --name m --promote")
    assert store.resolve("m").version == 3
    assert "fitted on this file" in atomunc("evaluate -i lab.csv --model m").err


def test_rescaled_rows_are_what_the_new_bundle_predicts():
    bundle = random_bundle()
    model = load(bundle)
    data = LabelledData.from_arrays(SMILES, measure(model, SMILES, spread=2), ["y"])
    result = recalibrate(model, bundle, data)

    (served,) = pair(load(result.bundle), data).values()
    rescaled = result.changes[0].rescaling.rescale(*pair(model, data).values())

    for field in ("aleatoric", "epistemic", "lower", "upper"):
        assert getattr(rescaled, field) == pytest.approx(getattr(served, field))


def test_fifty_rows_cover_nine_in_ten_though_errors_are_not_gaussian():
    rng, errors = np.random.default_rng(0), stats.t(3, loc=1)
    covered = []
    for labels in errors.rvs((400, 50), random_state=rng):
        interval = fit_rescaling(unit_pairs(labels)).rescale(unit_pairs(np.zeros(1)))
        covered.append(errors.cdf(interval.upper[0]) - errors.cdf(interval.lower[0]))

    assert np.mean(covered) == pytest.approx(46 / 51, abs=0.007)
    assert np.percentile(covered, [5, 95]) == pytest.approx(likely_coverage(50), abs=0.015)


def test_a_molecule_has_no_say_in_its_own_cross_validated_interval():
    labels = np.random.default_rng(0).normal(size=60)
    replicates = np.arange(60) // 2

    def half_widths(labels):
        checked = cross_validate(unit_pairs(labels), replicates)
        return checked.upper[np.argsort(checked.rows)]

    usual, spoilt = half_widths(labels), half_widths(np.where(replicates == 0, 50, labels))

    assert spoilt[:2] == pytest.approx(usual[:2])
    assert spoilt[2] > usual[2]


def test_values_beyond_an_assays_range_still_widen_the_error_bars():
    truth = np.random.default_rng(0).normal(0, 2, 2000)
    bounds = np.sign(truth) * (np.abs(truth) > 2)

    rescaling = fit_rescaling(unit_pairs(truth.clip(-2, 2), bounds))

    assert rescaling.factor == pytest.approx(4, rel=0.08)
    assert rescaling.rescale(unit_pairs(truth)).score().coverage_90 == pytest.approx(0.9, abs=0.02)


def test_a_target_with_few_values_keeps_its_error_bars():
    bundle = random_bundle(targets=("a", "b"))
    model = load(bundle)
    labels = measure(model, SMILES, spread=3)
    labels[5:, 0] = np.nan

    result = recalibrate(model, bundle, LabelledData.from_arrays(SMILES, labels, ["a", "b"]))

    assert result.unchanged == ("a",)
    assert result.bundle.spec.targets[0] == bundle.spec.targets[0]
    assert result.bundle.spec.targets[1].calibration.aleatoric_factor > 5 * 1.5


def test_the_parents_card_and_origin_are_kept_but_not_its_figures():
    bundle = random_bundle()
    origin = {"card": "Data by others.", "metrics": {"test": {"y": {"coverage_90": 0.9}}}}
    bundle = replace(bundle, provenance=bundle.provenance.model_copy(update=origin))
    model = load(bundle)
    data = LabelledData.from_arrays(SMILES, measure(model, SMILES), ["y"])

    provenance = recalibrate(model, bundle, data).bundle.provenance

    assert "Data by others." in provenance.card
    assert list(provenance.metrics) == ["recalibration"]
    assert provenance.settings["recalibration"]["data_sha256"] == data.sha256


@pytest.mark.parametrize(
    ("spread", "shift", "remark"),
    [(10, 0, "Check the units"), (0.3, 0, "too narrow"), (1, 5, "too low on average")],
)
def test_a_suspect_fit_is_remarked_on(store, atomunc, spread, shift, remark):
    write_csv("lab.csv", smiles=SMILES, y=measure(store.load("m"), SMILES, spread) + shift)
    assert remark in atomunc("calibrate -i lab.csv --model m --name lab").err


@pytest.mark.parametrize(
    ("smiles", "spread", "model", "cause"),
    [
        (SMILES[:19], 1, "m", "found 19 for y"),
        (["CCO", "OCC", "C(C)O", "CCO.Cl"] * 10, 1, "m", "found 1 for y"),
        (SMILES, 0, "m", "the model's own predictions"),
        (SMILES, 1, "own", "trained on this file"),
    ],
    ids=["few rows", "replicates", "predictions", "training file"],
)
def test_rows_that_would_mislead_publish_nothing(store, atomunc, smiles, spread, model, cause):
    write_csv("lab.csv", smiles=smiles, y=measure(store.load("m"), smiles, spread))
    store.publish("own", trained_on("lab.csv"))

    assert cause in atomunc(f"calibrate -i lab.csv --model {model} --name lab", status=2).err
    assert "lab" not in store.names()
