"""Other people's clients against a real server: Triton's, and schemathesis."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException

from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.service.server import running

SMILES = ["CCO", "C1CC", "c1ccccc1O"]
# A well-formed request may still hold a refused structure, so its acceptance is not checked.
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# Random names would only ever reach the 404.
SCHEMATHESIS_CONFIG = """
[parameters]
"path.name" = "demo"
"path.version" = "1"
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = ModelStore(tmp_path_factory.mktemp("store"))
    store.publish("demo", random_bundle(targets=("a", "b")))
    return store


@pytest.fixture(scope="module")
def server(store):
    with running(store.location, default_model="demo") as server:
        yield server


@pytest.fixture
def client(server):
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        yield client


def tensor(shape, **options):
    smiles = triton.InferInput("smiles", shape, "BYTES")
    return smiles.set_data_from_numpy(np.array(SMILES, dtype=object).reshape(shape), **options)


@pytest.mark.parametrize("shape", [[3], [3, 1]])
@pytest.mark.parametrize("options", [{}, {"binary_data": False}], ids=["binary", "json"])
def test_tritonclient_infers(client, store, shape, options):
    result = client.infer("demo", [tensor(shape, **options)], request_id="r1")
    expected = store.load("demo").predict(SMILES)
    np.testing.assert_allclose(result.as_numpy("b_mean"), expected.mean[:, 1], 1e-4, 1e-4)
    np.testing.assert_allclose(result.as_numpy("a_upper"), expected.upper[:, 0], 1e-4, 1e-4)
    assert result.as_numpy("error").tolist() == ["", "invalid_smiles", ""]
    assert result.get_response()["id"] == "r1"


def test_tritonclient_chooses_a_version_outputs_and_coverage(client, store):
    wanted = [triton.InferRequestedOutput("a_lower")]
    result = client.infer("demo", [tensor([3])], "1", wanted, parameters={"coverage": 0.5})
    expected = store.load("demo").predict(SMILES, coverage=0.5).lower[:, 0]
    np.testing.assert_allclose(result.as_numpy("a_lower"), expected, 1e-4, 1e-4)
    assert result.as_numpy("a_mean") is None


def test_tritonclient_reads_probes_metadata_and_errors(client):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("demo", "1") and not client.is_model_ready("other")
    assert client.get_server_metadata()["name"] == "atomunc"
    assert client.get_model_metadata("demo")["inputs"][0]["name"] == "smiles"
    with pytest.raises(InferenceServerException, match="no model named other"):
        client.infer("other", [tensor([3])])


@pytest.mark.parametrize("config", ["", SCHEMATHESIS_CONFIG], ids=["any names", "real names"])
def test_schemathesis_finds_no_5xx_and_no_reply_outside_the_schema(server, tmp_path, config):
    (tmp_path / "schemathesis.toml").write_text(config)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = ["--seed=1", "--max-examples=25", "--phases=examples,coverage,fuzzing", "-c", CHECKS]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert not server.events("request_failed") + server.events("worker_failed")
    assert server.metric("requests_total", route="/predict/batch", status="200")
