from dataclasses import replace

import numpy as np
import pytest
import torch
from rdkit import Chem
from scipy import stats

from atomunc_core.chunks import ChunkReader
from atomunc_core.spec import Featurizer
from atomunc_training.ensemble import Ensemble
from atomunc_training.likelihood import negative_log_likelihood
from atomunc_workflows.labels import LabelledData
from tests.core.reference import DRUGS, assert_same
from tests.models import load, random_bundle
from tests.training.toy import logp, quickly, same_weights, structures, toy

TRAINED = 300


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.fixture(scope="module")
def noisy_chlorine():
    """A model of labels with a deviation of 0.6 on chlorides, and 0.05 on the rest."""
    smiles = structures()
    chloride = np.array(["Cl" in text for text in smiles])
    values = logp(smiles) + np.random.default_rng(0).normal(0, np.where(chloride, 0.6, 0.05))
    data = LabelledData.from_arrays(smiles[:TRAINED], values[:TRAINED], ["logP"])
    model = load(quickly(data, ensemble_size=10, epochs=40))
    return model, model.predict(smiles[TRAINED:]), values[TRAINED:], chloride[TRAINED:]


def test_new_molecules_are_predicted_and_covered(noisy_chlorine):
    _, result, values, chloride = noisy_chlorine
    assert rmse((result.mean[:, 0] - values)[~chloride]) < 0.25 * values.std()
    assert 0.84 < np.mean((result.lower[:, 0] < values) & (values < result.upper[:, 0])) < 0.97


def test_noise_is_found_and_traced_to_its_atom(noisy_chlorine):
    _, result, _, chloride = noisy_chlorine
    variance = result.aleatoric_variance[:, 0]
    assert np.median(variance[chloride]) > 5 * np.median(variance[~chloride])
    atoms = [result.atoms(row) for row in chloride.nonzero()[0]]
    assert np.mean([a.element[a.aleatoric_share.argmax()] == "Cl" for a in atoms]) > 0.8


def test_an_unseen_element_has_the_largest_epistemic_share(noisy_chlorine):
    result = noisy_chlorine[0].predict(["CCSc1ccccc1", "OC1CCC(Br)CC1", "CC[Si](C)(C)Cl"])
    for row, element in enumerate(["S", "Br", "Si"]):
        atoms = result.atoms(row)
        assert atoms.element[atoms.epistemic_share.argmax()] == element
        assert "high_uncertainty" in [warning.code for warning in result.warnings[row]]


def test_an_additive_property_in_the_thousands_is_learned_through_the_baseline():
    smiles = structures()[:200]
    values = np.array([-900.0 - 100 * s.upper().count("O") - 7 * s.count("F") for s in smiles])
    bundle = quickly(LabelledData.from_arrays(smiles[:150], values[:150], ["H"]))
    assert "baseline.slots" in bundle.weights
    assert np.abs(load(bundle).predict(smiles[150:]).mean[:, 0] - values[150:]).max() < 0.5


def test_bounds_teach_more_than_their_values_do():
    data = toy(200)
    limit = np.quantile(data.values, 0.35)
    hidden = data.values < limit
    as_values = replace(data, values=np.maximum(data.values, limit))
    as_bounds = replace(as_values, bounds=-hidden.astype(np.int8))
    truth = logp(structures()[200:])
    errors = [
        rmse(load(quickly(rows, epochs=12)).predict(structures()[200:]).mean[:, 0] - truth)
        for rows in (as_bounds, as_values)
    ]
    assert errors[0] < 0.85 * errors[1]


def test_each_target_learns_from_its_own_rows_in_its_own_scale():
    smiles = structures()[:240]
    truth = np.column_stack([logp(smiles), 500 - 100 * logp(smiles)])
    values = truth[:200] + np.random.default_rng(0).normal(0, [0.3, 30], (200, 2))
    values[::2, 0] = values[1::2, 1] = np.nan
    bundle = quickly(LabelledData.from_arrays(smiles[:200], values, ["a", "b"]), epochs=15)
    result = load(bundle).predict(smiles[200:])
    assert (np.abs(result.mean - truth[200:]).mean(0) < 0.4 * truth.std(0)).all()
    assert 50 < np.median(np.sqrt(result.total_variance[:, 1] / result.total_variance[:, 0])) < 200


def test_a_target_is_unsure_of_an_element_that_only_another_target_was_measured_on():
    data = toy(120)
    values = np.tile(data.values, 2)
    values[["Cl" in text for text in data.smiles], 1] = np.nan
    model = load(quickly(LabelledData.from_arrays(data.smiles, values, ["a", "b"]), epochs=15))
    result = model.predict(["Cc1ccc(Cl)cc1", "Cc1ccc(F)cc1"])
    (a, b), fluoride = result.epistemic_variance
    assert b > np.nanvar(values[:, 1]) > 5 * max(a, *fluoride)
    atoms = result.atoms(0)
    assert atoms.element[atoms.epistemic_share[:, 1].argmax()] == "Cl"
    assert_same(atoms.epistemic_share.sum(axis=0), result.epistemic_variance[0])
    assert "high_uncertainty" in [warning.code for warning in result.warnings[0]]


