"""Starting, stopping and running out of time."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from atomunc_core.cpus import cpu_allowance
from atomunc_core.errors import InvalidRequest
from atomunc_service.admission import Admission
from atomunc_service.errors import DeadlineExceeded, Unavailable
from atomunc_service.metrics import Metrics
from atomunc_service.server import serve
from atomunc_service.service import Service
from atomunc_service.settings import Settings, read_settings, unknown_variables
from atomunc_service.workers import pool
from atomunc_service.workers.channel import Worker, WorkerLost
from atomunc_service.workers.messages import Ping
from tests.service.comparing import failure, molecules, same
from tests.service.server import PATIENCE, SERVE, environment, running, wait_for


def test_sigterm_turns_readiness_off_and_loses_no_accepted_request(demo, folder, background):
    smiles = molecules(200)
    with running(folder, default_model="demo", threads=2, drain_seconds=PATIENCE) as server:
        client = server.client
        with server.frozen() as workers:
            accepted = background(client.post, "/predict/batch", json={"smiles": smiles})
            wait_for(lambda: server.metric("queue_molecules") == 200)
            # To the whole group, as systemd sends it.
            os.killpg(server.process.pid, signal.SIGTERM)
            wait_for(lambda: server.events("draining"))
            assert failure(client.get("/health/ready")) == (503, "unavailable")
            assert client.get("/health/live").status_code == 200
            assert failure(client.post("/predict", json={"smiles": "C"})) == (503, "unavailable")
        assert accepted.result().json()["results"] == same(demo.predict(smiles).to_dicts())
        assert server.process.wait(PATIENCE) == 0
        assert [worker.is_running() for worker in workers] == [False, False]
        assert not server.events("worker_lost")


def test_a_request_ends_at_its_deadline_and_workers_end_with_their_server(store, folder):
    with running(folder, default_model="demo", deadline_seconds=0.2) as server:
        with server.frozen() as (worker,):
            reply = server.client.post("/predict", json={"smiles": "C"})
        assert failure(reply) == (504, "deadline_exceeded")
        assert server.metric("queue_molecules") == 0
        server.process.kill()
        wait_for(lambda: not worker.is_running() or worker.status() == "zombie")


@pytest.mark.parametrize(("deadline", "outcome"), [(60, Unavailable), (1e-9, DeadlineExceeded)])
def test_a_drain_is_bounded(deadline, outcome):
    async def scenario():
        admission = Admission(Settings(deadline_seconds=deadline), Metrics())

        async def stuck():
            async with admission.open():
                await asyncio.Event().wait()

        request = asyncio.create_task(stuck())
        await asyncio.sleep(0)
        await admission.drain(0.05)
        await request

    with pytest.raises(outcome):
        asyncio.run(scenario())


def test_a_worker_that_hangs_is_killed():
    async def scenario():
        worker = await Worker.start("cpu", patience=0.05)
        worker.process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(WorkerLost):
                await asyncio.wait_for(worker.ask(Ping()), PATIENCE)
        finally:
            worker.stop()

    asyncio.run(scenario())


def test_liveness_fails_when_workers_cannot_start(monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    monkeypatch.setattr(pool, "RESTART_PAUSE_SECONDS", 0)

    async def scenario():
        workers = pool.Pool(1, "cpu", PATIENCE, Metrics())
        await workers.start()
        assert workers.live
        async with asyncio.timeout(PATIENCE):
            while workers.live:
                await asyncio.sleep(0.01)
        assert not workers.ready
        workers.stop()

    asyncio.run(scenario())


def test_a_missing_default_model_is_one_message_and_exit_2(store, folder):
    settings = environment(folder, default_model="typo", threads=1, log_level="error")
    result = subprocess.run(SERVE, env=settings, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert "no model named typo" in line


def test_a_port_in_use_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InvalidRequest, match=f"port {port}.*--port"):
            serve(Settings(store=str(folder), host="127.0.0.1", port=port, device="cpu"))


def test_flags_override_the_environment_and_a_bad_value_names_its_source(monkeypatch):
    monkeypatch.delenv("ATOMUNC_HOST", raising=False)
    monkeypatch.setenv("ATOMUNC_PORT", "9000")
    monkeypatch.setenv("ATOMUNC_LOG_LEVEL", "DEBUG")
    assert read_settings().log_level == "debug"
    assert (read_settings(port=None).port, read_settings(port=1).port) == (9000, 1)
    assert read_settings().host == "127.0.0.1"
    with pytest.raises(InvalidRequest, match="--threads is 0"):
        read_settings(threads=0)
    monkeypatch.setenv("ATOMUNC_PORT", "tcp://web")
    with pytest.raises(InvalidRequest, match="ATOMUNC_PORT is 'tcp://web'"):
        read_settings()


def test_a_misspelt_variable_is_noticed(monkeypatch):
    monkeypatch.setenv("ATOMUNC_API_KEY", "secret")
    monkeypatch.setenv("ATOMUNC_ALLOW_REPLAY_MISMATCH", "1")
    assert unknown_variables() == ["ATOMUNC_API_KEY"]


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    listed = re.findall(r"^\| `ATOMUNC_(\w+)`", manual, re.MULTILINE)
    assert sorted(map(str.lower, listed)) == sorted(Settings.model_fields)


def test_workers_follow_the_cpu_allowance_unless_told():
    assert Service(Settings(device="cpu")).pool.size == cpu_allowance()
    assert Service(Settings(device="cpu", threads=5)).pool.size == 5
