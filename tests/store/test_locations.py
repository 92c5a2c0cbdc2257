import shutil
import socket
import subprocess
import sys

import pytest

from atomunc_core.errors import InvalidRequest
from atomunc_store import s3
from atomunc_store.errors import StoreUnavailable
from atomunc_store.store import BUILT_IN_FOLDER, ModelStore
from tests.models import random_bundle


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
    with pytest.raises(StoreUnavailable, match="ATOMUNC_S3_INSTANCE_CREDENTIALS"):
        s3.require_credentials(environment)


def test_an_unreachable_bucket_is_an_error_even_for_a_built_in_name(site, monkeypatch):
    site.release("logd", random_bundle())
    # Bound and not listening: the port is ours, and refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")

        with pytest.raises(StoreUnavailable, match="s3://bucket/models cannot be read"):
            ModelStore("s3://bucket/models", built_in=site.built_in).resolve("logd")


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
