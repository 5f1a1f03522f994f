"""Finds the table in a grid of text: below titles, and above totals and footnotes."""

from itertools import pairwise

import numpy as np
import pandas as pd

from diabcore.data.reading.cells import Cells, Declared, unique_names
from diabcore.data.reading.findings import Note, examples
from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.spelling import FIGURES, MISSING_MARKS, MISSING_WORDS, UNIT, fold, tidy
from diabcore.errors import InputError
from diabcore.formatting import plural

_GLANCE = 100  # rows looked at, at each end
_TOTAL = r"(?:grand |sub)?(?:totals?|totale|sum|summe|gesamt|mean|average|median|sd|min|max|count):?"
_SUBTOTAL = r"\b(?:(?:sub)?totale?|sum|summe|ergebnis|mean|average|count|media|moyenne|mittelwert)\b"


class _Glance:
    """What kind of thing is in each cell of a few rows."""

    def __init__(self, rows: pd.DataFrame) -> None:
        cells = fold(tidy(pd.Series(rows.to_numpy().ravel(), dtype="str")))

        def shaped(values: pd.Series) -> np.ndarray:
            return values.to_numpy().reshape(rows.shape)

        self.rows = rows.index.to_numpy()
        self.text = shaped(cells)
        self.filled = self.text != ""
        self.figure = shaped(cells.str.fullmatch(FIGURES))
        self.word = self.filled & ~self.figure & ~shaped(cells.isin(MISSING_MARKS | MISSING_WORDS))
        self.unit = shaped(cells.str.fullmatch(rf"[(\[]?(?:{UNIT})[)\]]?"))
        self.total = shaped(cells.str.fullmatch(_TOTAL))
        figures = self.figure.sum(axis=0)
        self.numeric = (figures > 0) & (2 * figures >= self.word.sum(axis=0))
        self.wide = 2 * self.filled.sum(axis=1) > self.filled.sum(axis=1).max(initial=0)
        self.wordy = ~self.figure.any(axis=1) & (self.word & self.numeric).any(axis=1)


def find_table(grid: pd.DataFrame, options: ReadOptions) -> Cells:
    """`grid` is indexed by row number. A cell is text, or missing where a row ends early."""
    empty = _rows_like(grid, [""] * grid.shape[1])
    used = grid.index.difference(empty)
    if used.empty:
        raise InputError("There is nothing in the file.")
    top = _Glance(grid.loc[used[:_GLANCE]].fillna(""))
    header = _header_row(top) if options.header_row is None else options.header_row
    if header and header not in used:
        raise InputError(f"Row {header} is empty, so it cannot hold the column names.")

    notes, headings, units = [], [""] * grid.shape[1], [""] * grid.shape[1]
    upper, subheadings = header, list(headings)
    if header and options.header_row is None and (pair := _two_header_rows(top, header)):
        upper, header = pair
        headings, subheadings = _joined(*(grid.loc[row].fillna("").str.strip().tolist() for row in pair))
        grid.loc[header] = grid.loc[header].fillna(grid.loc[upper])
        text = f"The column names were joined from rows {upper} and {header}."
        notes.append(Note(None, text, {f"Use row {row}": {"header_row": row} for row in pair}))
    elif header:
        headings = grid.loc[header].fillna("").str.strip().tolist()
    body, dropped = grid.loc[header + 1 :], {}
    if above := int((used < upper).sum()):
        text = f"The column names are in row {upper}; {plural(above, 'row')} above them left out."
        notes.append(Note(None, text, {f"Use row {used[0]}": {"header_row": int(used[0])}}))
    if not options.keep_all_rows:
        below = int(np.searchsorted(top.rows, header, side="right"))
        if header and below < len(top.rows) and _is_subheading(top, below):
            units = grid.loc[top.rows[below]].where(top.unit[below], "").str.strip(" ()[]").tolist()
            dropped["of units or descriptions"] = pd.Index([top.rows[below]])
        dropped["with nothing in it"] = empty[(empty > header) & (empty < used[-1])]
        dropped["repeating the column names"] = _rows_like(body, headings).difference(empty)
        dropped["of totals or footnotes"] = _footer(grid.loc[used[used > header][-_GLANCE:]])
        body = body.loc[: used[-1]]
        dropped["of subtotals"] = _subtotals(body).difference(dropped["of totals or footnotes"])
    for reason, rows in dropped.items():
        if len(rows):
            where = f"row {rows[0]}" if len(rows) == 1 else f"the first is row {rows[0]}"
            text = f"{plural(len(rows), 'row')} {reason} left out ({where})."
            notes.append(Note(None, text, {"Keep all rows": {"keep_all_rows": True}}))
            body = body.drop(rows, errors="ignore")
    if body.empty:
        raise InputError("The file has column names but no rows of data below them.")

    kept = [i for i, heading in enumerate(headings) if heading or _has_text(body.iloc[:, i]).any()]
    if header:
        notes += _check_row_lengths(body.iloc[:, kept], grid.loc[header].iloc[kept])
    names, renamed = unique_names(headings[i] for i in kept)
    if not header:
        text = "No row of column names was found, so the columns are numbered."
        renamed = [Note(None, text, {f"Use row {used[0]}": {"header_row": int(used[0])}})]
    return Cells(
        body.iloc[:, kept].set_axis(names, axis=1),
        declared={
            name: Declared(unit=units[i], subheading=subheadings[i]) for name, i in zip(names, kept, strict=True)
        },
        notes=notes + renamed,
        header_row=header,
    )


