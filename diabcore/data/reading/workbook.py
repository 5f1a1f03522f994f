"""Excel workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

import pandas as pd
import xlsxwriter
from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

from diabcore.data.reading import limits
from diabcore.data.reading.cells import Cells
from diabcore.data.reading.findings import Note, examples
from diabcore.data.reading.layout import find_table
from diabcore.data.reading.options import ReadOptions
from diabcore.errors import InputError

_FILLED_CELL = re.compile(rb'\sr="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(content: bytes, options: ReadOptions) -> Cells:
    if content.startswith(b"PK"):
        _check_archive(content)
    book = load_workbook(io.BytesIO(content))
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in worksheets)
    visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    if options.sheet is not None and options.sheet not in names:
        raise InputError(f"The workbook has no sheet called “{options.sheet}”; it has {examples(names, 10)}.")
    candidates = [options.sheet] if options.sheet else visible or names
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in candidates)
    sheet = max(loaded, key=lambda sheet: sheet.height * sheet.width)
    last_row, last_column = sheet.end or (0, 0)
    limits.check_shape(last_row + 1, last_column + 1)

    columns = zip(*sheet.to_python(skip_empty_area=False), strict=True)
    grid = pd.DataFrame({i: pd.Series(map(_text, cells), dtype="str") for i, cells in enumerate(columns)})
    cells = find_table(grid.set_axis(grid.index + 1), options)
    if len(candidates) > 1:
        cells.notes.insert(0, Note(None, f"Of {len(candidates)} sheets, the largest was read: “{sheet.name}”."))
    return replace(cells, format="Excel workbook", sheets=names, sheet=sheet.name)


def _text(cell: Any) -> str:
    # Excel keeps 15 digits; any beyond them are dust from arithmetic.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _check_archive(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This is not an .xlsx workbook. Unzip it, or save it as .xlsx or CSV.")
        for member in archive.infolist():
            rows = columns = 0
            with archive.open(member) as part:
                tail = b""
                while chunk := part.read(2**22):
                    if "worksheets/" in member.filename and (found := _FILLED_CELL.findall(tail + chunk)):
                        letters, digits = zip(*found, strict=True)
                        rows = max(rows, *map(int, set(digits)))
                        columns = max(
                            columns, *(xlsxwriter.utility.xl_cell_to_rowcol(f"{x.decode()}1")[1] for x in set(letters))
                        )
                        limits.check_shape(rows, columns + 1)
                    tail = chunk[-200:]
