import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from atomunc_core.notices import WARNING_CODES
from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.pictures.reading import MARKUP
from tests.real.page.browser import download, predict, settle, table
from tests.service.server import running, wait_for

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
TIN = "CCCC[Sn](Cl)(CCCC)CCCC"
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


def answer(server, smiles, **options):
    return server.client.post("/predict", json={"smiles": smiles, **options}).json()


def numbers(text):
    return [float(number) for number in re.findall(r"(?<!\S)-?\d[\d.e-]*(?!\S)", text)]


def values(atom):
    fields = ("index", "mean", "aleatoric_share", "epistemic_share", "training_count")
    return pytest.approx([atom[field] for field in fields], rel=0.01)


def boxes(page):
    return [picture.bounding_box() for picture in page.locator("#pictures svg").all()]


@pytest.mark.parametrize("coverage", ["0.9", "0.8"])
def test_it_shows_the_servers_value_and_interval(page, server, coverage):
    predict(page, f"{ASPIRIN} aspirin")
    page.get_by_label("Interval").select_option(coverage)
    settle(page)
    (expected,) = answer(server, ASPIRIN, coverage=float(coverage))["properties"]
    assert numbers(page.inner_text("#values")) == pytest.approx(
        [expected["mean"], expected["interval"]["lower"], expected["interval"]["upper"]], abs=0.051
    )
    assert f"log10(mol/L)\n{100 * float(coverage):g}% interval" in page.inner_text("#values")
    assert page.inner_text("#molecule-heading") == f"aspirin {ASPIRIN} · demo@1"


def test_three_pictures_stand_side_by_side_above_the_caveat(page, server):
    page.get_by_role("button", name="aspirin").click()
    settle(page)
    left, middle, right = boxes(page)
    assert left["y"] == middle["y"] == right["y"] and left["x"] < middle["x"] < right["x"]
    assert min(left["width"], left["height"]) > 300
    for name in ("Contribution", "Aleatoric", "Epistemic"):
        assert page.get_by_role("img", name=name).locator("circle").count() == 13
    expect(page.get_by_text("The two can be confounded")).to_be_visible()
    drawn = server.client.post("/depict", json={"smiles": ASPIRIN}).text
    assert download(page, "Download SVG") == drawn


def test_hovering_gives_the_atoms_values_even_in_a_salt(page, server):
    salt = "[Na+].[O-]C(=O)c1ccccc1"
    predict(page, salt)
    atoms = answer(server, salt)["properties"][0]["atoms"]
    page.locator('.aleatoric [data-atom="3"]').hover()
    assert atoms[2]["index"] == 3 and numbers(page.inner_text("#tooltip")) == values(atoms[2])
    assert page.locator('.current[data-atom="3"]').count() == page.locator(".current").count() == 3
    page.locator('.epistemic [data-atom="0"]').hover()
    assert "Not scored" in page.inner_text("#tooltip")
    page.locator("#values").hover()
    expect(page.locator("#tooltip")).to_be_hidden()
    assert [numbers(" ".join(row)) for row in table(page, "#atom-table")] == [*map(values, atoms)]


def test_warnings_are_in_words(page, server):
    predict(page, TIN)
    shown = page.get_by_role("list", name="Warnings").get_by_role("listitem").all_inner_texts()
    warnings = answer(server, TIN)["warnings"]
    assert len(warnings) > 1 and "Element new to the model. " in " ".join(shown)
    assert all(text.endswith(w["message"]) for text, w in zip(shown, warnings, strict=True))
    script = """async (codes) => {
        const { heading } = await import("/page/notices.js");
        return codes.map((code) => heading({ code }));
    }"""
    # A code that has no heading of its own falls back to its lower-case name.
    assert all(heading[0].isupper() for heading in page.evaluate(script, list(WARNING_CODES)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("C1CC", "unclosed ring"), ("CCCC Cl", "whitespace"), (" ", "Type or paste")],
)
def test_a_refusal_replaces_the_last_answer(page, text, cause):
    predict(page, ASPIRIN)
    predict(page, text)
    expect(page.get_by_role("alert")).to_contain_text(cause)
    expect(page.locator("#molecule")).to_be_hidden()


def test_a_lost_server_is_named_and_a_late_reply_is_dropped(page):
    page.route("**/predict", lambda unanswered: None, times=1)
    page.get_by_label("SMILES").fill(TIN)
    with page.expect_event("requestfailed"):
        with page.expect_request("**/predict"):
            page.keyboard.press("Enter")
        predict(page, "CCO")
    assert page.inner_text("#molecule-heading") == "CCO · demo@1"
    expect(page.get_by_role("alert")).to_be_hidden()
    page.context.set_offline(True)
    predict(page, "CCN")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator("#molecule")).to_be_hidden()


def test_each_target_of_a_model_can_be_drawn(page, server):
    predict(page, "CCO", model="pair")
    assert page.locator(".value").count() == 2
    page.get_by_label("Draw").select_option("b")
    expect(page.locator("#pictures")).to_contain_text("Contribution to b")
    atoms = answer(server, "CCO", model="pair")["properties"][1]["atoms"]
    assert [numbers(" ".join(row)) for row in table(page, "#atom-table")] == [*map(values, atoms)]


