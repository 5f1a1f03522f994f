import io
from contextlib import contextmanager
from datetime import date, timedelta

import pytest
import xlsxwriter
import xlwt

from diabcore.data.meaning.described import apply_meaning
from diabcore.errors import InputError


@pytest.fixture
def sheet_of(read):
    """Yields a book and its second sheet to write on. Afterwards `.read(**options)` reads them."""

    @contextmanager
    def sheet_of_(*rows):
        content = io.BytesIO()
        with xlsxwriter.Workbook(content, {"in_memory": True, "default_date_format": "mm-dd-yy"}) as book:
            book.add_worksheet("Key")
            sheet = book.add_worksheet("R&D")
            for line, cells in enumerate(rows):
                sheet.write_row(line, 0, cells)
            yield book, sheet
        sheet.read = lambda **options: read(content.getvalue(), "a.xlsx", **options)

    return sheet_of_


@pytest.mark.parametrize(("shown_as", "stored"), [("0.0%", 0.072), (9, 0.072), ('0.0"%"', 7.2), (r"0.0\%", 7.2)])
def test_a_percent_cell_is_what_it_shows(sheet_of, shown_as, stored):
    with sheet_of(["n", "ratio"], [1, 6.5], [2, 9]) as (book, sheet):
        style = book.add_format({"num_format": shown_as})
        sheet.write_row(3, 0, [3, None, None], book.add_format({"num_format": "0.0"}))
        sheet.write(3, 1, stored, style)
        sheet.write_blank(9, 9, None, style)
    assert sheet.read().frame.to_dict("list") == {"n": [1, 2, 3], "ratio": [6.5, 9, 7.2]}


def test_an_old_workbook_is_read_as_it_shows_too(read):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Audit")
    sheet.write(0, 0, "ward")
    sheet.write(0, 1, "hba1c")
    sheet.write_merge(1, 2, 0, 0, "East")
    sheet.write(1, 1, 0.072, xlwt.easyxf(num_format_str="0.0%"))
    sheet.write(2, 1, 8.1)
    sheet.row(2).hidden = True
    book.save(content)
    table = read(content.getvalue(), "a.xls")
    assert table.frame.to_dict("list") == {"ward": ["East", "East"], "hba1c": [7.2, 8.1]}
    assert len(read(content.getvalue(), "a.xls", keep_hidden_rows=False).frame) == 1


def test_a_merged_range_fills_its_cells_but_a_title_stays_a_title(sheet_of):
    with sheet_of([], ["id", "left", "right"], [None, "a", "b"], [None], [8, "b", "a"]) as (_, sheet):
        sheet.merge_range("A1:C1", "Eye screening")
        sheet.merge_range("A3:A4", 7)
        sheet.merge_range("B4:C4", "c")
        sheet.merge_range("A6:C6", "Graded by two readers")
    assert sheet.read().frame.to_dict("list") == {"id": [7, 7, 8], "left": [*"acb"], "right": [*"bca"]}


def test_a_header_of_two_rows_is_joined_and_keeps_its_meanings(sheet_of):
    rows = [[61, 140, 82, "no", "yes"], [55, 128, 76, "no", "no"]]
    with sheet_of([], [None, "Systolic", "Diastolic", "Left", "Right"], *rows) as (_, sheet):
        sheet.merge_range("A1:A2", "Age")
        sheet.merge_range("B1:C1", "Seated")
        sheet.merge_range("D1:E1", "Ulcer")
    variables = apply_meaning(sheet.read(), {}).variables
    assert list(variables) == ["Age", "Seated Systolic", "Seated Diastolic", "Ulcer Left", "Ulcer Right"]
    assert [each.concept for each in variables.values()] == ["age", "sbp", "dbp", None, None]


def test_error_cells_and_hidden_rows_are_listed(sheet_of):
    with sheet_of(["id", "bmi"], [1, 24], [2], [3, 31], [4]) as (_, sheet):
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")
        sheet.write_formula("B5", "=NA()", None, "#N/A")
        sheet.set_row(3, options={"hidden": True})
    table = sheet.read()
    *_, hidden, errors = table.notes
    assert table.frame["id"].tolist() == [1, 2, 3, 4] and "row 4" in hidden.text
    assert errors.column == "bmi" and errors.text.startswith("2 cells")
    assert sheet.read(**hidden.alternatives["Leave them out"]).frame["id"].tolist() == [1, 2, 4]


def test_a_sheet_with_every_row_left_out_is_refused(sheet_of):
    with sheet_of(["id", "bmi"], [1, 24]) as (_, sheet):
        sheet.set_row(1, options={"hidden": True})
    with pytest.raises(InputError, match="hidden"):
        sheet.read(keep_hidden_rows=False)


DAYS = [date(2021, 1, 3) + timedelta(5 * k) for k in range(30)]


@pytest.mark.parametrize("typed", ["%d/%m/%Y", "%m/%d/%Y"])
def test_dates_that_a_spreadsheet_half_swapped_can_be_swapped_back(sheet_of, typed):
    cells = [[date(day.year, day.day, day.month) if day.day <= 12 else day.strftime(typed)] for day in DAYS]
    with sheet_of(["seen"], *cells) as (_, sheet):
        pass
    (question,) = sheet.read().questions
    swapped, left = (sheet.read(columns={"seen": way}) for way in question.answers.values())
    assert swapped.frame["seen"].dt.date.tolist() == DAYS and left.frame["seen"][0].month == 3
    assert not swapped.questions and not left.questions


def test_dates_that_are_merely_of_two_kinds_are_not_doubted(sheet_of):
    with sheet_of(["seen"], *([day if k % 2 else f"{day:%d/%m/%Y}"] for k, day in enumerate(DAYS))) as (_, sheet):
        pass
    assert sheet.read().frame["seen"].dt.date.tolist() == DAYS and not sheet.read().questions
