"""What each member of an ensemble says about each atom, in the targets' units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from atomunc_core.arrays import Floats, Ints, Weights
from atomunc_core.backends import Backend, OutOfMemory, Outputs
from atomunc_core.features import ELEMENT
from atomunc_core.graphs import Graphs
from atomunc_core.plan import TYPICAL_SIZE, Plan, make_plan
from atomunc_core.spec import Architecture

# A batch is padded to its largest molecule and its busiest atom, so odd ones run apart.
PLACES_A_BATCH = 6_500
MOST_USUAL_NEIGHBOURS = 6


@dataclass(frozen=True, slots=True, eq=False)
class MemberValues:
    """Shape (places, members, targets): a place for each atom, or with the molecule readout, for
    each molecule. The means leave out the intercept."""

    mean: Floats
    variance: Floats
    share: Floats


class Members:
    """The network, and the linear baseline whose residual it learned."""

    def __init__(
        self, architecture: Architecture, weights: Weights, scales: Floats, backend: Backend
    ) -> None:
        self._architecture = architecture
        self._backend = backend
        self._scales = scales
        self._size_exponent = weights["size_exponent"][:, 0].astype(np.float64)
        self._by_slot = weights.get("baseline.slots")
        self._by_neighbourhood = weights.get("baseline.neighbourhoods")
        self._element_noise = weights.get("element_noise")

    def start(self, graphs: Graphs, neighbourhoods: Ints) -> Callable[[], MemberValues]:
        """`neighbourhoods` is each atom's row in that level's census."""
        return self._start_in_batches(graphs, neighbourhoods, _batches(graphs))

    def _start_in_batches(
        self, graphs: Graphs, neighbourhoods: Ints, batches: list[Ints]
    ) -> Callable[[], MemberValues]:
        if len(batches) == 1:
            return self._start_whole(graphs, neighbourhoods)
        started = [
            self._start_whole(graphs.take(batch), neighbourhoods[graphs.atoms_of(batch)])
            for batch in batches
        ]
        by_atom = self._architecture.readout == "atom"

        def finish() -> MemberValues:
            places = len(graphs.atom_kinds) if by_atom else len(graphs)
            mean, variance, share = np.empty((3, places, *self._size_exponent.shape))
            for batch, finish_batch in zip(batches, started, strict=True):
                rows, part = graphs.atoms_of(batch) if by_atom else batch, finish_batch()
                mean[rows], variance[rows], share[rows] = part.mean, part.variance, part.share
            return MemberValues(mean, variance, share)

        return finish

    def _start_whole(self, graphs: Graphs, neighbourhoods: Ints) -> Callable[[], MemberValues]:
        plan = make_plan(graphs, self._architecture.depth)
        try:
            wait = self._backend.start(plan)
        except OutOfMemory:
            if len(graphs) == 1:
                raise
        else:
            return lambda: self._in_units(wait(), plan, graphs, neighbourhoods)
        # Outside the handler, whose traceback would hold on to the device's memory.
        halves = np.array_split(np.arange(len(graphs)), 2)
        return self._start_in_batches(graphs, neighbourhoods, halves)

    def _in_units(
        self, outputs: Outputs, plan: Plan, graphs: Graphs, neighbourhoods: Ints
    ) -> MemberValues:
        by_atom = self._architecture.readout == "atom"
        present = plan.atom_rows > 0
        mean, std, share = (
            values.transpose(1, 2, 0, 3)[present] if by_atom else values[:, :, 0].swapaxes(0, 1)
            for values in outputs
        )
        sizes = graphs.sizes[:, None, None]
        spread = (self._scales * (TYPICAL_SIZE / sizes) ** self._size_exponent) ** 2
        if by_atom:
            spread = spread.repeat(graphs.sizes, axis=0)
        means = mean * self._scales

        averaged = self._architecture.aggregation == "mean"
        if self._by_slot is not None and self._by_neighbourhood is not None:
            by_kind = np.tensordot(plan.atom_inputs, self._by_slot, 1)
            kinds = plan.atom_step.own[plan.atom_rows[present]]
            baseline = by_kind[kinds] + self._by_neighbourhood[neighbourhoods]
            if not by_atom:
                baseline = np.add.reduceat(baseline, graphs.atom_offsets[:-1])
                baseline /= sizes if averaged else 1
            means += baseline
        if by_atom and averaged:
            means /= sizes.repeat(graphs.sizes, axis=0)
        variance, shares = spread * std * std, spread * share
        if self._element_noise is not None:
            noise = self._element_noise[ELEMENT.read(graphs.atom_kinds)][:, None]
            noise = noise if by_atom else np.add.reduceat(noise, graphs.atom_offsets[:-1])
            variance, shares = variance + noise, shares + noise
        return MemberValues(means, variance, shares)


def _batches(graphs: Graphs) -> list[Ints]:
    """The molecules in groups of like size."""
    sizes, degrees = graphs.sizes, graphs.degrees
    if len(sizes) * sizes.max() <= PLACES_A_BATCH and degrees.max() <= MOST_USUAL_NEIGHBOURS:
        return [np.arange(len(sizes))]
    busy = np.maximum.reduceat(degrees, graphs.atom_offsets[:-1]) > MOST_USUAL_NEIGHBOURS
    batches = list(busy.nonzero()[0][:, None])
    waiting = (~busy).nonzero()[0]
    waiting = waiting[sizes[waiting].argsort(kind="stable")]
    while len(waiting):
        places = sizes[waiting] * np.arange(1, len(waiting) + 1)
        count = places.searchsorted(PLACES_A_BATCH, side="right")
        batches.append(waiting[:count])
        waiting = waiting[count:]
    return batches
