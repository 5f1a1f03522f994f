import datetime
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from diabcore.data.reading import limits
from diabcore.errors import InputError

CODED = pd.DataFrame(
    {
        "age": [61.0, 888888, 55, 70],
        "grade": [3.0, 1, 2, 1],
        "visit": [datetime.date(2018, 9, day) for day in (1, 2, 3, 4)],
    }
)
GRADES = {"grade": {1: "slight", 2: "marked", 3: "grave"}}


def workbook(**sheets):
    """Each sheet is a dict of rows, by the cell at which they start."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy", "in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for start, row in rows.items():
                sheet.write_row(start, row)
    return content.getvalue()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    labels = {"column_labels": {"age": "Age at entry"}}
    pyreadstat.write_sav(
        CODED,
        folder / "a.sav",
        variable_value_labels=GRADES,
        missing_ranges={"age": [888888]},
        variable_measure={"grade": "ordinal"},
        **labels,
    )
    pyreadstat.write_dta(CODED, folder / "a.dta", variable_value_labels=GRADES, **labels)
    pyreadstat.write_xport(CODED, folder / "a.xpt", **labels)
    CODED.to_parquet(folder / "a.parquet")
    rows = {f"A{i}": row for i, row in enumerate([list(CODED), *CODED.to_numpy().tolist()], 1)}
    return {"a.xlsx": workbook(data=rows)} | {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.xpt", "a.parquet", "a.xlsx"])
def test_every_format_is_known_by_its_content_and_keeps_numbers_and_dates(read, files, name):
    frame = read(files[name], "misnamed.csv").frame
    assert frame["age"].iloc[[0, 2, 3]].tolist() == [61, 55, 70]
    assert frame["visit"].dt.day.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_labels_are_applied_in_the_order_of_their_codes(read, files, name):
    table = read(files[name], name)
    assert table.frame["grade"].tolist() == ["grave", "slight", "marked", "slight"]
    assert list(table.frame["grade"].cat.categories) == ["slight", "marked", "grave"]
    assert table.labels == {"age": "Age at entry"}
    assert read(files[name], name, columns={"grade": {"keep_codes": True}}).frame["grade"][0] == 3


def test_spss_missing_codes_and_ordinal_measures_are_honoured(read, files):
    table = read(files["a.sav"], "a.sav")
    assert_array_equal(table.frame["age"], [61, np.nan, 55, 70])
    assert table.frame["grade"].cat.ordered
    kept = read(files["a.sav"], "a.sav", columns={"age": {"keep_missing_codes": True}})
    assert kept.frame["age"].max() == 888888


def test_a_lone_label_among_measurements_is_asked_about(read, tmp_path):
    ages = pd.DataFrame({"age": [61.0, 55, 70, 99]})
    pyreadstat.write_dta(ages, tmp_path / "a.dta", variable_value_labels={"age": {99: "Refused"}})
    content = (tmp_path / "a.dta").read_bytes()
    (question,) = read(content, "a.dta").questions
    answered = [read(content, "a.dta", columns={"age": way}) for way in question.answers.values()]
    assert [table.frame["age"].max() for table in answered] == [70, 99]
    assert not any(table.questions for table in answered)


def test_parquet_types_become_the_four_of_a_table(read):
    frame = pd.DataFrame(
        {
            "single": np.array([7.1, 8.2], "float32"),
            "whole": pd.array([1, None], "Int64"),
            "endless": [np.inf, 7.5],
            "flag": [True, False],
            "stage": pd.Categorical(["b", "a"], ["b", "a"], ordered=True),
            "seen": pd.to_datetime(["2018-09-03 23:30", None]).tz_localize("Asia/Tokyo"),
        },
        index=[5, 9],
    )
    ours = read(frame.to_parquet(), "a.parquet").frame
    assert list(ours) == list(frame)
    assert_array_equal(ours[["single", "whole", "endless"]], [[7.1, 1, np.nan], [8.2, np.nan, 7.5]])
    assert ours["flag"].tolist() == ["True", "False"]
    assert ours["stage"].cat.ordered and list(ours["stage"].cat.categories) == ["b", "a"]
    assert ours["seen"][0] == pd.Timestamp("2018-09-03 23:30")


def test_the_largest_sheet_is_read_unless_another_is_chosen(read):
    data = {"C2": ["Title"], "C4": ["age", "crp"], "C5": [61, 1.234], "C6": [55, "4,7"], "C7": [70, 0.1 + 0.2]}
    content = workbook(notes={"A1": ["key"], "A2": ["value"]}, data=data)
    table = read(content, "a.xlsx")
    assert table.frame.to_dict("list") == {"age": [61, 55, 70], "crp": [1.234, 4.7, 0.3]}
    assert (table.sheets, table.sheet, table.header_row) == (("notes", "data"), "data", 4)
    assert list(read(content, "a.xlsx", sheet="notes").frame) == ["key"]
    with pytest.raises(InputError, match="no sheet called “gone”"):
        read(content, "a.xlsx", sheet="gone")


def test_a_workbooks_numbers_do_not_settle_a_doubtful_mark_in_its_text(read):
    assert read(workbook(data={"A1": ["a", "b"], "A2": [7.1, "1,250"]}), "a.xlsx").questions


def test_text_that_is_named_xls_is_read_as_text(read):
    assert read("a\tb\n1\t2\n", "export.xls").frame.shape == (1, 2)


def test_a_small_workbook_with_a_far_off_cell_is_refused_unopened(read):
    with pytest.raises(InputError, match="more than the limit"):
        read(workbook(data={"A1": ["a"], "XFD1048576": [1]}), "a.xlsx")


def test_a_small_workbook_that_unpacks_to_something_huge_is_refused(read, files, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_MEGABYTES", 1)
    content = io.BytesIO(files["a.xlsx"])
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 2**21)
    with pytest.raises(InputError, match="unpacks to more"):
        read(content.getvalue(), "a.xlsx")


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.xpt", "a.parquet", "a.xlsx"])
def test_a_file_cut_short_is_refused(read, files, name):
    with pytest.raises(InputError, match="cut short"):
        read(files[name][:-60], name)


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.xpt", "a.parquet", "a.xlsx"])
@given(damage=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused_in_words(read, files, name, damage):
    content = bytearray(files[name])
    for place, byte in damage:
        content[int(place * len(content))] = byte
    try:
        assert len(read(bytes(content), name).frame)
    except InputError as error:
        assert str(error).endswith(".")
