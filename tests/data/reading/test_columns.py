from math import nan

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from diabcore.errors import InputError


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["4,7", "5", "0,435"], [4.7, 5, 0.435]),
        (["4,7", "5.2"], [4.7, 5.2]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1,250", "980.5"], [1250, 980.5]),
        (["1,250", "1,234,567"], [1250, 1234567]),
        (["1.234,5", "2.000", "7,5"], [1234.5, 2000, 7.5]),
        (["1\u00a0234,5", "7"], [1234.5, 7]),
        (["1.250", "980"], [1.25, 980]),
        (["−3.2", "７.１", "1e-3", " 8 ", "٣"], [-3.2, 7.1, 0.001, 8, 3]),
        (["7.1 %", "8%", "6.5"], [7.1, 8, 6.5]),
        (["<5", "12.5", ">300"], [2.5, 12.5, 300]),
        (["61", "?", "/", "-", "n/a", "NA", "#DIV/0!", "unknown", ""], [61, *[nan] * 8]),
        (["0", "1", "NaN"], [0, 1, nan]),
        (["0", "1", "inf", "-Infinity"], [0, 1, nan, nan]),
    ],
)
def test_numbers_are_read_however_they_are_written(column, cells, expected):
    table = column(*cells)
    assert_array_equal(table.frame["x"], expected)
    assert table.frame["x"].dtype == float and not table.questions


@pytest.mark.parametrize(("cell", "separator"), [("1,250", ","), ("1.250", ";")])
def test_a_mark_that_may_be_decimal_or_thousands_is_asked_about(column, cell, separator):
    (question,) = column(cell, "980", separator=separator).questions
    answered = [column(cell, "980", separator=separator, **way) for way in question.answers.values()]
    assert [table.frame["x"][0] for table in answered] == [1.25, 1250]
    assert not any(table.questions for table in answered)


def test_other_columns_settle_a_doubtful_mark(read):
    assert read("a;b\n1,250;7,1\n2,500;8\n").frame["a"].tolist() == [1.25, 2.5]
    assert read('a,b\n"1,250",7.1\n980,8\n').frame["a"].tolist() == [1250, 980]


def test_a_detection_limit_is_noted_and_can_be_overruled(column):
    (note,) = column("<5", "12.5").notes
    assert "“<5” is 2.5" in note.example
    firsts = [column("<5", "12.5", **way).frame["x"][0] for way in note.alternatives.values()]
    assert_array_equal(firsts, [5, nan])


def test_a_rare_word_among_numbers_is_blanked_and_named_with_its_row(column):
    table = column(*range(40, 70), "see note")
    assert table.frame["x"].count() == 30 and not table.questions
    assert "“see note” (first in row 32)" in table.notes[0].example


def test_many_words_among_numbers_are_asked_about(column):
    cells = "7.1", "8.2", "6.6", "high"
    (question,) = column(*cells).questions
    assert not any(column(*cells, **way).questions for way in question.answers.values())


def test_values_in_a_second_unit_are_never_taken_as_the_first(column):
    table = column("7.1%", "8.0%", "53 mmol/mol")
    assert table.questions and table.frame["x"].max() == 8


def test_the_user_can_name_codes_for_missing(column):
    assert_array_equal(column("61", "999", "999.0", missing=["999"]).frame["x"], [61, nan, nan])
    assert column("a", "Refused", missing=["Refused"]).frame["x"].count() == 1


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Oral", "None", "Insulin"], ["None", "Insulin", "Oral"]),
        (["Yes", "yes ", "Y", "NO", "Yes"], ["NO", "Yes"]),
        (["male", "M", "Female.", "male", "ｍａｌｅ"], ["Female.", "male"]),
        (["Yes", "No", "Unknown"], ["No", "Unknown", "Yes"]),
        (["current", "never", "former"], ["never", "former", "current"]),
        ([">10", "5-10", "<5"], ["<5", "5-10", ">10"]),
        ([">=40", "<40"], ["<40", ">=40"]),
        (["1", "2", "3a", "4"], ["1", "2", "3a", "4"]),
        (["-", "+", "++"], ["+", "++", "-"]),
        (["<b>", "a*b_c", "=1+1"], ["=1+1", "a*b_c", "<b>"]),
    ],
)
def test_levels_have_one_spelling_each_and_a_sensible_order(column, cells, levels):
    values = column(*cells).frame["x"]
    assert list(values.cat.categories) == levels
    assert values.notna().all() and not values.cat.ordered


def test_merged_spellings_and_missing_marks_can_be_kept(column):
    assert column("AA", "Aa", "aa", keep_spellings=True).frame["x"].nunique() == 3
    assert column("EU", "NA", keep_missing_codes=True).frame["x"].tolist() == ["EU", "NA"]


def test_the_user_can_order_levels_and_make_them_ordinal(column):
    values = column("1", "2", "3", kind="ordinal", levels=["3", "gone", "1"]).frame["x"]
    assert list(values.cat.categories) == ["3", "1", "2"] and values.cat.ordered


@pytest.mark.parametrize("pattern", ["P-{}", "{:05}", "900719925474099{:03}"])
def test_identifiers_keep_every_character(column, pattern):
    cells = [pattern.format(i) for i in range(30)]
    values = column(*cells).frame["x"]
    assert values.dtype == "str" and values.tolist() == cells


def test_a_category_with_too_many_levels_is_refused(column):
    with pytest.raises(InputError, match="1,001 different values"):
        column(*range(1001), kind="category")


@pytest.mark.parametrize(
    "cells",
    [
        ("03/09/2018", "14/09/2018"),
        ("9/3/2018", "9/14/2018"),
        ("3.9.18", "14.9.18"),
        ("2018/09/03", "2018-9-14"),
        ("3 Sep 2018", "September 14th, 2018"),
        ("03SEP2018", "14-Sep-18"),
        ("2018年9月3日", "2018-09-14T00:00:00Z"),
        ("9/3/2018 12:00:00 AM", "9/14/2018 0:00"),
    ],
)
def test_dates_are_read_however_they_are_written(column, cells):
    table = column(*cells)
    assert table.frame["x"].tolist() == [pd.Timestamp("2018-09-03"), pd.Timestamp("2018-09-14")]
    assert not table.questions


def test_dates_that_fit_both_orders_are_asked_about(column):
    (question,) = column("03/09/2018", "01/02/2019").questions
    answered = {label: column("03/09/2018", "01/02/2019", **way) for label, way in question.answers.items()}
    months = {label: table.frame["x"][0].month for label, table in answered.items()}
    assert months == {"Day first": 9, "Month first": 3}
    assert not any(table.questions for table in answered.values())


def test_dates_in_both_orders_are_asked_about(column):
    (question,) = column(*[f"{day}/09/2018" for day in range(1, 30)], "09/14/2018").questions
    assert "09/14/2018" in question.example


def test_a_two_digit_year_of_birth_is_in_the_past(column):
    assert column("14/09/58", "15/09/05").frame["x"].dt.year.tolist() == [1958, 2005]


@pytest.mark.parametrize("cell", ["43357", "20180914"])
def test_numbers_that_may_be_dates_are_asked_about(read, cell):
    text = f"id,visit_date\n1,{cell}\n"
    (question,) = read(text).questions
    dates = read(text, columns={"visit_date": question.answers["Yes, dates"]}).frame["visit_date"]
    assert dates.tolist() == [pd.Timestamp("2018-09-14")]
