import json
import math

import numpy as np
import pytest
import uncertainty_toolbox as toolbox
from scipy import stats

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.metrics import score


def score_errors(errors, aleatoric, epistemic, **options):
    errors = np.asarray(errors, dtype=float)
    aleatoric, epistemic = (np.broadcast_to(part, errors.shape) for part in (aleatoric, epistemic))
    half_width = stats.norm.ppf(0.95) * np.sqrt(aleatoric + epistemic)
    return score(errors, 0 * errors, aleatoric, epistemic, -half_width, half_width, **options)


def test_four_rows_worked_on_paper():
    scores = score(
        labels=[1, 2, 3, 4],
        mean=[1.5, 1, 5, 4],
        aleatoric=[0.25, 0.25, 1, 1],
        epistemic=[0.75, 0.75, 3, 3],
        lower=[1, 0, 3.5, 3],
        upper=[2, 1.9, 6, 5],
        bins=2,
    )
    # The errors are 0.5, 1, 2 and 0, and the total variances 1, 1, 4 and 4.
    assert scores.n == 4
    assert scores.mae == 3.5 / 4
    assert scores.rmse == pytest.approx(math.sqrt(5.25 / 4))
    assert scores.nll == pytest.approx(0.918939 + 0.693147 / 2 + 2.25 / 8)
    assert scores.nll_constant_variance == pytest.approx(0.918939 + math.log(5.25 / 4) / 2 + 0.5)
    assert scores.coverage_90 == 0.5
    assert scores.spearman == pytest.approx(0)
    # z = 0, 0.5, 1, 1: a quarter is inside up to level 0.3, half up to 0.6, and all from 0.7.
    assert scores.ece.total == pytest.approx((0.15 + 0.05 + 0.05 + 0.1 + 0 + 0.1 + 0.6) / 10)
    assert scores.ence.total == pytest.approx((1 - 0.625**0.5 + 1 - 2**0.5 / 2) / 2)
    assert scores.ence.aleatoric == pytest.approx((0.625**0.5 / 0.5 - 1 + 2**0.5 - 1) / 2)


# The toolbox also correlates labels with the means, which are all zero here.
@pytest.mark.filterwarnings("ignore:invalid value encountered in divide")
def test_agrees_with_uncertainty_toolbox_and_scipy():
    rng = np.random.default_rng(0)
    # Rounding makes ties, which ranks must share.
    aleatoric, epistemic = rng.uniform(0.1, 2, (2, 300)).round(1)
    labels = rng.normal(0, np.sqrt(aleatoric + 2 * epistemic))
    mean, total = np.zeros(300), aleatoric + epistemic
    scores = score_errors(labels, aleatoric, epistemic)

    accuracy = toolbox.prediction_error_metrics(mean, labels)
    assert (scores.mae, scores.rmse) == pytest.approx((accuracy["mae"], accuracy["rmse"]))
    assert scores.nll == pytest.approx(toolbox.nll_gaussian(mean, np.sqrt(total), labels))
    assert scores.coverage_90 == pytest.approx(
        toolbox.get_proportion_in_interval(mean, np.sqrt(total), labels, 0.9)
    )
    assert scores.spearman == pytest.approx(stats.spearmanr(np.abs(labels), total).statistic)
    for kind, variance in {"aleatoric": aleatoric, "epistemic": epistemic, "total": total}.items():
        # The toolbox's grid has level 1 as well, which adds to the count and not to the sum.
        ece = toolbox.mean_absolute_calibration_error(mean, np.sqrt(variance), labels, num_bins=11)
        assert getattr(scores.ece, kind) == pytest.approx(ece * 11 / 10)


@pytest.mark.parametrize(("rows", "bins"), [(10, None), (113, None), (113, 100), (1000, None)])
def test_floors_are_what_a_perfect_model_scores(rows, bins):
    rng = np.random.default_rng(rows)
    variance = rng.lognormal(0, 1, rows)
    draws = [
        score_errors(rng.normal(0, np.sqrt(variance)), variance / 2, variance / 2, bins=bins)
        for _ in range(500)
    ]
    ece, ence = np.mean([(draw.ece.total, draw.ence.total) for draw in draws], axis=0)
    assert draws[0].ece_floor.total == pytest.approx(ece, rel=0.06)
    assert draws[0].ence_floor.total == pytest.approx(ence, rel=0.08)


@pytest.mark.parametrize(
    ("rows", "asked", "used"), [(1, None, 1), (113, None, 5), (50_000, None, 100), (30, 100, 30)]
)
def test_bins_follow_the_sample_and_are_never_empty(rows, asked, used):
    scores = score_errors(np.full(rows, 3.0), 0.5, 0.5, bins=asked)
    assert scores.ence_bins == used
    assert scores.ence.total == pytest.approx(2)


def test_no_bins_is_refused():
    with pytest.raises(InvalidRequest, match="at least 1 bin"):
        score_errors([1.0], 1, 1, bins=0)


@pytest.mark.filterwarnings("error")
def test_undefined_figures_are_null_in_strict_json():
    no_interval = [math.nan] * 2
    figures = score([1, 2], [1.5, 1], [1, 1], [0, 0], no_interval, no_interval).to_dict()
    assert json.loads(json.dumps(figures, allow_nan=False)) == figures
    assert figures["coverage_90"] is None
    assert figures["spearman"] is None
    assert figures["ence"]["epistemic"] is None
    assert figures["ece"]["epistemic"] == pytest.approx(0.45)


def test_no_rows_keep_the_shape():
    empty = score_errors([], 1, 1).to_dict()
    assert empty.keys() == score_errors([1.0], 1, 1).to_dict().keys()
    assert (empty["n"], empty["rmse"], empty["ece"]["total"]) == (0, None, None)
