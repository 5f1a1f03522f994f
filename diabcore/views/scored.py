"""A scored file as text or as a workbook, with its own cells as they were."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from diabcore.clinic.scoring import ScoredFile
from diabcore.data.reading.table import FORMATS, Table
from diabcore.errors import InputError
from diabcore.views.spreadsheet import csv_blocks

WORKBOOK_CELLS = 5_000_000
_WORKBOOK_ROWS = 1_048_575  # Excel's own limit, less the heading
_SHOWN_DIGITS = 11  # Excel gives a longer number an exponent


def scored_csv(scored: ScoredFile) -> Iterator[bytes]:
    """In blocks, with the separator and decimal mark of the file that was scored."""
    return csv_blocks(scored.frame, scored.table.separator or ",", scored.table.decimal)


def is_workbook(file_name: str) -> bool:
    """Refuses the name of a format that cannot be written, since its programs would not open the file."""
    suffix = file_name.rpartition(".")[2].lower()
    if suffix != "xlsx" and any(suffix in suffixes for format, suffixes in FORMATS.items() if format != "text"):
        raise InputError(f"A scored file cannot be saved as .{suffix}. End its name in .csv or .xlsx.")
    return suffix == "xlsx"


def check_fits_workbook(table: Table) -> None:
    if len(table.frame) > _WORKBOOK_ROWS or table.frame.size > WORKBOOK_CELLS:
        raise InputError(
            f"A workbook takes up to {_WORKBOOK_ROWS:,} rows and {WORKBOOK_CELLS:,} cells. Save this file as CSV."
        )


def scored_workbook(scored: ScoredFile) -> bytes:
    """Text is never a formula."""
    import xlsxwriter

    check_fits_workbook(scored.table)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        sheet, bold = book.add_worksheet("Scored"), book.add_format({"bold": True})
        style = cache(lambda pattern: book.add_format({"num_format": pattern}))
        for place, (name, cells) in enumerate(scored.frame.items()):
            sheet.write_string(0, place, str(name), bold)
            for row, value, pattern in _cells(cells, scored.table):
                write: Callable[..., Any] = sheet.write_string if isinstance(value, str) else sheet.write
                write(row + 1, place, value, pattern and style(pattern))
        sheet.set_column(0, len(scored.frame.columns) - 1, 16)
        sheet.freeze_panes(1, 0)
    return file.getvalue()


def _cells(cells: pd.Series, table: Table) -> Iterator[tuple[int, Any, str | None]]:
    """The row, value and number format of each that is not blank. A number in text keeps the digits that it had."""
    holds_numbers = cells.name in table.frame and table.frame[cells.name].dtype == float
    plain = re.compile(rf"-?(?:0|[1-9]\d{{0,{_SHOWN_DIGITS - 1}}})(?:[{table.decimal}](\d+))?")
    for row, cell in zip(np.flatnonzero(cells.notna()).tolist(), cells.dropna().tolist(), strict=True):
        if isinstance(cell, pd.Timestamp):
            yield row, cell.to_pydatetime(), "yyyy-mm-dd" if cell == cell.normalize() else "yyyy-mm-dd hh:mm:ss"
        elif isinstance(cell, int | float) and abs(cell) < 10**15:
            yield row, cell, "0" if abs(cell) >= 10**_SHOWN_DIGITS else None
        elif holds_numbers and (number := plain.fullmatch(str(cell))):
            yield row, float(number[0].replace(",", ".")), number[1] and "0." + "0" * len(number[1])
        elif cell != "":
            yield row, str(cell), None
