import datetime
import random

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from rdkit import Chem

from atomunc_core.errors import InvalidRequest
from tests.files.samples import ASPIRIN, read, save, save_workbook, sdf_record


def test_a_workbook_keeps_its_values_and_row_numbers(tmp_path):
    day = datetime.date(2024, 1, 2)
    rows = [
        ["Results"],
        [],
        ["id", "SMILES", "made"],
        [123, "CCO", day],
        [],
        ["007", "CCN", None, 1],
    ]
    path = save_workbook(tmp_path, Notes=[["Read me"]], Data=rows)
    book = openpyxl.load_workbook(path)
    book["Data"]["A4"].number_format = "000000"
    book.save(path)

    names, found = read(path)
    assert names == ["id", "SMILES", "made", ""]
    assert [row.cells for row in found] == [["000123", "CCO", day, None], ["007", "CCN", None, 1]]
    assert [row.line for row in found] == [4, 6]


def test_two_sheets_of_structures_need_a_choice(tmp_path):
    path = save_workbook(tmp_path, May=[["smiles"], ["CCO"]], June=[["smiles"], ["CCN"]])
    with pytest.raises(InvalidRequest, match=r"'May', 'June'.*--sheet"):
        read(path)
    with pytest.raises(InvalidRequest, match="no sheet 'July'"):
        read(path, sheet="July")
    assert read(path, sheet="june")[1][0].smiles == "CCN"


def test_parquet_rows_come_in_order_across_row_groups(tmp_path):
    smiles = ["C" * (1 + index % 7) for index in range(5000)] + [None]
    table = pa.table({"n": range(len(smiles)), "smiles": smiles})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=700)
    _, rows = read(tmp_path / "a.parquet")
    assert [tuple(row.cells) for row in rows] == list(enumerate(smiles))
    assert rows[-1].smiles == ""


@pytest.mark.parametrize("v3000", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_sdf_gives_structures_titles_and_the_fields_of_every_record(tmp_path, v3000, line_end):
    structures = ["C[C@H](N)/C=C/Cl", "CC(=O)[O-].[Na+]"]
    text = sdf_record(structures[0], "", v3000, ID="007", IC50=">10")
    text += sdf_record(structures[1], "salt", v3000, note="two\nlines")
    names, rows = read(save(tmp_path, text.replace("\n", line_end), "a.sdf.gz"))
    assert names == ["smiles", "name", "ID", "IC50", "note"]
    assert [row.cells[1:] for row in rows] == [
        ["", "007", ">10", ""],
        ["salt", "", "", "two\nlines"],
    ]
    assert [Chem.CanonSmiles(row.smiles) for row in rows] == list(map(Chem.CanonSmiles, structures))


def test_sdf_survives_editing_by_hand(tmp_path):
    trimmed = sdf_record("CCO").lstrip("\n")
    text = trimmed + "\n\n" + sdf_record("CCN", "b", ID=2).removesuffix("\n\n$$$$\n")
    _, rows = read(save(tmp_path, text, "a.sdf"))
    assert [row.cells for row in rows] == [["CCO", "", ""], ["CCN", "b", "2"]]


def test_the_drawing_is_scored_unless_a_field_is_chosen(tmp_path):
    path = save(tmp_path, sdf_record("CCO", "a", SMILES="CCN", Name="b"), "a.sdf")
    names, (row,) = read(path)
    assert (names, row.smiles) == (["molblock_smiles", "molblock_name", "SMILES", "Name"], "CCO")
    assert read(path, smiles_column="SMILES")[1][0].smiles == "CCN"


def test_a_bad_record_keeps_its_fields_and_costs_no_other(tmp_path):
    pentavalent = sdf_record("FS(F)(F)(F)(F)F", ID="a").replace(" S  ", " C  ")
    garbled = "title\nnot a connection table\nM  END\n> <ID>\nb\n\n$$$$\n"
    text = pentavalent + garbled + sdf_record("C" * 501, ID="c") + sdf_record("CCO", ID="d")
    _, rows = read(save(tmp_path, text, "a.sdf"))
    assert [row.cells[2] for row in rows] == list("abcd")
    codes = [row.problem and row.problem.code for row in rows]
    assert codes == ["invalid_smiles", "invalid_smiles", "too_large", None]
    assert "valence" in rows[0].problem.message


@pytest.mark.parametrize("smiles", [ASPIRIN, "[2H]OC(F)Cl", "[H]/N=C(/C)OC", "N=C(C)OC", "[H][H]"])
def test_each_smiles_atom_is_traced_to_its_place_in_a_shuffled_record(tmp_path, smiles):
    mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
    mol = Chem.RenumberAtoms(mol, random.Random(0).sample(range(n := mol.GetNumAtoms()), n))
    _, (row,) = read(save(tmp_path, sdf_record(mol), "a.sdf"))
    scored, places = Chem.MolFromSmiles(row.smiles), row.record_atoms
    symbols = [mol.GetAtomWithIdx(place).GetSymbol() for place in places]
    assert symbols == [atom.GetSymbol() for atom in scored.GetAtoms()]
    for bond in scored.GetBonds():
        assert mol.GetBondBetweenAtoms(places[bond.GetBeginAtomIdx()], places[bond.GetEndAtomIdx()])


ETHANOL = sdf_record("CCO", ID="a")


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        (ETHANOL.replace("M  END", "A    1\nOMe\nM  END"), "query_structure", "labelled 'OMe'"),
        (
            ETHANOL.replace("M  END", "M  STY  1   1 SRU\nM  SAL   1  1   2\nM  END"),
            "query_structure",
            "polymer",
        ),
        (ETHANOL.removesuffix("$$$$\n") + sdf_record("CCN"), "invalid_smiles", "several molecules"),
    ],
    ids=["abbreviation", "polymer", "two in one"],
)
def test_a_record_that_says_more_than_its_atoms_is_not_scored_as_them(tmp_path, text, code, cause):
    _, (row,) = read(save(tmp_path, text, "a.sdf"))
    assert row.problem.code == code
    assert cause in row.problem.message


def test_a_label_that_only_repeats_its_atom_is_harmless(tmp_path):
    text = ETHANOL.replace("M  END", "A    1\nH3C\nA    3\nOH\nM  END")
    assert read(save(tmp_path, text, "a.sdf"))[1][0].smiles == "CCO"


def test_fields_need_no_empty_line_between_them(tmp_path):
    text = ETHANOL.replace("a\n\n", "a\n \n> <empty>\n> <Ki>\n>10\n")
    names, (row,) = read(save(tmp_path, text, "a.sdf"))
    assert (names[2:], row.cells[2:]) == (["ID", "empty", "Ki"], ["a", "", ">10"])


def test_a_formula_gives_its_result_or_failing_that_its_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "computed.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["smiles", "y"])
        sheet.write(1, 0, "CCO")
        sheet.write_formula(1, 1, "=1+1", value=2)
    assert read(tmp_path / "computed.xlsx")[1][0].cells == ["CCO", 2]

    path = save_workbook(tmp_path, Data=[["smiles", "y"], ["CCN", 1], [], ["CCO", "=1+1"]])
    assert [row.cells for row in read(path)[1]] == [["CCN", 1], ["CCO", "=1+1"]]
