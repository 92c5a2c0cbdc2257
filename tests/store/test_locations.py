import shutil
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from atomunc_core.errors import InvalidRequest
from atomunc_store import s3
from atomunc_store.errors import StoreUnavailable
from atomunc_store.objects import Objects
from atomunc_store.store import BUILT_IN_FOLDER, ModelStore
from tests.models import random_bundle
from tests.store.site import use_s3_on_loopback


def test_the_flag_wins_over_the_variable_and_that_over_the_users_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("ATOMUNC_STORE", "")
    assert ModelStore().location.startswith(str(tmp_path))

    monkeypatch.setenv("ATOMUNC_STORE", "~/variable")
    assert ModelStore().location == str(tmp_path / "variable")
    assert ModelStore(tmp_path / "flag").location == str(tmp_path / "flag")


def test_a_relative_path_and_a_file_url_name_the_same_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    published = ModelStore("a/../my modèls #1").publish("m", random_bundle())

    assert ModelStore((tmp_path / "my modèls #1").as_uri()).resolve("m") == published


def test_reading_creates_nothing(tmp_path):
    assert ModelStore(tmp_path / "absent", built_in=tmp_path / "none").names() == []
    assert list(tmp_path.iterdir()) == []


def test_a_misspelt_folder_is_pointed_out_once_and_the_default_one_never(site, monkeypatch, caplog):
    site.release("logd", random_bundle())
    monkeypatch.delenv("ATOMUNC_STORE")
    for name in ("HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, site.location)
    misspelt = f"{site.location}e"

    for location in (None, site.location, misspelt):
        store = ModelStore(location, built_in=site.built_in)
        assert store.resolve("logd") == store.resolve("logd@1")

    (message,) = caplog.messages
    assert f"{misspelt} does not exist" in message


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_lost_folder_does_not_hand_its_names_to_the_built_ins(site, tmp_path, mount_point_stays):
    site.release("logd", random_bundle(0))
    store = site.open()
    own = store.publish("logd", random_bundle(1), promote=True)
    assert store.resolve("logd") == own

    shutil.move(site.location, tmp_path / "away")
    if mount_point_stays:
        (tmp_path / "store").mkdir()
    with pytest.raises(StoreUnavailable, match="empty or gone"):
        store.resolve("logd")

    shutil.copytree(tmp_path / "away", site.location, dirs_exist_ok=True)
    assert store.resolve("logd") == own


def test_a_folder_that_comes_back_in_mid_poll_keeps_its_promotion(site, tmp_path, monkeypatch):
    store = site.open()
    store.publish("m", random_bundle(0))
    promoted = store.publish("m", random_bundle(1), promote=True)
    assert store.resolve("m") == promoted
    children = Objects.children

    def list_then_come_back(self, prefix=None):
        listed = children(self, prefix)
        monkeypatch.setattr(Objects, "children", children)
        shutil.move(tmp_path / "away", site.location)
        return listed

    shutil.move(site.location, tmp_path / "away")
    monkeypatch.setattr(Objects, "children", list_then_come_back)

    assert store.resolve("m") == promoted


def test_a_folder_that_cannot_be_made_is_found_before_training(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(InvalidRequest, match="is a file"):
        ModelStore(tmp_path / "file")
    with pytest.raises(StoreUnavailable, match="cannot be written"):
        ModelStore(tmp_path / "file" / "models").check_publishable("m")


@pytest.mark.parametrize(
    "url", ["gs://bucket/m", "http://127.0.0.1/m", "s3://", "s3://me:secret@bucket", "s3://["]
)
def test_other_urls_are_refused_without_repeating_them(url):
    with pytest.raises(InvalidRequest, match="must be a folder") as refusal:
        ModelStore(url)
    assert "secret" not in str(refusal.value)


def test_a_switch_with_another_value_is_named(monkeypatch):
    monkeypatch.setenv("ATOMUNC_ALLOW_REPLAY_MISMATCH", "perhaps")

    with pytest.raises(InvalidRequest, match="ATOMUNC_ALLOW_REPLAY_MISMATCH"):
        ModelStore()


@pytest.mark.parametrize(
    "environment",
    [
        {},
        {"AWS_PROFILE": "work"},
        {"AWS_ROLE_ARN": "role"},
        {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""},
        {"AWS_SKIP_SIGNATURE": "false"},
    ],
)
def test_s3_without_a_whole_set_of_credentials_is_refused(environment):
    with pytest.raises(InvalidRequest, match="ATOMUNC_S3_INSTANCE_CREDENTIALS"):
        s3.require_credentials(environment)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AWS_ACCESS_KEY_ID", "secret\n"),
        ("AWS_SECRET_ACCESS_KEY", "secret "),
        ("AWS_REGION", "eu-west-1\r"),
        ("AWS_ENDPOINT_URL", "127.0.0.1:9000"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:9000\n"),
        ("AWS_ENDPOINT_URL_S3", "http://me:secret@127.0.0.1:9000"),
    ],
)
def test_a_slip_in_an_aws_variable_is_named_and_not_repeated(name, value):
    with pytest.raises(InvalidRequest, match=name) as refusal:
        s3.check_variables({name: value})
    assert "secret" not in str(refusal.value)


def test_an_unreachable_bucket_is_an_error_even_for_a_built_in_name(site, monkeypatch):
    site.release("logd", random_bundle())
    # Bound and not listening: the port is ours, and refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        use_s3_on_loopback(monkeypatch, closed.getsockname()[1])

        with pytest.raises(StoreUnavailable, match="s3://bucket/models cannot be read"):
            ModelStore("s3://bucket/models", built_in=site.built_in).resolve("logd")


class CarelessS3(BaseHTTPRequestHandler):
    """Accepts every write, whatever If-None-Match says, and refuses to delete."""

    def do_PUT(self):
        self.send_response(200)
        self.send_header("ETag", '"0"')
        self.end_headers()

    def do_POST(self):
        self.send_error(403)

    do_DELETE = do_POST


def test_an_s3_server_that_would_overwrite_versions_is_refused(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), CarelessS3) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        use_s3_on_loopback(monkeypatch, server.server_port)
        try:
            with pytest.raises(StoreUnavailable, match="honours If-None-Match"):
                ModelStore("s3://bucket/models").publish("m", random_bundle())
        finally:
            server.shutdown()


def test_listing_models_loads_no_heavy_library(site):
    site.open().publish("m", random_bundle())
    script = (
        "import sys; from atomunc_store.store import ModelStore;"
        "ModelStore(sys.argv[1]).catalogue();"
        "print(*{'rdkit', 'onnxruntime', 'torch'} & sys.modules.keys())"
    )

    loaded = subprocess.check_output([sys.executable, "-c", script, site.location], text=True)

    assert loaded.split() == []


def test_the_shipped_models_verify_and_stay_small(tmp_path):
    store = ModelStore(tmp_path)

    assert {"enthalpy", "logd", "solubility"} <= set(store.names())
    for name in store.names():
        for version in store.versions(name):
            assert store.verify(f"{name}@{version}").version == version
    assert sum(path.stat().st_size for path in BUILT_IN_FOLDER.rglob("*.*")) < 16_000_000
