"""Which rows are kept from which members. A group is never on both sides."""

from itertools import combinations

import numpy as np

from atomunc_core.arrays import Ints, Mask

# No member goes without more than this fraction of the rows.
MOST_SKIPPED = 0.2
# Enough to calibrate on. Every member trains on the rest of a larger set.
MOST_HELD_OUT = 10_000


def hold_out(groups: Ints, fraction: float, rng: np.random.Generator) -> Mask:
    """Whole groups at random, up to that fraction of the rows, passing over any that overflows."""
    sizes = np.bincount(groups)
    room = max(1, round(fraction * len(groups)))
    chosen = np.zeros(len(sizes), np.bool_)
    for group in rng.permutation(len(sizes)):
        if sizes[group] <= room:
            chosen[group] = True
            room -= sizes[group]
    return chosen[groups]


def cross_fit(groups: Ints, labelled: Mask, members: int, rng: np.random.Generator) -> Mask:
    """Shape (rows, members). A row is kept from two members, or from none.

    Those two give it an honest error and an honest disagreement, and the rest still learn from it.
    """
    together = min(2, members)
    fraction = min(1, MOST_SKIPPED * members / together)
    place = rng.permutation(groups.max() + 1)[groups]
    held = np.zeros(len(groups), np.bool_)
    for has_label in labelled.T:
        places = np.sort(place[has_label])
        held |= has_label & (place <= places[min(int(fraction * len(places)), MOST_HELD_OUT) - 1])
    held = np.isin(groups, groups[held])

    pairs = rng.permutation(list(combinations(range(members), together)))
    turn = np.unique(place[held], return_inverse=True)[1] % len(pairs)
    held_out = np.zeros((len(groups), members), np.bool_)
    held_out[held.nonzero()[0][:, None], pairs[turn]] = True
    return held_out
