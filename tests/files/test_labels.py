import hashlib
import math

import numpy as np
import pytest

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.labels import LabelColumn, LabelledData, read_labelled, summarize
from tests.files.samples import save, save_workbook, sdf_record


def column(folder, cells, separator=";", header="y", **options):
    lines = [f'{"C" * size}{separator}"{cell}"' for size, cell in enumerate(cells, start=1)]
    path = save(folder, "\n".join([f"smiles{separator}{header}", *lines]))
    return read_labelled(path, [header], **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", " -2 ", "+3e-2", ".5", "4.", "1E3"], [1.5, -2, 0.03, 0.5, 4, 1000]),
        (["1,5", "-0,123", "1,234", "1.000", "1.234,5"], [1.5, -0.123, 1.234, 1000, 1234.5]),
        (["0.5", "1,234", "1.234", "12,345.6"], [0.5, 1234, 1.234, 12345.6]),
        (["10\u00a0000", "10'000", "\u22121.5", "\uff11\uff12"], [10000, 10000, -1.5, 12]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, cells, values):
    assert column(tmp_path, cells).values[:, 0].tolist() == values


def test_three_decimals_are_decimals_in_a_file_with_commas_between_cells(tmp_path):
    assert column(tmp_path, ["1.234", "20"], ",").values[:, 0].tolist() == [1.234, 20]


def test_another_column_can_settle_the_decimal_mark(tmp_path):
    path = save(tmp_path, "smiles;mass;y\nCCO;46,07;1,234\nCCN;45,08;10.000\n")
    assert read_labelled(path, ["y"]).values[:, 0].tolist() == [1.234, 10000]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        *((text, "not a number") for text in ["inactive", "1-2", "5 nM", "inf", "10³", "1_0", "<"]),
        ("1e999", "too large"),
        ("1,234", "thousands separator"),
        ("10.000", "thousands separator"),
    ],
)
def test_any_other_text_is_an_error_that_names_its_line(tmp_path, cell, cause):
    with pytest.raises(InvalidRequest, match=f"Line 3 has '{cell}' in column 'y'.*{cause}"):
        column(tmp_path, ["7", cell])


def test_two_decimal_marks_in_a_column_are_refused(tmp_path):
    with pytest.raises(InvalidRequest, match=r"Line 3 has '1,2'.*line 2 has '0\.5'"):
        column(tmp_path, ["0.5", "1,2"])


def test_an_unquoted_decimal_comma_is_not_read_as_a_whole_number(tmp_path):
    with pytest.raises(InvalidRequest, match=r"Line 3 .* 3 cells"):
        read_labelled(save(tmp_path, "smiles,y\nCCO,1\nCCN,2,5\n"), ["y"])


def test_bounds(tmp_path):
    data = column(tmp_path, ["<0.1", "> 100", "≤-2", ">=3", "=4"])
    assert data.values[:, 0].tolist() == [0.1, 100, -2, 3, 4]
    assert data.bounds[:, 0].tolist() == [-1, 1, -1, 1, 0]


def test_values_are_missing_per_target_and_every_skipped_row_is_accounted_for(tmp_path):
    text = (
        "SMILES,A,B,Set\n,s,m,\nCCO,1,NA,Train\nOCC,n.d.,<2,test\nCCC,,N/A,train\n"
        "C1CC,1,2,train\nCCN,1,2,\nCCF,3,4, validation\n"
    )
    path = save(tmp_path, text)
    data = read_labelled(path, ["a", "b"], splits_column="set", units=["s", "m"])
    assert data.smiles == ["CCO", "OCC", "CCF"]
    np.testing.assert_array_equal(data.values, [[1, np.nan], [np.nan, 2], [3, 4]])
    assert data.targets == (LabelColumn("a", "s"), LabelColumn("b", "m"))
    assert data.splits.tolist() == ["train", "test", "val"]
    assert data.lines.tolist() == [3, 4, 8]
    assert data.sha256 == hashlib.sha256(text.encode()).hexdigest()
    reasons = [(row.line, row.reason) for row in data.skipped]
    assert reasons == [(2, "empty"), (5, "no_label"), (6, "invalid_smiles"), (7, "no_split")]

    summary = summarize(data)
    assert "Using 3 of 7 rows" in summary
    assert "Skipped 1 (invalid_smiles), line 6" in summary
    assert "b: 2 values from 2 to 4 m; 1 missing; bounds: 1 <, 0 >" in summary
    assert "Duplicates: 1 " in summary
    assert "both in and out of test: 1" in summary


