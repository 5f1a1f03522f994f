"""Files that name and type their own columns: SPSS, Stata, SAS and Parquet."""

import io
from collections.abc import Callable
from typing import Any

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


def read_package(content: bytes, package: str, encoding: str | None) -> Cells:
    # These two would be read without complaint, but without their labels or their last rows.
    unclosed = content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-80:]
    if unclosed or (package == "SAS transport" and len(content) % 80):
        raise InputError(f"This {package} file is cut short. Copy or export it again.")
    read = _READERS[package]
    _, about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)
    # A transport file does not state its length, so stop reading just past the limit.
    limits.check_shape(about.number_rows or 0, about.number_columns)
    most = min(limits.ROWS, limits.CELLS // max(about.number_columns, 1))
    frame, about = read(io.BytesIO(content), encoding=encoding, row_limit=most + 1)
    limits.check_shape(*frame.shape)
    declared = [
        Declared(
            label=about.column_names_to_labels.get(name) or "",
            value_labels=about.variable_value_labels.get(name, {}),
            missing_ranges=tuple((span["lo"], span["hi"]) for span in about.missing_ranges.get(name, ())),
            ordinal=about.variable_measure.get(name) == "ordinal",
        )
        for name in frame
    ]
    return _cells(frame, declared, f"{package} file")


def read_parquet(content: bytes) -> Cells:
    about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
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
