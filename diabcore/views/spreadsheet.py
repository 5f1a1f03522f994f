"""CSV and Excel files in which text is never a formula."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from diabcore.views.sheet import Sheet

_FORMULA_STARTS = ("=", "+", "-", "@")
_SIGNED_NUMBER = r"[-+]?[\d.,]*(?:[eE][-+]?\d+)?"  # harmless, and must stay a number
_LEAST_WITH_EXPONENT = 1e10  # as Arrow spells it
_ROWS_AT_ONCE = 30_000


def csv_bytes(frame: pd.DataFrame) -> bytes:
    return b"".join(csv_blocks(frame))


def csv_blocks(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> Iterator[bytes]:
    """UTF-8 with the mark that Excel needs. Text that Excel would run gets a leading apostrophe."""
    yield codecs.BOM_UTF8 + _lines(pd.DataFrame([frame.columns], dtype=object), separator, decimal)
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        yield _lines(frame.iloc[start : start + _ROWS_AT_ONCE], separator, decimal)


def _lines(rows: pd.DataFrame, separator: str, decimal: str) -> bytes:
    def joined(*parts: Any, by: str) -> pa.Array:
        return pc.binary_join_element_wise(*parts, pa.scalar(by, pa.large_string()), null_handling="replace")

    *columns, last = (_spelled(cells, separator, decimal) for _, cells in rows.items())
    return _letters(joined(*columns, joined(last, pa.scalar("", last.type), by="\n"), by=separator))


def _spelled(cells: pd.Series, separator: str, decimal: str) -> pa.Array:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _spelled(pd.Series(cells.cat.categories), separator, decimal).take(pa.array(cells).indices)
    is_number = cells.dtype.kind in "fiu"
    texts = _as_digits(cells, decimal) if is_number else cells.astype("str")
    # One look at all of a column's bytes spares most columns the search of each cell.
    letters = _letters(_in_one_piece(texts))
    if not is_number and any(start.encode() in letters for start in _FORMULA_STARTS):
        texts = _as_text(texts)
    if any(special in letters for special in f'{separator}"\r\n'.encode()):
        texts = texts.mask(texts.str.contains(f'[{separator}"\r\n]'), '"' + texts.str.replace('"', '""') + '"')
    return _in_one_piece(texts)


def _in_one_piece(texts: pd.Series) -> pa.Array:
    pieces = pa.chunked_array(texts)
    return pieces.chunk(0) if pieces.num_chunks == 1 else pieces.combine_chunks()


def _letters(texts: pa.Array) -> bytes:
    """The texts' bytes, end to end, as Arrow holds them."""
    _, ends, letters = texts.buffers()
    start, stop = np.frombuffer(ends, np.int64)[[texts.offset, texts.offset + len(texts)]]
    return bytes(letters[start:stop])


def _as_digits(numbers: pd.Series, decimal: str) -> pd.Series:
    """Whole numbers, such as identifiers, in full and never with an exponent."""
    texts = pd.Series(pa.array(numbers).cast(pa.large_string()), dtype="str")
    large = (numbers.abs() >= _LEAST_WITH_EXPONENT).to_numpy(bool, na_value=False)
    if large.any() and numbers.dtype.kind == "f":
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
