"""Cutting, merging and fairness, without a server."""

from hypothesis import given, settings
from hypothesis import strategies as st

from atomunc_service.workers.batching import FairQueue, Piece, cut
from atomunc_service.workers.messages import Recipe

RECIPE = Recipe("json", 0.9, atoms=True)


def piece(atoms, model="m", recipe=RECIPE, alone=False):
    return Piece(model, recipe, ["C" * atoms], [b"null"], atoms, None, alone)


def queued(*pieces, max_atoms=100):
    queue = FairQueue(max_atoms)
    for each in pieces:
        queue.add([each])
    return queue


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 900), max_size=40), st.integers(1, 4000), st.integers(1, 8))
def test_slices_cover_the_request_in_order_and_within_the_bound(lengths, max_atoms, workers):
    smiles = ["C" * length for length in lengths]
    slices = [smiles[rows] for rows, _ in cut(smiles, max_atoms, workers)]
    assert [text for part in slices for text in part] == smiles
    assert all(
        len(part) == 1 or 0 < len(part) <= max_atoms >= len("".join(part)) for part in slices
    )


def test_slices_are_even_and_fill_every_worker():
    sizes = [atoms for _, atoms in cut(["C" * 50] * 600, max_atoms=12_000, workers=2)]
    assert sizes == [7_500] * 4
    assert len(list(cut(["C" * 50] * 10, max_atoms=12_000, workers=8))) == 1


def test_small_requests_merge_up_to_the_bound():
    pieces = [piece(30) for _ in range(4)]
    queue = queued(*pieces)
    assert [queue.take(), queue.take()] == [pieces[:3], pieces[3:]]
    assert not queue


def test_only_requests_for_the_same_thing_merge():
    first, last = piece(5), piece(5)
    others = [piece(5, model="n"), piece(5, recipe=Recipe("json", 0.5, True)), piece(5, alone=True)]
    queue = queued(first, *others, last)
    assert queue.take() == [first, last]
    assert [queue.take() for _ in others] == [[other] for other in others]


def test_a_single_molecule_overtakes_the_rest_of_a_batch():
    queue, large, single = FairQueue(100), [piece(100, alone=True) for _ in range(50)], piece(20)
    queue.add(large)
    assert queue.take() == large[:1]
    queue.add([single])
    assert [queue.take(), queue.take()] == [[single], large[1:2]]


def test_a_stream_of_single_molecules_does_not_starve_a_batch():
    queue, large = FairQueue(100), [piece(100, alone=True) for _ in range(3)]
    queue.add(large)
    served = []
    for _ in range(20):
        queue.add([piece(20)])
        served += queue.take()
    assert [each for each in served if each.alone] == large
