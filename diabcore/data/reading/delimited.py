"""CSV and its relatives."""

import csv
import io
from collections import Counter
from dataclasses import replace
from itertools import islice

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from diabcore.data.reading import limits
from diabcore.data.reading.cells import Cells
from diabcore.data.reading.layout import find_table
from diabcore.data.reading.options import ReadOptions
from diabcore.errors import InputError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}


def read_delimited(content: bytes, options: ReadOptions) -> Cells:
    data = _as_utf8(content, options.encoding)
    head = data[: 2**18].decode(errors="ignore")
    if head.count("\0") > len(head) / 2 or head.lstrip().lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("This is not a table of text. Open it in a spreadsheet and save it as CSV or .xlsx.")
    # Of separators that fit equally well, the comma is the likeliest to be part of a value.
    separator: str = max(options.separator or "\t;|,", key=lambda candidate: _usual_width(head, candidate)[1])
    width = _usual_width(head, separator)[0]
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    limits.check_shape(lines, width)
    grid = _grid(data, separator, width)
    if len(grid) < lines:
        _check_quotes(grid, separator, width)
    cells = find_table(grid, options)
    return replace(cells, format=f"Text separated by {SEPARATORS[separator]}", separator=separator)


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(content, cp_isolation=encodings, preemptive_behaviour=False).best()
    if text is None:
        raise InputError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Name its encoding, or save it as CSV UTF-8."
        )
    return str(text).encode()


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
    return pd.concat([grid, pd.DataFrame(rows, index=list(odd), dtype="str")]).astype("str").sort_index()


def _check_quotes(grid: pd.DataFrame, separator: str, width: int) -> None:
    """An unclosed quote silently swallows the rows that follow it."""
    for _, cells in grid.items():
        for row, cell in cells[cells.str.contains("\n", regex=False)].items():
            if any(line.count(separator) >= width - 1 > 0 for line in cell.split("\n")[1:]):
                raise InputError(f"Row {row} opens a quotation mark and does not close it.")
