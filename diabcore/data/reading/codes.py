"""Values that stand for "not known": 999, -99, 1 January 1900."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from diabcore.data.reading.findings import Findings, examples, found
from diabcore.data.reading.options import ColumnOptions
from diabcore.formatting import exact, plural

IsUsual = Callable[[float], bool]  # whether a value is one that people pick for a code

_USUAL_NUMBER = re.compile(r"-1|-[789]+|-?9+(\.9+)?|-?9+[78]|7{2,}(\.7+)?|8{2,}(\.8+)?|6{3,}|-?9{2,}\.[89]+")
_NINES = np.array([9.9, 9.99, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 9999, 99999])
_EPOCHS = np.array(["1900-01-01", "1904-01-01", "1960-01-01", "1970-01-01"], "datetime64[D]").astype(float)
_LIVING_MEMORY = np.array(["1902-01-01", "2099-01-01"], "datetime64[D]").astype(float)
_MOST_CODES = 4  # at each end
_FEWEST_VALUES = 9  # below this, there is no "rest" to be far from
_MEASURED = 20  # different values


def ask_about_codes(column: pd.Series, options: ColumnOptions, findings: Findings) -> None:
    """Of a column of numbers or dates."""
    values = column.to_numpy()
    if values.dtype.kind == "M":
        days = values[~np.isnat(values)].astype("datetime64[D]").astype(float)
        is_usual: IsUsual = _is_usual_day
        codes = _codes(days, is_usual, _EPOCHS)
        spelled = [str(np.datetime64(int(code), "D")) for code in codes]
    else:
        is_usual = is_usual_number
        codes = _codes(values, is_usual, _NINES)
        spelled = [exact(code) for code in codes]
        findings.codes = tuple(codes)
    if not codes:
        return
    # A usual code is nobody's own value, so it may be named wherever the question goes.
    may_name = all(is_usual(code) or code == 0 for code in codes)
    findings.ask(
        f"{plural(sum(codes.values()), 'cell')} with {examples(spelled, 8) if may_name else 'a repeated value'} "
        "stood out from the rest. Is that a code for missing?",
        {"Yes, missing": {"missing": (*options.missing, *spelled)}, "No, a real value": {"keep_codes": True}},
        "" if may_name else found(spelled),
        "codes",
    )


def is_usual_number(value: float) -> bool:
    return bool(_USUAL_NUMBER.fullmatch(f"{value:.15g}"))


def _is_usual_day(day: float) -> bool:
    return day in _EPOCHS or not _LIVING_MEMORY[0] <= day < _LIVING_MEMORY[1]


def _codes(values: np.ndarray, is_usual: IsUsual, likeliest: np.ndarray) -> dict[float, int]:
    """The suspect values, with the number of cells that hold each."""
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if len(ordered) < _FEWEST_VALUES:
        return {}
    codes = _beyond_a_gap(ordered, 1, is_usual) + _beyond_a_gap(ordered, -1, is_usual)
    codes += [value for value in likeliest[_counts(ordered, likeliest) >= 5] if _is_spike(ordered, value)]
    return {float(code): int(_counts(ordered, code)) for code in sorted(codes)}


def _counts(ordered: np.ndarray, values: np.ndarray | list[float] | float) -> np.ndarray:
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")


def _distinct(ordered: np.ndarray, way: int, most: int) -> list[float]:
    """The first different values, from the top (`way` 1) or the bottom (-1), without reading the rest."""
    values: list[float] = []
    while len(ordered) and len(values) < most:
        values.append(float(ordered[-1 if way == 1 else 0]))
        if way == 1:
            ordered = ordered[: ordered.searchsorted(values[-1], "left")]
        else:
            ordered = ordered[ordered.searchsorted(values[-1], "right") :]
    return values


def _beyond_a_gap(ordered: np.ndarray, way: int, is_usual: IsUsual) -> list[float]:
    """Top-coding and detection limits leave no gap, and a skewed tail does not repeat itself."""
    outer = _distinct(ordered, way, _MOST_CODES + 8)
    other_end = _distinct(ordered, -way, _MOST_CODES + 1)
    far = next((value for value in other_end if not is_usual(value)), other_end[0])
    codes = []
    for size in range(1, min(_MOST_CODES, len(outer) - 2) + 1):
        edge, inner = outer[size], outer[size:]
        gap, span = abs(outer[size - 1] - edge), way * (edge - far)
        turns_negative = way == -1 and outer[size - 1] < 0 <= edge and len(inner) >= 8
        turns_negative = turns_negative and all(map(is_usual, outer[:size]))
        if span <= 0 or not (gap >= span / 10 or turns_negative):
            continue
        is_apart = turns_negative or gap >= 3 * np.median(np.abs(np.diff(inner)))
        is_apart = is_apart and (gap >= span or is_usual(outer[size - 1]))
        for value, count in zip(outer[:size], _counts(ordered, outer[:size]), strict=True):
            share = count / len(ordered)
            if is_usual(value):
                is_repeated = share < 0.4 and (count >= 3 or (count == 2 and gap >= span))
                is_code = is_apart and (is_repeated or (gap >= 3 * span and len(ordered) - count >= _FEWEST_VALUES))
            elif value == 0:  # a real "none" is common, but then the amounts start near it, or are a few set doses
                is_far = (share < 0.15 and gap >= span / 2) or (share < 0.4 and way < 0 and _starts_far_above(ordered))
                is_code = len(inner) >= 8 and count >= 3 and is_far
            else:
                is_code = len(inner) >= 8 and share < 0.4 and count >= 3 and gap >= span * (1 if count < 5 else 0.5)
            if is_code:
                codes.append(value)
    return codes


def _starts_far_above(ordered: np.ndarray) -> bool:
    """Whether the values above zero are many, and keep well clear of it."""
    positive = ordered[ordered.searchsorted(0, "right") :]
    if len(_distinct(positive, 1, _MEASURED)) < _MEASURED:
        return False
    return bool(positive[0] >= 1.5 * (positive[3 * len(positive) // 4] - positive[len(positive) // 4]))


def _is_spike(ordered: np.ndarray, value: float) -> bool:
    """A code among real values, such as 999 in a long tail, is far commoner than its neighbours."""
    below = _distinct(ordered[: ordered.searchsorted(value, "left")], 1, 8)
    above = _distinct(ordered[ordered.searchsorted(value, "right") :], -1, 8)
    if len(below) < 8 or (not above and value - below[0] <= below[0] - below[1]):
        return False  # too few to compare with, or the top of a scale
    return bool(_counts(ordered, value) >= 2 + 3 * _counts(ordered, below + above).max())
