"""From a pool's rows to a ranked list of picks."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np

from atomunc_core.errors import InvalidRequest
from atomunc_core.model import Model
from atomunc_workflows.screening import Tally
from atomunc_workflows.selection.goal import Goal
from atomunc_workflows.selection.greedy import pick_greedily
from atomunc_workflows.selection.reasons import reason
from atomunc_workflows.selection.shortlist import shortlist
from atomunc_workflows.selection.similarity import directions, scale_rows
from atomunc_workflows.tables import Row

# Memory grows with the square of the count, and time with its cube.
MOST_PICKS = 2000
SIMILAR = 0.7


@dataclass(frozen=True, slots=True)
class Pick:
    """`variance_removed` is a fraction of the pool's epistemic variance, after earlier picks."""

    row: Row
    reason: str
    variance_removed: float


@dataclass(frozen=True, slots=True, eq=False)
class Selection:
    """The picks, best first, and counts of the pool's rows."""

    picks: list[Pick]
    tally: Tally


def select(
    model: Model,
    pool: Iterable[Row],
    count: int,
    *,
    target: str | None = None,
    excluded: Collection[str] = (),
    progress: Callable[[int], None] = lambda rows: None,
) -> Selection:
    """Up to `count` different molecules, none with its `molecule_key` in `excluded`."""
    if not 1 <= count <= MOST_PICKS:
        raise InvalidRequest(
            f"-n must be from 1 to {MOST_PICKS:,}, not {count:,}. For more, work in rounds: "
            "measure, retrain and select again."
        )
    goal = Goal.of(model.spec, target)
    if not goal.typical_epistemic > 0:
        raise InvalidRequest(
            f"{model.identity} has no epistemic variance to select by. Train it with a larger "
            "--ensemble-size."
        )
    listed = shortlist(model, pool, count, goal, excluded, progress)
    if not listed.rows:
        also = " that is not excluded" if excluded else ""
        raise InvalidRequest(f"The pool has no usable molecule{also}. {listed.tally.summary()}")

    smiles = [row.smiles for row in listed.rows]
    predictions = model.predict(smiles)
    unit_vectors = directions(model, smiles, predictions, goal)
    features = scale_rows(unit_vectors, np.sqrt(goal.combine(predictions.epistemic_variance)))
    noise = goal.combine(predictions.aleatoric_variance)

    picks = []
    for index, removed in pick_greedily(features, noise, listed.weights, min(count, len(smiles))):
        alike = unit_vectors @ unit_vectors[[index]].toarray()[0] >= SIMILAR
        alike[index] = False
        why = reason(predictions, index, goal, float(listed.weights @ alike))
        picks.append(Pick(listed.rows[index], why, removed))
    return Selection(picks, listed.tally)