def test_a_workbook_and_an_sdf_give_labels_too(tmp_path):
    book = save_workbook(tmp_path, Data=[["smiles", "y"], ["CCO", 1.234], ["CCN", "<0,1"]])
    sdf = save(tmp_path, sdf_record("CCO", y=1.234) + sdf_record("CCN", y="<0.1"), "a.sdf")
    for data in (read_labelled(book, ["y"]), read_labelled(sdf, ["y"])):
        assert data.smiles == ["CCO", "CCN"]
        assert (data.values.tolist(), data.bounds.tolist()) == ([[1.234], [0.1]], [[0], [-1]])


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        (None, {}, "--target-columns: 'smiles', 'y', 'z'"),
        (["x"], {}, "no column 'x'.*'y', 'z'"),
        (["y", "Y"], {}, "twice"),
        (["y"], {"units": ["nM", "nM"]}, "--units"),
        (["y"], {"splits_column": "z"}, "Line 2 has '2'.*train, val or test"),
        (["y"], {"relation_column": "z"}, "Line 2 has '2'.*not one of"),
        (["y", "z"], {"relation_column": "z"}, "one target"),
        (["y"], {"where": ["z"]}, "COL=VALUE"),
        (["y"], {"where": ["z=3"]}, "No row has '3'.*'2'"),
        (["y"], {"where": ["z=2", "y=0"]}, "no usable rows"),
        (["y"], {"transform": "log10"}, "Line 3 has 0 .*no logarithm"),
        (["y"], {"transform": "p"}, "no units.*--units"),
        (["y"], {"transform": "p", "units": ["%"]}, "molar.*'%'"),
    ],
)
def test_mistaken_flags_get_their_cause(tmp_path, targets, options, message):
    with pytest.raises(InvalidRequest, match=message):
        read_labelled(save(tmp_path, "smiles,y,z\nCCO,1,2\nCCN,0,5\n"), targets, **options)


EXPORT = """Smiles;Standard Type;Standard Relation;Standard Value;Standard Units
CCO;Ki;'=';100.0;nM
CCN;Ki;'>';10.0;uM
CCC;Ki;'<=';1.0;nM
CCF;Inhibition;'=';-3.0;%
CCS;IC50;;1000.0;nM
CCI;Ki;;;
"""


def export(folder, *where, **options):
    return read_labelled(save(folder, EXPORT), ["Standard Value"], where=where, **options)


def test_mixed_endpoints_and_units_are_refused_by_name(tmp_path):
    with pytest.raises(InvalidRequest, match=r"3 Ki, 1 Inhibition.*3 nM, 1 uM, 1 %.*--where .*=Ki"):
        export(tmp_path)
    with pytest.raises(InvalidRequest, match=r"mixes endpoints .*2 Ki, 1 IC50"):
        export(tmp_path, "Standard Units=nM")
    with pytest.raises(InvalidRequest, match=r"mixes units .*--transform p"):
        export(tmp_path, "Standard Type=Ki", transform="log10")


def test_p_converts_each_rows_units_and_flips_its_bound(tmp_path):
    data = export(tmp_path, "standard type=ki", "Standard Type=IC50", transform="p")
    np.testing.assert_allclose(data.values[:, 0], [7, 5, 9, 6])
    assert data.bounds[:, 0].tolist() == [0, -1, 1, 0]
    assert data.targets == (LabelColumn("Standard Value", "-log10(mol/L)", "p", "nM"),)


