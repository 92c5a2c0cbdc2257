import datetime
import decimal
import json
import random

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rdkit import Chem

from atomunc_workflows.tables.writers.workbook import WorkbookWriter
from tests.files.samples import ASPIRIN, read, read_csv, save, save_workbook, sdf_record

TEXTS = ["=1+1", "{=SUM(A1)}", "000123", "1e5", "mailto:a", "<r><t>a</t></r>", "<r>&</r>", " é\x07"]
TABLE = "=id,smiles\n" + "".join(f"{text},CCO\n" for text in TEXTS) + "bad,C1CC\n"


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".sdf", ".sdf.gz"])
def test_every_format_reads_back_as_what_was_written(tmp_path, predict, two_targets, suffix):
    output = tmp_path / f"out{suffix}"
    assert predict("-i", save(tmp_path, TABLE), "-o", output, "--atoms").code == 0
    names, found = read(output)
    records = [dict(zip(names, row.cells, strict=True)) for row in found]
    assert [record["=id"] for record in records] == [*TEXTS, "bad"]
    mean = two_targets.model.predict("CCO").mean[0, 1]
    assert float(records[0]["b_mean"]) == pytest.approx(mean, rel=1e-4)
    assert (records[-1]["b_mean"] or None, records[-1]["error"]) == (None, "invalid_smiles")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_header_alone_gives_a_header_alone(tmp_path, predict, suffix):
    predict("-i", save(tmp_path, "id,smiles\n"), "-o", tmp_path / f"out{suffix}")
    names, rows = read(tmp_path / f"out{suffix}")
    assert (names[:3], rows) == (["id", "smiles", "a_mean"], [])


def test_text_in_a_workbook_is_never_a_formula_link_or_number(tmp_path, predict):
    predict("-i", save(tmp_path, TABLE), "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert (sheet["C1"].value, sheet["C2"].data_type) == ("a_mean", "n")


def test_a_workbooks_own_values_stay_what_they_were(tmp_path, predict):
    cells = ["CCO", 7, 0.1, True, datetime.datetime(2024, 1, 2, 3, 4), None, "007"]
    source = save_workbook(tmp_path, Data=[["smiles", *"cdefgh"], cells])
    predict("-i", source, "-o", tmp_path / "out.xlsx")
    _, written = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert list(written[: len(cells)]) == cells


def test_what_a_workbook_cannot_hold_is_refused_and_not_cut(tmp_path, predict, monkeypatch):
    output = tmp_path / "out.xlsx"
    done = predict("-i", save(tmp_path, f"smiles,note\nCCO,{'x' * 40_000}\n"), "-o", output)
    assert "Row 2, column 2 does not fit" in done.err
    monkeypatch.setattr(WorkbookWriter, "most_rows", 3)
    assert "can hold 3 rows" in predict("-i", save(tmp_path, TABLE), "-o", output).err
    assert not output.exists()


def test_parquet_columns_keep_their_types(tmp_path, predict):
    source = pa.table(
        {
            "smiles": pa.array(["CCO", None]).dictionary_encode(),
            "id": pa.array([2**64 - 1, None], pa.uint64()),
            "single": pa.array([0.1, 3], pa.float32()),
            "exact": [decimal.Decimal("1.10"), None],
            "when": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "took": pa.array([1_500, None], pa.duration("ns")),
            "bits": [[1, 2], []],
            "raw": [b"\xff", None],
            "nested": [{"x": 1}, None],
        }
    )
    pq.write_table(source, tmp_path / "in.parquet")
    for name in ("out.parquet", "out.csv", "out.jsonl", "out.xlsx", "out.sdf"):
        assert predict("-i", tmp_path / "in.parquet", "-o", tmp_path / name).code == 0
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(source.column_names).equals(pq.read_table(tmp_path / "in.parquet"))
    assert (written["a_mean"].type, written["a_mean"].null_count) == (pa.float64(), 1)
    row = read_csv(tmp_path / "out.csv")[0]
    assert (row["id"], row["single"], row["exact"]) == (str(2**64 - 1), "0.1", "1.10")


def test_blank_and_repeated_names_lose_no_cell(tmp_path, predict):
    source = save(tmp_path, ",smiles,x,x\n0,CCO,1,2\n")
    assert predict("-i", source).out.startswith(",smiles,x,x,a_mean")
    predict("-i", source, "-o", tmp_path / "out.jsonl")
    cells = json.loads((tmp_path / "out.jsonl").read_text())["input"]
    assert cells == {"column_1": "0", "smiles": "CCO", "x": "1", "x_4": "2"}


@pytest.mark.parametrize("v3000", [False, True])
def test_sdf_atom_values_follow_the_records_own_order(tmp_path, predict, two_targets, v3000):
    smiles = f"Cl.NCC{ASPIRIN}"
    mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
    order = random.Random(0).sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
    record = sdf_record(Chem.RenumberAtoms(mol, order), "salt", v3000, ID="007")
    predict("-i", save(tmp_path, record, "in.sdf"), "-o", tmp_path / "out.sdf")
    assert (tmp_path / "out.sdf").read_text().startswith(record.removesuffix("$$$$\n"))

    (written,) = Chem.SDMolSupplier(tmp_path / "out.sdf", removeHs=False)
    name = "b_atom_epistemic_share"
    found = {
        order[atom.GetIdx()]: atom.GetDoubleProp(name)
        for atom in written.GetAtoms()
        if atom.HasProp(name)
    }
    expected = two_targets.model.predict(smiles).atoms(0)
    assert sorted(found) == expected.index.tolist()
    shares = [found[index] for index in expected.index]
    np.testing.assert_allclose(shares, expected.epistemic_share[:, 1], rtol=1e-4, atol=1e-5)


def test_a_row_is_drawn_in_its_smiles_order_and_its_text_cannot_end_the_record(
    tmp_path, predict, two_targets
):
    smiles = "[Na+].[O-]C(=O)[C@H](C)/C=C/Cl"
    source = save(tmp_path, f'Compound ID,smiles,note\n007,{smiles},"a\n\n$$$$\n> <b>"\n8,C1CC,\n')
    predict("-i", source, "-o", tmp_path / "out.sdf")
    drawn, refused = Chem.SDMolSupplier(tmp_path / "out.sdf")
    assert (drawn.GetProp("_Name"), Chem.MolToSmiles(drawn)) == ("007", Chem.CanonSmiles(smiles))
    assert drawn.GetProp("note").split() == ["a", "$$$$", ">", "<b>"]
    means = [atom.GetDoubleProp("a_atom_mean") for atom in list(drawn.GetAtoms())[1:]]
    np.testing.assert_allclose(means, two_targets.model.predict(smiles).atoms(0).mean[:, 0], 1e-4)
    assert (refused.GetNumAtoms(), refused.GetProp("error")) == (0, "invalid_smiles")


def test_a_record_that_cannot_be_read_is_copied_with_its_reason(tmp_path, predict):
    garbled = "title\n\n\nnot a connection table\nM  END\n> <ID>\nb\n\n$$$$\n"
    source = save(tmp_path, garbled + sdf_record("CCO", ID="c"), "in.sdf")
    predict("-i", source, "-o", tmp_path / "out.sdf")
    first, second, _ = (tmp_path / "out.sdf").read_text().split("$$$$\n")
    assert first.startswith(garbled.removesuffix("$$$$\n"))
    assert "<error>\ninvalid_smiles\n" in first
    assert "<a_mean>" in second and "<a_mean>" not in first
