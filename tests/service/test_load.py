"""Batching, overload and lost workers. Frozen workers make the order of events certain."""

import json
import socket
from pathlib import Path

import pytest

from tests.service.comparing import failure, molecules, same
from tests.service.server import wait_for


def until_admitted(server, count):
    wait_for(lambda: server.metric("queue_molecules") == count)


def post(server, route, **body):
    return server.client.post(route, json=body)


@pytest.fixture(autouse=True)
def idle(server):
    until_admitted(server, 0)
    wait_for(lambda: server.metric("workers") == 1)


def test_concurrent_requests_share_batches_and_get_their_own_answers(server, demo, background):
    smiles = [*molecules(19), "C1CC"]
    batches = server.metric("batch_molecules_count")
    with server.frozen():
        replies = [background(post, server, "/predict", smiles=s, id=s) for s in smiles]
        until_admitted(server, 20)
    for text, reply in zip(smiles[:-1], replies, strict=False):
        assert reply.result().json() == same(demo.predict([text]).to_dicts([text])[0])
    assert failure(replies[-1].result()) == (422, "invalid_smiles")
    # The first went to the idle worker at once, and the others waited together.
    assert server.metric("batch_molecules_count") - batches == 2


def test_a_single_molecule_does_not_wait_for_a_large_batch(server, background):
    def send(route, **body):
        return server.client.post(route, json=body, headers={"x-request-id": "race"})

    with server.frozen():
        large = background(send, "/predict/batch", smiles=molecules(280))
        until_admitted(server, 280)
        single = background(send, "/predict", smiles="CCO")
        until_admitted(server, 281)
    assert single.result().is_success and large.result().is_success
    until_admitted(server, 0)
    answered = [e["route"] for e in server.events("request") if e["request_id"] == "race"]
    assert answered == ["/predict", "/predict/batch"]


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="Needs Linux.")
def test_only_workers_load_rdkit_so_nothing_can_predict_on_the_event_loop(server):
    assert post(server, "/depict", smiles="CCO").is_success
    maps = [Path(f"/proc/{each.pid}/maps") for each in (server.process, *server.workers())]
    assert ["/rdkit/" in path.read_text() for path in maps] == [False, True]


def test_a_full_queue_refuses_at_once_while_probes_answer(server, background):
    with server.frozen():
        held = background(post, server, "/predict/batch", smiles=["C"] * 300, atoms=False)
        until_admitted(server, 300)
        refused = post(server, "/predict", smiles="C")
        assert failure(refused) == (429, "overloaded")
        assert int(refused.headers["retry-after"]) > 0
        for path in ("/health/live", "/health/ready", "/models"):
            assert server.client.get(path).status_code == 200
    assert len(held.result().json()["results"]) == 300
    until_admitted(server, 0)
    assert post(server, "/predict", smiles="C").status_code == 200


def test_long_structures_count_for_more(server, background):
    with server.frozen():
        held = background(post, server, "/predict/batch", smiles=["C" * 5_000] * 2)
        until_admitted(server, 100)
    assert held.result().status_code == 200


def test_unfinished_uploads_are_bounded_too(server):
    head = b"POST /predict HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % (8 * 2**20)
    uploads = [socket.create_connection(("127.0.0.1", server.port), 60) for _ in range(8)]
    try:
        for upload in uploads:
            upload.sendall(head + b" " * (8 * 2**20 - 1))
        # A valid request would hold its bytes while it is scored, and could crowd an upload out.
        wait_for(lambda: post(server, "/predict", unknown="field").status_code == 429)
        assert post(server, "/predict", smiles="C").status_code == 429
    finally:
        for upload in uploads:
            upload.close()
    wait_for(lambda: post(server, "/predict", smiles="C").status_code == 200)


def test_work_is_skipped_once_its_caller_has_gone(server):
    before = {
        name: server.metric(name) for name in ("molecules_total", "abandoned_molecules_total")
    }
    body = json.dumps({"smiles": ["C" * 20] * 200}).encode()
    head = b"POST /predict/batch HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % len(body)
    with server.frozen():
        with socket.create_connection(("127.0.0.1", server.port)) as caller:
            caller.sendall(head + body)
            until_admitted(server, 200)
        until_admitted(server, 0)
    assert post(server, "/predict", smiles="C").status_code == 200
    # One slice of 400 atoms was already with the worker.
    after = [server.metric(name) - value for name, value in before.items()]
    assert after == [20 + 1, 180]
    assert server.metric("requests_total", route="/predict/batch", status="499") >= 1


def test_a_killed_worker_is_replaced_and_its_work_redone(server, demo, background):
    smiles = molecules(60)
    restarts = server.metric("worker_restarts_total")
    with server.frozen() as (worker,):
        reply = background(post, server, "/predict/batch", smiles=smiles)
        until_admitted(server, 60)
        worker.kill()
    assert reply.result().json()["results"] == same(demo.predict(smiles).to_dicts())
    assert server.metric("worker_restarts_total") == restarts + 1
    assert [each.pid != worker.pid for each in server.workers()] == [True]
    assert server.events("worker_lost")[-1]["pid"] == worker.pid
