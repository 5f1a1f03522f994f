"""Files that name and type their own columns: SPSS, Stata, SAS and Parquet."""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat

from diabcore.data.reading import limits
from diabcore.data.reading.cells import Cells, Declared, unique_names
from diabcore.errors import InputError

_READERS: dict[str, Callable[..., Any]] = {
    "SPSS": lambda file, **settings: pyreadstat.read_sav(file, user_missing=True, **settings),
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}

_DAY = 86_400
# By display format: when the count starts, and its step in seconds. A time of day has no start.
# SAS's names are matched whole, since people name their own formats: DTYPE is no date.
_SAS_CLOCKS: dict[str, tuple[str, float]] = {
    r"TIME|TIMEAMPM|TOD|HHMM|(E|B|IS)8601(TM|TZ|LZ)|NLTIM(E|AP)": ("", 1),
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601(D[NTZX]|LX)|NLDATM\w*|[A-Z]{3}DFDT": (
        "1960-01-01",
        1,
    ),
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|(YY)?WEEK[UVW]|JULIAN|JULDAY"
    r"|(E|B|IS)8601DA|NLDATE\w*|[A-Z]{3}DF(D[DEN]|DWN|M[NY]|W[DK]X)|NENGO|MINGUO|(DOW|MON)NAME|(WEEK)?DAY|MONTH|QTRR?"
    r"|YEAR": ("1960-01-01", _DAY),
}
_CLOCKS: dict[str, dict[str, tuple[str, float]]] = {
    "SPSS": {r"D?TIME": ("", 1), r"[AEJS]?DATE|DATETIME|QYR|MOYR|WKYR|YMDHMS": ("1582-10-14", 1)},
    "Stata": {r"%-?tc[HMS:.]+": ("", 0.001), r"%-?tc.*": ("1960-01-01", 0.001), r"%-?t?d.*": ("1960-01-01", _DAY)},
    "SAS": _SAS_CLOCKS,
    "SAS transport": _SAS_CLOCKS,
}
_STATA_PERIODS = {"w": (52, 7, "D"), "m": (12, 1, "M"), "q": (4, 3, "M"), "h": (2, 6, "M")}  # in a year; the length


def read_package(content: bytes, package: str, encoding: str | None) -> Cells:
    # These two would be read without complaint, but without their labels or their last rows.
    unclosed = content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-80:]
    if unclosed or (package == "SAS transport" and len(content) % 80):
        raise InputError(f"This {package} file is cut short. Copy or export it again.")
    read = partial(_READERS[package], encoding=encoding, disable_datetime_conversion=True)
    _, about = read(io.BytesIO(content), metadataonly=True)
    # A transport file does not state its length, so stop reading just past the limit.
    limits.check_shape(about.number_rows or 0, about.number_columns)
    most = min(limits.ROWS, limits.CELLS // max(about.number_columns, 1))
    frame, about = read(io.BytesIO(content), row_limit=most + 1)
    limits.check_shape(*frame.shape)
    declared = []
    for name in frame:
        ends = pd.Series([span[end] for span in about.missing_ranges.get(name, ()) for end in ("lo", "hi")])
        if frame[name].dtype.kind in "fiu" or frame[name].dtype == object:
            display = about.original_variable_types.get(name) or ""
            frame[name], ends = (_as_displayed(values, package, display) for values in (frame[name], ends))
        declared.append(
            Declared(
                label=about.column_names_to_labels.get(name) or "",
                value_labels=about.variable_value_labels.get(name, {}),
                missing_ranges=tuple(zip(ends[::2], ends[1::2], strict=True)),
                ordinal=about.variable_measure.get(name) == "ordinal",
            )
        )
    return _cells(frame, declared, f"{package} file")


def _as_displayed(counts: pd.Series, package: str, display: str) -> pd.Series:
    """These packages keep a date as a number, and only its display format says so."""
    if period := re.match(r"%-?t([wmqh])", display):
        in_year, length, unit = _STATA_PERIODS[period[1]]
        known = counts.astype(float).where(lambda counts: counts.abs() < 400 * in_year).dropna().astype(int)
        years = np.datetime64("1960") + (known // in_year).to_numpy()
        starts = years + (known % in_year * length).to_numpy().astype(f"timedelta64[{unit}]")
        return pd.Series(starts.astype("datetime64[us]"), known.index).reindex(counts.index)
    for pattern, (start, step) in _CLOCKS[package].items():
        if re.fullmatch(rf"(?:{pattern})[\d.]*", display, re.IGNORECASE):
            # SPSS may declare everything up to or from a date as missing, so the ends are endless.
            seconds = (counts.astype(float) * step).clip(-3e10, 2.5e11).round(3).to_numpy()
            moments = np.datetime64(start or "1960-01-01", "us") + (seconds * 1000).round().astype("timedelta64[ms]")
            dates = pd.Series(moments, counts.index)
            return dates if start else dates.dt.strftime("%H:%M:%S")
    return counts


def read_parquet(content: bytes) -> Cells:
    about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
    limits.check_shape(about.num_rows, about.num_columns)
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.check_unpacked(size, limits.UNPACKED_MEGABYTES)
    schema = about.schema.to_arrow_schema()
    for column in schema:
        if pa.types.is_nested(column.type):
            raise InputError(f"Column “{column.name}” holds lists or records. Export the table without it.")
    # As dictionaries, long texts that repeat are not spelled out once for every row.
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=schema.names)
    frame = file.read().to_pandas(ignore_metadata=True)
    stored = [i for i, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    declared = []
    for i in stored:
        is_factor = pa.types.is_dictionary(schema.types[i]) and frame.dtypes.iloc[i] == "category"
        levels = frame.iloc[:, i].cat.categories if is_factor else []
        labels = {level: level for level in levels if isinstance(level, str)}
        declared.append(Declared(value_labels=labels, ordinal=is_factor and schema.types[i].ordered))
    return _cells(frame.iloc[:, stored], declared, "Parquet file")


def _cells(frame: pd.DataFrame, declared: list[Declared], format: str) -> Cells:
    if frame.empty:
        raise InputError("The file has no rows of data.")
    names, notes = unique_names(name if isinstance(name, str) else "" for name in frame.columns)
    frame = frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Cells(frame, format, dict(zip(names, declared, strict=True)), notes)
