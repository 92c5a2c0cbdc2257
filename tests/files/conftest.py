import sys
from types import SimpleNamespace

import pytest

from atomunc.cli.app import main
from atomunc_store.store import ModelStore
from tests.models import random_bundle


@pytest.fixture(scope="session")
def two_targets(tmp_path_factory):
    """A store whose model `m` predicts a and b."""
    store = ModelStore(tmp_path_factory.mktemp("store"))
    store.publish("m", random_bundle(targets=("a", "b")))
    return SimpleNamespace(store=store, model=store.load("m"))


@pytest.fixture
def predict(two_targets, monkeypatch, capsys):
    """Runs `atomunc predict` with model `m`, and gives its exit code and what it printed."""

    def run(*arguments):
        model = ["--store", two_targets.store.location, "--model", "m"]
        monkeypatch.setattr(sys, "argv", ["atomunc", "predict", *model, *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code, out=printed.out, err=printed.err)

    return run
