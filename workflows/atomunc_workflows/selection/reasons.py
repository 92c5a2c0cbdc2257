"""Why a molecule is worth measuring, in a chemist's words."""

import numpy as np
from numpy.typing import NDArray

from atomunc_core.predictions import AtomValues, Predictions
from atomunc_workflows.selection.goal import Goal

MOST_ATOMS = 4
_NOVELTIES = {
    "unseen_element": "Training never saw the element of {}.",
    "unseen_environment": "Training never saw the surroundings of {}.",
}


def reason(predictions: Predictions, index: int, goal: Goal, similar: float) -> str:
    """`similar` estimates how many of the pool's other molecules share this one's uncertainty."""
    sentences = [_novelty(predictions, index), _uncertainty(predictions, index, goal)]
    if similar < 0.5:
        sentences.append("Little else in the pool is like it.")
    else:
        count = int(float(f"{round(similar):.2g}"))
        others = "one similar molecule" if count == 1 else f"about {count:,} similar molecules"
        sentences.append(f"It stands for {others} in the pool.")
    return " ".join(filter(None, sentences))


def _novelty(predictions: Predictions, index: int) -> str | None:
    atoms = predictions.atoms(index)
    flagged = {notice.code: notice.atoms for notice in predictions.warnings[index]}
    for code, sentence in _NOVELTIES.items():
        if atoms is not None and (indices := flagged.get(code)):
            return sentence.format(
                _name_atoms(atoms, np.flatnonzero(np.isin(atoms.index, indices)))
            )
    return None


def _uncertainty(predictions: Predictions, index: int, goal: Goal) -> str:
    variance = float(goal.combine(predictions.epistemic_variance[[index]])[0])
    sentence = f"Its epistemic variance is {variance / goal.typical_epistemic:,.1f} times the usual"
    atoms = predictions.atoms(index)
    if atoms is None:
        return f"{sentence}."
    top = np.array([goal.combine(atoms.epistemic_share).argmax()])
    return f"{sentence}, with the largest share on {_name_atoms(atoms, top)}."


def _name_atoms(atoms: AtomValues, places: NDArray[np.intp]) -> str:
    names = [f"{atoms.index[place]} ({atoms.element[place]})" for place in places[:MOST_ATOMS]]
    more = f" and {len(places) - MOST_ATOMS} more" if len(places) > MOST_ATOMS else ""
    return f"{'atom' if len(places) == 1 else 'atoms'} {', '.join(names)}{more}"
