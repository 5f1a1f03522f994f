"""A file's cells under their column names, before any is interpreted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from diabcore.data.reading.findings import Note
from diabcore.data.reading.spelling import tidy


@dataclass(frozen=True)
class Declared:
    """What a file says about one of its columns."""

    label: str = ""
    unit: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing_ranges: tuple[tuple[Any, Any], ...] = ()
    ordinal: bool = False
    subheading: str = ""  # its own part of a name that two rows make up


@dataclass
class Cells:
    frame: pd.DataFrame  # indexed by the row's number in the file
    format: str = ""
    declared: dict[str, Declared] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    separator: str | None = None
    header_row: int | None = None


def unique_names(headings: Iterable[str]) -> tuple[list[str], list[Note]]:
    """A name of its own for every column, and a note of those that had to be made up."""
    wanted = tidy(pd.Series(list(headings), dtype="str")).tolist()
    taken, names, notes = set(wanted), dict[str, None](), []
    for position, heading in enumerate(wanted, 1):
        name = heading
        if not heading or heading in names:
            name, copy = heading or f"Column {position}", 1
            while name in taken:
                copy += 1
                name = f"{heading or f'Column {position}'} ({copy})"
            taken.add(name)
            if heading:
                text = f"Column {position} has the same name as an earlier one, so it is called “{name}”."
                notes.append(Note(name, text))
        names[name] = None
    return list(names), notes