def test_rows_that_no_member_trains_on_do_not_count_as_seen():
    smiles = [*structures()[:60], "C[Si](C)(C)C"]
    splits = ["train"] * 50 + ["val"] * 11
    data = LabelledData.from_arrays(smiles, logp(smiles), ["logP"], splits=splits)
    result = load(quickly(data, preset="paper", width=8)).predict("CC[Si](C)(C)C")
    assert "unseen_element" in [warning.code for warning in result.warnings[0]]


def test_a_lone_member_is_still_less_sure_of_new_groups():
    result = load(quickly(toy(), ensemble_size=1)).predict([structures()[0], "N#CN=C=NOOF"])
    assert result.epistemic_variance[1] > result.total_variance[0]


def test_a_loose_bound_stretches_neither_the_label_range_nor_the_prior():
    data = toy(60)
    loose = np.arange(60)[:, None] < 3
    bounded = replace(data, values=np.where(loose, 1e3, data.values), bounds=-loose.astype(np.int8))
    bundle = quickly(bounded)
    assert bundle.spec.targets[0].label_max == data.values[3:].max()
    assert load(bundle).predict("CC1CCC(Br)CC1").epistemic_variance < 100 * data.values.var()


def test_a_property_that_does_not_grow_is_learned_as_a_mean():
    smiles = structures()[:200]
    truth = logp(smiles) / [Chem.MolFromSmiles(text).GetNumAtoms() for text in smiles]
    data = LabelledData.from_arrays(smiles[:150], truth[:150], ["y"])
    result = load(quickly(data, aggregation="mean", epochs=10)).predict([*smiles[150:], "C" * 30])
    assert rmse(result.mean[:-1, 0] - truth[150:]) < 0.4 * truth.std()
    assert abs(result.mean[-1, 0]) < 2 * truth.max()


@pytest.mark.parametrize("readout", ["atom", "molecule"])
def test_the_papers_calibration_changes_the_aleatoric_variance_alone(readout):
    model = load(quickly(toy(150), preset="paper", readout=readout, width=16, epochs=4))
    before, after = (m.predict(structures()[150:]) for m in (model.uncalibrated(), model))
    assert np.array_equal(after.mean, before.mean)
    assert np.array_equal(after.epistemic_variance, before.epistemic_variance)
    assert np.abs(np.log(after.aleatoric_variance / before.aleatoric_variance)).mean() > 0.05
    assert (after.atoms(0) is None) == (readout == "molecule")


def test_the_seed_decides_the_model():
    first = quickly(toy(40), seed=1)
    assert same_weights(first, quickly(toy(40), seed=1))
    assert not same_weights(first, quickly(toy(40), seed=2))


@pytest.mark.parametrize("aggregation", ["sum", "mean"])
@pytest.mark.parametrize("readout", ["atom", "molecule"])
def test_training_fits_the_numbers_that_serving_reports(readout, aggregation):
    bundle = random_bundle(readout=readout, aggregation=aggregation)
    del bundle.weights["baseline.slots"]
    architecture = bundle.spec.architecture
    parameters = {name: torch.tensor(a) for name, a in bundle.weights.items() if a.ndim == 3}
    (chunk,) = ChunkReader(DRUGS, Featurizer())
    zeros = np.zeros((len(DRUGS), architecture.members, 1))
    ensemble = Ensemble.of(
        architecture, parameters, chunk.graphs, zeros, zeros[:, 0], zeros[..., 0] > 0, "cpu"
    )
    residuals, variances = (t.numpy() for t in ensemble.evaluate(np.arange(len(DRUGS))))
    (target,), served = bundle.spec.targets, load(bundle).predict(DRUGS)
    assert_same(target.intercept - residuals.mean(0), served.mean)
    assert_same(target.calibration.aleatoric_factor * variances.mean(0), served.aleatoric_variance)


def test_the_censored_likelihood_equals_scipys():
    labels, mean, deviation = np.array([0.3, -2.0, 1.0, 40.0]), 0.5, 0.8
    bounds = torch.tensor([0.0, -1, 1, 1])
    normal = stats.norm(mean, deviation)
    expected = [normal.logpdf(labels[0]), normal.logcdf(labels[1]), *normal.logsf(labels[2:])]
    residuals = torch.tensor(labels - mean, dtype=torch.float32, requires_grad=True)
    found = negative_log_likelihood(residuals, torch.full((4,), deviation**2), bounds)
    assert_same(-found.detach().numpy(), np.array(expected))
    found.sum().backward()
    assert residuals.grad.isfinite().all()
