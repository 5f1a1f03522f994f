"""Numbers as laboratories and spreadsheets write them."""

import numpy as np
import pandas as pd

from diabcore.data.reading.findings import Findings, found
from diabcore.data.reading.options import ColumnOptions
from diabcore.data.reading.spelling import UNIT, fold
from diabcore.formatting import exact, plural

_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_BOUND = r"^[<>≤≥]=? ?"
_WITH_UNIT = rf"^(.*\d) ?({UNIT})$"
_OTHER = {",": ".", ".": ","}
_NAMES = {",": "comma", ".": "point"}
_FATES = {"half": "read as the limit, or as half a lower one", "limit": "read as the limit", "missing": "left blank"}


def _is_doubtful(texts: pd.Series, mark: str) -> pd.Series:
    """`1,250`: a thousand and more, or one and a quarter."""
    return texts.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")


def _is_decimal(texts: pd.Series, mark: str) -> pd.Series:
    return texts.str.fullmatch(rf"[+-]?\d*[{mark}]\d+(?:e[+-]?\d+)?") & ~_is_doubtful(texts, mark)


def _is_grouped(texts: pd.Series, mark: str) -> pd.Series:
    """`1,234.5` and `1,234,567`, where the mark can only separate thousands."""
    pattern = rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{_OTHER[mark]}]\d+)?"
    return texts.str.fullmatch(pattern) & ~_is_doubtful(texts, mark)


def decimal_mark(rows: pd.DataFrame, separator: str) -> str | None:
    """The mark that some rows of a file show it to use, if only one."""
    texts = pd.Series(rows.to_numpy().ravel(), dtype="str").str.strip()
    marks = [mark for mark in ",." if _is_decimal(texts, mark).any()]
    if not marks and separator == ";":
        return ","
    return marks[0] if len(marks) == 1 else None


def parse_numbers(
    texts: pd.Series, counts: pd.Series, options: ColumnOptions, file_mark: str | None, findings: Findings
) -> pd.Series:
    """Distinct texts as numbers, or NaN, without any unit. `counts` says how many cells hold each."""
    bare = fold(texts).str.replace("^[−–]", "-", regex=True).str.replace(_WITH_UNIT, r"\1", regex=True)
    below, bounded = bare.str.match("[<≤]"), bare.str.match(_BOUND)
    bare = bare.str.replace(_BOUND, "", regex=True)
    if (spaced := bare.str.fullmatch(r"[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?")).any():
        bare = bare.mask(spaced, bare[spaced].str.replace("[ '’]", "", regex=True))
    if bare.str.contains(r",|\.\d{3}").any():
        bare = _with_decimal_points(bare, options.decimal, file_mark, findings)
    numbers = bare.where(bare.str.fullmatch(_PLAIN)).astype("float64[pyarrow]").astype(float)
    numbers = numbers.where(np.isfinite(numbers))

    bounded &= numbers.notna()
    if bounded.any():
        if options.detection_limits == "half":
            numbers = numbers.mask(below & (numbers > 0), numbers / 2)
        first = bounded.idxmax()
        result = "missing" if options.detection_limits == "missing" else exact(numbers[first])
        ways = {"half": "Halve lower limits", "limit": "Use the limit", "missing": "Make missing"}
        used = options.detection_limits
        if not (bounded & below).any():  # halving is then the same as using the limit
            used = "limit" if used == "half" else used
            del ways["half"]
        findings.note(
            f"{plural(counts[bounded].sum(), 'value')} beyond a detection limit {_FATES[used]}.",
            {label: {"detection_limits": way} for way, label in ways.items() if way != used},
            f"“{texts[first]}” is {result}.",
        )
    return numbers


def note_decimal_commas(findings: Findings) -> None:
    findings.note("Decimal commas were read as points.", {"Read as text": {"kind": "text"}})


def is_bound(texts: pd.Series) -> pd.Series:
    return fold(texts).str.match(_BOUND)


def other_units(texts: pd.Series, counts: pd.Series, findings: Findings) -> pd.Series:
    """The unit of each text that is not in the column's own: a unit typed on a few cells may mark them out."""
    folded = fold(texts)
    units = folded[folded.str.match(_WITH_UNIT)]
    if units.empty:
        return units
    units = units.str.replace(_WITH_UNIT, r"\2", regex=True)
    totals = counts[units.index].groupby(units).sum()
    if 2 * totals.sum() < counts.sum():
        return units
    unit = totals.idxmax()
    example = texts[(units == unit).idxmax()]
    findings.unit = example[-len(unit) :]
    text = f"The unit was taken off {plural(totals[unit], 'value')}."
    findings.note(text, {"Read as categories": {"kind": "category"}}, found([example]))
    return units[units != unit]


def _with_decimal_points(bare: pd.Series, chosen: str | None, file_mark: str | None, findings: Findings) -> pd.Series:
    shown = {mark for mark in ",." if _is_decimal(bare, mark).any()}
    grouped = {mark: _is_grouped(bare, mark) for mark in ",."}
    result = bare
    for mark, other in _OTHER.items():
        doubtful = _is_doubtful(bare, mark)
        if chosen or mark in shown:
            is_decimal = chosen in (mark, None)
        elif grouped[mark].any():
            is_decimal = False
        elif mark == "." and "," not in {*shown, file_mark}:
            is_decimal = True
        elif mark == "," and (shown or file_mark):
            is_decimal = not shown and file_mark == ","
        else:
            is_decimal = True
            if doubtful.any():
                text = bare[doubtful].iloc[0]
                ways = {"Decimals": {"decimal": mark}, "Thousands": {"decimal": other}}
                example = f"“{text}” is {exact(float(text.replace(mark, '.')))} or {text.replace(mark, '')}."
                findings.ask(f"Does the {_NAMES[mark]} mark decimals or thousands?", ways, example)
        thousands = grouped[mark] | (doubtful & (not is_decimal))
        result = result.mask(thousands, bare[thousands].str.replace(mark, "", regex=False))
        if thousands.any():
            findings.note(
                f"The {_NAMES[mark]} separates thousands.",
                {"Read as decimals": {"decimal": mark}} if doubtful.any() else {},
                found(bare[thousands].head(1)),
            )
    commas = result.str.fullmatch(r"[+-]?\d*,\d+(?:e[+-]?\d+)?")
    if commas.any():
        note_decimal_commas(findings)
    return result.mask(commas, result[commas].str.replace(",", ".", regex=False))
