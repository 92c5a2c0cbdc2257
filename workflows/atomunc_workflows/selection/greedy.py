"""Picks measurements one at a time, each to remove the most variance from the whole pool.

The model's errors are taken as a Gaussian process. What a measurement would do to such a
process does not depend on the value found, so each pick can allow for the ones before it: an
analogue of an earlier pick has little left to teach.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from atomunc_core.arrays import Floats

_BLOCK = 500


def pick_greedily(
    features: sparse.csr_array, noise: Floats, weights: Floats, count: int
) -> Iterator[tuple[int, float]]:
    """Yield rows, best first, each with the fraction of the pool's variance that it removes.

    `features @ features.T` is the covariance of the molecules' errors, `noise` the variance of
    measuring each, and `weights` how many of the pool's molecules each stands for.
    """
    variance = (features * features).sum(axis=1)
    pool_variance = weights @ variance
    reach = _weighted_squared_covariances(features, weights)
    # The covariance that is left is the prior's, less `explained.T @ explained`.
    explained = np.zeros((count, len(variance)))
    taken = np.zeros(len(variance), dtype=bool)

    def covariance_times(vector: Floats, steps: int) -> Floats:
        earlier = explained[:steps]
        return np.asarray(features @ (vector @ features) - (earlier @ vector) @ earlier)

    for step in range(count):
        gains = np.where(taken, -np.inf, reach / (variance + noise))
        best = int(gains.argmax())
        yield best, max(float(gains[best] / pool_variance), 0.0)

        taken[best] = True
        unit = (np.arange(len(variance)) == best).astype(np.float64)
        learnt = explained[step] = covariance_times(unit, step) / np.sqrt(variance + noise)[best]
        reach -= 2 * learnt * covariance_times(weights * learnt, step)
        reach += learnt**2 * (weights @ learnt**2)
        variance = np.maximum(variance - learnt**2, 0)


def _weighted_squared_covariances(features: sparse.csr_array, weights: Floats) -> Floats:
    columns = features.T.tocsr()
    blocks = (features[start : start + _BLOCK] for start in range(0, len(weights), _BLOCK))
    return np.concatenate([(block @ columns).toarray() ** 2 @ weights for block in blocks])
