"""Dates, with one order of day and month for a whole column."""

import re
from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from diabcore.data.reading.findings import Findings, found
from diabcore.data.reading.options import ColumnOptions, DateOrder
from diabcore.data.reading.spelling import fold

_MONTHS = (
    "jan|ene|gen", "f[eé][bv]", "m[aä]r|mrz|mrt", "a[pbv]r", "ma[yig]|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|ago|ao[uû]", "se[pt]", "o[ck]t|ott|out", "nov", "d[eéi][cz]",
)  # fmt: skip
_NAME = rf"(?:{'|'.join(_MONTHS)})[a-zéû]*\.?"
_TIME = r"(?:[t ,:]+(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(?:z|utc|[+-]\d\d:?\d\d)?)?"
_DATE = rf"^(\d{{1,4}}|{_NAME})[-/., ]+(\d{{1,2}}|{_NAME})[-/., ]+(\d{{4}}|\d{{1,2}})\.?{_TIME}$"
_ORDERS: dict[DateOrder, str] = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


def separated(texts: pd.Series) -> pd.Series:
    """`20180314`, `14MAR2018`, `14th March 2018` and `2018年3月14日` with separators between their parts."""
    texts = fold(texts).str.replace(r"(\d)(?:st|nd|rd|th)\b", r"\1", regex=True)
    texts = texts.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    texts = texts.str.replace(r"^(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3", regex=True)
    return texts.str.replace(r"^(\d{1,2})([a-z]{3})(\d\d)", r"\1-\2-\3", regex=True)


def looks_like_date(texts: pd.Series) -> pd.Series:
    return separated(texts).str.match(_DATE)


def iso_dates(cells: pd.Series) -> pd.Series | None:
    """The column, if every cell is blank or like `2018-03-14`, with or without a time."""
    if cells.dtype != "str":
        return None
    texts = pa.array(cells.mask(cells == ""))
    try:
        pc.cast(texts[:100], pa.timestamp("us"))
        dates = pc.cast(texts, pa.timestamp("us")).to_pandas().set_axis(cells.index)
    except pa.ArrowInvalid:
        return None
    return None if dates.min() < pd.Timestamp("1000-01-01") else dates


def from_day_numbers(numbers: pd.Series) -> pd.Series:
    """Excel's count of days, or digits such as 20180314."""
    spelled = _from_digits(numbers.where(numbers.between(1900_01_01, 2099_12_31) & (numbers % 1 == 0)))
    counted = pd.to_datetime(numbers.where(numbers.between(61, 73_050)), unit="D", origin="1899-12-30")
    return counted.dt.round("s").astype("datetime64[us]").fillna(spelled)


def parse_dates(texts: pd.Series, options: ColumnOptions, findings: Findings) -> pd.Series:
    """Distinct texts as dates, or NaT. A time zone is dropped: the clinic's own clock counts."""
    chosen, dated = options.date_order, separated(texts)
    dated = dated[dated.str.match(_DATE)]
    first, second, third, clock, half = (dated.str.replace(_DATE, rf"\{i}", regex=True) for i in range(1, 6))
    # A four-digit year in front, or the name of a month, settles a date's order by itself.
    own = pd.Series("", index=dated.index).mask(second.str.match(r"\D"), "dmy")
    own = own.mask(first.str.match(r"\D"), "mdy").mask(first.str.fullmatch(r"\d{4}"), "ymd")
    parts = _as_number(first), _as_number(second), _as_number(third)
    open_ = own == ""
    short = open_ & (third.str.len() <= 2) & dated.str.match(r"\d\d-")
    orders = [order for order in _ORDERS if order != "ymd" or short.any() or order == chosen]
    readings = {order: _assemble(parts, own.mask(open_, order)) for order in orders}
    fitting = [order for order in orders if readings[order].count() == max(map(pd.Series.count, readings.values()))]
    order = chosen or fitting[0]
    dates = readings[order]

    others = {_ORDERS[other]: {"date_order": other} for other in orders if other != order}
    rivals = [readings[other] for other in orders if other != order]
    differs = pd.concat([rival.notna() & (rival != dates) for rival in rivals], axis=1).any(axis=1)
    if not chosen and len(fitting) > 1 and differs.any():
        example = differs.idxmax()
        answers = {_ORDERS[way]: {"date_order": way} for way in fitting}
        findings.ask("Which comes first in its dates?", answers, found([texts[example]]))
    elif (shown := (open_ & dates.notna())).any():
        example = shown.idxmax()
        findings.note(
            f"Dates were read {_ORDERS[order].lower()}.",
            {_ORDERS[way]: {"date_order": way} for way in fitting if way != order},
            f"“{texts[example]}” is {dates[example]:%d %B %Y}.",
        )
    if not chosen and len(fitting) == 1 and (against := differs & dates.isna() & open_).any():
        findings.ask(
            f"Most dates have the {_ORDERS[order].lower()}, but some do not, so others may be swapped too. "
            "Correct the file, or choose one order; dates that do not fit become missing.",
            {_ORDERS[order]: {"date_order": order}, **others},
            found(texts[against.index[against]]),
        )
    if (dates.notna() & (first.str.len() < 4) & (third.str.len() <= 2)).any():
        text, span = "Two-digit years were read as past years.", f"They run from {dates.min():%Y} to {dates.max():%Y}."
        findings.note(text, {"Read as text": {"kind": "text"}}, span)
    dates = _unswapped(dates, own == "ymd", open_, options.swap_dates, findings)
    return (dates + _time_of_day(clock, half)).reindex(texts.index).astype("datetime64[us]")


