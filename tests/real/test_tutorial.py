"""Runs the tutorial's commands as written, then checks what it says the reader will see."""

import csv
import os
import re
import sys

import pytest
from rdkit import Chem

import atomunc
from tests.pictures.reading import channels, discs, parse, texts
from tests.real.programs import REPOSITORY, background, free_ports

ACID, SULFIDE = "Cc1ccc(CC(=O)O)cc1", "CSc1ccc(C)cc1"
UNTIL_PROMOTED = """
until curl -fsS http://127.0.0.1:8000/predict -d '{"model": "logp", "smiles": "C"}' |
    grep '"version":2'; do sleep 0.2; done
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that the tutorial leaves, beside a log of all that it printed."""
    clone = tmp_path_factory.mktemp("clone")
    (clone / "examples").symlink_to(REPOSITORY / "examples")
    (clone / ".venv").symlink_to(sys.prefix)
    tutorial = (REPOSITORY / "docs/tutorial.md").read_text("utf-8")
    *steps, stop = re.findall(r"^```sh\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE)
    # Something else may have the default port.
    (port,) = map(str, free_ports(1))
    script = "".join([*steps, UNTIL_PROMOTED, stop]).replace(":8000", f":{port}")
    settings = os.environ | {"ATOMUNC_PORT": port, "no_proxy": "127.0.0.1"}
    log = clone / "printed.log"
    with background(["bash", "-exc", script], log, cwd=clone, env=settings) as shell:
        assert shell.wait(900) == 0, log.read_text()
    return clone / "demo"


def darkest(path, kind):
    drawn = discs(parse(path.read_text("utf-8")).find(f"{{*}}g[@class='{kind}']"))
    # Only the orange of a positive share has more red than blue.
    return max(drawn, key=lambda n: (rgb := channels(drawn[n].get("fill")))[0] - rgb[2])


def test_the_report_is_written_and_the_server_warns_of_the_sulfur(demo):
    assert "logp@1" in (demo / "report.html").read_text("utf-8")
    assert '"code":"unseen_element"' in (demo.parent / "printed.log").read_text()


def test_the_pictures_find_both_planted_faults(demo):
    acid_group = Chem.MolFromSmiles(ACID).GetSubstructMatch(Chem.MolFromSmarts("*C(=O)[OH]"))
    assert darkest(demo / "acid.svg", "aleatoric") in acid_group
    assert darkest(demo / "sulfide.svg", "epistemic") == SULFIDE.index("S")


def test_the_picks_favour_the_missing_elements_and_are_measured_once(demo):
    with (demo / "picks.csv").open() as picked, (demo / "measured.csv").open() as measured:
        picks, rows = list(csv.DictReader(picked)), list(csv.DictReader(measured))
    assert all(pick["reason"] for pick in picks)
    # A quarter of the pool has them.
    assert sum(bool(re.search("[Ss]|Br", pick["smiles"])) for pick in picks) > 15
    assert len({row["smiles"] for row in rows}) == len(rows) == 440


def test_the_second_version_knows_sulfur(demo):
    first, second = (
        atomunc.load(name, store=demo / "models").predict([SULFIDE]) for name in ("logp@1", "logp")
    )
    assert second.model.version == 2
    assert "unseen_element" not in [warning.code for warning in second.warnings[0]]
    assert second.upper - second.lower < (first.upper - first.lower) / 2
    assert "(logp@2)" in " ".join(texts(parse((demo / "sulfide-2.svg").read_text("utf-8"))))
