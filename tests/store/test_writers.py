import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from atomunc_store.objects import Objects
from tests.models import random_bundle
from tests.store.site import assert_computes

WRITERS = 4

KILLED_WRITER = """
import os, sys
from atomunc_store.objects import Objects
from atomunc_store.store import ModelStore
from tests.models import random_bundle

location, last_key = sys.argv[1:]
create = Objects.create

def create_then_die(self, key, content):
    created = create(self, key, content)
    if last_key in key:
        os._exit(9)
    return created

Objects.create = create_then_die
ModelStore(location).publish("m", random_bundle(), promote=True)
"""


def race(monkeypatch, contested_key, action):
    """Run the writers so that all have chosen the same key before any of them writes it."""
    barrier, create = Barrier(WRITERS), Objects.create

    def create_together(self, key, content):
        if key == contested_key:
            barrier.wait(timeout=60)
        return create(self, key, content)

    monkeypatch.setattr(Objects, "create", create_together)
    with ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(action, range(WRITERS)))


def test_racing_trainers_each_get_a_whole_version(site, monkeypatch):
    bundles = [random_bundle(seed) for seed in range(WRITERS)]

    published = race(
        monkeypatch, "m/versions/1.json", lambda n: site.open().publish("m", bundles[n])
    )

    assert sorted(identity.version for identity in published) == [1, 2, 3, 4]
    for identity, bundle in zip(published, bundles, strict=True):
        assert_computes(site.open().load(str(identity)), bundle)
    assert site.open().resolve("m").version == 1


def test_racing_promotions_are_all_logged_and_can_all_be_undone(site, monkeypatch):
    store = site.open()
    for _ in range(WRITERS + 1):
        store.publish("m", random_bundle())

    race(monkeypatch, "m/promotions/1.json", lambda n: site.open().promote(f"m@{n + 2}"))

    promoted = [event["version"] for event in store.history("m")]
    assert sorted(promoted) == [2, 3, 4, 5]
    assert store.resolve("m").version == promoted[-1]

    undone = race(monkeypatch, "m/promotions/5.json", lambda _: site.open().rollback("m"))

    assert sorted(identity.version for identity in undone) == sorted([1, *promoted[:-1]])
    assert store.resolve("m").version == 1


def test_a_write_that_is_sent_twice_counts_once(site, monkeypatch):
    """An S3 client does that when a reply is lost, and is then told that the key is taken."""
    create = Objects.create

    def create_twice(self, key, content):
        create(self, key, content)
        return create(self, key, content)

    monkeypatch.setattr(Objects, "create", create_twice)
    store = site.open()
    for _ in range(3):
        store.publish("m", random_bundle(), promote=True)

    assert store.versions("m") == [1, 2, 3]
    assert store.rollback("m").version == 2
    assert store.resolve("m").version == 2


@pytest.mark.parametrize(("last_key", "names"), [("/weights/", []), ("/versions/", ["m"])])
def test_a_killed_trainer_leaves_a_whole_version_or_none(site, last_key, names):
    command = [sys.executable, "-c", KILLED_WRITER, site.location, last_key]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9

    store = site.open()
    assert store.names() == names
    for name in names:
        assert_computes(store.load(name), random_bundle())
    assert store.publish("m", random_bundle(1)).version == len(names) + 1