def test_a_model_without_atoms_says_so(page):
    predict(page, "CCO")
    predict(page, "CCO", model="whole")
    expect(page.get_by_text("no per-atom values")).to_be_visible()
    expect(page.locator("#pictures")).to_be_hidden()
    expect(page.locator("#values")).to_contain_text("90% interval")


def test_the_card_gives_held_out_figures_or_the_authors_words(page):
    assert table(page, "#card") == [["y", "test", "12", "0.3", "0.432", "92%"]]
    page.get_by_label("Model", exact=True).select_option("marked")
    expect(page.locator("#card-heading")).to_have_text("About marked@1")
    assert page.locator("#card b").all_inner_texts() == ["pH 7.4"]
    assert page.locator("#card a").get_attribute("href") == "https://example.org/paper"
    assert table(page, "#card") == [[MARKUP, "0.5"]]


def test_markup_shows_as_text(page):
    smiles = f"CCO |{MARKUP}|"
    predict(page, f"{smiles}\tid{MARKUP}", model="marked")
    assert page.inner_text("#molecule-heading") == f"id{MARKUP} {smiles} · marked@1"
    for part in ("#values", "#pictures", "#card"):
        expect(page.locator(part)).to_contain_text(f"={MARKUP}")
        expect(page.locator(part)).to_contain_text(f"unit{MARKUP}")
    assert page.locator("main script, main img").count() == 0


def test_the_page_follows_a_promotion(page, folder, server):
    ModelStore(folder).publish("moving", random_bundle(4))
    page.reload()
    predict(page, "CCO", model="moving")
    ModelStore(folder).publish("moving", random_bundle(5), promote=True)
    wait_for(lambda: answer(server, "CCO", model="moving")["model"]["version"] == 2)
    predict(page, "CCO")
    assert page.inner_text("#molecule-heading") == "CCO · moving@2"
    assert page.inner_text("#card-heading") == "About moving@2"


def test_the_keyboard_alone_is_enough(page, server):
    expect(page.get_by_label("SMILES")).to_be_focused()
    page.keyboard.type("CCO")
    page.keyboard.press("Enter")
    settle(page)
    page.keyboard.press("Tab")
    page.keyboard.type("pair")
    expect(page.locator("#molecule-heading")).to_contain_text("pair@1")
    for _ in range(7):
        page.keyboard.press("Tab")
    expect(page.locator("#pictures")).to_be_focused()
    atoms = answer(server, "CCO", model="pair")["properties"][0]["atoms"]
    for key, index in [("Right", 0), ("Right", 1), ("Left", 0), ("Left", 2), ("Right", 0)]:
        page.keyboard.press(f"Arrow{key}")
        assert numbers(page.inner_text("#atom-readout")) == values(atoms[index])


def test_a_phone_stacks_the_pictures_and_never_scrolls_sideways(visit, server):
    page = visit(server, **PHONE)
    predict(page, f"{TIN}\n{'C' * 90}", model="marked")
    page.get_by_role("button", name=TIN).tap()
    settle(page)
    top, middle, bottom = boxes(page)
    assert top["y"] < middle["y"] < bottom["y"] and top["width"] > 240
    page.get_by_text("Every atom's values").tap()
    page.locator('.epistemic [data-atom="4"]').tap()
    expect(page.locator("#atom-readout")).to_contain_text("Sn 4")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("deficiency", ["protanopia", "deuteranopia", "tritanopia"])
def test_the_ends_of_each_scale_differ_to_a_colour_blind_reader(page, deficiency):
    predict(page, ASPIRIN)
    emulation = page.context.new_cdp_session(page)
    emulation.send("Emulation.setEmulatedVisionDeficiency", {"type": deficiency})
    for name in ("contribution", "epistemic"):
        bar = Image.open(io.BytesIO(page.locator(f".{name} .legend g").screenshot()))
        row = np.asarray(bar.convert("RGB"), int)[bar.height // 2]
        negative, zero, positive = row[4], row[len(row) // 2], row[-5]
        for one, other in [(negative, positive), (negative, zero), (positive, zero)]:
            assert np.abs(one - other).max() > 70


def test_a_locked_server_asks_for_the_key_and_the_tab_keeps_it(visit, folder):
    with running(folder, default_model="demo", api_keys="right") as server:
        page = visit(server)
        key = page.get_by_label("API key")
        expect(key).to_be_focused()
        expect(page.get_by_role("alert")).to_be_hidden()
        for wrong in ("wrong", "ключ"):
            key.fill(wrong)
            key.press("Enter")
            settle(page)
            expect(page.get_by_role("alert")).to_contain_text("did not accept")
        key.fill(" right ")
        key.press("Enter")
        expect(page.locator("#card")).to_be_visible()
        page.reload()
        predict(page, "CCO")
        assert len(boxes(page)) == 3
        expect(key).to_be_hidden()
