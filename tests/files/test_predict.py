import gzip
import json
import re

import numpy as np
import pytest

from tests.files.samples import ASPIRIN, read_csv, save
from tests.models import random_bundle

FIELDS = ["mean", "aleatoric_variance", "epistemic_variance", "total_variance", "lower", "upper"]
TABLE = (
    "Batch 7\n\nID;Smiles;a\n"
    f'000123; {ASPIRIN} ;<0,1\n1e5;C1CC;NA\n\n=1+1;CC(=O)[O-].[Na+];"é, ""x""\r\ny"\n7;;1.10\n'
)
CELLS = [
    ["000123", f" {ASPIRIN} ", "<0,1"],
    ["1e5", "C1CC", "NA"],
    ["=1+1", "CC(=O)[O-].[Na+]", 'é, "x"\r\ny'],
    ["7", "", "1.10"],
]
SMILES = [cells[1] for cells in CELLS]


def test_csv_has_every_cell_as_typed_and_the_numbers_of_the_python_api(
    tmp_path, predict, two_targets
):
    done = predict("-i", save(tmp_path, TABLE), "-o", tmp_path / "out.csv", "--coverage", 0.8)
    rows = read_csv(tmp_path / "out.csv")
    added = [f"{target}_{field}" for target in "ab" for field in FIELDS]
    assert list(rows[0]) == ["ID", "Smiles", "a", *added, "model", "warnings", "error"]
    assert [list(row.values())[:3] for row in rows] == CELLS

    expected = two_targets.model.predict(SMILES, coverage=0.8)
    for field in FIELDS:
        found = [[float(row[f"{target}_{field}"] or "nan") for target in "ab"] for row in rows]
        np.testing.assert_allclose(found, getattr(expected, field), rtol=1e-6)
    assert [row["error"] for row in rows] == ["", "invalid_smiles", "", "empty"]
    assert {"multiple_fragments", "metal"} <= set(rows[2]["warnings"].split(";"))
    assert {row["model"] for row in rows} == {"m@1"}

    assert (done.code, done.out) == (0, "")
    assert "Scored 2 of 4 rows" in done.err
    assert "Refused 1 (invalid_smiles), line 5: Not a SMILES: unclosed ring" in done.err


def test_standard_output_tsv_and_gzip_hold_the_same_table(tmp_path, predict):
    source = save(tmp_path, TABLE)
    for name in ("out.csv", "out.tsv", "out.csv.gz"):
        predict("-i", source, "-o", tmp_path / name)
    plain = (tmp_path / "out.csv").read_bytes()
    assert predict("-i", source).out == plain.decode()
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == plain
    assert read_csv(tmp_path / "out.tsv", delimiter="\t") == read_csv(tmp_path / "out.csv")


def test_atom_lists_add_up_and_name_the_atoms_that_were_scored(tmp_path, predict):
    source = save(tmp_path, "smiles\nCl.NCCO\nC1CC\n")
    predict("-i", source, "-o", tmp_path / "out.csv", "--atoms")
    salt, refused = read_csv(tmp_path / "out.csv")
    assert json.loads(salt["atom_index"]) == [1, 2, 3, 4]
    for kind in ("aleatoric", "epistemic"):
        shares = json.loads(salt[f"b_atom_{kind}_share"])
        assert sum(shares) == pytest.approx(float(salt[f"b_{kind}_variance"]), rel=1e-4)
    assert refused["atom_index"] == refused["b_atom_mean"] == ""


def test_a_model_without_atoms_adds_no_atom_columns(tmp_path, predict, two_targets):
    two_targets.store.publish("whole", random_bundle(readout="molecule"))
    done = predict("-i", save(tmp_path, "smiles\nCCO\n"), "--model", "whole", "--atoms")
    assert done.out.splitlines()[0].endswith("y_upper,model,warnings,error")


def test_json_lines_are_the_http_objects_with_the_input_beside(tmp_path, predict, two_targets):
    predict("-i", save(tmp_path, TABLE), "-o", tmp_path / "out.jsonl", "--atoms")
    found = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert [list(result.pop("input").values()) for result in found] == CELLS
    assert found == two_targets.model.predict(SMILES).to_dicts([cells[0] for cells in CELLS])


def test_smiles_as_arguments_give_a_result_a_line(predict, two_targets):
    done = predict("CCO", "C1CC")
    expected = two_targets.model.predict(["CCO", "C1CC"], atoms=False).to_dicts()
    assert (done.code, list(map(json.loads, done.out.splitlines()))) == (0, expected)
    assert predict("CCO").err == ""
    assert predict("C1CC").code == 2


def test_a_shifted_row_gets_no_numbers(tmp_path, predict):
    predict("-i", save(tmp_path, "name,smiles\nN,N,CN(C)C\n"), "-o", tmp_path / "out.csv")
    (row,) = read_csv(tmp_path / "out.csv")
    assert (row["a_mean"], row["error"]) == ("", "extra_cells")


def test_an_output_can_be_scored_again_only_under_a_prefix(tmp_path, predict):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    predict("-i", save(tmp_path, TABLE), "-o", first)
    refusal = predict("-i", first, "-o", second)
    assert (refusal.code, second.exists()) == (2, False)
    assert "'a_mean'" in refusal.err and "--prefix" in refusal.err

    predict("-i", first, "-o", second, "--prefix", "new_")
    for before, after in zip(read_csv(first), read_csv(second), strict=True):
        assert after == before | {f"new_{name}": before[name] for name in list(before)[3:]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either SMILES or -i"),
        ("CCO -i data.csv", "either SMILES or -i"),
        ("data.csv", "write: -i data.csv"),
        ("-i data.csv -o data.csv", "is the input file"),
        ("-i data.csv -o out.docx", "does not give an output format"),
        ("-i data.csv -o absent/out.csv", "no folder absent"),
        ("-i data.csv -s structure", "no column 'structure'.*'Smiles'"),
        ("-i data.csv --sheet May", "not a workbook"),
        ("-i data.csv --coverage 90", "fraction such as 0.9"),
        ("-i data.csv --model absent", "absent"),
        ("-i data.csv --scheduler=", "--scheduler is empty"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_no_file(
    tmp_path, predict, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    source = save(tmp_path, TABLE)
    done = predict(*arguments.split())
    assert (done.code, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert re.search(cause, done.err)
    assert (list(tmp_path.iterdir()), source.read_bytes()) == ([source], TABLE.encode())
