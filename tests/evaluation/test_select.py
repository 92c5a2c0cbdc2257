import gc
import weakref
from pathlib import Path

import numpy as np
import pytest

from atomunc_workflows.selection import select, shortlist
from atomunc_workflows.selection.goal import Goal
from atomunc_workflows.tables import Row, Table
from tests.evaluation.laboratory import molecules, read_csv, write_csv
from tests.models import random_bundle, random_model

TAILS = ("C", "CC", "CCC", "CCO", "CCN", "CCF", "CCCl", "COC", "CCS", "CC#N")
# Training saw none of the three elements. Two tin atoms make the first series the least certain.
SERIES = {"Sn": "C[Sn](C)(C)C[Sn](C)(C)C", "Se": "C[Se]C", "Si": "C[Si](C)(C)C"}
POOL = [head + tail for head in SERIES.values() for tail in TAILS] + list(TAILS)


def picked(model, smiles, count, **options):
    selection = select(model, Table.from_smiles(smiles).rows, count, **options)
    return [pick.row.smiles for pick in selection.picks]


@pytest.fixture
def small_shortlist(monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_UNCERTAIN", 25)
    monkeypatch.setattr(shortlist, "CHUNK_ROWS", 50)


def test_picks_cover_each_series_where_top_variance_takes_analogues():
    model = random_model()
    most_uncertain = np.argsort(-model.predict(POOL).epistemic_variance[:, 0])[:4]
    assert all("Sn" in POOL[row] for row in most_uncertain)

    picks = " ".join(picked(model, POOL, 4))

    assert all(element in picks for element in SERIES)


def test_a_series_comes_before_a_loner_that_is_as_uncertain():
    pool = ["C[Te]CC", *(f"C[Se]C{tail}" for tail in TAILS)]
    assert "Se" in picked(random_model(), pool, 1)[0]


def test_the_file_keeps_each_row_and_adds_a_reason_and_a_prediction(store, atomunc):
    ids = [f"{number:03}" for number in range(len(POOL) + 1)]
    write_csv("pool.csv", id=ids, smiles=[*POOL, "C1CC"])

    printed = atomunc("select -i pool.csv --model m -n 5 -o picks.csv")

    rows = read_csv("picks.csv")
    assert [row["rank"] for row in rows] == ["1", "2", "3", "4", "5"]
    assert all(POOL[ids.index(row["id"])] == row["smiles"] for row in rows)
    means = store.load("m").predict([row["smiles"] for row in rows]).mean[:, 0]
    assert [float(row["y_mean"]) for row in rows] == pytest.approx(means, abs=1e-4)
    assert 0 < sum(float(row["variance_removed"]) for row in rows) < 1
    assert "never saw the element of atoms 1 (Sn), 5 (Sn)" in rows[0]["reason"]
    assert "about 9 similar molecules" in rows[0]["reason"]
    assert "(invalid_smiles), line 42" in printed.err


def test_a_molecule_is_picked_once_and_never_if_excluded(atomunc):
    write_csv("pool.csv", smiles=["CCO", "OCC", "CCO.Cl", "CCN", "C[C@H](F)Cl", "C[C@@H](F)Cl"])
    write_csv("measured.csv", smiles=["NCC", "C1CC"])

    printed = atomunc("select -i pool.csv --model m -n 6 -o picks.csv --exclude measured.csv")

    assert sorted(row["smiles"] for row in read_csv("picks.csv")) == ["CCO", "C[C@H](F)Cl"]
    assert "only 2 different molecules" in printed.err


def test_the_order_of_a_large_pool_does_not_matter(small_shortlist):
    model, pool = random_model(), molecules(400)

    picks = picked(model, pool, 10)

    assert picks == picked(model, pool[::-1], 10)


def test_a_shortlist_stands_for_the_pool_and_keeps_its_rare_molecule(small_shortlist):
    model, pool = random_model(), [*molecules(1500), "C[Sn](C)(C)C"]
    rows = Table.from_smiles(pool).rows

    listed = shortlist.shortlist(model, rows, 5, Goal.of(model.spec, None), (), lambda rows: None)

    assert len(listed.rows) <= 125
    assert listed.weights.sum() == pytest.approx(len(pool), rel=0.25)
    assert listed.weights[[row.smiles for row in listed.rows].index(pool[-1])] == 1


def test_a_pool_is_streamed(small_shortlist):
    class Cells(list):
        __hash__ = object.__hash__

    alive, most_alive = weakref.WeakSet(), []

    def rows():
        for line, smiles in enumerate(molecules(1000)):
            cells = Cells([smiles])
            alive.add(cells)
            yield Row(line, cells, smiles)

    gc.collect()
    select(random_model(), rows(), 5, progress=lambda rows: most_alive.append(len(alive)))

    assert len(most_alive) == 20
    assert max(most_alive) <= 125 + 50


def test_a_target_can_be_chosen():
    bundle = random_bundle(targets=("a", "b"))
    goals = [Goal.of(bundle.spec, target) for target in ("a", "b", None)]
    assert [goal.combine(np.array([[2.0, 5.0]]))[0] for goal in goals] == [2, 5, 7]

    model, pool = random_model(targets=("a", "b")), molecules(100)
    assert picked(model, pool, 10, target="a") != picked(model, pool, 10, target="b")


def test_a_model_without_atoms_still_spreads_its_picks():
    picks = " ".join(picked(random_model(readout="molecule"), POOL, 6))
    assert all(element in picks for element in SERIES)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-i pool.csv -n 0 -o picks.csv", "-n must be from 1"),
        ("-i pool.csv -n 2001 -o picks.csv", "work in rounds"),
        ("-i pool.csv -n 1 -o pool.csv", "is the input file"),
        ("-i pool.csv -n 1 -o picks.csv --target z", "no target 'z'"),
        ("-i pool.csv -n 1 -o ranked.csv --exclude ranked.csv", "given to --exclude"),
        ("-i pool.csv -n 1 -o picks.csv --exclude ranked.csv", "no usable molecule"),
        ("-i pool.csv -n 1 -o picks.csv --exclude gone.csv", "Cannot read gone.csv"),
        ("-i ranked.csv -n 1 -o picks.csv", "--prefix"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(atomunc, flags, cause):
    write_csv("pool.csv", smiles=["CCO"])
    write_csv("ranked.csv", smiles=["OCC"], rank=[1])
    before = {path: path.read_bytes() for path in Path().glob("*.csv")}

    assert cause in atomunc(f"select --model m {flags}", status=2).err
    assert {path: path.read_bytes() for path in Path().glob("*.csv")} == before
