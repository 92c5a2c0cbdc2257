"""The alert rules and the dashboard, against a real Prometheus that scrapes the real service."""

import json
import re

import httpx
import pytest
import yaml

from atomunc_core.notices import WARNING_CODES
from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.real.programs import REPOSITORY, background, free_ports, run, wait_until_answering
from tests.service.server import running, wait_for

MONITORING = REPOSITORY / "monitoring"
RULES = [
    rule
    for group in yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"]
    for rule in group["rules"]
]
QUERIES = [
    target["expr"]
    for panel in json.loads((MONITORING / "grafana" / "dashboard.json").read_text())["panels"]
    for target in panel.get("targets", [])
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    ModelStore(folder).publish("m", random_bundle())
    with running(folder, default_model="m") as server:
        yield server


@pytest.fixture(scope="module")
def prometheus(server, tmp_path_factory):
    """Asks the Prometheus API, once enough traffic has been scraped to give every rate."""
    folder = tmp_path_factory.mktemp("prometheus")
    config = yaml.safe_load((MONITORING / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(MONITORING / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{server.port}"]}]
    (folder / "config.yml").write_text(yaml.dump(config))
    address = f"127.0.0.1:{free_ports(1)[0]}"
    command = [
        *("prometheus", f"--config.file={folder}/config.yml"),
        *(f"--storage.tsdb.path={folder}/data", f"--web.listen-address={address}"),
    ]
    client = httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False)

    def ask(path, **parameters):
        return client.get(f"/api/v1/{path}", params=parameters).raise_for_status().json()["data"]

    def traffic_shows():
        server.client.post("/predict", json={"smiles": "CCO"}).raise_for_status()
        server.client.post("/predict/batch", json={"smiles": ["C[NH3+]", "C1CC"]})
        return ask("query", query="rate(atomunc_structure_errors_total[5m]) > 0")["result"]

    with client, background(command, folder / "log") as process:
        wait_until_answering(process, folder / "log", lambda: client.get("/-/ready"))
        wait_for(traffic_shows)
        yield ask


def test_the_rules_pass_their_unit_tests():
    run("promtool", "check", "config", MONITORING / "prometheus.yml")
    run("promtool", "test", "rules", MONITORING / "alerts.test.yml")

    tests = yaml.safe_load((MONITORING / "alerts.test.yml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if "exp_alerts" in case} == {
        rule["alert"] for rule in RULES
    }


def test_the_metrics_follow_the_naming_conventions(server, prometheus):
    assert run("promtool", "check", "metrics", input=server.client.get("/metrics").text) == ""


def test_the_rules_load_and_a_healthy_service_raises_none(prometheus):
    def evaluated():
        rules = [rule for group in prometheus("rules")["groups"] for rule in group["rules"]]
        settled = {(rule["health"], rule["state"]) for rule in rules} == {("ok", "inactive")}
        return settled and rules

    assert len(wait_for(evaluated)) == len(RULES)


def test_the_rules_name_only_metrics_and_warnings_that_exist(prometheus):
    expressions = " ".join(rule["expr"] for rule in RULES)
    codes = "|".join(re.findall(r'code=~"(.*?)"', expressions)).split("|")

    assert set(re.findall(r"atomunc_\w+", expressions)) <= set(prometheus("label/__name__/values"))
    assert set(codes) <= set(WARNING_CODES)


@pytest.mark.parametrize("query", QUERIES)
def test_each_dashboard_query_returns_numbers(prometheus, query):
    series = prometheus("query", query=query.replace("$__rate_interval", "5m"))["result"]

    assert any(each["value"][1] != "NaN" for each in series)


def test_the_manual_lists_every_metric_and_alert(server, prometheus):
    page = (REPOSITORY / "docs" / "monitoring.md").read_text()
    exposed = re.findall(r"# TYPE (atomunc_\w+)", server.client.get("/metrics").text)

    assert set(re.findall(r"^\| `(atomunc_\w+)`", page, re.MULTILINE)) == {
        name for name in exposed if not name.endswith("_created")
    }
    assert re.findall(r"^\| `(Atomunc\w+)`", page, re.MULTILINE) == [r["alert"] for r in RULES]
