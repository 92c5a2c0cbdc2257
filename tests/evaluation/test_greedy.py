import numpy as np
import pytest
from scipy import sparse

from atomunc_workflows.selection.greedy import pick_greedily


def pool_variance_after(measured, covariance, noise, weights):
    """The Gaussian process's posterior, by the textbook's matrix inverse."""
    cross = covariance[:, measured]
    inverse = np.linalg.inv(cross[measured] + np.diag(noise[measured]))
    return weights @ np.diag(covariance - cross @ inverse @ cross.T)


def test_each_pick_is_the_best_by_brute_force():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30, 12)) * (rng.random((30, 12)) < 0.4)
    problem = features @ features.T, rng.uniform(0.1, 2, 30), rng.uniform(1, 5, 30)
    start = left = problem[2] @ np.diag(problem[0])

    measured = []
    for row, removed in pick_greedily(sparse.csr_array(features), *problem[1:], 30):
        others = set(range(30)) - set(measured)
        outcomes = {other: pool_variance_after([*measured, other], *problem) for other in others}
        assert outcomes[row] == pytest.approx(min(outcomes.values()))
        assert removed == pytest.approx((left - outcomes[row]) / start, abs=1e-9)
        measured.append(row)
        left = outcomes[row]
    assert sorted(measured) == list(range(30))
