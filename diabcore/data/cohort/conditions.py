"""Testing a column against levels or a number. A blank is unknown, never false."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from diabcore.data.cohort.settings import Condition, Unanswered
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.data.reading.spelling import PLAIN_NO, YES
from diabcore.errors import InputError
from diabcore.formatting import exact, listing

MOST_LEVELS = 12  # that a column of numbers may have and still be read as codes
_OPERATORS = {"<": "lt", "<=": "le", "=": "eq", ">=": "ge", ">": "gt"}
# The same coding reads as No/Yes in one file and, beside a third code, as 0/1/2 in another.
_SYNONYMS = dict.fromkeys(YES - {"t"}, "yes") | dict.fromkeys(PLAIN_NO, "no")


def _key(level: str) -> str:
    return _SYNONYMS.get(level.strip().casefold(), level.strip().casefold())


def levels_of(column: pd.Series) -> list[str]:
    """A category's levels, or the values of a column with few numbers; otherwise none."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return list(column.cat.categories)
    if not pd.api.types.is_float_dtype(column) or column.head(1000).nunique() > MOST_LEVELS:
        return []
    values = np.sort(column.dropna().unique())
    return [exact(value) for value in values] if len(values) <= MOST_LEVELS else []


def matching(levels: list[str], wanted: tuple[str, ...]) -> list[str]:
    """Those of `levels` that `wanted` names: to the letter if it can, else in another spelling."""
    key = _key if "no" in map(_key, levels) else str.casefold  # 1 is not yes where the other code is 2
    loose = {key(level) for level in wanted if level not in levels}
    return [level for level in levels if level in wanted or key(level) in loose]


def codes_of(column: pd.Series, variable: Variable) -> list[str]:
    """`levels_of`, as settings refer to them."""
    return levels_of(column) if variable.kind == "number" else list(map(variable.code_of, levels_of(column)))


def is_level(column: pd.Series, variable: Variable, codes: tuple[str, ...]) -> pd.Series:
    found = matching(codes_of(column, variable), as_listed(codes, variable))
    if pd.api.types.is_float_dtype(column):
        return column.round(9).isin([round(float(code), 9) for code in found])
    return column.isin([variable.name_of(code) for code in found])


def as_listed(codes: tuple[str, ...], variable: Variable) -> tuple[str, ...]:
    """Codes that were given one name are one level of a category, which goes by the first of them."""
    return tuple(variable.code_of(variable.name_of(code)) for code in codes) if variable.kind != "number" else codes


def holds(condition: Condition, frame: pd.DataFrame, variables: Variables) -> pd.Series:
    """True, False or NA for each row."""
    column, variable = frame[condition.column], variables[condition.column]
    if condition.comparison != "is":
        if variable.kind != "number":
            raise InputError(f"“{variable.label}” does not hold numbers, so it cannot be compared with one.")
        result = getattr(column, _OPERATORS[condition.comparison])(condition.value)
    else:
        levels, wanted = codes_of(column, variable), as_listed(condition.levels, variable)
        if not levels and column.notna().any():
            raise InputError(f"“{variable.label}” has too many different values to be read as levels.")
        # A code may simply not occur in these rows; a missing name is more likely a different coding.
        are_codes = all(level.isdigit() for level in (*wanted, *levels))
        if levels and not are_codes and not matching([*levels, *_opposites(levels)], wanted):
            fault = f"“{variable.label}” has no level {quoted(condition.levels, 'or')}."
            raise Unanswered(f"{fault} It has {quoted(levels_of(column))}.", discreet=fault)
        result = is_level(column, variable, wanted)
    return result.astype("boolean").mask(column.isna())


def _opposites(levels: list[str]) -> list[str]:
    """A column in which nobody says yes is still a yes/no column."""
    return ["yes", "no"] if {_key(level) for level in levels} <= {"yes", "no"} else []


def require_columns(wanted: Iterable[str], present: Collection[str]) -> None:
    if absent := [name for name in wanted if name not in present]:
        raise InputError(f"The file has no column {quoted(absent, 'or')}. It has {quoted(list(present))}.")


def quoted(levels: list[str] | tuple[str, ...], last: str = "and") -> str:
    shown = [f"“{level}”" for level in levels[:MOST_LEVELS]]
    return listing(shown + (["others"] if len(levels) > MOST_LEVELS else []), last)