def test_log10_keeps_bounds_and_takes_the_files_units(tmp_path):
    where = ["Standard Type=Ki", "Standard Units=nM"]
    data = export(tmp_path, *where, transform="log10", relation_column="Standard Relation")
    assert (data.values[:, 0].tolist(), data.bounds[:, 0].tolist()) == ([2, 0], [0, -1])
    assert data.targets[0].units == "log10(nM)"
    assert export(tmp_path, *where, "Standard Relation==").smiles == ["CCO"]
    with pytest.raises(InvalidRequest, match="in nM, but µM was expected"):
        export(tmp_path, *where, units=["µM"])


@pytest.mark.parametrize(
    ("header", "units"), [("IC50", ["µM"]), ("IC50 (uM)", None), ("IC50_µM", ["nM"])]
)
def test_p_takes_units_from_the_header_before_the_flag(tmp_path, header, units):
    data = column(tmp_path, ["20"], header=header, units=units, transform="p")
    assert data.values[0, 0] == pytest.approx(-math.log10(20e-6))


def test_plain_relation_and_units_columns_beside_the_target_are_used(tmp_path):
    path = save(tmp_path, "smiles,relation,Ki,units\nCCO,>,1,mM\nCCN,<,>2,mM\n")
    data = read_labelled(path, ["Ki"], where=["smiles=CCO"])
    assert (data.bounds.tolist(), data.targets[0].units) == ([[1]], "mM")
    with pytest.raises(InvalidRequest, match="Line 3 has opposite bounds"):
        read_labelled(path, ["Ki"])


def test_take_picks_every_array_alike():
    splits = ["train", "val", "test"]
    data = LabelledData.from_arrays(list("CNO"), [1, 2, 3], ["y"], bounds=[0, 1, -1], splits=splits)
    taken = data.take([2, 0])
    assert (taken.smiles, taken.splits.tolist()) == (["O", "C"], ["test", "train"])
    assert (taken.values.tolist(), taken.bounds.tolist()) == ([[3], [1]], [[-1], [0]])
    assert data.take(data.splits == "val").lines.tolist() == [2]
    assert len(data.take([])) == 0


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("Ki Modifier,Ki", "Ki"),
        ("Ki relation,Ki (nM)", "Ki (nM)"),
        ("ki_qualifier,Ki_nM", "Ki_nM"),
        ("standard_relation,standard_value", "standard_value"),
        ("Sign,Ki", "Ki"),
    ],
)
def test_a_relation_column_is_known_by_its_name(tmp_path, header, target):
    data = read_labelled(save(tmp_path, f"smiles,{header}\nCCO,>,5\nCCN,,2\n"), [target])
    assert data.bounds[:, 0].tolist() == [1, 0]
    assert "Warning" not in summarize(data)


def test_a_relation_between_two_numbers_is_given_to_neither_unasked(tmp_path):
    path = save(tmp_path, "smiles,IC50,relation,logD\nCCO,5,>,1\nCCN,2,=,2\n")
    data = read_labelled(path, ["IC50", "logD"])
    assert not data.bounds.any()
    assert "column 'relation' has < or > in 1 of these rows, and was not used" in summarize(data)
    assert read_labelled(path, ["IC50"], relation_column="relation").bounds.tolist() == [[1], [0]]


def test_the_summary_shows_how_a_thousands_separator_was_read(tmp_path):
    summary = summarize(column(tmp_path, ["1,5", "1.234"]))
    assert "Line 3 has '1.234' in column 'y', which was read as 1234." in summary


def test_a_row_of_units_under_the_header_gives_the_units(tmp_path):
    path = save(tmp_path, "smiles,Ki\n,[mM]\nCCO,10\n")
    assert read_labelled(path, ["Ki"], transform="p").values.tolist() == [[2]]
    with pytest.raises(InvalidRequest, match="in mM, but nM was expected"):
        read_labelled(path, ["Ki"], units=["nM"])
