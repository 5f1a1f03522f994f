import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from diabcore.data.meaning.described import apply_meaning
from diabcore.data.reading.table import read_cells
from diabcore.errors import InputError
from diabcore.views.reading import describe, preview_sheet

NAMES = st.sampled_from(["", " ", "age", "Age", "bmi", "sex", "date", "<b>x</b>", "=A1", "年齢", "a,b", "1"])
CELLS = st.text(max_size=4) | st.sampled_from(
    [
        *("", " ", "NA", "?", "unknown", "0", "1", "-1", "61", "7,5", "1,250", "1.250", "inf", "1e999", "1e300"),
        *("<5", "<", "5 kg", "%", "yes", "N", "total", "*a_b*", "=1+1", "да", "٣", "²", "007", "43357"),
        *("01/02/03", "31/02/2018", "14/09/2018", "2018-09-14 25:61", "0000-00-00", "may may 1", "12-11-10"),
    ]
)


@st.composite
def tables(draw):
    width = draw(st.integers(1, 5))
    rows = [draw(st.lists(NAMES, min_size=width, max_size=width))]
    rows += draw(st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=5))
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    return text.getvalue()


@pytest.mark.filterwarnings("error")
@given(tables(), st.sampled_from([None, "number", "category", "ordinal", "date", "text"]))
def test_any_table_is_typed_and_described_or_refused_in_words(read, text, kind):
    try:
        names = list(read(text).frame)
    except InputError as error:
        assert error.__cause__ is None
        return
    table = read(text, columns={names[0]: {"kind": kind}})
    assert table.frame.columns.is_unique and table.frame.index.equals(pd.RangeIndex(len(table.frame)))
    assert {str(dtype) for dtype in table.frame.dtypes} <= {"float64", "category", "datetime64[us]", "str"}
    assert not table.frame.select_dtypes(float).abs().eq(float("inf")).any(axis=None)
    assert len(read_cells(table.source, table.options).frame) == len(table.frame)
    described = apply_meaning(table, {})
    assert preview_sheet(described).frame.shape == table.frame.shape
    assert describe(table.source).startswith("Text separated by")


@given(st.binary(max_size=200))
def test_any_bytes_are_read_or_refused_in_words(read, content):
    try:
        assert len(read(content).frame)
    except InputError as error:
        assert str(error).endswith(".")


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8), st.sampled_from(".,"))
def test_numbers_come_back_exactly_with_either_decimal_mark(read, values, mark):
    rows = "".join(f"0{mark}5;{repr(value).replace('.', mark)}\n" for value in values)
    assert_array_equal(read("a;x\n" + rows).frame["x"], values)


@given(
    st.lists(st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2099").date()), min_size=1, max_size=6),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d %b %Y", "%B %d, %Y"]),
)
def test_dates_are_right_or_asked_about(column, dates, spelling):
    table = column(*(date.strftime(spelling) for date in dates))
    if table.questions:
        assert "/" in spelling and max(date.day for date in dates) <= 12
    else:
        assert table.frame["x"].dt.date.tolist() == dates


def test_subtotals_between_groups_are_not_patients(read):
    rows = ["ward,age,sbp", "Oak,50,120", "Oak,60,130", "Oak Total,110,250", "Elm,70,140", "Elm,40,150"]
    table = read("\n".join([*rows, "Average Elm,55,145", "Total hip unit,45,160", "Ash,65,110"]))
    assert table.frame.sbp.tolist() == [120, 130, 140, 150, 160, 110]
