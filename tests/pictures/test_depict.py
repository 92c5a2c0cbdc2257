import math
import re

import numpy as np
import pytest
from rdkit import Chem

from atomunc_core.drawing import depict
from atomunc_core.drawing.markup import to_precision
from atomunc_core.errors import InvalidRequest, StructureError
from tests.models import load, random_model
from tests.pictures.reading import MARKUP, bundle_with, channels, discs, legend, parse, tags, texts

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
FIELDS = {"contribution": "mean", "aleatoric": "aleatoric_share", "epistemic": "epistemic_share"}


@pytest.fixture(scope="module")
def model():
    return random_model(targets=("first", "second"))


def picture(model, smiles, *arguments, **options):
    return parse(depict(model.predict([smiles]), 0, *arguments, **options))


def strength(disc):
    """0 for white, up to about 0.9 for the full orange."""
    return 1 - min(channels(disc.get("fill"))) / 255


@pytest.mark.parametrize("kind", FIELDS)
@pytest.mark.parametrize("target", [0, 1])
def test_a_colour_looked_up_in_the_legend_gives_the_atoms_value(model, kind, target):
    predictions = model.predict(["CCO", ASPIRIN])
    reported = predictions.to_dicts()[1]["properties"][target]
    root = parse(depict(predictions, 1, kind, reported["name"]))
    colours, low, high = legend(root)
    swatches = np.array([channels(colour) for colour in colours])
    levels, step = np.linspace(low, high, len(colours), retstep=True)

    for atom in reported["atoms"]:
        disc = discs(root)[atom["index"]]
        nearest = np.abs(swatches - channels(disc.get("fill"))).sum(axis=1).argmin()
        assert levels[nearest] == pytest.approx(atom[FIELDS[kind]], abs=0.6 * step)
        element, index, value, *_ = disc.findtext("{*}title").split()
        assert (element, index) == (atom["element"], f"{atom['index']}:")
        assert float(value) == pytest.approx(atom[FIELDS[kind]], rel=0.01)


def test_discs_lie_at_the_ends_of_their_atoms_bonds(model):
    # All carbon and all single bonds, so RDKit's lines run from centre to centre.
    root = picture(model, "CC1CCC(CC)C(C)(C)C1", "epistemic")
    centres = {n: (float(d.get("cx")), float(d.get("cy"))) for n, d in discs(root).items()}
    bonds = [path for path in root.iterfind(".//{*}path") if "bond-" in path.get("class", "")]
    assert len(bonds) == 11
    for bond in bonds:
        first, second = map(int, re.findall(r"atom-(\d+)", bond.get("class")))
        ends = [float(number) for number in re.findall(r"[\d.]+", bond.get("d"))]
        assert ends == pytest.approx([*centres[first], *centres[second]], abs=0.2)


@pytest.mark.parametrize("smiles", ["C[Sn](C)(C)CCCCO", "OCCCC[Sn](C)(C)C", "[H]OCCCC[Sn](C)(C)C"])
def test_an_unseen_element_is_darkest_and_ringed_in_any_spelling(model, smiles):
    (tin,) = Chem.MolFromSmiles(smiles).GetSubstructMatch(Chem.MolFromSmarts("[Sn]"))
    (oxygen,) = Chem.MolFromSmiles(smiles).GetSubstructMatch(Chem.MolFromSmarts("O"))
    root = picture(model, smiles, "epistemic")
    drawn = discs(root)
    assert max(drawn, key=lambda index: strength(drawn[index])) == tin
    assert drawn[tin].get("stroke-dasharray") and not drawn[oxygen].get("stroke-dasharray")
    assert "Dashed ring: not seen in training." in texts(root)


@pytest.mark.parametrize("kind", ["aleatoric", "epistemic"])
def test_a_molecule_is_pale_if_it_is_confident_by_the_models_own_standard(model, kind):
    def drawn_when_typical_is(times):
        own = getattr(load(bundle_with()).predict([ASPIRIN]), f"{kind}_variance")[0, 0]
        judged = load(bundle_with({f"typical_{kind}": float(times * own)}))
        return picture(judged, ASPIRIN, kind)

    confident, doubtful = drawn_when_typical_is(3), drawn_when_typical_is(0.01)
    assert max(map(strength, discs(confident).values())) < 0.15
    assert "The model's usual scale." in texts(confident)
    assert max(map(strength, discs(doubtful).values())) > 0.8
    assert any(text.startswith("Widened from") for text in texts(doubtful))


