"""The routes must say what the Python API says of the same model."""

import json
from xml.etree import ElementTree

import pytest

from atomunc_core.drawing import depict
from tests.service.comparing import ASPIRIN, failure, molecules, same


def test_one_molecule_matches_the_python_api(client, demo):
    reply = client.post("/predict", json={"smiles": ASPIRIN})
    assert reply.headers["content-type"] == "application/json"
    assert reply.json() == same(demo.predict([ASPIRIN]).to_dicts()[0])


def test_options_reach_the_model(client, store):
    options = {"coverage": 0.5, "atoms": False}
    body = {"smiles": "CCO.Cl", "model": "pair", "mapped_smiles": True, **options}
    (expected,) = store.load("pair").predict(["CCO.Cl"], **options).to_dicts(mapped_smiles=True)
    assert client.post("/predict", json=body).json() == same(expected)


@pytest.mark.parametrize(
    "choice", [{"version": 2}, {"model": "demo@2"}, {"model": "demo@2", "version": 2.0}]
)
def test_a_version_can_be_pinned(client, store, choice):
    reply = client.post("/predict", json={"smiles": "CCO", **choice}).json()
    assert reply == same(store.load("demo@2").predict(["CCO"]).to_dicts()[0])


def test_a_batch_keeps_its_order_across_slices_and_loses_only_bad_entries(client, demo):
    smiles = molecules(120)
    smiles[0], smiles[57], smiles[119] = "C1CC", "", "CCCC Cl"
    ids = [f"{n:06}" for n in range(120)]
    reply = client.post("/predict/batch", json={"smiles": smiles, "ids": ids}).json()
    assert reply["results"] == same(demo.predict(smiles).to_dicts(ids))
    assert [n for n, result in enumerate(reply["results"]) if "error" in result] == [0, 57, 119]
    assert reply["model"] == reply["results"][1]["model"]


def test_null_and_broken_text_cost_only_their_own_entries(client):
    reply = client.post("/predict/batch", content=rb'{"smiles": [null, "C\ud83d", "CCO"]}')
    codes = [result.get("error", {}).get("code") for result in reply.json()["results"]]
    assert codes == ["empty", "invalid_smiles", None]
    assert reply.json()["results"][0]["smiles"] is None


def test_an_empty_batch_names_its_model(client):
    reply = client.post("/predict/batch", json={"smiles": []}).json()
    assert (reply["model"]["name"], reply["results"]) == ("demo", [])


def test_ids_come_back_as_given(client):
    ids = ["000123", 7, 2**70, 1.0, True, None, {"plate": ["A", 1]}, '<b>"é\n', "\ud83d"]
    body = json.dumps({"smiles": ["C", "?"] * 4 + ["C"], "ids": ids})
    results = client.post("/predict/batch", content=body).json()["results"]
    assert json.dumps([result["id"] for result in results]) == json.dumps(ids)
    assert client.post("/predict", json={"smiles": "C", "id": 0}).json()["id"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_is_read_as_curl_sends_a_saved_file(client, encoding):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    reply = client.post("/predict", content='{"smiles": "CCO"}'.encode(encoding), headers=headers)
    assert reply.json()["smiles"] == "CCO"


@pytest.mark.parametrize("route", ["/predict", "/depict"])
@pytest.mark.parametrize(
    ("smiles", "code"),
    [
        (" ", "empty"),
        ("C1CC", "invalid_smiles"),
        ("C" * 4001, "too_large"),
        ("C*", "query_structure"),
    ],
    ids=lambda value: value[:16],
)
def test_a_refused_structure_is_a_422_with_its_code(client, route, smiles, code):
    assert failure(client.post(route, json={"smiles": smiles})) == (422, code)


def test_a_picture_is_that_of_the_python_api(client, store):
    body = {"smiles": ASPIRIN, "model": "pair", "colour_by": "epistemic", "target": "b"}
    reply = client.post("/depict", json=body)
    assert reply.headers["content-type"] == "image/svg+xml"
    assert reply.headers["x-atomunc-model"] == "pair@1"
    assert reply.text == depict(store.load("pair").predict([ASPIRIN]), 0, "epistemic", "b")
    assert ElementTree.fromstring(reply.text).tag.endswith("svg")


@pytest.mark.parametrize("choice", [{"model": "whole"}, {"target": "z"}, {"colour_by": "red"}])
def test_a_picture_that_cannot_be_drawn_is_refused(client, choice):
    reply = client.post("/depict", json={"smiles": "CCO", **choice})
    assert failure(reply) == (422, "invalid_request")
