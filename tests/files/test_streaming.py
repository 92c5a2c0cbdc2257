import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from atomunc_core.errors import AtomuncError
from atomunc_store.store import ModelStore
from atomunc_workflows.screening import Request, run, screen
from tests.files.samples import library, read_csv, save
from tests.models import random_bundle
from tests.service.server import PATIENCE, wait_for


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(run, "CHUNK_ROWS", 50)


def request(source, store, name="out.csv", **options):
    return Request(source, source.with_name(name), "m", store=store.location, **options)


def workers():
    return [child for child in psutil.Process().children() if "spawn_main" in str(child.cmdline())]


def test_workers_give_the_same_file_and_a_promotion_midway_changes_nothing(tmp_path, small_chunks):
    store = ModelStore(tmp_path / "store")
    store.publish("m", random_bundle(0))
    store.publish("m", random_bundle(1))
    source = save(tmp_path, library(1_010))
    alone = screen(request(source, store, "alone.csv", jobs=1))

    seen = []

    def promote(rows, fraction):
        if not seen:
            store.promote("m@2")
        seen.append((rows, len(workers())))

    shared = screen(request(source, store, "shared.csv", jobs=2), promote)
    assert seen == [(rows, 2) for rows in [*range(50, 1_010, 50), 1_010]]
    assert (tmp_path / "shared.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()
    assert [int(row["id"]) for row in read_csv(tmp_path / "shared.csv")] == list(range(1_010))
    assert shared == alone
    assert "Refused 11 (invalid_smiles), lines 2, 99, 196," in shared.summary()


def test_little_is_read_ahead_and_a_dead_worker_stops_the_run(tmp_path, two_targets, small_chunks):
    source = save(tmp_path, library(20_000))
    fractions = []

    def kill_a_worker(rows, fraction):
        fractions.append(fraction)
        if len(fractions) == 1:
            workers()[0].kill()

    with pytest.raises(AtomuncError, match="worker process died"):
        screen(request(source, two_targets.store, jobs=2), kill_a_worker)
    assert 0 < fractions[0] < 0.05
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_run_that_stops_midway_leaves_the_earlier_output(
    tmp_path, two_targets, small_chunks, name
):
    source, earlier = save(tmp_path, library(200)), save(tmp_path, "earlier", name)

    def interrupt(rows, fraction):
        if rows == 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        screen(request(source, two_targets.store, name, jobs=1), interrupt)
    assert (earlier.read_text(), set(tmp_path.iterdir())) == ("earlier", {source, earlier})


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_an_interrupted_run_leaves_no_output_and_no_process(tmp_path, two_targets, how):
    source = save(tmp_path, library(100_000))
    program = [sys.executable, "-c", "from atomunc.cli.app import main; main()", "predict"]
    model = ["--store", two_targets.store.location, "--model", "m"]
    files = ["-i", source, "-o", tmp_path / "out.csv", "--jobs", "2"]
    process = subprocess.Popen(
        [*program, *model, *files],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts its background jobs with SIGINT ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob(".*.partial")))
        # A terminal sends Ctrl-C to every process; the others go to the one that was named.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        # This returns only once the workers, which share the pipe, have gone too.
        _, printed = process.communicate(timeout=PATIENCE)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode in (128 + how, -how)
    assert "Traceback" not in printed
    left = {path.suffix for path in tmp_path.iterdir() if path != source}
    assert left == ({".partial"} if how == signal.SIGKILL else set())
