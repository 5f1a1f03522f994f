"""Excel workbooks."""

import io
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CellError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from diabcore.data.reading import limits
from diabcore.data.reading.appearance import appearance_of, check_extent
from diabcore.data.reading.cells import Cells
from diabcore.data.reading.findings import Note, examples
from diabcore.data.reading.layout import find_table
from diabcore.data.reading.options import ReadOptions
from diabcore.errors import InputError
from diabcore.formatting import plural

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), counted from 0


def read_workbook(content: bytes, options: ReadOptions) -> Cells:
    if content.startswith(b"PK"):
        check_extent(content)
    book = load_workbook(io.BytesIO(content))
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in worksheets)
    visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    if options.sheet is not None and options.sheet not in names:
        raise InputError(f"The workbook has no sheet called “{options.sheet}”; it has {examples(names, 10)}.")
    candidates = [options.sheet] if options.sheet else visible or names
    loaded = (book.get_sheet_by_name(name, load_merged_cells=True) for name in candidates)
    sheet = max(loaded, key=lambda sheet: sheet.height * sheet.width)
    last_row, last_column = sheet.end or (0, 0)
    limits.check_shape(last_row + 1, last_column + 1)

    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    appearance = appearance_of(content, sheet.name)
    for row, column in appearance.percent_cells:
        if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
            rows[row][column] = f"{100 * rows[row][column]:.14g}%"
    filled = _fill_merged(rows, sheet.merged_cell_ranges)
    columns = zip(*rows, strict=True)
    grid = pd.DataFrame({i: _texts(cells) for i, cells in enumerate(columns)})
    cells = find_table(grid.set_axis(grid.index + 1), options)

    if len(candidates) > 1:
        cells.notes.insert(0, Note(None, f"Of {len(candidates)} sheets, the largest was read: “{sheet.name}”."))
    if len(merged := _in_table(filled, cells)):
        text = f"Merged cells were repeated in each row that they cover (the first is row {merged[0]})."
        cells.notes.append(Note(None, text))
    if len(hidden := _in_table(appearance.hidden_rows, cells)):
        fate, other_way = ("kept", "Leave them out") if options.keep_hidden_rows else ("left out", "Keep them")
        text = f"{plural(len(hidden), 'hidden row')} {fate} (the first is row {hidden[0]})."
        cells.notes.append(Note(None, text, {other_way: {"keep_hidden_rows": not options.keep_hidden_rows}}))
        if not options.keep_hidden_rows:
            cells.frame = cells.frame.drop(hidden)
    if cells.frame.empty:
        raise InputError("Every row of the sheet is hidden.")
    return replace(cells, format="Excel workbook", sheets=names, sheet=sheet.name)


def _in_table(rows: list[int], cells: Cells) -> np.ndarray:
    return np.intersect1d(np.array(rows, int) + 1, cells.frame.index)


def _fill_merged(rows: list[list[Any]], ranges: list[Range]) -> list[int]:
    """Gives a merged range's value to each of its cells. Returns the rows in which such ranges start."""
    filled, in_row = [], Counter(top for (top, _), _ in ranges)
    room = len(rows) * len(rows[0]) if rows else 0
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]) or (value := rows[top][left]) == "":
            continue
        is_alone = in_row[top] == 1 and len(rows[top]) - rows[top].count("") == 1
        if is_alone and right > left:
            continue  # a title or a footnote
        width = len(rows[top][left : right + 1])
        if (room := room - width * len(rows[top : bottom + 1])) < 0:
            raise InputError("The sheet's merged ranges overlap. Open it in a spreadsheet and save it again.")
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [value] * width
        filled.append(top)
    return filled


def _texts(cells: tuple[Any, ...]) -> pd.Series:
    """Excel keeps 15 digits; any beyond them are dust from arithmetic."""
    texts = [
        f"{cell:.15g}" if type(cell) is float else cell.value if type(cell) is CellError else str(cell)
        for cell in cells
    ]
    return pd.Series(texts, dtype="str")
