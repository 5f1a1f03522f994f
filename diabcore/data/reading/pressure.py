"""Blood pressure as clinics type it: `138/80`."""

import re
from dataclasses import replace

from diabcore.data.reading.cells import Cells, Declared
from diabcore.data.reading.findings import Note
from diabcore.data.reading.options import ReadOptions

_NAME = re.compile(r"(?<![a-z])(bp|rr|pa|ta)(?![a-z])|press|presi|druck|tension", re.IGNORECASE)
_READING = r"^\s*(\d{2,3})\s*/\s*(\d{2,3})\s*(?:mm ?[hH]g)?\s*$"


def with_pressures_split(cells: Cells, options: ReadOptions) -> Cells:
    """Such a column gives way to two, unless the user has chosen its type."""
    frame, declared, notes = cells.frame.copy(deep=False), dict(cells.declared), list(cells.notes)
    for name, column in cells.frame.items():
        halves = {f"{name} {half}": half for half in ("systolic", "diastolic")}
        if column.dtype != "str" or not _NAME.search(name) or options.column(name).kind or set(halves) & set(frame):
            continue
        if not 2 * column.str.match(_READING).sum() > column.str.contains(r"\d").sum():
            continue
        for group, (new, half) in enumerate(halves.items(), 1):
            frame.insert(frame.columns.get_loc(name), new, column.str.replace(_READING, rf"\{group}", regex=True))
            declared[new] = Declared(label=f"{half.capitalize()} blood pressure", unit="mmHg")
        del frame[name]
        keep_whole = {"Keep it as text": {"columns": options.with_column(name, kind="text").columns}}
        notes.append(Note(None, f"“{name}” was split into systolic and diastolic pressure.", keep_whole))
    return replace(cells, frame=frame, declared=declared, notes=notes)
