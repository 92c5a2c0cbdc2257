import os
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from atomunc.cli.app import main
from atomunc_store.store import ModelStore
from tests.models import random_bundle

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_store(tmp_path_factory):
    """No test reads the developer's settings or writes to their models."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ATOMUNC_")]:
            patch.delenv(name)
        patch.setenv("ATOMUNC_STORE", str(tmp_path_factory.mktemp("default-store")))
        yield


class Printed(NamedTuple):
    out: str
    err: str


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Holds the model `m`, of one target `y`."""
    monkeypatch.chdir(tmp_path)
    opened = ModelStore(tmp_path / "store")
    opened.publish("m", random_bundle())
    return opened


@pytest.fixture
def atomunc(store, monkeypatch, capsys):
    """Runs a command on `store`, in a folder of its own, and checks its exit status."""
    monkeypatch.setenv("COLUMNS", "120")

    def run(command, *words, status=0):
        arguments = ["atomunc", *command.split(), *words, "--store", store.location]
        monkeypatch.setattr(sys, "argv", arguments)
        with pytest.raises(SystemExit) as exit_:
            main()
        printed = Printed(*capsys.readouterr())
        assert exit_.value.code == status, printed.err
        return printed

    return run
