"""Reads a file into a typed table."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from diabcore.data.reading import limits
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
    unreadable: dict[str, np.ndarray]  # by column, the rows that are blank because their cell made no sense
    format: str
    sheets: tuple[str, ...]
    sheet: str | None
    header_row: int | None  # None for the formats that name their own columns
    source: Source
    options: ReadOptions

    def untouched(self) -> pd.DataFrame:
        """The same rows, with each cell as the file has it."""
        return _read_cells(self.source, self.options).frame.reset_index(drop=True)


def read_table(source: Readable, options: ReadOptions | None = None) -> Table:
    """Read a CSV, Excel, SPSS, Stata, SAS or Parquet file. Raises InputError if it cannot be read.

    Only the representation of values changes, and `.notes` lists each change. Where the file is
    ambiguous, `.questions` says so, and the column is provisional until `options` settles it.
    """
    source, options = as_source(source), options or ReadOptions()
    cells = with_pressures_split(_read_cells(source, options), options)
    # Only text shows the writer's decimal mark: other formats store their numbers without one.
    mark = decimal_mark(cells.frame.head(200), cells.separator) if cells.separator else None

    columns, notes, questions, labels, units = {}, cells.notes, [], {}, {}
    unreadable = {}
    for name, column in cells.frame.items():
        declared = cells.declared.get(name, Declared())
        reader = ColumnReader(name, options.column(name), declared, mark)
        columns[name] = reader.read(column).reset_index(drop=True)
        notes += reader.findings.notes
        questions += reader.findings.questions
        if reader.findings.unreadable is not None:
            unreadable[name] = reader.findings.unreadable
        labels[name], units[name] = declared.label.strip(), reader.findings.unit or declared.unit
    return Table(
        frame=pd.DataFrame(columns, copy=False),
        notes=tuple(notes),
        questions=tuple(questions),
        labels={name: label for name, label in labels.items() if label},
        units={name: unit for name, unit in units.items() if unit},
        unreadable=unreadable,
        format=cells.format,
        sheets=cells.sheets,
        sheet=cells.sheet,
        header_row=cells.header_row,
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
    return "text" if suffix == "xls" else named


def _read_cells(source: Source, options: ReadOptions) -> Cells:
    limits.check_size(len(source.content))
    if not source.content:
        raise InputError("The file is empty.")
    format = _format_of(source)
    try:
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
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file, and they quote cells
        raise InputError(
            f"The file cannot be read as {format}: it may be damaged, cut short, in another encoding or "
            "protected by a password. Export it again."
        ) from error
