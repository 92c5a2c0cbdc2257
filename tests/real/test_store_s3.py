"""The store's tests again, on SeaweedFS's S3 server, and the service on top of it."""

import json
import signal
import uuid
from contextlib import suppress

import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

from atomunc_store.errors import StoreUnavailable
from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.real.programs import background, free_ports
from tests.service.server import running, wait_for
from tests.store.site import S3_KEYS, Site, use_s3_on_loopback
from tests.store.test_damage import *  # noqa: F403
from tests.store.test_models_command import *  # noqa: F403
from tests.store.test_promotion import *  # noqa: F403
from tests.store.test_versions import *  # noqa: F403
from tests.store.test_writers import *  # noqa: F403

BUCKET = "models"
PLAIN_HTTP = {"allow_http": True}


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweedfs")
    identity = {"name": "tests", "credentials": [S3_KEYS], "actions": ["Admin", "Read", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    flags = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    command = [
        *("weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32"),
        *("-volume.minFreeSpace=50MiB", "-s3", f"-s3.config={folder}/s3.json"),
        "-s3.port.iceberg=0",
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]

    def writable():
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(BaseError, OSError):
            # SeaweedFS makes a bucket when an administrator first writes to it.
            bucket = S3Store(BUCKET, client_options=PLAIN_HTTP, retry_config={"max_retries": 0})
            return bucket.put("ready", b"yes")

    with (
        background(command, folder / "log", cwd=folder) as process,
        pytest.MonkeyPatch.context() as patch,
    ):
        use_s3_on_loopback(patch, ports["s3.port"])
        wait_for(writable)
        yield process


@pytest.fixture
def site(s3_server, tmp_path):
    url = f"s3://{BUCKET}/team/{uuid.uuid4()}"
    return Site(url, S3Store.from_url(url, client_options=PLAIN_HTTP), tmp_path / "built-in")


def test_a_wrong_key_is_no_empty_store(site, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")

    with pytest.raises(StoreUnavailable, match="AWS_ variables") as refusal:
        site.open().resolve("m")
    assert "wrong-secret" not in str(refusal.value)


def test_a_misspelt_bucket_is_no_empty_store(s3_server):
    with pytest.raises(StoreUnavailable, match="bucket's name"):
        ModelStore("s3://misspelt/models").resolve("solubility")


def test_a_bucket_root_and_a_trailing_slash_name_the_same_store(s3_server):
    published = ModelStore(f"s3://{BUCKET}").publish("at-root", random_bundle())

    assert ModelStore(f"s3://{BUCKET}/").resolve("at-root") == published


def test_the_service_follows_a_bucket_and_outlasts_its_outage(site, s3_server):
    store = site.open()
    store.publish("m", random_bundle(1))
    store.publish("m", random_bundle(2))

    def served_version():
        reply = server.client.post("/predict", json={"smiles": "CCO"}).raise_for_status().json()
        version = reply["model"]["version"]
        expected = models[version].predict(["CCO"]).mean.item()
        assert reply["properties"][0]["mean"] == pytest.approx(expected, abs=1e-4)
        return version

    models = {version: store.load(f"m@{version}") for version in (1, 2)}
    with running(site.location, default_model="m", poll_seconds=0.2) as server:
        assert served_version() == 1
        store.promote("m@2")
        wait_for(lambda: served_version() == 2)

        s3_server.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: served_version() == 2 and server.metric("store_up") == 0)
        finally:
            s3_server.send_signal(signal.SIGCONT)

        store.rollback("m")
        wait_for(lambda: served_version() == 1 and server.metric("store_up") == 1)
