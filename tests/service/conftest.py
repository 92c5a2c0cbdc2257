from concurrent.futures import ThreadPoolExecutor

import pytest

from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.service.server import running


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "store"


@pytest.fixture(scope="package")
def store(folder):
    store = ModelStore(folder)
    store.publish("demo", random_bundle(seed=1))
    store.publish("demo", random_bundle(seed=2))
    store.publish("pair", random_bundle(seed=3, targets=("a", "b")))
    store.publish("whole", random_bundle(seed=4, readout="molecule"))
    return store


@pytest.fixture(scope="package")
def server(store, folder):
    """Shared, because a start costs seconds. Its limits are small enough to reach."""
    with running(
        folder,
        default_model="demo",
        poll_seconds=0.2,
        max_pinned_models=2,
        max_batch_atoms=400,
        max_queue_molecules=300,
    ) as server:
        yield server


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture(scope="package")
def demo(store):
    return store.load("demo")


@pytest.fixture
def background():
    with ThreadPoolExecutor(32) as threads:
        yield threads.submit
