"""From the members' values to the reported numbers, for training and serving alike."""

from typing import NamedTuple

import numpy as np

from atomunc_core.arrays import Floats, Ints
from atomunc_core.members import MemberValues
from atomunc_core.novelty import Prior


class Totals(NamedTuple):
    """Shape (molecules, targets). The mean leaves out the intercept."""

    mean: Floats
    aleatoric_variance: Floats
    epistemic_variance: Floats


class PerAtom(NamedTuple):
    """Shape (atoms, targets)."""

    mean: Floats
    aleatoric_variance: Floats
    epistemic_variance: Floats
    aleatoric_share: Floats
    epistemic_share: Floats


class Factors(NamedTuple):
    """By target, what multiplies the members' mean variance, and the variance of their means."""

    aleatoric: Floats
    disagreement: Floats


def combine(
    values: MemberValues, offsets: Ints, prior: Prior, factors: Factors, atoms: bool
) -> tuple[Totals, PerAtom | None]:
    """`offsets` starts each molecule's places."""
    members = values.mean.shape[1]
    averaging = np.full(members, 1 / members)

    def average(by_member: Floats) -> Floats:
        # Several times quicker than `mean` over a short axis.
        result: Floats = np.einsum("pmt,m->pt", by_member, averaging)
        return result

    def total(by_place: Floats) -> Floats:
        return np.add.reduceat(by_place, offsets[:-1])

    mean = average(values.mean)
    deviation = values.mean - mean[:, None]
    molecule_deviation = total(deviation)
    aleatoric_share = factors.aleatoric * average(values.share)
    totals = Totals(
        total(mean),
        # The shares of a variance near zero can add up to a rounding error below it.
        np.maximum(total(aleatoric_share), 0),
        factors.disagreement * average(molecule_deviation**2) + total(prior.share),
    )
    if not atoms:
        return totals, None
    covariance = average(deviation * molecule_deviation.repeat(offsets[1:] - offsets[:-1], axis=0))
    return totals, PerAtom(
        mean,
        factors.aleatoric * average(values.variance),
        factors.disagreement * average(deviation**2) + prior.variance,
        aleatoric_share,
        factors.disagreement * covariance + prior.share,
    )
