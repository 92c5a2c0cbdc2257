import csv
import io
import sys

import pytest
from playwright.sync_api import expect

from tests.pictures.reading import MARKUP
from tests.real.page.browser import download, predict, settle, table
from tests.real.programs import run

LIST = 'id,smiles\nethanol,CCO\nbroken,C1CC\nphenol,c1ccccc1O\n"β, tin",C[Sn](C)(C)C\nmethane,C\n'
TWO = [["a", "CCO"], ["z", "CCN"]]


def names(page):
    return [row[1] for row in table(page, "#list")]


def test_a_list_sorts_by_number_and_keeps_refused_rows_last(page, server):
    predict(page, LIST)
    assert page.inner_text("#list-heading") == "5 molecules, 1 refused · demo@1"
    assert names(page) == ["ethanol", "broken", "phenol", "β, tin", "methane"]
    assert "unclosed ring" in table(page, "#list")[1][-1]
    scored = {
        name: server.client.post("/predict", json={"smiles": smiles}).json()["properties"][0]
        for _, name, smiles, *_ in table(page, "#list")
        if name != "broken"
    }
    for heading, field in [("y, log10", "mean"), ("Epistemic", "epistemic_variance")]:
        ascending = sorted(scored, key=lambda name: scored[name][field])
        page.get_by_role("button", name=heading).press("Enter")
        assert names(page) == [*ascending, "broken"]
        page.keyboard.press("Enter")
        assert names(page) == [*reversed(ascending), "broken"]
        assert heading in page.inner_text("th[aria-sort=descending]")


def test_a_row_opens_its_pictures(page):
    predict(page, LIST)
    page.get_by_role("button", name="c1ccccc1O").press("Enter")
    settle(page)
    expect(page.locator("#molecule-heading")).to_be_focused()
    assert page.inner_text("#molecule-heading") == "phenol c1ccccc1O · demo@1"
    assert page.locator("#pictures circle").count() == 3 * 7
    assert page.inner_text("[aria-current=true]") == "c1ccccc1O"


def test_the_download_is_what_the_command_line_writes(page, folder, tmp_path):
    source, scored = tmp_path / "list.csv", tmp_path / "scored.csv"
    source.write_text(LIST, "utf-8")
    command = [sys.executable, "-c", "from atomunc.cli.app import main; main()", "predict"]
    run(*command, "-i", source, "-o", scored, "--model", "pair", "--store", folder)
    predict(page, LIST, model="pair")

    ours = list(csv.reader(io.StringIO(download(page, "Download CSV"))))
    theirs = list(csv.reader(io.StringIO(scored.read_text("utf-8"))))
    assert len(ours) == len(theirs) == 6
    for our_row, their_row in zip(ours, theirs, strict=True):
        for our, their in zip(our_row, their_row, strict=True):
            assert our == their or float(our) == pytest.approx(float(their), rel=1e-4, abs=1e-4)


def test_a_long_list_shows_in_parts_but_sorts_and_downloads_whole(page):
    predict(page, "\n".join(f"{'C' * (1 + n % 9)}O m{n}" for n in range(1, 251)))
    assert len(names(page)) == 100
    page.get_by_role("button", name="Name").dblclick()
    assert names(page)[:2] == ["m250", "m249"]
    page.get_by_role("button", name="Show more (150 left)").click()
    assert len(names(page)) == 200
    assert len(download(page, "Download CSV").splitlines()) == 251


def test_a_list_past_the_limit_gets_the_servers_message(page):
    predict(page, "C," * 10_001)
    expect(page.get_by_role("alert")).to_contain_text("10,000")


def test_markup_and_formulas_stay_text(page):
    predict(page, f"CCO\t{MARKUP}\nCCN\t=1+1\n{MARKUP.replace(' ', '').replace(';', '')}", "marked")
    first, _, refused = table(page, "#list")
    assert first[1] == MARKUP and refused[2].startswith("</text><script>")
    expect(page.locator("#list thead")).to_contain_text(f"={MARKUP}, unit{MARKUP}")
    assert page.locator("main script, main img").count() == 0
    header, first, second, _ = csv.reader(io.StringIO(download(page, "Download CSV")))
    assert (header[2], first[0], second[0]) == (f"'={MARKUP}_mean", MARKUP, "'=1+1")


def test_lists_are_read_as_people_paste_them(page):
    unnamed = [[None, "CCO"], [None, "CCN"]]
    cases = {
        "CCO a\r\n\r\n  CCN   z  \r\n": TWO,
        "CCO\ta\t1.5\nCCN\tz\t2.5": TWO,
        "CCO, a\nCCN, z": TWO,
        "CCO;a\nCCN;z": TWO,
        "smiles name\nCCO a\nCCN z": TWO,
        "\ufeffSMILES,Name\nCCO,a\nCCN,z": TWO,
        "Name\tMW\tCanonical_SMILES\na\t46\tCCO\nz\t45\tCCN": TWO,
        '"id";"smiles"\n"a";"CCO"\n"z";"CCN"': TWO,
        "SMILES\nCCO\nCCN": unnamed,
        "CCO, CCN": unnamed,
        "id,smiles\n,CCO\nz,": [[None, "CCO"], ["z", ""]],
        "CCO P0001\nCCN CP-7\nCCC 12": [["P0001", "CCO"], ["CP-7", "CCN"], ["12", "CCC"]],
        "CCO 2,2-dimethyl name": [["2,2-dimethyl name", "CCO"]],
        "C[C@H](N)O |&1:1,r| amino": [["amino", "C[C@H](N)O |&1:1,r|"]],
        # What follows the gap could be part of the structure, so the server must see it.
        "CCCC Cl\nCC c1ccccc1\nCC [NH3+]": [
            [None, text] for text in ("CCCC Cl", "CC c1ccccc1", "CC [NH3+]")
        ],
    }
    script = "async text => (await import('/page/entries.js')).readEntries(text)"
    read = {text: [[e["id"], e["smiles"]] for e in page.evaluate(script, text)] for text in cases}
    assert read == cases
