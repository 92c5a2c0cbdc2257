from tests.models import load, random_model
from tests.pictures.reading import MARKUP, bundle_with, parse, tags


def display(predictions):
    return parse(predictions._repr_html_())


def rows(root):
    return [[cell.text or "" for cell in row] for row in root.iterfind(".//tbody/tr")]


def test_a_result_shows_a_row_for_each_molecule_and_a_picture_for_each_scored_one():
    predictions = random_model().predict(["CCO", "C1CC", None, float("nan"), "C[Sn](C)(C)C"])
    root = display(predictions)
    ethanol, broken, missing, not_text, tin = rows(root)
    assert abs(float(ethanol[2].split()[0]) - predictions.mean[0, 0]) < 0.06
    assert broken[1:] == ["C1CC", "", predictions.errors[1].message]
    assert missing[1:] == ["", "", predictions.errors[2].message]
    assert not_text[2:] == ["", predictions.errors[3].message]
    assert "Sn" in tin[3]
    assert [figure.findtext(".//code") for figure in root.iter("figure")] == ["CCO", "C[Sn](C)(C)C"]


def test_a_large_batch_gives_a_small_display():
    root = display(random_model().predict(["CCO"] * 1000))
    assert root.findtext(".//caption") == "random@1: 20 of 1,000 molecules"
    assert (len(rows(root)), len(root.findall("figure"))) == (20, 6)


def test_results_without_atoms_or_molecules_show_the_table_alone():
    model = random_model()
    for predictions in (model.predict(["CCO"], atoms=False), model.predict([])):
        root = display(predictions)
        assert len(rows(root)) == len(predictions) and root.find("figure") is None


def test_markup_stays_text():
    plain = display(load(bundle_with()).predict(["CCO"]))
    root = display(load(bundle_with(name=MARKUP, units=MARKUP)).predict([MARKUP, f"C |{MARKUP}|"]))
    assert tags(root) == tags(plain)
    assert MARKUP in [heading.text for heading in root.iter("th")]
    assert [row[1] for row in rows(root)] == [MARKUP, f"C |{MARKUP}|"]


def test_one_picture_is_text_that_a_notebook_draws():
    picture = random_model().predict(["CCO", "CCN"]).depict(1, colour_by="aleatoric")
    assert picture._repr_svg_() == picture
    assert parse(picture).findtext("{*}desc").startswith("CCN ")
