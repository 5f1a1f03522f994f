"""Reads a file into a typed table."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from diabcore.data.reading import limits
from diabcore.data.reading.archive import is_archive, only_table
from diabcore.data.reading.cells import Cells, Declared
from diabcore.data.reading.columns import ColumnReader
from diabcore.data.reading.delimited import read_delimited
from diabcore.data.reading.findings import Note, Question
from diabcore.data.reading.numbers import decimal_mark
from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.pressure import with_pressures_split
from diabcore.data.reading.source import Source
from diabcore.errors import InputError

Readable = Source | str | os.PathLike[str] | BinaryIO

FORMATS = {
    "text": ("csv", "tsv", "txt", "tab", "dat"),
    "Excel": ("xlsx", "xlsm", "xls"),
    "SPSS": ("sav", "zsav"),
    "Stata": ("dta",),
    "SAS": ("sas7bdat",),
    "SAS transport": ("xpt",),
    "Parquet": ("parquet",),
    "zip": ("zip",),
}
_SIGNATURES = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "Excel",
    (b"$FL2", b"$FL3"): "SPSS",
    (b"<stata_dta>",): "Stata",
    (bytes(12) + b"\xc2\xea\x81\x60",): "SAS",
    (b"HEADER RECORD*******",): "SAS transport",
    (b"PAR1\x15",): "Parquet",
}


@dataclass(frozen=True)
class Table:
    """Columns are float64, category (ordered if ordinal), datetime64 or str."""

    frame: pd.DataFrame = field(repr=False)
    notes: tuple[Note, ...]
    questions: tuple[Question, ...]
    labels: dict[str, str]  # of the columns to which the file gives one
    units: dict[str, str]  # likewise
    subheadings: dict[str, str]  # likewise, under a header of two rows
    other_units: dict[str, dict[str, pd.Series]] = field(repr=False)  # by column and unit, the numbers typed with it
    codes: dict[str, tuple[float, ...]]  # by column, the numbers that seem to stand for missing
    unreadable: dict[str, np.ndarray]  # by column, the rows that are blank because their cell made no sense
    format: str
    sheets: tuple[str, ...]
    sheet: str | None
    header_row: int | None  # None for the formats that name their own columns
    separator: str | None  # None unless the file is text
    decimal: str  # the mark that a text file writes in its numbers
    source: Source
    options: ReadOptions


def read_table(source: Readable, options: ReadOptions | None = None) -> Table:
    """Read a CSV, Excel, SPSS, Stata, SAS or Parquet file, or a zip of one. Raises InputError if it cannot be read.

    Only the representation of values changes, and `.notes` lists each change. Where the file is
    ambiguous, `.questions` says so, and the column of `.frame` is provisional until `options` settles it.

    Parameters
    ----------
    source : a path, or a file opened in binary mode.
    options : a `ReadOptions`, to answer a question or overrule a note. By default, as the file suggests.

    Examples
    --------
    >>> import io
    >>> import diabcore as dc
    >>> table = dc.read_table(io.BytesIO(b"Clinic audit\\nage;crp\\n61;4,7\\n55;<1\\n70;n/a\\n"))
    >>> table.frame["crp"].tolist()
    [4.7, 0.5, nan]
    >>> print(table.notes[0])
    The column names are in row 2; 1 row above them left out.
    """
    source, options = as_source(source), options or ReadOptions()
    return typed_table(read_cells(source, options), source, options)


def typed_table(cells: Cells, source: Source, options: ReadOptions) -> Table:
    cells = with_pressures_split(cells, options)
    # Only text shows the writer's decimal mark: other formats store their numbers without one.
    mark = decimal_mark(cells.frame.head(200), cells.separator) if cells.separator else None

    columns, findings = {}, {}
    declared = {name: cells.declared.get(name, Declared()) for name in cells.frame}
    for name, column in cells.frame.items():
        reader = ColumnReader(name, options.column(name), declared[name], mark)
        columns[name] = reader.read(column).reset_index(drop=True)
        findings[name] = reader.findings
    return Table(
        frame=pd.DataFrame(columns, copy=False),
        notes=(*cells.notes, *(note for each in findings.values() for note in each.notes)),
        questions=tuple(question for each in findings.values() for question in each.questions),
        labels={name: label for name, each in declared.items() if (label := each.label.strip())},
        units={name: unit for name, each in findings.items() if (unit := each.unit or declared[name].unit)},
        subheadings={name: each.subheading for name, each in declared.items() if each.subheading},
        other_units={name: each.other_units for name, each in findings.items() if each.other_units},
        codes={name: each.codes for name, each in findings.items() if each.codes},
        unreadable={name: each.unreadable for name, each in findings.items() if each.unreadable is not None},
        format=cells.format,
        sheets=cells.sheets,
        sheet=cells.sheet,
        header_row=cells.header_row,
        separator=cells.separator,
        decimal=mark or ".",
        source=source,
        options=options,
    )


def as_source(source: Readable) -> Source:
    """The name and bytes of a path or an open binary file."""
    if isinstance(source, Source):
        return source
    if not isinstance(source, str | os.PathLike):
        content = source.read(limits.MEGABYTES * 2**20 + 1)
        if not isinstance(content, bytes):
            raise InputError("Open the file in binary mode, or give its path.")
        return Source(Path(str(getattr(source, "name", "table"))).name, content)
    path = Path(source)
    try:
        limits.check_size(path.stat().st_size)
        return Source(path.name, path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None


def _format_of(source: Source) -> str:
    """By content first, since exports are often misnamed. Many an `.xls` is text."""
    for signatures, format in _SIGNATURES.items():
        if source.content.startswith(signatures):
            return format
    suffix = source.name.rpartition(".")[2].lower()
    named = next((format for format, suffixes in FORMATS.items() if suffix in suffixes), "text")
    return "text" if suffix in ("xls", "zip") else named


def read_cells(source: Source, options: ReadOptions) -> Cells:
    """The table's rows, with each cell as the file has it. No column's options matter yet."""
    limits.check_size(len(source.content))
    format = "a workbook or zip file"
    try:
        if is_archive(source.content):
            source = only_table(source.content, {each for suffixes in FORMATS.values() for each in suffixes} - {"zip"})
        if not source.content:
            raise InputError("The file is empty.")
        format = _format_of(source)
        if format == "text":
            return read_delimited(source.content, options)
        # Imported here, so that the first page does not wait for readers that it has no use for.
        from diabcore.data.reading.packages import read_package, read_parquet
        from diabcore.data.reading.workbook import read_workbook

        if format == "Excel":
            return read_workbook(source.content, options)
        if format == "Parquet":
            return read_parquet(source.content)
        return read_package(source.content, format, options.encoding)
    except (InputError, MemoryError):  # a lack of memory is no fault of the file's, and must not be stored
        raise
    except Exception as error:  # each library has errors of its own for a damaged file, and they quote cells
        raise InputError(
            f"The file cannot be read as {format}: it may be damaged, cut short, in another encoding or "
            "protected by a password. Export it again."
        ) from error