def test_confident_molecules_share_one_scale():
    model = load(bundle_with({"typical_epistemic": 50.0}))
    scales = {legend(picture(model, smiles, "epistemic"))[1:] for smiles in ("C", "CCO", ASPIRIN)}
    assert scales == {(-25, 25)}


def test_a_counter_ion_is_drawn_but_not_coloured(model):
    root = picture(model, "[Na+].[O-]C(=O)c1ccccc1", "contribution")
    fills = [disc.get("fill") for disc in discs(root).values()]
    assert fills[0] == "none" and "none" not in fills[1:] and len(fills) == 10
    assert discs(root)[0].findtext("{*}title") == "Na 0: not scored"


def test_a_picture_carries_its_value_units_model_warnings_and_caveat(model):
    predictions = model.predict(["C[Sn](C)(C)C"], coverage=0.8)
    root = parse(depict(predictions, 0, target="second"))
    words = " ".join(texts(root))
    pattern = r"second = (\S+) log10\(mol/L\); 80% interval (\S+) to (\S+) \(random@1\)"
    shown = [float(number) for number in re.search(pattern, words).groups()]
    expected = [column[0, 1] for column in (predictions.mean, predictions.lower, predictions.upper)]
    assert shown == pytest.approx(expected, abs=0.05 * math.sqrt(predictions.total_variance[0, 1]))
    assert "Contribution to second, log10(mol/L)" in words
    assert "Share of aleatoric variance, (log10(mol/L))²" in words
    assert "Share of epistemic variance, (log10(mol/L))²" in words
    assert "confounded" in words
    assert {"metal", "unseen_element"} <= {warning.code for warning in predictions.warnings[0]}
    assert all(warning.message in words for warning in predictions.warnings[0])


def test_an_unsupported_interval_and_missing_units_leave_no_placeholder():
    predictions = load(bundle_with(units=None)).predict(["CCO"], coverage=0.9999)
    words = " ".join(texts(parse(depict(predictions, 0))))
    assert "too few rows" in words
    assert not re.search(r"nan|None|% interval", words)


@pytest.mark.parametrize(
    ("value", "variance", "text"),
    [
        (1.23456, 0.25, "1.23"),
        (-1234.56, 400, "-1235"),
        (-0.001, 1, "0.0"),
        (0.0123, 1e-5, "0.0123"),
    ],
)
def test_values_are_rounded_to_what_their_uncertainty_supports(value, variance, text):
    assert to_precision(value, variance) == text


def test_markup_in_a_smiles_a_name_or_a_unit_stays_text():
    plain = picture(load(bundle_with()), "CCO")
    marked = load(bundle_with(name=f"name{MARKUP}", units=f"unit{MARKUP}\x00\ud800"))
    root = picture(marked, f"CCO |${MARKUP};;$|")
    assert tags(root) == tags(plain)
    assert f"Contribution to name{MARKUP}, unit{MARKUP}  " in texts(root)
    assert f"unit{MARKUP}" in discs(root)[0].findtext("{*}title")
    assert root.findtext("{*}desc").startswith(f"CCO |${MARKUP};;$|")


@pytest.mark.parametrize(
    "smiles",
    [
        *("C", "[H][H]", "[H+]", "[He]", "O.O", " CCO ", "[2H]C([2H])([2H])[C@H](N)[13CH3:4]"),
        *("[NH3]->[Pt](<-[NH3])(Cl)Cl", "[Mo]$[Mo]", "C12C3C4C1C5C2C3C45", "F/C=C/C", "C" * 120),
    ],
)
def test_every_atom_of_an_odd_structure_is_inside_the_frame(model, smiles):
    root = picture(model, smiles, "epistemic")
    assert len(discs(root)) == Chem.MolFromSmiles(smiles.strip()).GetNumAtoms()
    for disc in discs(root).values():
        x, y, radius = (float(disc.get(name)) for name in ("cx", "cy", "r"))
        assert 0 < radius <= min(x, y, float(root.get("width")) - x)


def test_what_cannot_be_drawn_is_refused_with_the_reason(model):
    with pytest.raises(StructureError, match="unclosed ring"):
        picture(model, "C1CC")
    with pytest.raises(InvalidRequest, match="contribution, aleatoric, epistemic"):
        picture(model, "CCO", "noise")
    with pytest.raises(InvalidRequest, match="first, second"):
        picture(model, "CCO", target="third")
    with pytest.raises(InvalidRequest, match="--readout atom"):
        picture(random_model(readout="molecule"), "CCO")
