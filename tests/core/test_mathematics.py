from dataclasses import replace

import numpy as np
import pytest

from atomunc_core.intervals import compact_scores, conformal_quantile
from atomunc_core.novelty import UNSEEN_ELEMENT, UNUSUAL_SIZE
from tests.core.reference import DRUGS, assert_same, members
from tests.models import load, random_bundle, random_model


@pytest.mark.parametrize("smiles", DRUGS)
def test_the_model_equals_the_papers_equations_written_out(smiles):
    bundle = random_bundle(targets=("a", "b"), context=False)
    del bundle.weights["baseline.slots"], bundle.weights["baseline.neighbourhoods"]
    bundle.weights["raw.size_exponent"][:] = 0
    bundle.weights.update({n: bundle.weights[f"raw.{n}"] for n in ("std_head", "std_bias")})
    means, deviations, correlations = map(np.array, zip(*members(bundle, smiles), strict=True))
    atoms = range(means.shape[1])
    double_sum = sum(
        correlations[:, i, j, None] * deviations[:, i] * deviations[:, j]
        for i in atoms
        for j in atoms
    )

    # Beside others, so that repeated environments are shared.
    result = load(bundle).uncalibrated().predict([smiles, *DRUGS])
    intercepts = [target.intercept for target in bundle.spec.targets]
    assert_same(result.mean[0], means.sum(1).mean(0) + intercepts)
    assert_same(result.aleatoric_variance[0], double_sum.mean(0))
    assert_same(result.epistemic_variance[0], means.sum(1).var(0))
    assert_same(result.atoms(0).mean, means.mean(0))
    assert_same(result.atoms(0).aleatoric_variance, (deviations**2).mean(0))
    assert_same(result.atoms(0).epistemic_variance, means.var(0))


@pytest.mark.parametrize("aggregation", ["sum", "mean"])
@pytest.mark.parametrize("hidden_layer", [False, True])
def test_atoms_add_up_to_their_molecule(aggregation, hidden_layer):
    model = random_model(targets=("a", "b"), aggregation=aggregation, hidden_layer=hidden_layer)
    result = model.predict([*DRUGS, "[Na+].CC(=O)[O-]"])
    intercepts = [target.intercept for target in model.spec.targets]
    for row in range(len(result)):
        atoms = result.atoms(row)
        assert_same(atoms.mean.sum(0) + intercepts, result.mean[row])
        assert_same(atoms.aleatoric_share.sum(0), result.aleatoric_variance[row])
        assert_same(atoms.epistemic_share.sum(0), result.epistemic_variance[row])
    assert_same(result.total_variance, result.aleatoric_variance + result.epistemic_variance)


def test_the_prior_of_an_unseen_element_is_its_variance_times_the_count_squared():
    bundle = random_bundle()
    bundle.weights["disagreement"][:] = 0
    bundle.weights["prior"][:-1] = 0
    result = load(bundle).predict(["CCO", "CCI", "ICCI"])
    one = bundle.weights["prior"][-1, 0] * bundle.spec.targets[0].calibration.epistemic_factor
    assert result.epistemic_variance[:, 0].tolist() == [0, one, 4 * one]
    assert result.atoms(2).epistemic_share[:, 0].tolist() == [2 * one, 0, 0, 2 * one]


def test_the_prior_of_an_unusual_size_grows_with_the_doublings_squared():
    bundle = random_bundle()
    bundle.weights["disagreement"][:] = bundle.weights["prior"][:] = 0
    bundle.weights["prior"][UNUSUAL_SIZE] = 1 / bundle.spec.targets[0].calibration.epistemic_factor
    result = load(bundle).predict(["C" * atoms for atoms in (1, 2, 20, 40, 80)])
    assert_same(result.epistemic_variance[:, 0], np.array([1, 0, 0, 1, 4]))
    assert_same(result.atoms(4).epistemic_share, np.full((80, 1), 4 / 80))


def test_an_interval_stretches_with_the_fourth_root_of_epistemic_variance_up_to_twice():
    bundle = random_bundle()
    bundle.weights["disagreement"][:] = bundle.weights["prior"][:UNSEEN_ELEMENT] = 0
    (target,) = bundle.spec.targets
    update = {"stretch_power": 0.25, "typical_epistemic": 8.0}
    stretched = target.model_copy(
        update={"calibration": target.calibration.model_copy(update=update)}
    )
    spec = bundle.spec.model_copy(update={"targets": (stretched,)})
    # Epistemic variances of 0, 1, 4 and 36 times the typical.
    smiles = ["CCO", "CCI", "ICCI", "IC(I)(I)C(I)(I)I"]
    plain, result = (load(b).predict(smiles) for b in (bundle, replace(bundle, spec=spec)))
    assert_same(result.total_variance, plain.total_variance)
    ratios = (result.upper - result.lower) / (plain.upper - plain.lower)
    assert_same(ratios[:, 0], np.array([1, 1, 2**0.5, 2]))


@pytest.mark.parametrize("readout", ["atom", "molecule"])
def test_an_elements_noise_is_added_once_for_each_of_its_atoms(readout):
    bundle, smiles = random_bundle(readout=readout), ["CCO", "CCN", "NCCN"]
    before = load(bundle).predict(smiles)
    bundle.weights["element_noise"] = 2.0 * (np.arange(119)[:, None] == 7)
    after, one = (
        load(bundle).predict(smiles),
        2 * bundle.spec.targets[0].calibration.aleatoric_factor,
    )
    assert_same(after.aleatoric_variance - before.aleatoric_variance, one * np.c_[[0, 1, 2]])
    if readout == "atom":
        added = after.atoms(2).aleatoric_share - before.atoms(2).aleatoric_share
        assert_same(added, one * np.c_[[1, 0, 0, 1]])


def test_a_conformal_quantile_is_the_score_of_the_finite_sample_rank():
    scores = np.arange(1.0, 20.0)
    assert conformal_quantile(scores, 0.9) == 18
    assert conformal_quantile(scores, 0.95) == 19
    assert np.isnan(conformal_quantile(scores, 0.96))


def test_thinning_the_scores_never_narrows_an_interval():
    scores = np.sort(np.random.default_rng(0).exponential(size=9_000))
    thinned = compact_scores(scores)
    assert len(thinned) < 2000
    for coverage in (0.01, 0.5, 0.9, 0.9123, 0.99):
        full = conformal_quantile(scores, coverage)
        assert full <= conformal_quantile(thinned, coverage) <= full + 0.03
