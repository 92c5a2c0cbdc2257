import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables import open_table
from tests.files.samples import ASPIRIN, read, save, sdf_record

HEADER = ["id", "smiles", "note"]
ROWS = [["000123", "CCO", "café"], ["1e5", ASPIRIN, "1,2;3 µM"], ["7", "c1ccccc1", ""]]


def table_text(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = table_text()
SAVED_OTHERWISE = {
    "semicolons": table_text(delimiter=";"),
    "tabs": table_text(delimiter="\t"),
    "bars": table_text(delimiter="|"),
    "all quoted": table_text(quoting=csv.QUOTE_ALL),
    "spaces after commas": table_text(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "spaces around commas": table_text(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "windows": "\ufeff" + table_text(lineterminator="\r\n"),
    "old mac": table_text(lineterminator="\r"),
    "no final newline": CLEAN.rstrip(),
    "separator line": "sep=;\n" + table_text(delimiter=";"),
    "title": "Batch 7, second run,,\n,,\n" + CLEAN,
    "title that mentions the column": "SMILES\n\n" + CLEAN,
    "title in part quoted": '"Project X" results\n' + CLEAN,
    "commas in a title above semicolons": "a, b, c, d, e\n" + table_text(delimiter=";"),
    "export details": "Format,SMILES\nRows,3\nSolvent,CO\n" + CLEAN,
    "group names": "Compound,,Other\n" + CLEAN,
    "many comments": "# SMILES, exported\n" * 150 + CLEAN,
    "empty rows": CLEAN.replace("\n7", "\n\n,,\n   \n7") + ",,\n\n",
    "short last row": CLEAN.replace("c1ccccc1,\n", "c1ccccc1\n"),
}


@pytest.mark.parametrize("text", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    names, rows = read(save(tmp_path, text))
    assert names == HEADER
    assert [row.cells for row in rows] == ROWS
    assert [row.smiles for row in rows] == ["CCO", ASPIRIN, "c1ccccc1"]


@pytest.mark.parametrize("name", ["DATA.CSV", "data.csv.gz", "data.txt", "data"])
def test_the_name_does_not_change_a_text_table(tmp_path, name):
    assert [row.cells for row in read(save(tmp_path, CLEAN, name))[1]] == ROWS


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    notes=st.lists(st.text(",;\t|\"\r\n 'aé=<", max_size=8), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
)
def test_any_text_beside_the_structures_comes_through(tmp_path_factory, notes, separator):
    rows = [[note, ASPIRIN, note] for note in notes]
    text = table_text([HEADER, *rows], delimiter=separator, lineterminator="\r\n")
    assert [row.cells for row in read(save(tmp_path_factory.mktemp("t"), text))[1]] == rows


def test_quotes_that_only_begin_a_cell_are_part_of_its_text(tmp_path):
    _, rows = read(save(tmp_path, 'smiles\tnote\nCCO\t"dry" lot\nCCN\t5" tube\n'))
    assert [row.cells for row in rows] == [["CCO", '"dry" lot'], ["CCN", '5" tube']]


@pytest.mark.parametrize("more", [0, 200])
@pytest.mark.parametrize("last", ["z", '"z"'])
def test_a_quote_that_is_never_closed_costs_no_row(tmp_path, more, last):
    text = '"Title\nsmiles,note\nCCO,"open\n' + "CCC,\n" * more + f"CCN,{last}\n"
    _, rows = read(save(tmp_path, text))
    assert [row.cells for row in rows] == [["CCO", '"open'], *[["CCC", ""]] * more, ["CCN", "z"]]
    assert [row.line for row in rows] == list(range(3, more + 5))


def test_long_cells_of_many_lines_are_not_taken_for_rows(tmp_path):
    rows = [[smiles, sdf_record("C" * 18)] for smiles in ("CCO", "CCN", "CCC")]
    names, found = read(save(tmp_path, table_text([["mol", "drawing"], *rows])))
    assert (names, [row.cells for row in found]) == (["mol", "drawing"], rows)


def test_rows_know_their_line_in_the_file(tmp_path):
    _, rows = read(save(tmp_path, 'Title\n\nsmiles,note\nCCO,"two\nlines"\n\nCCN,\n'))
    assert [row.line for row in rows] == [4, 7]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Canonical_SMILES,SMILES source\nCCO,a book\n", ["CCO"]),
        ("compound,assay type,mol\nethanol,B,CCO\nethylamine,F,CCN\n", ["CCO", "CCN"]),
        ("smiles,solvent\nCCCl,CCO\n", ["CCCl"]),
        ("id,smiles\na,not_a_smiles\nb,\n", ["not_a_smiles", ""]),
        ("id,smiles\na,not_a_smiles\nb,CCO\n", ["not_a_smiles", "CCO"]),
        ("smiles\nCCCC Cl\nCCO |$;;$|\n", ["CCCC Cl", "CCO |$;;$|"]),
        ("id,smiles\n", []),
        ("CCO,1.5\nCCN,2\n", ["CCO", "CCN"]),
        ("C1CC\nCCO\nCCN\n", ["C1CC", "CCO", "CCN"]),
        ("oops,1.5\nCCO,2\nCCN,3\n", ["oops", "CCO", "CCN"]),
        ("CCO |$;;$|\nCCN\n", ["CCO |$;;$|", "CCN"]),
        ("Structure,0,1\nCCO,1,0\n", ["CCO"]),
        ("C\nCO\n", ["C", "CO"]),
    ],
)
def test_the_structure_column_is_found_and_no_row_is_lost(tmp_path, text, expected):
    assert [row.smiles for row in read(save(tmp_path, text))[1]] == expected


def test_two_structure_columns_are_listed_and_either_can_be_chosen(tmp_path):
    path = save(tmp_path, "id,Reactant SMILES,Product SMILES\n1,CCO,CC=O\n")
    with pytest.raises(InvalidRequest, match=r"'Reactant SMILES', 'Product SMILES'.*-s"):
        read(path)
    assert read(path, smiles_column="product_smiles")[1][0].smiles == "CC=O"


@pytest.mark.parametrize(
    ("text", "names", "cells"),
    [
        ("CCO ethyl alcohol\nCCN\n", ["smiles", "name"], [["CCO", "ethyl alcohol"], ["CCN", ""]]),
        ("# by hand\nCCO\t007\n", ["smiles", "name"], [["CCO", "007"]]),
        ("CCO |$;;$| a,b\n", ["smiles", "name"], [["CCO |$;;$|", "a,b"]]),
        ("SMILES Name pKa\nCCO a 15.9\n", ["SMILES", "Name", "pKa"], [["CCO", "a", "15.9"]]),
        ("smiles\tmy id\nCCO\ta b\n", ["smiles", "my id"], [["CCO", "a b"]]),
        ("id smiles y\na CCO 1\n", ["id", "smiles", "y"], [["a", "CCO", "1"]]),
        ("smiles\nCCO a\n", ["smiles", "name"], [["CCO", "a"]]),
        ("id\tsmiles\n\tCCO\n", ["id", "smiles"], [["", "CCO"]]),
        ("oops x\nCCO a\nCCN b\n", ["smiles", "name"], [["oops", "x"], ["CCO", "a"], ["CCN", "b"]]),
        ("oops x\n", ["smiles", "name"], [["oops", "x"]]),
    ],
)
def test_smiles_files(tmp_path, text, names, cells):
    found_names, rows = read(save(tmp_path, text, "data.smi"))
    assert (found_names, [row.cells for row in rows]) == (names, cells)


def test_a_row_shifted_by_an_unquoted_comma_is_refused_with_its_text_kept(tmp_path):
    _, (shifted, good) = read(save(tmp_path, "name,smiles\nN,N,CN(C)C\nethanol,CCO\n"))
    assert (shifted.problem.code, shifted.cells) == ("extra_cells", ["N", "N,CN(C)C"])
    assert good.problem is None

    _, rows = read(save(tmp_path, "name,smiles,note\nN,N,CN(C)C,\nethanol,CCO,dry,\n"))
    assert [row.problem and row.problem.code for row in rows] == ["extra_cells", None]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "no rows"),
        (b"name,mass\nethanol,46\n", "a.csv", "No column holds SMILES.*'name', 'mass'"),
        (b"smiles,smiles\nCCO,CCN\n", "a.csv", "Several columns"),
        ("smiles,units\nCCO,µM\n".encode("cp1252"), "a.csv", "not UTF-8.*line 2.*CSV UTF-8"),
        (gzip.compress(b"smiles\n" + b"CCO\n" * 9000)[:-9], "a.csv.gz", "cut short"),
        ("smiles\nCCO\n".encode("utf-16"), "a.txt", "not UTF-8"),
        (b"smiles\nCCO\n", "a.csv.gz", "damaged"),
        (b"smiles\nCCO\n", "a.xlsx", "not an xlsx"),
        (b"smiles\nCCO\n", "a.parquet", "not a Parquet"),
        (b"smiles\nCCO\n", "a.sdf", "no SDF records"),
        (sdf_record("CCO").encode(), "a.txt", "End its name in .sdf"),
        (b"smiles\nCCO\n", "a.xls", "Save it as"),
    ],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, content, name, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidRequest, match=message), open_table(tmp_path / name):
        pass


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(InvalidRequest, match=r"absent\.csv: No such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InvalidRequest, match="folder"):
        read(tmp_path)


def test_identifiers_that_look_like_comments_do_not_make_the_file_be_read_whole(tmp_path):
    path = save(tmp_path, "id,smiles\n" + "#1,CCO\n" * 50_000)
    with open_table(path) as table:
        assert table.fraction_read() < 0.1
        assert sum(row.smiles == "CCO" for row in table.rows) == 50_000
