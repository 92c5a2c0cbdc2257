"""The Open Inference Protocol, with requests built by hand from its specification."""

import json

import numpy as np
import pytest

INFER = "/v2/models/pair/infer"
QUANTITIES = [
    "mean",
    "aleatoric_variance",
    "epistemic_variance",
    "total_variance",
    "lower",
    "upper",
]


def request(data, **changes):
    tensor = {"name": "smiles", "datatype": "BYTES", "shape": [len(data)], "data": data}
    return {"inputs": [tensor | changes]}


def post_binary(client, payload, count):
    body = request([], shape=[count], parameters={"binary_data_size": len(payload)})
    del body["inputs"][0]["data"]
    head = json.dumps(body).encode()
    headers = {"Inference-Header-Content-Length": str(len(head))}
    return client.post(INFER, content=head + payload, headers=headers)


def outputs(reply):
    return {tensor["name"]: tensor["data"] for tensor in reply.json()["outputs"]}


def test_outputs_match_the_python_api_and_the_metadata(client, store):
    smiles = ["CCO", "C1CC", "[13CH3]C(=O)[O-]", *["CCCCCCCCCN"] * 60]
    reply = client.post(INFER, json={"id": "7", "parameters": {"coverage": 0.5}, **request(smiles)})
    expected = store.load("pair").predict(smiles, coverage=0.5)

    columns = outputs(reply)
    for position, target in enumerate("ab"):
        for quantity in QUANTITIES:
            actual = np.array(columns[f"{target}_{quantity}"], dtype=float)
            np.testing.assert_allclose(actual, getattr(expected, quantity)[:, position], 1e-4, 1e-4)
    assert columns["error"][:3] == ["", "invalid_smiles", ""]
    assert {"isotope", "net_charge"} <= set(columns["warnings"][2].split(";"))
    assert columns["model"] == ["pair@1"] * len(smiles)

    body = reply.json()
    assert (body["id"], body["model_name"], body["model_version"]) == ("7", "pair", "1")
    promised = client.get("/v2/models/pair").json()["outputs"]
    assert [(t["name"], t["datatype"], t["shape"]) for t in body["outputs"]] == [
        (t["name"], t["datatype"], [len(smiles)]) for t in promised
    ]


def test_binary_and_nested_inputs_equal_flat_ones(client):
    flat = outputs(client.post(INFER, json=request(["CCO", "", "N"])))
    nested = client.post(INFER, json=request([["CCO"], [""], ["N"]], shape=[3, 1]))
    assert outputs(nested) == flat
    assert outputs(post_binary(client, b"\3\0\0\0CCO\0\0\0\0\1\0\0\0N", 3)) == flat


def test_a_version_and_outputs_can_be_chosen(client):
    body = {**request(["C"]), "outputs": [{"name": "model"}, {"name": "y_mean"}]}
    columns = outputs(client.post("/v2/models/demo/versions/2/infer", json=body))
    assert list(columns) == ["model", "y_mean"]
    assert columns["model"] == ["demo@2"]


def test_metadata_and_probes(client):
    assert client.get("/v2").json()["name"] == "atomunc"
    assert client.get("/v2/health/live").json() == {"live": True}
    assert client.get("/v2/health/ready").json()["ready"]
    assert client.get("/v2/models/demo/versions/2").json()["versions"] == ["1", "2"]
    assert client.get("/v2/models/demo/versions/2/ready").json() == {"name": "demo", "ready": True}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"inputs": []}, 400),
        (request(["C"], name="text"), 400),
        (request(["C"], datatype="FP32"), 400),
        (request(["C"], shape=[2]), 400),
        (request(["C", "N"], shape=[1, 2]), 400),
        (request([1]), 400),
        (request(["C"], shape=[True]), 400),
        (request(["C"], shape=[10_001]), 413),
        ({**request(["C"]), "outputs": [{"name": "y_mean"}]}, 400),
        ({**request(["C"]), "parameters": {"coverage": 90}}, 400),
    ],
)
def test_failures_have_the_protocols_shape(client, body, status):
    reply = client.post(INFER, json=body)
    assert reply.status_code == status
    assert isinstance(reply.json()["error"], str)


@pytest.mark.parametrize("path", ["/v2/models/no", "/v2/models/demo/versions/9/ready", "/v2/no"])
def test_what_is_missing_is_a_404_in_the_protocols_shape(client, path):
    reply = client.get(path)
    assert reply.status_code == 404
    assert isinstance(reply.json()["error"], str)


@pytest.mark.parametrize("payload", [b"\4\0\0\0CCO", b"\2\0\0\0CCO", b"\3\0", b""])
def test_binary_data_that_does_not_add_up_is_refused(client, payload):
    assert post_binary(client, payload, 1).status_code == 400
