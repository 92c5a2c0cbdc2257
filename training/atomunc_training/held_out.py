"""What the members that never trained on a row say about it."""

from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Floats, Ints, Mask
from atomunc_core.elements import SYMBOLS
from atomunc_core.ensemble import Factors, combine
from atomunc_core.features import ELEMENT
from atomunc_core.members import MemberValues
from atomunc_core.novelty import Prior
from atomunc_training.ensemble import Ensemble


@dataclass(frozen=True, slots=True, eq=False)
class HeldOut:
    """Arrays are (rows, targets), in the network's scale."""

    rows: Ints
    # Labelled, and not with a bound.
    exact: Mask
    residuals: Floats
    aleatoric: Floats
    # What the whole ensemble's disagreement would be, had none of it trained on the row.
    disagreement: Floats
    # The variance that a mean of few members has beyond a mean of all.
    excess: Floats
    # (rows, elements): the atoms of each.
    elements: Floats


def judge_held_out(ensemble: Ensemble) -> HeldOut:
    rows = ensemble.rows_where(ensemble.held_out)
    judges = ensemble.held_out[:, rows, 0].T.cpu().numpy()
    members, few = judges.shape[1], int(judges[0].sum())
    residuals, variances = (
        values.transpose(0, 1).cpu().double().numpy()[judges].reshape(len(rows), few, -1)
        for values in ensemble.evaluate(rows)
    )
    ones, nothing = np.ones(residuals.shape[2]), np.zeros_like(residuals[:, 0])
    totals, _ = combine(
        MemberValues(residuals, variances, variances),
        np.arange(len(rows) + 1),
        Prior(nothing, nothing),
        Factors(ones, ones),
        atoms=False,
    )
    spread = totals.epistemic_variance * few / max(few - 1, 1)
    if few < members:
        # Two members give a very rough spread, so it is drawn halfway to the usual one.
        spread = (spread + spread.mean(axis=0)) / 2
    graphs = ensemble.graphs.take(rows)
    elements = np.zeros((len(rows), len(SYMBOLS)))
    np.add.at(elements, (graphs.molecule_of_atom, ELEMENT.read(graphs.atom_kinds)), 1)
    return HeldOut(
        rows,
        (ensemble.labelled & (ensemble.bounds == 0))[0, rows].cpu().numpy(),
        totals.mean,
        totals.aleatoric_variance,
        disagreement=spread * (members - 1) / members,
        excess=spread * (1 / few - 1 / members),
        elements=elements,
    )