def _unswapped(
    dates: pd.Series, converted: pd.Series, typed: pd.Series, swap: bool | None, findings: Findings
) -> pd.Series:
    """A spreadsheet that expects the other order turns 03/09 into the wrong date, and leaves 14/09 as text."""
    day, month = dates.dt.day, dates.dt.month
    doubtful = converted & (day <= 12) & (day != month)
    is_split = (day[typed] > 12).any() and not (day[typed] <= 12).any() and not (day[converted] > 12).any()
    if swap is False or not is_split or not doubtful.any():
        return dates
    swapped = dates.mask(doubtful, _from_digits((dates.dt.year * 10_000 + day * 100 + month).where(doubtful)))
    example = doubtful.idxmax()
    change = f"{dates[example]:%d %B %Y} would be {swapped[example]:%d %B %Y}."
    if swap:
        text = "Day and month were swapped back in the dates that a spreadsheet had converted."
        findings.note(text, {"Leave them": {"swap_dates": False}})
        return swapped
    if doubtful.sum() > 1:
        findings.ask(
            "Every date up to the 12th was converted by a spreadsheet, and every later one was left as typed, "
            "so it seems to have taken days for months. Swap them back?",
            {"Yes, swap them": {"swap_dates": True}, "No, they are right": {"swap_dates": False}},
            change,
        )
    return dates


def _as_number(part: pd.Series) -> pd.Series:
    def value(text: str) -> int:
        return int(text) if text.isdigit() else 1 + [bool(re.match(x, text)) for x in _MONTHS].index(True)

    return part.map({text: value(text) for text in part.unique()}).astype(float)


def _assemble(parts: tuple[pd.Series, pd.Series, pd.Series], orders: pd.Series) -> pd.Series:
    first, second, third = parts
    year = third.mask(orders == "ymd", first)
    month = second.mask(orders == "mdy", first)
    day = first.mask(orders == "mdy", second).mask(orders == "ymd", third)
    # Records are of the past, so a two-digit year is the latest that is not after next year.
    latest = date.today().year + 1
    year = year.mask(year < 100, latest - (latest - year) % 100)
    valid = (year >= 1000) & month.between(1, 12) & day.between(1, 31)
    return _from_digits((year * 10_000 + month * 100 + day).where(valid))


def _from_digits(digits: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(digits)
    dates = pd.to_datetime(distinct.astype(int).astype("str"), format="%Y%m%d", errors="coerce")
    return pd.Series(dates.array.take(codes, allow_fill=True), digits.index, "datetime64[us]")


def _time_of_day(clock: pd.Series, half: pd.Series) -> pd.Series:
    clock = clock.mask(clock == "", "0:00")
    time = pd.to_timedelta(clock.mask(clock.str.count(":") == 1, clock + ":00"), errors="coerce")
    noon = pd.Timedelta(hours=12)
    return time.mask(half != "", time % noon + (half == "pm").astype(int) * noon)
