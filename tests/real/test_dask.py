"""`predict --scheduler` against a real Dask scheduler and workers, each its own process."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from distributed import Client

from atomunc_core.errors import AtomuncError
from atomunc_store.store import ModelStore
from atomunc_workflows.screening import Request, run, screen
from tests.files.samples import library, save
from tests.models import random_bundle
from tests.real.programs import background, free_ports
from tests.service.server import PATIENCE

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PREDICT = [sys.executable, "-c", "from atomunc.cli.app import main; main()", "predict"]
ROWS = 6_000


@contextmanager
def cluster(folder):
    (port,) = free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    # The workers are given no store: the model has to come with the work.
    options = {"cwd": folder, "env": os.environ | {"ATOMUNC_STORE": str(folder / "empty")}}
    worker = [*DASK, "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
    with ExitStack() as stack:
        scheduler, *workers = [
            stack.enter_context(background(command, folder / f"dask-{index}.log", **options))
            for index, command in enumerate(
                [[*DASK, "scheduler", *LOOPBACK, "--port", port], worker, worker]
            )
        ]
        with Client(address, timeout=PATIENCE, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=PATIENCE)
            yield SimpleNamespace(
                address=address, client=client, scheduler=scheduler, workers=workers
            )


@pytest.fixture
def store(tmp_path):
    store = ModelStore(tmp_path / "store")
    store.publish("m", random_bundle(0, targets=("a", "b")))
    store.publish("m", random_bundle(1, targets=("a", "b")))
    return store


def predict(store, *arguments):
    command = [*PREDICT, "--store", store.location, "--model", "m", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def test_two_workers_write_what_a_local_run_writes(tmp_path, store):
    source = save(tmp_path, library(ROWS))
    with cluster(tmp_path) as dask:
        for suffix in ("csv", "parquet"):
            local, remote = tmp_path / f"local.{suffix}", tmp_path / f"remote.{suffix}"
            here = predict(store, "-i", source, "-o", local)
            there = predict(store, "-i", source, "-o", remote, "--scheduler", dask.address)
            assert (here.returncode, there.returncode) == (0, 0), there.stderr
            assert remote.read_bytes() == local.read_bytes()
            assert "Scored 5,938 of 6,000 rows" in there.stderr
        tasks_done = dask.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(tasks_done.values()) > 0


def test_a_killed_worker_and_a_promotion_midway_change_nothing(tmp_path, store, monkeypatch):
    monkeypatch.setattr(run, "CHUNK_ROWS", 100)
    source = save(tmp_path, library(ROWS))
    local, remote = tmp_path / "local.csv", tmp_path / "remote.csv"
    expected = screen(Request(source, local, "m", store=store.location, jobs=1))
    held = []

    with cluster(tmp_path) as dask:

        def disturb(rows, fraction):
            held.append(
                dask.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
            )
            if rows == 2_000:
                store.promote("m@2")
                dask.workers[0].kill()

        request = Request(source, remote, "m", store=store.location, scheduler=dask.address)
        assert screen(request, disturb) == expected
        assert len(dask.client.nthreads()) == 1
    assert remote.read_bytes() == local.read_bytes()
    assert max(held) < 15 < len(held) / 2


def test_a_lost_scheduler_ends_the_run_with_a_message_and_no_file(tmp_path, store, monkeypatch):
    monkeypatch.setattr(run, "CHUNK_ROWS", 100)
    source, output = save(tmp_path, library(ROWS)), tmp_path / "out.csv"
    with cluster(tmp_path) as dask:
        dask.client.close()
        request = Request(source, output, "m", store=store.location, scheduler=dask.address)
        with pytest.raises(AtomuncError, match="could not finish"):
            screen(request, lambda rows, fraction: dask.scheduler.kill())
    assert not list(tmp_path.glob("*out.csv*"))


def test_an_address_where_nothing_listens_gets_a_message(store):
    (port,) = free_ports(1)
    done = predict(store, "CCO", "--scheduler", f"tcp://127.0.0.1:{port}")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: No Dask scheduler answers")
