"""How a file is read. Every default means "as the file suggests"."""

import codecs
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from diabcore.errors import InputError
from diabcore.record import Record

Kind = Literal["number", "category", "ordinal", "date", "text"]

DateOrder = Literal["dmy", "mdy", "ymd"]


class ColumnOptions(Record):
    kind: Kind | None = None
    levels: tuple[str, ...] = ()  # in order; those not named follow
    names: dict[str, str] = Field(default_factory=dict)  # for codes or levels, such as 0 for Female
    date_order: DateOrder | None = None
    swap_dates: bool | None = None  # day for month, in those that a spreadsheet converted
    decimal: Literal[".", ","] | None = None
    missing: tuple[str, ...] = ()  # further codes for a missing value, such as 999
    detection_limits: Literal["half", "limit", "missing"] = "half"  # what `<5` becomes
    keep_missing_codes: bool = False  # `n/a`, and the codes that an SPSS file declares
    keep_spellings: bool = False
    keep_codes: bool = False  # as values, in place of the file's labels, and even if they stand out as 999 does


class ReadOptions(Record):
    """How `read_table` reads a file. Each note and question of a table names the fields that overrule or answer it.

    Parameters
    ----------
    sheet : the name of a workbook's sheet. By default, the largest visible one.
    encoding : any that Python knows, such as "cp1250". By default it is recognised.
    separator : between the cells of a text file.
    header_row : the row of column names, counted from 1; 0 if there is none.
    row_names : whether each row starts with a name that has no heading, as R writes it.
    keep_all_rows : keep empty rows, units, totals and footnotes below the column names.
    keep_hidden_rows : keep the rows that a workbook hides or filters out.
    columns : by column name, its `kind`, `missing` codes, `date_order` and the other fields of `ColumnOptions`.

    Examples
    --------
    >>> import io
    >>> import diabcore as dc
    >>> options = dc.ReadOptions(columns={"seen": {"date_order": "dmy"}, "potassium": {"missing": ["99,9"]}})
    >>> table = dc.read_table(io.BytesIO(b"seen;potassium\\n03/09/2018;4,2\\n01/02/2019;99,9\\n"), options)
    >>> table.frame["seen"].dt.month.tolist(), table.frame["potassium"].tolist()
    ([9, 2], [4.2, nan])
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    header_row: int | None = Field(None, ge=0)
    row_names: bool | None = None
    keep_all_rows: bool = False
    keep_hidden_rows: bool = True
    columns: dict[str, ColumnOptions] = Field(default_factory=dict)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise InputError(f"“{name}” is not the name of an encoding. Try utf-8 or cp1250.") from None

    def column(self, name: str) -> ColumnOptions:
        return self.columns.get(name, ColumnOptions())

    def with_column(self, name: str, **changes: Any) -> Self:
        return self.replace(columns={**self.columns, name: self.column(name).replace(**changes)})
