"""How much of the held-out error each source of variance stands for, for one target."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from atomunc_core.arrays import Floats
from atomunc_core.elements import SYMBOLS
from atomunc_core.novelty import PRIOR_TERMS, UNUSUAL_SIZE
from atomunc_training.held_out import HeldOut

# A heavy-tailed likelihood, so that a few mistyped labels do not decide the weights.
DEGREES_OF_FREEDOM = 8
LARGEST_COUNTED_Z = 3
# Held-out rows resemble the training rows, so they hardly tell these sources apart, but new
# chemistry does. Each keeps at least this part of the squared error: the aleatoric variance, the
# members' disagreement, and the prior of each level.
LEAST_PARTS = np.array([0.15, 0.15, 0.005, 0.02, 0.05, 0.2, 0.15])
# That error is capped by the median's, or one noisy group would raise the floors for all the rest.
MOST_TIMES_MEDIAN = 3.5
# Held-out rows can say little about these two, so they are set by rule. The first is in multiples
# of the error, at twice or half the usual sizes; the second in multiples of the labels' variance.
UNUSUAL_SIZE_VARIANCE = 4.0
UNSEEN_ELEMENT_VARIANCE = 2.0
# An element gets a noise of its own only if that raises the log-likelihood by this much.
LEAST_GAIN = 10
FEWEST_WITH_AND_WITHOUT = 30


@dataclass(frozen=True, slots=True, eq=False)
class ErrorModel:
    """What multiplies each source. The prior is in the network's scale."""

    aleatoric: float
    disagreement: float
    prior: Floats  # (PRIOR_TERMS,)
    element_noise: Floats  # (elements,): the aleatoric variance that each such atom adds

    def variances(self, held: HeldOut, terms: Floats, target: int) -> tuple[Floats, Floats]:
        """Aleatoric and epistemic, for each held-out row, as the whole ensemble would give them."""
        epistemic = self.disagreement * held.disagreement[:, target] + terms[:, target] @ self.prior
        aleatoric = self.aleatoric * held.aleatoric[:, target] + held.elements @ self.element_noise
        return aleatoric, epistemic


UNCHANGED = ErrorModel(1.0, 1.0, np.zeros(PRIOR_TERMS), np.zeros(len(SYMBOLS)))


def fit_error_model(held: HeldOut, terms: Floats, target: int, label_variance: float) -> ErrorModel:
    """`terms` is (held-out rows, targets, PRIOR_TERMS)."""
    rows, terms = held.exact[:, target], terms[:, target]
    squares, excess = held.residuals[rows, target] ** 2, held.excess[rows, target]
    error = max(min(squares.mean(), MOST_TIMES_MEDIAN * np.median(squares)), 1e-12)
    by_rule = UNUSUAL_SIZE_VARIANCE * error, UNSEEN_ELEMENT_VARIANCE * label_variance
    fixed = excess + terms[rows, UNUSUAL_SIZE:] @ by_rule
    sources = np.column_stack([held.aleatoric[:, target], held.disagreement[:, target], terms])
    sources = sources[rows, :UNUSUAL_SIZE]

    typical = sources.mean(axis=0) / error
    unit = np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)
    least = LEAST_PARTS.copy()
    # Members that agree closely and still miss point to noise, and the epistemic floors give way.
    # A lone member has no disagreement, which says nothing either way.
    if typical[1] > 0:
        least[1:] *= min(1, typical[1] / least[1])
    counts = held.elements[rows]
    weights, noise = _fit_with_noisy_element(
        squares / error, sources * unit / error, fixed / error, least, counts
    )
    weights, noise = weights * unit, noise * error

    # The heavy-tailed fit gives a scale, which is smaller than a variance.
    for _ in range(3):
        variances = sources @ weights + counts @ noise + fixed
        factor = np.minimum(squares / variances, LARGEST_COUNTED_Z**2).mean()
        weights, noise = factor * weights, factor * noise
    return ErrorModel(weights[0], weights[1], np.append(weights[2:], by_rule), noise)


def _fit_with_noisy_element(
    squares: Floats, sources: Floats, fixed: Floats, least: Floats, counts: Floats
) -> tuple[Floats, Floats]:
    """The sources' weights, and a noise for the one element, if any, that clearly has its own.

    Every atom near a noisy one knows of it, so the network would spread its noise over them all.
    """
    weights, to_beat = _most_likely(squares, sources, fixed, least)
    to_beat -= LEAST_GAIN / len(squares)
    noise, holding = np.zeros(len(SYMBOLS)), np.count_nonzero(counts, axis=0)
    for element in np.flatnonzero(
        np.minimum(holding, len(counts) - holding) >= FEWEST_WITH_AND_WITHOUT
    ):
        wider = np.column_stack([sources, counts[:, element]])
        found, loss = _most_likely(squares, wider, fixed, np.append(least, 0))
        if loss < to_beat:
            weights, to_beat = found[:-1], loss
            noise = found[-1] * (np.arange(len(SYMBOLS)) == element)
    return weights, noise


def _most_likely(
    squares: Floats, sources: Floats, fixed: Floats, least: Floats
) -> tuple[Floats, float]:
    """The weights, and their mean negative log-likelihood up to a constant."""

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        variance = sources @ weights + fixed
        ratio = squares / variance / DEGREES_OF_FREEDOM
        losses = np.log(variance) + (DEGREES_OF_FREEDOM + 1) * np.log1p(ratio)
        slopes = (1 - (DEGREES_OF_FREEDOM + 1) * ratio / (1 + ratio)) / variance
        return losses.mean(), slopes @ sources / len(squares)

    bounds = [(floor, None) for floor in least]
    best = optimize.minimize(loss_and_gradient, least + 0.05, jac=True, bounds=bounds)
    return best.x, best.fun / 2
