"""Logs, metrics and the API's own description."""

import json
import logging
import re

import pytest
from jsonschema_rs import validator_for

from atomunc_service.logs import JsonFormatter
from tests.service.server import wait_for

SECRET = "FC(F)(F)c1ccncc1Br"


def test_no_structure_reaches_a_log_or_a_label(server, client):
    for text in (SECRET, f"{SECRET}(", f"{SECRET}.[H+].[H]", f"{SECRET}(C)(C)C", f"{SECRET} x"):
        for route in ("/predict", "/depict"):
            client.post(route, json={"smiles": text, "id": text})
        client.post("/predict", json={"smiles": "C", "model": text})
        client.post("/predict", json={text: "C"}, headers={"x-request-id": text})
        client.get(f"/models/{text}", params={"smiles": text})
        client.get(f"/{text}")
    log = server.log_path.read_text()
    assert "ccncc" not in log + client.get("/metrics").text
    assert all(
        {"time", "level", "event"} <= json.loads(line).keys() for line in log.split("\n")[:-1]
    )


def test_an_exception_is_logged_without_its_message():
    with pytest.raises(ValueError) as caught:
        float(SECRET)
    exc_info = (caught.type, caught.value, caught.tb)
    line = JsonFormatter().format(
        logging.makeLogRecord({"levelname": "ERROR", "exc_info": exc_info})
    )
    assert json.loads(line)["exception"] == "ValueError"
    assert __file__ in json.loads(line)["stack"][0]
    assert SECRET not in line


@pytest.mark.parametrize("headers", [{}, {"x-request-id": "trace-17"}])
def test_a_request_id_joins_the_reply_to_its_log_line(server, client, headers):
    reply = client.post("/predict/batch", json={"smiles": ["C", "N"]}, headers=headers)
    request_id = reply.headers["x-request-id"]
    assert request_id == headers.get("x-request-id", request_id)
    (line,) = wait_for(
        lambda: [e for e in server.events("request") if e["request_id"] == request_id]
    )
    expected = {"route": "/predict/batch", "status": 200, "molecules": 2, "model": "demo@1"}
    assert expected.items() <= line.items()


def test_metrics_count_what_was_answered(server, client, demo):
    def counts():
        return [
            server.metric("requests_total", route="/predict/batch", status="200"),
            server.metric("molecules_total", model="demo"),
            server.metric("structure_errors_total", model="demo", code="invalid_smiles"),
            server.metric("warnings_total", model="demo", code="net_charge"),
            server.metric("epistemic_ratio_count", model="demo", target="y"),
            server.metric("epistemic_ratio_sum", model="demo", target="y"),
        ]

    smiles = ["CCO", "C[NH3+]", "CC[O-]"]
    before = counts()
    client.post("/predict/batch", json={"smiles": [*smiles, "C1CC"]})
    typical = demo.spec.targets[0].calibration.typical_epistemic
    ratios = demo.predict(smiles).epistemic_variance.sum() / typical
    gained = [after - earlier for after, earlier in zip(counts(), before, strict=True)]
    assert gained == [1, 3, 1, 2, 3, pytest.approx(ratios, rel=1e-3)]


def test_the_docs_page_needs_nothing_from_elsewhere(client):
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert len(links) >= 2
    assert all(re.match("/[^/]", link) and client.get(link).is_success for link in links)


def test_the_schema_names_every_field_of_a_reply(client):
    components = client.get("/openapi.json").json()["components"]
    for schema in components["schemas"].values():
        schema.setdefault("additionalProperties", False)
    body = {"smiles": ["C[Sn](C)(C)C.[Na+]", "C1CC", None], "mapped_smiles": True}
    replies = {
        "Batch": client.post("/predict/batch", json=body),
        "Prediction": client.post("/predict", json={"smiles": "C", "model": "whole"}),
        "ModelList": client.get("/models"),
    }
    for name, reply in replies.items():
        schema = {"$ref": f"#/components/schemas/{name}", "components": components}
        validator_for(schema).validate(reply.json())
