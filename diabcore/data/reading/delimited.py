"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from diabcore.data.reading import limits
from diabcore.data.reading.cells import Cells
from diabcore.data.reading.findings import Note
from diabcore.data.reading.layout import find_table
from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.spelling import FIGURES
from diabcore.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Each further candidate makes the others likelier to be mistaken.
_CODE_PAGES = {"cp1252": "Western European", "cp1251": "Cyrillic", "cp932": "Japanese", "gb18030": "Chinese"}


def read_delimited(content: bytes, options: ReadOptions) -> Cells:
    encoding = options.encoding or _encoding_of(content)
    data = _as_utf8(content, encoding)
    head = data[: 2**18].decode(errors="ignore")
    if head.count("\0") > len(head) / 2 or head.lstrip().lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("This is not a table of text. Open it in a spreadsheet and save it as CSV or .xlsx.")
    # Of separators that fit equally well, the comma is the likeliest to be part of a value.
    candidates = options.separator or (" " if re.match(r'("[^"]*" )+"[^"]*"\r?\n', head) else "\t;|,")
    separator: str = max(candidates, key=lambda candidate: _usual_width(head, candidate)[1])
    width = _usual_width(head, separator)[0]
    lines = data.count(b"\n") + (0 if data.endswith(b"\n") else 1)
    limits.check_shape(lines, width)
    grid = _grid(data, separator, width)
    if len(grid) < lines:
        _check_quotes(grid, separator, width)
    notes = []
    if not options.encoding and encoding in _CODE_PAGES:
        others = {name: {"encoding": other} for other, name in _CODE_PAGES.items() if other != encoding}
        notes.append(Note(None, f"The text was read as {_CODE_PAGES[encoding]} ({encoding}).", others))
    if _has_row_names(grid, head, separator) if options.row_names is None else options.row_names:
        grid.loc[1] = ["Row name", *grid.loc[1].iloc[:-1]]
        text = "Each row starts with a name that has no heading, as R writes it."
        notes.append(Note(None, text, {"It does not": {"row_names": False}}))
    cells = find_table(grid, options)
    format = f"Text separated by {SEPARATORS[separator]}"
    return replace(cells, format=format, notes=notes + cells.notes, separator=separator)


def _encoding_of(content: bytes) -> str:
    candidates = (*_UNICODE, *_CODE_PAGES)
    found = chardet.detect(content, max_bytes=len(content), include_encodings=candidates, compat_names=False)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def _as_utf8(content: bytes, encoding: str) -> bytes:
    try:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError:
        raise InputError(f"The file is not text in {encoding}. Name its encoding, or save it as CSV UTF-8.") from None


def _has_row_names(grid: pd.DataFrame, head: str, separator: str) -> bool:
    """R gives them no heading, so its first line is one cell short. So it is above rows that end in a separator."""
    last, names = grid.iloc[:, -1], grid.iloc[1:, 0]
    if len(grid) < 2 or grid.shape[1] < 2 or pd.notna(last[1]) or pd.isna(grid.iloc[0, -2]):
        return False
    if last.iloc[1:].isna().any() or not names.is_unique:
        return False
    if not grid.iloc[1, 1:].str.fullmatch(FIGURES).any():
        return False  # the column names, below a title
    line = head.splitlines()[1]
    if (last.iloc[1:] != "").any():
        return line.startswith('"') or separator != ","  # or else a decimal comma may have made the extra cell
    return bool(re.match(rf'"[1-9]\d*".*[{separator}]-?\d', line))  # R quotes a row's number, and no other


def _usual_width(head: str, separator: str) -> tuple[int, int]:
    """The commonest number of values in a line, and how many lines have it."""
    lines = islice(io.StringIO(head, newline=None), 200)
    widths = Counter(len(_split(line, separator)) for line in lines if separator in line)
    widths.pop(1, None)
    width, lines_with_it = widths.most_common(1)[0] if widths else (1, 0)
    return width, lines_with_it


def _split(row: str, separator: str) -> list[str]:
    return next(csv.reader([row], delimiter=separator, skipinitialspace=True))


def _grid(data: bytes, separator: str, width: int) -> pd.DataFrame:
    """Arrow reads the rows of the usual width; the others are put back in their places."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    numbers = pd.RangeIndex(1, len(table) + len(odd) + 1)
    rows = [_split(row, separator) for row in odd.values()]
    limits.check_shape(len(numbers), max([width, *map(len, rows)]))
    grid = table.to_pandas().set_axis(range(width), axis=1).set_axis(numbers.difference(list(odd)))
    if not odd:
        return grid
    others = pd.DataFrame(rows, index=list(odd), dtype="str").reindex(columns=range(max(width, *map(len, rows))))
    is_title = others.index < grid.index.min()  # put first, so that the usual file needs no sorting
    return pd.concat([others[is_title].astype("str"), grid, others[~is_title].astype("str")]).astype("str").sort_index()


def _check_quotes(grid: pd.DataFrame, separator: str, width: int) -> None:
    """An unclosed quote silently swallows the rows that follow it."""
    for _, cells in grid.items():
        for row, cell in cells[cells.str.contains("\n", regex=False)].items():
            if any(line.count(separator) >= width - 1 > 0 for line in cell.split("\n")[1:]):
                raise InputError(f"Row {row} opens a quotation mark and does not close it.")
