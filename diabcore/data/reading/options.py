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
    decimal: Literal[".", ","] | None = None
    missing: tuple[str, ...] = ()  # further codes for a missing value, such as 999
    detection_limits: Literal["half", "limit", "missing"] = "half"  # what `<5` becomes
    keep_missing_codes: bool = False  # `n/a`, and the codes that an SPSS file declares
    keep_spellings: bool = False
    keep_codes: bool = False  # in place of the file's value labels


class ReadOptions(Record):
    sheet: str | None = None
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    header_row: int | None = Field(None, ge=0)  # counted from 1; 0 if the file has no column names
    keep_all_rows: bool = False  # empty rows, units, totals and footnotes below the header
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
