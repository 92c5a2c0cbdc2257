import sys

import pytest

from atomunc.cli.app import main
from atomunc_core.drawing import depict
from atomunc_store.store import ModelStore
from tests.models import random_bundle

TIN = "C[Sn](C)(C)C"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    ModelStore(folder).publish("pair", random_bundle(targets=("a", "b")))
    ModelStore(folder).publish("whole", random_bundle(readout="molecule"))
    return folder


@pytest.fixture
def explain(folder, tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["atomunc", "explain", *line.split(), f"--store={folder}"])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().err

    return run


def test_it_writes_all_three_pictures_and_prints_the_warnings(explain, folder, tmp_path):
    status, printed = explain(f"{TIN} --model pair -o tin.svg")
    assert status == 0
    expected = depict(ModelStore(folder).load("pair").predict([TIN]), 0)
    assert (tmp_path / "tin.svg").read_text("utf-8") == expected
    assert "a = " in printed and "unseen_element" in printed and "pair@1" in printed


def test_flags_choose_the_picture_the_target_and_the_interval(explain, folder, tmp_path):
    explain("CCO --model pair@1 -o one.SVG --colour-by aleatoric --target b --coverage 0.5")
    predictions = ModelStore(folder).load("pair").predict(["CCO"], coverage=0.5)
    assert (tmp_path / "one.SVG").read_text("utf-8") == depict(predictions, 0, "aleatoric", "b")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("C1CC --model pair -o kept.svg", "unclosed ring"),
        ("CCO --model pair -o kept.svg --target c", "a, b"),
        ("CCO --model pair -o kept.svg --coverage 90", "0.9"),
        ("CCO --model whole -o kept.svg", "--readout atom"),
        ("CCO --model absent -o kept.svg", "absent"),
        ("CCO --model pair -o picture.png", ".svg"),
        ("CCO --model pair -o nowhere/picture.svg", "Cannot write"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_no_file(explain, tmp_path, line, cause):
    (tmp_path / "kept.svg").write_text("an earlier picture")
    status, printed = explain(line)
    assert status == 2 and cause in printed and len(printed.splitlines()) == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["an earlier picture"]
