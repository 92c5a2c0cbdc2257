"""A ridge regression on counts of atom features. It is per atom, so attribution survives it."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse, special

from atomunc_core.arrays import Floats, Ints, Mask, Weights
from atomunc_core.features import ATOM_LAYOUT
from atomunc_core.graphs import Graphs
from atomunc_core.spec import Aggregation

# Neighbourhoods are many and each is rare, so their coefficients are held closer to zero.
NEIGHBOURHOOD_SCALE = 0.5
# It helps only a nearly additive property: one where it leaves under this much of the spread.
MOST_LEFT_UNEXPLAINED = 0.2
_PENALTIES = np.logspace(-3, 3, 13)
_ROUNDS_FOR_BOUNDS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Baseline:
    intercepts: Floats  # (targets,)
    predictions: Floats  # (rows, members, targets), with the intercepts
    scales: Floats  # (targets,): the root mean square of what is left for the network
    filled: Floats  # (rows, targets): the labels, with each bound at its expected value
    weights: Weights

    def residuals(self, labels: Floats) -> Floats:
        """Shape (rows, members, targets), in the network's scale."""
        return (labels[:, None] - self.predictions) / self.scales


def fit_baseline(
    graphs: Graphs,
    neighbourhoods: Ints,
    aggregation: Aggregation,
    values: Floats,
    bounds: Ints,
    trains: Mask,
) -> Baseline:
    """Each member fits the rows that it `trains` on, around an intercept that all of them share."""
    counts, column_scales = _counts(graphs, neighbourhoods, aggregation)
    members, targets = trains.shape[1], values.shape[1]
    coefficients = np.zeros((counts.shape[1], members, targets))
    intercepts, scales = np.empty((2, targets))
    filled = values.copy()
    for target in range(targets):
        labelled = ~np.isnan(values[:, target])
        rows, labels, signs = counts[labelled], values[labelled, target], bounds[labelled, target]
        ridge = _Ridge(rows)
        penalty, intercepts[target], scales[target], labels = ridge.fit_censored(labels, signs)
        filled[labelled, target] = labels
        if scales[target] > MOST_LEFT_UNEXPLAINED * labels.std():
            intercepts[target], scales[target] = labels.mean(), labels.std()
            continue
        for member, own in enumerate(trains[labelled].T):
            gram = (rows[own].T @ rows[own]).toarray() + penalty * np.eye(rows.shape[1])
            moments = rows[own].T @ (labels[own] - intercepts[target])
            coefficients[:, member, target] = linalg.cho_solve(linalg.cho_factor(gram), moments)

    flat = counts @ coefficients.reshape(len(coefficients), -1)
    coefficients *= column_scales[:, None, None]
    slots, by_neighbourhood = np.split(coefficients, [ATOM_LAYOUT.width])
    weights: Weights = {"baseline.slots": slots, "baseline.neighbourhoods": by_neighbourhood}
    predictions = flat.reshape(-1, members, targets) + intercepts
    return Baseline(intercepts, predictions, scales, filled, weights if coefficients.any() else {})


def plain_scaling(values: Floats, members: int, centred: bool) -> Baseline:
    """No regression: the network learns the labels themselves."""
    intercepts = np.nanmean(values, axis=0) * centred
    predictions = np.broadcast_to(intercepts, (len(values), members, len(intercepts)))
    return Baseline(intercepts, predictions, np.nanstd(values, axis=0), values, {})


def _counts(
    graphs: Graphs, neighbourhoods: Ints, aggregation: Aggregation
) -> tuple[sparse.csr_array, Floats]:
    """The last column is empty: it stands for a neighbourhood that training never saw."""
    molecules = graphs.molecule_of_atom
    kinds, kind_of_atom = np.unique(graphs.atom_kinds, return_inverse=True)
    ones = np.ones(len(molecules))
    by_kind = sparse.csr_array((ones, (molecules, kind_of_atom)))
    slots = by_kind @ sparse.csr_array(ATOM_LAYOUT.encode(kinds)[1:].astype(np.float64))
    shape = (len(graphs), neighbourhoods.max() + 2)
    around = sparse.csr_array((ones * NEIGHBOURHOOD_SCALE, (molecules, neighbourhoods)), shape)
    counts = sparse.hstack([slots, around], format="csr")
    if aggregation == "mean":
        counts = sparse.diags_array(1 / graphs.sizes) @ counts
    scales = np.repeat([1, NEIGHBOURHOOD_SCALE], [ATOM_LAYOUT.width, shape[1]])
    return counts.tocsr(), scales


class _Ridge:
    """With a free intercept, and the penalty that generalized cross-validation prefers."""

    def __init__(self, rows: sparse.csr_array) -> None:
        self._rows = rows
        self._centre = np.asarray(rows.mean(axis=0))
        gram = (rows.T @ rows).toarray() - rows.shape[0] * np.outer(self._centre, self._centre)
        spectrum, self._axes = linalg.eigh(gram)
        self._spectrum = np.maximum(spectrum, 0)

    def fit_censored(self, labels: Floats, bounds: Ints) -> tuple[float, float, float, Floats]:
        """The penalty, intercept and error, and the labels with bounds at their expected values."""
        filled = labels
        for _ in range(_ROUNDS_FOR_BOUNDS if bounds.any() else 1):
            error, penalty, intercept, fitted = min(
                (self._fit(filled, penalty) for penalty in _PENALTIES), key=lambda fit: fit[0]
            )
            error = max(error, 1e-3 * labels.std())
            shortfall = bounds * (labels - fitted) / error
            beyond = (2 / np.pi) ** 0.5 / special.erfcx(shortfall / 2**0.5)
            filled = np.where(bounds == 0, labels, fitted + bounds * error * beyond)
        return penalty, intercept, error, filled

    def _fit(self, labels: Floats, penalty: float) -> tuple[float, float, float, Floats]:
        moments = self._axes.T @ (self._rows.T @ (labels - labels.mean()))
        coefficients = self._axes @ (moments / (self._spectrum + penalty))
        intercept = labels.mean() - self._centre @ coefficients
        fitted = self._rows @ coefficients + intercept
        # Counting each degree of freedom 1.4 times is the usual guard against too small a penalty.
        freedom = 1.4 * (1 + (self._spectrum / (self._spectrum + penalty)).sum())
        spare = max(1 - freedom / len(labels), 1e-6)
        return np.sqrt(np.mean((labels - fitted) ** 2)) / spare, penalty, intercept, fitted
