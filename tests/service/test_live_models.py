"""The server follows the store, and outlasts its faults."""

import asyncio
import threading

import pytest

from atomunc_service import store_calls
from atomunc_store.errors import StoreUnavailable
from tests.models import random_bundle
from tests.service.comparing import failure, molecules, same
from tests.service.faults import promote_damaged
from tests.service.server import PATIENCE, wait_for


def predict(server, model):
    return server.client.post("/predict", json={"smiles": "CCO", "model": model})


def serving(server, name):
    return predict(server, name).json()["model"]["version"]


def publish(store, name, versions):
    for seed in range(versions):
        store.publish(name, random_bundle(seed=seed))


def test_promotion_and_rollback_take_effect(server, store):
    publish(store, "moving", 2)
    assert serving(server, "moving") == 1
    store.promote("moving@2")
    wait_for(lambda: serving(server, "moving") == 2)
    expected = store.load("moving@2").predict(["CCO"]).to_dicts()[0]
    assert predict(server, "moving").json() == same(expected)
    assert server.metric("model_loaded", model="moving", version="2", role="promoted") == 1
    store.rollback("moving")
    wait_for(lambda: serving(server, "moving") == 1)
    assert server.metric("model_loaded", model="moving", role="promoted") == 1


def test_pinned_versions_are_bounded_and_one_in_use_outlives_its_eviction(
    server, store, background
):
    publish(store, "many", 4)
    smiles = molecules(100)
    assert serving(server, "many@1") == 1
    with server.frozen():
        body = {"smiles": smiles, "model": "many@1", "atoms": False}
        batch = background(server.client.post, "/predict/batch", json=body)
        wait_for(lambda: server.metric("queue_molecules") == 100)
        others = [background(serving, server, f"many@{version}") for version in (2, 3, 4)]
        wait_for(lambda: server.metric("queue_molecules") == 103)
    assert [each.result() for each in others] == [2, 3, 4]
    expected = store.load("many@1").predict(smiles, atoms=False).to_dicts()
    assert batch.result().json()["results"] == same(expected)
    assert server.metric("model_loaded", role="pinned") == 2
    assert server.metric("model_loaded", model="many", version="1") == 0
    assert serving(server, "many@1") == 1


def test_a_damaged_version_is_refused_until_it_is_repaired(server, store, folder):
    publish(store, "fragile", 1)
    assert serving(server, "fragile") == 1
    repair = promote_damaged(server, store, folder, "fragile")

    wait_for(lambda: server.metric("model_stale", model="fragile"))
    assert serving(server, "fragile") == 1
    assert server.client.get("/models/fragile").json()["version"] == 1
    assert failure(predict(server, "fragile@2")) == (503, "unavailable")
    assert server.metric("model_load_failures_total", model="fragile") >= 1
    (refusal,) = [each for each in server.events("model_refused") if each["model"] == "fragile@2"]
    assert "checksum" in refusal["cause"]

    repair()
    wait_for(lambda: serving(server, "fragile") == 2)
    wait_for(lambda: not server.metric("model_stale", model="fragile"))


def test_loaded_models_outlast_a_store_outage_and_a_worker_too(server, store, folder):
    publish(store, "unused", 1)
    away = folder.rename(folder.with_name("away"))
    try:
        wait_for(lambda: not server.metric("store_up"))
        server.workers()[0].kill()
        assert serving(server, "demo") == 1
        assert server.client.get("/health/ready").status_code == 200
        assert "demo" in [model["name"] for model in server.client.get("/models").json()["models"]]
        refused = predict(server, "unused")
        assert failure(refused) == (503, "unavailable")
        assert str(folder) not in refused.text
    finally:
        away.rename(folder)
    wait_for(lambda: server.metric("store_up"))
    assert serving(server, "unused") == 1
    assert len(server.events("store_unavailable")) == len(server.events("store_recovered")) == 1


def test_a_store_that_hangs_counts_as_unavailable(monkeypatch):
    monkeypatch.setattr(store_calls, "LOOKUP_SECONDS", 0.01)
    answered = threading.Event()

    async def scenario():
        with pytest.raises(StoreUnavailable, match="no answer"):
            await store_calls.look_up(lambda: answered.wait(PATIENCE))
        answered.set()

    asyncio.run(scenario())


def test_the_listing_describes_each_model_and_survives_a_broken_one(server, store, folder):
    publish(store, "broken", 1)
    (folder / "broken/versions/1.json").write_text("{")
    listing = server.client.get("/models").json()
    assert listing["default"] == "demo"
    assert store.describe("pair") in listing["models"]
    assert [model["name"] for model in listing["unreadable"]] == ["broken"]
    assert server.client.get("/models/demo@2").json() == store.describe("demo@2")
