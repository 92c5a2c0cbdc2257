import json
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest

from atomunc_workflows.metrics import score
from atomunc_workflows.report.charts import SIDE, Axis
from tests.evaluation.laboratory import bundle_with, measure, molecules, write_csv
from tests.models import random_bundle

MARKUP = '<img src=x onerror="alert(1)">'


class _Tree(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, dict(attributes))
        if tag in ("meta", "br", "img"):
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


def read_page():
    tree = _Tree()
    tree.feed(Path("report.html").read_text(encoding="utf-8"))
    return tree.builder.close()


def text_of(element):
    return " ".join("".join(element.itertext()).split())


def values_drawn(figure, places):
    """From places in a chart to values, by its tick labels, as a reader would."""
    texts = list(figure.iter("text"))
    across = [(t.get("x"), t.text) for t in texts if t.get("y") == str(SIDE + 16)]
    up = [(t.get("y"), t.text) for t in texts if t.get("x") == "-6"][::-1]
    x, y = np.array(places, float).T
    return np.interp(x, *np.array(across, float).T), np.interp(y, *np.array(up, float).T)


def line_drawn(figure, style):
    points = figure.find(f".//g[@class='{style}']/polyline").get("points")
    return values_drawn(figure, [point.split(",") for point in points.split()])


def test_the_charts_show_the_data(store, atomunc):
    tenfold = (
        store.read("m").spec.targets[0].calibration.model_copy(update={"aleatoric_factor": 10})
    )
    store.publish("m", bundle_with(calibration=tenfold), promote=True)
    model, smiles = store.load("m"), molecules(100)
    labels, result = measure(model, smiles).ravel(), model.predict(smiles)
    write_csv("lab.csv", smiles=smiles, y=labels)
    printed = atomunc("evaluate -i lab.csv --model m --json --report report.html")
    after = json.loads(printed.out)["targets"]["y"]

    parity, retention, confidence, _, _, by_error, _, _ = read_page().iter("figure")

    inside = ((result.lower.ravel() <= labels) & (labels <= result.upper.ravel())).nonzero()[0]
    dots = parity.findall("svg/g/circle")
    x, y = values_drawn(parity, [(dot.get("cx"), dot.get("cy")) for dot in dots])
    tolerance = np.ptp(labels) / 500
    assert x == pytest.approx(labels[inside], abs=tolerance)
    assert y == pytest.approx(result.mean[inside, 0], abs=tolerance)
    assert len(parity.findall("svg/g[@class='contrast']/path")) == 100 - len(inside) > 0

    surest = np.argsort(result.total_variance.ravel())[:50]
    half = np.sqrt(np.mean((labels - result.mean.ravel())[surest] ** 2))
    kept = np.interp([0.5, 1], *line_drawn(retention, "main"))
    assert kept == pytest.approx([half, after["rmse"]], rel=0.01)

    raw = model.uncalibrated().predict(smiles)
    parts = raw.mean, raw.aleatoric_variance, raw.epistemic_variance, raw.lower, raw.upper
    before = score(labels, *(part.ravel() for part in parts)).to_dict()
    assert before["ece"]["total"] > after["ece"]["total"] + 0.05
    for style, expected in (("contrast", before), ("main", after)):
        level, observed = line_drawn(confidence, style)
        assert np.abs(observed - level).sum() / 10 == pytest.approx(
            expected["ece"]["total"], abs=0.002
        )
        promised, made = line_drawn(by_error, style)
        assert np.mean(np.abs(made / promised - 1)) == pytest.approx(
            expected["ence"]["total"], abs=0.02
        )


def test_the_worst_miss_is_listed_first_with_its_line(store, atomunc):
    smiles = molecules(30)
    labels = measure(store.load("m"), smiles)
    labels[7] = 1000
    write_csv("lab.csv", smiles=smiles, y=labels)
    atomunc("evaluate -i lab.csv --model m --report report.html")

    first = read_page().find(".//div[@class='scroll']//tbody/tr")

    assert [text_of(cell) for cell in first][:2] == [smiles[7], "9"]


def test_markup_shows_as_text_and_nothing_is_fetched(store, atomunc):
    name, units, column = f"name{MARKUP}", f"units{MARKUP}", f"column{MARKUP}"
    store.publish("odd", bundle_with(name, units=units))
    # A CXSMILES block is the one place where a structure that is scored can hold markup.
    smiles = [f"CCO |$</title>{MARKUP};;$|", "CCN", MARKUP]
    write_csv(f"file{MARKUP}.csv", smiles=smiles, id=[MARKUP] * 3, **{column: [1, 2, 3]})

    flags = "-i", f"file{MARKUP}.csv", "--target-columns", column
    printed = atomunc("evaluate --model odd --report report.html", *flags)

    page = read_page()
    for text in (name, units, column, smiles[0], f"file{MARKUP}"):
        assert text in text_of(page)
    assert f"{name}, in {units}" in printed.out
    assert not {"img", "script", "link", "iframe"} & {element.tag for element in page.iter()}
    assert not {"src", "href"} & {key for element in page.iter() for key in element.attrib}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("labels", "members", "charts"),
    [(["1"], 4, 8), (["1", "1", "1"], 1, 8), (["<1", ">2"], 4, 0), (["1e-9", "1e9"], 4, 8)],
    ids=["one row", "one member", "only bounds", "wide range"],
)
def test_thin_data_still_gives_a_page(store, atomunc, labels, members, charts):
    store.publish("thin", random_bundle(members=members))
    write_csv("lab.csv", smiles=molecules(len(labels)), y=labels)
    atomunc("evaluate -i lab.csv --model thin --report report.html")

    assert len(list(read_page().iter("figure"))) == charts
    assert "nan" not in Path("report.html").read_text().replace("sans", "")


@pytest.mark.parametrize(("path", "cause"), [("lab.csv", ".html"), ("no/r.html", "no folder")])
def test_a_bad_report_path_is_refused_before_any_work(atomunc, path, cause):
    assert cause in atomunc(f"evaluate -i lab.csv --model m --report {path}", status=2).err


@pytest.mark.parametrize("values", [[0, 1], [-0.003, 0.0041], [-2500, -400], [7, 7], [0, 0]])
def test_an_axis_encloses_its_values_with_a_few_ticks(values):
    axis = Axis.covering("", values)
    assert 2 <= len(axis.ticks) <= 8
    assert all(0 <= axis.place(value) <= SIDE for value in values)