def _has_text(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.len() > 0


def _rows_like(grid: pd.DataFrame, wanted: list[str]) -> pd.Index:
    """Narrows column by column, so that only the first is read in full."""
    places = np.arange(len(grid))
    for position, text in enumerate(wanted):
        cells = grid.iloc[:, position] if position == 0 else grid.iloc[:, position].take(places)
        places = places[(cells.fillna("").str.strip() == text).to_numpy()]
        if not len(places):
            break
    return grid.index[places]


def _header_row(top: _Glance) -> int:
    """The row with most names in it, among the first full row and rows of words above numbers."""
    first = int(top.wide.argmax())
    rivals = [first, *np.flatnonzero(top.wide & top.wordy & ~top.total.any(axis=1))]
    after_gap = np.diff(top.rows, prepend=0) > 1
    best = max(rivals, key=lambda row: (len(set(top.text[row, top.word[row]])), after_gap[row], -row))
    is_data = top.figure[best].any() and not (top.word[best] & top.numeric).any()
    if is_data and 2 * top.figure[best].sum() > top.numeric.sum():
        return int(top.rows[best - 1]) if best else 0
    return int(top.rows[best])


def _two_header_rows(top: _Glance, header: int) -> tuple[int, int] | None:
    """The header and its neighbour, if one names groups of columns and neither names every column by itself."""
    place = int(np.searchsorted(top.rows, header))
    for upper, lower in ((place - 1, place), (place, place + 1)):
        if upper < 0 or lower >= len(top.rows) or top.rows[lower] - top.rows[upper] > 1:
            continue
        groups, names, named = top.text[upper], top.text[lower], top.filled[lower]
        spans = named & ((groups == "") | (groups == np.append("", groups[:-1])))
        if not spans.any() or len(set(groups) - {""}) < 2 or (top.figure | top.unit)[lower, spans].all():
            continue
        if lower != place and (top.figure[lower].any() or not (top.word[lower] & top.numeric).any()):
            continue
        # Export details, such as "Printed by, Registry", stop at the left; the names of groups reach across.
        reaches_across = 3 * np.flatnonzero(top.filled[upper])[-1] >= len(groups)
        leaves_to_upper = (top.filled[upper] & (~named | ((names == groups) & ~spans))).any()
        if reaches_across and (leaves_to_upper or len(set(names[named])) < named.sum()):
            return int(top.rows[upper]), int(top.rows[lower])
    return None


def _joined(groups: list[str], names: list[str]) -> tuple[list[str], list[str]]:
    """Each column's whole name, and its own part where no other column shares that."""
    whole, group = [], ""
    is_repeated = any(left == right != "" for left, right in pairwise(groups))  # or else written once, at the left
    for upper, lower in zip(groups, names, strict=True):
        stands_alone = lower in ("", upper)
        whole.append(upper if stands_alone else f"{upper or group} {lower}".strip())
        group = "" if stands_alone or is_repeated else upper or group
    return whole, [name if names.count(name) == 1 else "" for name in names]


def _is_subheading(top: _Glance, row: int) -> bool:
    words = top.word[row]
    has_units = (top.unit[row] & top.numeric).any()
    describes_all = top.numeric.sum() > 2 and words[top.numeric].all()
    only_over_numbers = not words[~top.numeric].any() and (words | (top.text[row] == "-"))[top.numeric].any()
    return bool(not top.figure[row].any() and (has_units or describes_all or only_over_numbers))


def _footer(rows: pd.DataFrame) -> pd.Index:
    end, keep = _Glance(rows.fillna("")), len(rows)
    for row in range(len(rows) - 1, 0, -1):
        lead = end.filled[row].argmax()
        once = (end.text[:, lead] == end.text[row, lead]).sum() == 1
        is_total = end.total[row, lead] and once and not end.word[row, lead + 1 :].any()
        is_rule = not any(map(str.isalnum, "".join(end.text[row]))) and end.filled[row].sum() == 1
        spaces = [text.count(" ") for text in end.text[end.wide, lead]]
        is_sentence = end.filled[row].sum() == 1 and end.text[row, lead].count(" ") > max(spaces, default=0)
        if not (is_total or (not end.wide[row] and (end.wordy[row] or is_sentence or is_rule))):
            break
        keep = row
    if keep == len(rows) - 1 and {"max", "min", "sd"} & set(end.text[keep, ~end.numeric]):
        keep += 1  # with no other summary beside it, this is a name or initials
    return rows.index[keep:]


def _subtotals(body: pd.DataFrame) -> pd.Index:
    """Rows such as "North Total" below those of North, as a spreadsheet inserts them."""
    rows = body.index[:0]
    for _, cells in body.iloc[:, :3].items():
        named = cells[cells.str.contains(_SUBTOTAL, case=False, na=False)]
        if len(named):
            group = named.str.replace(_SUBTOTAL, "", case=False, regex=True).str.strip(" :")
            closes = (group != "") & (group == cells.shift(1)[named.index]) & (group == cells.shift(2)[named.index])
            rows = rows.union(named.index[closes & ~named.duplicated(keep=False)])
    return rows


def _check_row_lengths(body: pd.DataFrame, headings: pd.Series) -> list[Note]:
    """A separator too many shifts the values after it into the wrong columns."""
    if headings.hasnans:
        cells = body.iloc[:, headings.isna().argmax()]
        row = _has_text(cells).idxmax()
        raise InputError(
            f"Row {row} has more values than there are column names: {examples([cells[row]])} is left over. "
            "Put quotes around values that contain the separator, such as decimal commas, or choose another "
            "separator or header row. From R, save it with row.names = FALSE."
        )
    short = body.index[body.iloc[:, -1].isna()]
    if short.empty:
        return []
    text = f"{plural(len(short), 'row')} ended early (the first is row {short[0]}); the rest is read as missing."
    return [Note(None, text)]
