"""Bad requests get the right status, the one shape, and a message that names the cause."""

import gzip
import json
import socket
import urllib.request

import pytest

from tests.service.comparing import failure

MIB = 2**20


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("/predict", '{"smiles": "C", "modle": "pair"}', "'modle' is not a field"),
        ("/predict", '{"smiles": "C", "ids": [1]}', "'ids' is not a field"),
        ("/predict", '{"smiles": ["C"]}', "/predict/batch"),
        ("/predict", '{"smiles": 5}', "smiles:"),
        ("/predict", "{}", "smiles: Field required"),
        ("/predict", '{"smiles": "C", "coverage": 90}', "coverage: Input should be less than 1"),
        ("/predict", '{"smiles": "C", "coverage": NaN}', "NaN"),
        ("/predict", '{"smiles": "C", "atoms": "no"}', "atoms:"),
        ("/predict", '{"smiles": "C", "version": true}', "version:"),
        ("/predict", '{"smiles": "C", "model": "demo@1", "version": 2}', "different versions"),
        ("/predict", '{"smiles": "C", "id": 1e999}', "id: it is too large"),
        ("/predict", r'{"smiles": "C", "\ud83d": 1}', "is not a field"),
        ("/predict", '"CCO"', "JSON object"),
        ("/predict", "CCO", "not valid JSON"),
        ("/predict", "", "not valid JSON"),
        ("/predict", b'{"smiles": "\xff"}', "not valid JSON"),
        pytest.param("/predict", "[" * 100_000, "not valid JSON", id="deep"),
        ("/predict/batch", '{"smiles": "CCO"}', "valid list"),
        ("/predict/batch", '{"smiles": ["C", 5]}', "smiles[1]"),
        ("/predict/batch", '{"smiles": ["C", "N"], "ids": [1]}', "1 ids for 2 SMILES"),
    ],
)
def test_an_invalid_request(client, route, body, cause):
    reply = client.post(route, content=body)
    assert failure(reply) == (422, "invalid_request")
    assert cause in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    "model", ["nothing", "demo@9", "demo@", "", "../store/demo", "demo/", "/demo", "de\0mo"]
)
def test_a_name_that_is_not_in_the_store(client, model):
    reply = client.post("/predict", json={"smiles": "C", "model": model})
    assert failure(reply) == (404, "model_not_found")


def test_wrong_paths_and_methods_have_the_same_shape(client):
    assert failure(client.get("/nowhere")) == (404, "not_found")
    assert failure(client.get("/models/%2e%2e")) == (404, "model_not_found")
    reply = client.get("/predict")
    assert failure(reply) == (405, "method_not_allowed")
    assert reply.headers["allow"] == "POST"


def test_head_is_answered_like_get(client):
    reply = client.head("/health/ready")
    assert (reply.status_code, reply.content) == (200, b"")
    assert int(reply.headers["content-length"]) == len(client.get("/health/ready").content)


def test_a_compressed_body_is_refused_by_name(client):
    reply = client.post(
        "/predict", content=gzip.compress(b"{}"), headers={"content-encoding": "gzip"}
    )
    assert failure(reply) == (422, "invalid_request")
    assert "compressed" in reply.text


@pytest.mark.parametrize(
    "smiles", [["C"] * 10_001, ["C" * 4_000] * 250 + ["C"]], ids=["molecules", "characters"]
)
def test_too_much_work(client, smiles):
    reply = client.post("/predict/batch", json={"smiles": smiles})
    assert failure(reply) == (413, "request_too_large")


def test_the_limits_themselves_are_allowed(client):
    smiles = [""] * 9_800 + ["C" * 5_000] * 200
    body = json.dumps({"smiles": smiles}).ljust(8 * MIB)
    assert len(client.post("/predict/batch", content=body).json()["results"]) == 10_000


@pytest.mark.parametrize(
    "start",
    [
        b"Content-Length: %d\r\n\r\n" % (8 * MIB + 1),
        b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b" % (9 * MIB, b" " * (8 * MIB + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_its_end(server, start):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: test\r\n" + start)
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_client_that_sends_all_before_it_reads_still_sees_the_refusal(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        direct.open(f"{server.url}/predict", data=b" " * (9 * MIB), timeout=60)
