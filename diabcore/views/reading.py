"""How a file was read, as tables for the page and as text for the command line."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from diabcore.data.cohort.conditions import levels_of
from diabcore.data.cohort.patients import about_rows
from diabcore.data.meaning.described import Described, apply_meaning
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.data.meaning.vocabulary import concepts
from diabcore.data.reading.findings import Note
from diabcore.data.reading.options import Kind, ReadOptions
from diabcore.data.reading.table import Readable, Table, read_table
from diabcore.formatting import exact, number, plural
from diabcore.views.sheet import Sheet

KIND_NAMES: dict[Kind, str] = {
    "number": "Number",
    "category": "Category",
    "ordinal": "Ordered category",
    "date": "Date",
    "text": "Text",
}
_LEVELS_SHOWN = 8


def describe(source: Readable, options: ReadOptions | None = None) -> str:
    """Each column's type, values and blanks, then what was changed and what is still open."""
    table = read_table(source, options)
    described = apply_meaning(table, {})
    columns = columns_sheet(described).shown().drop(columns="Clinical meaning")
    rows = [list(columns), *columns.to_numpy().tolist()]
    widths = [max(len(row[i]) for row in rows) for i in range(columns.shape[1])]
    lines = [size_sentence(table), ""]
    lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if described.notes:
        changes = changes_sheet(described, quote_cells=True)
        lines += ["", "Changed", *("- " + ": ".join(row) for row in changes.frame.to_numpy())]
    if about := about_rows(described):
        lines += ["", "Rows", *(f"- {line}" for line in about)]
    if described.questions:
        lines += ["", "Questions, to answer on the Data page before these columns are used"]
        lines += [f"- {question} ({' / '.join(question.answers)})" for question in described.questions]
    # A file's own control characters must not reach the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", "\n".join(lines))


def size_sentence(table: Table) -> str:
    rows, columns = table.frame.shape
    return f"{table.format}: {plural(rows, 'row')} and {plural(columns, 'column')}."


def columns_sheet(described: Described) -> Sheet:
    rows = [
        {
            "Column": name,
            "Label": variable.title,
            "Type": KIND_NAMES[variable.kind],
            "Missing": int(described.frame[name].isna().sum()),
            "Values": _summary(described.frame[name], variable),
            "Clinical meaning": _match(variable),
        }
        for name, variable in described.variables.items()
    ]
    return Sheet("Columns", pd.DataFrame(rows))


def alike(notes: Iterable[Note], quote_cells: bool = True) -> list[list[Note]]:
    """Notes with the same text together. What is said of many columns is routine, so it comes last."""
    groups: dict[str, list[Note]] = {}
    for note in notes:
        groups.setdefault(note.in_full if quote_cells else note.text, []).append(note)
    return sorted(groups.values(), key=lambda group: len(group) > 1)


def changes_sheet(described: Described, quote_cells: bool = False) -> Sheet:
    """Only what stays on the user's own screen may `quote_cells`."""
    rows = [
        (", ".join(note.column or "File" for note in group), group[0].in_full if quote_cells else group[0].text)
        for group in alike(described.notes, quote_cells)
    ]
    return Sheet("Changes made in reading", pd.DataFrame(rows, columns=["Columns", "Change"]))


def preview_sheet(described: Described, rows: int = 50) -> Sheet:
    head = described.frame.head(rows)
    columns = {variable.title: _as_text(head[name]) for name, variable in described.variables.items()}
    return Sheet("First rows", pd.DataFrame(columns))


def _as_text(column: pd.Series) -> pd.Series:
    return (column.map(exact, na_action="ignore") if column.dtype == float else column).astype("str")


def _match(variable: Variable) -> str:
    if not variable.concept:
        return ""
    concept = concepts()[variable.concept]
    unit_unknown = concept.kind == "number" and variable.unit not in concept.units
    return concept.label + (", unit not known" if unit_unknown else "")


def _summary(column: pd.Series, variable: Variable) -> str:
    if not column.count():
        return "none"
    if variable.kind == "number" and not variable.concept and 0 < len(levels_of(column)) <= 4:  # likely codes
        column = column.astype("category").cat.rename_categories(exact)
    elif variable.kind == "number":
        low, high, median, mean = (number(x, 4) for x in column.agg(["min", "max", "median", "mean"]))
        return f"{low} to {high}, median {median}, mean {mean}"
    if variable.kind == "date":
        return f"{column.min():%Y-%m-%d} to {column.max():%Y-%m-%d}"
    if variable.kind == "text":
        return f"{column.nunique():,} different"
    counts = column.value_counts(sort=False)
    shown = [f"{level} ({count:,})" for level, count in counts.head(_LEVELS_SHOWN).items()]
    return ", ".join(shown + ([f"{len(counts) - _LEVELS_SHOWN:,} more"] if len(counts) > _LEVELS_SHOWN else []))


def left_out_sheet(reasons: Mapping[str, str], variables: Variables) -> Sheet:
    rows = [(variable.label, reasons[name]) for name, variable in variables.items() if name in reasons]
    return Sheet("Columns that are not predictors", pd.DataFrame(rows, columns=["Column", "Reason"]))
