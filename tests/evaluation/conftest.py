import sys
from typing import NamedTuple

import pytest

from atomunc.cli.app import main
from atomunc_store.store import ModelStore
from tests.models import random_bundle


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
