import json
import sys
from dataclasses import replace

import pytest

from atomunc.cli.app import main
from atomunc_store.bundle import Provenance
from tests.models import random_bundle


@pytest.fixture
def models(site, monkeypatch, capsys):
    """Runs `atomunc models ...` on a store with m@1 and m@2, and returns what it printed."""
    provenance = Provenance(
        rows=120,
        metrics={"test": {"Ki [nM]": {"n": 12, "rmse": 0.4321}}},
        card="Measured at **pH 7.4**.",
        parent="m@1",
    )
    store = site.open()
    store.publish("m", random_bundle(0, targets=("[/bold] :smile:",)))
    store.publish("m", replace(random_bundle(1, targets=("Ki [nM]",)), provenance=provenance))
    monkeypatch.setenv("COLUMNS", "120")

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["atomunc", "models", *words, "--store", site.location])
        with pytest.raises(SystemExit) as exit_:
            main()
        printed = capsys.readouterr()
        assert exit_.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


def test_promote_and_rollback_change_the_listing(models):
    def listed():
        (entry,) = (m for m in json.loads(models("list", "--json"))["models"] if m["name"] == "m")
        return entry["version"], entry["versions"]

    assert listed() == (1, [1, 2])
    assert models("promote", "m@2") == "m@2 is promoted.\n"
    assert listed() == (2, [1, 2])
    assert json.loads(models("rollback", "m", "--json"))["version"] == 1
    assert listed() == (1, [1, 2])


def test_show_gives_figures_origin_promotions_and_card(models):
    models("promote", "m@2")

    text = models("show", "m")
    description = json.loads(models("show", "m@2", "--json"))

    for expected in ("m@2", "Ki [nM]", "0.432", "2 (promoted)", "m@1", "Promotions", "pH 7.4"):
        assert expected in text
    assert description["provenance"]["rows"] == 120
    assert [event["version"] for event in description["promotions"]] == [2]


def test_a_targets_name_is_never_read_as_markup(models):
    assert "[/bold] :smile:" in models("list")
    assert "[/bold] :smile:" in models("show", "m")


def test_damage_fails_verify_and_shows_in_the_listing(models, site):
    assert "m@1 is intact" in models("verify", "m")

    site.write("m/versions/1.json", b"")

    assert "m@1 is damaged" in models("verify", "m", status=2)
    assert "m@1 is damaged" in models("list")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (("show", "n"), "The store has:"),
        (("promote", "m"), "as m@V"),
        (("rollback", "m"), "Promote one of its versions"),
    ],
)
def test_a_mistake_is_one_line_with_the_fix(models, words, advice):
    (line,) = models(*words, status=2).splitlines()

    assert advice in line
