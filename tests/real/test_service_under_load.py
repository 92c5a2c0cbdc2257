"""Changing models, stopping and overload, each under real traffic on loopback."""

import http.client
import json
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.service.comparing import molecules
from tests.service.faults import promote_damaged
from tests.service.server import PATIENCE, running, wait_for


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def store(folder):
    store = ModelStore(folder)
    for seed in range(3):
        store.publish("demo", random_bundle(seed=seed))
    return store


@contextmanager
def traffic(server, smiles, callers, digest):
    """Callers that send one batch over and over. Yields (status or exception, digest) so far."""
    body = json.dumps({"smiles": smiles})
    replies, stop = [], threading.Event()

    def call():
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
        while not stop.wait(0.005):
            try:
                connection.request("POST", "/predict/batch", body)
                reply = connection.getresponse()
                content = reply.read()
            except (OSError, http.client.HTTPException) as error:
                replies.append((type(error), None))
                break
            replies.append((reply.status, digest(content) if reply.status == 200 else None))
        connection.close()

    with ThreadPoolExecutor(callers) as threads:
        calls = [threads.submit(call) for _ in range(callers)]
        try:
            yield replies
        finally:
            stop.set()
    for each in calls:
        each.result()


def versions_and_means(content):
    reply = json.loads(content)
    (version,) = {each["model"]["version"] for each in (reply, *reply["results"])}
    return version, [result["properties"][0]["mean"] for result in reply["results"]]


def more(replies, count):
    goal = len(replies) + count
    wait_for(lambda: len(replies) >= goal)


def test_model_changes_and_store_faults_lose_no_request(store, folder):
    smiles = molecules(30)
    expected = {v: store.load(f"demo@{v}").predict(smiles).mean[:, 0] for v in (1, 2, 3)}
    # Each request is cut into slices, and every change evicts a model.
    settings = {"threads": 2, "poll_seconds": 0.05, "max_batch_atoms": 100, "max_pinned_models": 1}
    with (
        running(folder, default_model="demo", **settings) as server,
        traffic(server, smiles, 4, versions_and_means) as replies,
    ):

        def until_serving(version):
            more(replies, 1)
            wait_for(lambda: replies[-1][1][0] == version)

        for _ in range(5):
            until_serving(store.promote("demo@2").version)
            until_serving(store.promote("demo@3").version)
            until_serving(store.rollback("demo").version)
            until_serving(store.rollback("demo").version)
        assert len(server.events("model_promoted")) == 21

        promote_damaged(server, store, folder, "demo")
        wait_for(lambda: server.metric("model_stale"))
        more(replies, 20)

        away = folder.rename(folder.with_name("away"))
        wait_for(lambda: not server.metric("store_up"))
        server.workers()[0].kill()
        wait_for(lambda: server.metric("worker_restarts_total") and server.metric("workers") == 2)
        more(replies, 20)
        away.rename(folder)
        until_serving(store.promote("demo@2").version)

    assert {status for status, _ in replies} == {200}
    for _, (version, means) in replies:
        assert means == pytest.approx(expected[version], rel=1e-4, abs=1e-4)


def test_sigterm_under_load_answers_everything_that_it_accepted(store, folder):
    with (
        running(folder, default_model="demo", threads=2) as server,
        traffic(server, molecules(300), 6, lambda c: len(json.loads(c)["results"])) as replies,
    ):
        more(replies, 12)
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
        accepted = [each["status"] for each in server.events("request") if "molecules" in each]
    assert accepted == [200] * len(accepted)
    assert [count for status, count in replies if status == 200] == [300] * len(accepted)
    others = {status for status, _ in replies} - {200, 503}
    assert all(issubclass(each, ConnectionError) for each in others)


def test_at_ten_times_capacity_replies_are_200_or_429_and_memory_is_bounded(store, folder):
    with running(folder, default_model="demo", max_queue_molecules=2_000) as server:
        processes = [psutil.Process(server.process.pid), *server.workers()]

        def megabytes():
            return sum(process.memory_info().rss for process in processes) / 2**20

        with traffic(server, molecules(500), 4, len) as replies:
            more(replies, 20)
        at_capacity = peak = megabytes()

        with traffic(server, molecules(500), 40, len) as replies:
            while sum(status == 200 for status, _ in replies) < 40:
                assert server.client.get("/health/ready").status_code == 200
                assert server.metric("queue_molecules") <= 2_000
                peak = max(peak, megabytes())
                time.sleep(0.1)

        assert {status for status, _ in replies} == {200, 429}
        assert peak < at_capacity + 50
        wait_for(lambda: server.metric("queue_molecules") == 0)
        assert server.client.post("/predict", json={"smiles": "CCO"}).status_code == 200


def test_a_caller_that_never_reads_gives_up_its_place_at_the_deadline(store, folder):
    body = json.dumps({"smiles": ["C" * 100] * 1_000}).encode()
    head = b"POST /predict/batch HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % len(body)
    with (
        running(folder, default_model="demo", deadline_seconds=4) as server,
        socket.create_connection(("127.0.0.1", server.port)) as caller,
    ):
        caller.sendall(head + body)
        wait_for(lambda: server.metric("requests_total", route="/predict/batch", status="504"))
        assert server.metric("queue_molecules") == 0


def test_a_store_that_is_silent_from_the_start_is_waited_for_and_does_not_hold_up_sigterm(
    monkeypatch,
):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        with running("s3://models", ready=False) as server:
            wait_for(lambda: server.events("store_unavailable"))
            assert server.metric("store_up") == 0
            assert server.client.get("/health/live").status_code == 200
            assert server.client.get("/health/ready").status_code == 503
            server.process.terminate()
            # The S3 client's own timeout is twice this.
            assert server.process.wait(15) == 0
