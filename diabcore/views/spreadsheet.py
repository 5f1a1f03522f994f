"""CSV and Excel files in which text is never a formula."""

import codecs
import io
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from diabcore.views.sheet import Sheet

_FORMULA_STARTS = ("=", "+", "-", "@")
_SIGNED_NUMBER = r"[-+]?[\d.,]*(?:[eE][-+]?\d+)?"  # harmless, and must stay a number


def csv_bytes(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """UTF-8 with the mark that Excel needs. Text that Excel would run gets a leading apostrophe."""
    import pyarrow.compute

    def arrow(texts: Any) -> Any:
        array = pyarrow.array(texts, pyarrow.large_string())
        return array.combine_chunks() if isinstance(array, pyarrow.ChunkedArray) else array

    def spelled(cells: pd.Series) -> Any:
        is_number = cells.dtype.kind in "fiu"
        texts = _as_digits(cells, decimal) if is_number else cells.astype("str")
        # One look at all of a column's bytes spares most columns the search of each cell.
        letters = bytes(arrow(texts).buffers()[2] or b"")
        if not is_number and any(start.encode() in letters for start in _FORMULA_STARTS):
            texts = _as_text(texts)
        if any(special in letters for special in f'{separator}"\r\n'.encode()):
            needs_quotes = texts.str.contains(f'[{separator}"\r\n]')
            texts = texts.mask(needs_quotes, '"' + texts[needs_quotes].str.replace('"', '""') + '"')
        return arrow(texts).fill_null("")

    columns = [spelled(cells) for _, cells in frame.items()]
    rows = pyarrow.compute.binary_join_element_wise(*columns, arrow([separator])[0])
    lines = [separator.join(spelled(pd.Series(frame.columns, dtype=object)).to_pylist()), *rows.to_pylist(), ""]
    return codecs.BOM_UTF8 + "\n".join(lines).encode()


def _as_digits(numbers: pd.Series, decimal: str) -> pd.Series:
    """Whole numbers, such as identifiers, in full and never with an exponent."""
    import pyarrow

    texts = pyarrow.array(numbers).cast("string").to_pandas().astype("str").fillna("")
    large = texts.str.contains("e+", regex=False).to_numpy()
    if large.any():
        texts[large] = [np.format_float_positional(number, trim="-") for number in numbers[large]]
    return texts if decimal == "." else texts.str.replace(".", decimal, regex=False)


def _as_text(cells: pd.Series) -> pd.Series:
    texts = cells.astype("str").reset_index(drop=True)
    suspects = texts[texts.str.lstrip().str.startswith(_FORMULA_STARTS)]
    formulas = suspects[~suspects.str.fullmatch(_SIGNED_NUMBER)]
    return texts.mask(texts.index.isin(formulas.index), "'" + formulas) if len(formulas) else texts


def workbook_bytes(sheets: Iterable[tuple[str, Sheet]]) -> bytes:
    """A worksheet for each (context, sheet), after a list of contents. Numbers are unrounded."""
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        contents = book.add_worksheet("Contents")
        contents.write_row(0, 0, ["Sheet", "Table", "For"], bold)
        for position, (context, sheet) in enumerate(sheets, 1):
            name = f"{position} " + re.sub(r"[^\w ]", "", sheet.title)[:26].strip()
            frame = sheet.numbers()
            page = book.add_worksheet(name)
            for worksheet in (contents, page):  # write() would take {=...} for an array formula
                worksheet.add_write_handler(str, type(worksheet).write_string)
            contents.write_row(position, 0, [name, sheet.title, context])
            page.write_row(0, 0, [sheet.title, context], bold)
            page.write(1, 0, sheet.note)
            page.write_row(3, 0, list(frame), bold)
            for line, cells in enumerate(frame.itertuples(index=False), 4):
                page.write_row(line, 0, [_cell(cell) for cell in cells])
            page.set_column(0, len(frame.columns), 22)
            page.freeze_panes(4, 0)
        contents.autofit()
    return file.getvalue()


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return None
    return str(value) if value in (float("inf"), float("-inf")) else value
