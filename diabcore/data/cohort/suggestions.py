"""First guesses at an outcome's fields, for the user to see and confirm."""

import re
from collections.abc import Iterable
from itertools import pairwise, permutations
from typing import Any

import pandas as pd

from diabcore.data.cohort.conditions import codes_of, is_level, levels_of
from diabcore.data.cohort.leakage import dated_by
from diabcore.data.cohort.predictors import SCREENED_ROWS, events_timed_by_name, names_follow_up
from diabcore.data.cohort.roles import evident_event
from diabcore.data.cohort.settings import Population
from diabcore.data.cohort.visits import patient_numbers
from diabcore.data.meaning.described import Described
from diabcore.data.meaning.identifiers import is_form_status, is_identifier, phrase
from diabcore.data.meaning.variable import Variable
from diabcore.data.reading.options import Kind
from diabcore.data.reading.spelling import NO, PLAIN_NO

_DATE_NAMES = {
    "first_visit": r"first visit|baseline|entry|enrol|start|index|inclusion|^(visit date|date( of visit)?)$",
    "last_contact": r"\blast\b|\bend\b|exit|censor|^(visit date|date( of visit)?)$",
    "death": r"death|died|\bdod\b",
}
_STATUS_NAME = r"event|status|outcome|death|died"
_TIME_UNITS = {"years": "year|yr", "months": "month|mth|mo", "weeks": "week|wk", "days": "day"}
_MOST_DATES = 8  # that are compared with each other


def columns_of(described: Described, *kinds: Kind) -> list[str]:
    return [name for name, variable in described.variables.items() if variable.kind in kinds]


def coded_columns(described: Described) -> dict[str, list[str]]:
    """The levels of each column that has any."""
    return {name: levels for name, column in described.frame.items() if (levels := levels_of(column))}


def likely_outcomes(described: Described) -> list[str]:
    """Timed statuses, onset dates and yes/no columns, or failing those any with a few levels; the file's last first."""
    possible = [
        name
        for name, levels in reversed(coded_columns(described).items())
        if not described.variables[name].concept
        and (len(levels) > 1 or described.frame[name].hasnans)
        and len(levels) <= (6 if described.variables[name].levels else 4)
        and not is_form_status(name, described.frame[name])
        and not is_identifier(name, described.frame[name])
    ]
    timed = status_times(described)
    likely = [name for name in possible if _has_a_no(described, name) or name in timed or _named([name], _STATUS_NAME)]
    return sorted([*_onsets(described, likely), *likely] or possible, key=lambda name: name not in timed)


def _onsets(described: Described, flags: list[str]) -> list[str]:
    """Dates that only some have, and mostly after the first visit, unless a yes/no column already stands for them."""
    sample, roles = described.frame.head(SCREENED_ROWS), _date_roles(described)
    if not (roles["first_visit"] and roles["last_contact"]):
        return []
    dates, first = sample[columns_of(described, "date")], sample[roles["first_visit"]]
    taken = {roles["last_contact"], *(dated_by(sample[flag], dates) for flag in flags)}
    return [
        name
        for name, date in dates.items()
        if name not in taken and date.notna().mean() < 0.9 and (date > first).sum() > date.count() / 2
    ]


def _date_roles(described: Described) -> dict[str, Any]:
    return {role: _named(columns_of(described, "date"), pattern) for role, pattern in _DATE_NAMES.items()}


def outcome_name(variable: Variable) -> str:
    """“Retinopathy date” and “Date of retinopathy” are about retinopathy."""
    name = re.sub(r"(?i)^date( of)? | date$", "", variable.label) if variable.kind == "date" else variable.label
    return name[:1].upper() + name[1:]


def _has_a_no(described: Described, name: str) -> bool:
    codes = codes_of(described.frame[name], described.variables[name])
    return any(code.casefold() in PLAIN_NO for code in codes) or {"T", "F"} <= set(codes)


def suggested_fields(described: Described, column: str | None, population: Population) -> dict[str, Any]:
    """The fields of every kind of outcome, for the one that `column` holds. None marks what must be asked.

    The kind is a timed one if the file times the column, since ignoring unequal follow-up misstates risk.
    """
    dates = columns_of(described, "date")
    fields = _date_roles(described) | {"kind": "column"}
    if column is None:
        return fields
    fields["name"] = outcome_name(described.variables[column])
    if column in dates:
        death = None if fields["death"] == column else fields["death"]
        return fields | {"kind": "dates", "onset": column, "death": death}
    sample = described.frame.head(SCREENED_ROWS)
    event = evident_event(described.frame[column], described.variables[column])
    fields |= {"column": column, "status": column, "event": event}
    if time := status_times(described).get(column):
        return fields | {"kind": "time", "time": time, "time_unit": time_unit_of(described, time)}
    if event and fields["first_visit"] and (onset := dated_by(sample[column], sample[dates])):
        death = None if fields["death"] == onset else fields["death"]
        recorded = {"column": column, "levels": event}
        return fields | {"kind": "dates", "onset": onset, "death": death, "recorded": recorded}
    if not population.patient and _named([column], _STATUS_NAME) and (span := _span_of_follow_up(sample[dates])):
        return fields | {"kind": "time", "start": span[0], "time": span[1], "time_unit": "years"}
    if population.patient and population.patient in sample and _changes(described, column, event, population.patient):
        if event and (visit := population.visit_order) in dates:
            recorded = {"column": column, "levels": event}
            return fields | {"kind": "dates", "first_visit": visit, "last_contact": visit, "recorded": recorded}
        return fields | {"design": "follow-up"}
    return fields


def _span_of_follow_up(dates: pd.DataFrame) -> tuple[str, str] | None:
    """The only two dates that nearly all have, and that lie as far apart as the ends of a follow-up do."""
    spans = [
        (start, end)
        for start, end in permutations(dates.loc[:, dates.notna().mean() > 0.9].columns[:_MOST_DATES], 2)
        if ((gap := (dates[end] - dates[start]).dt.days / 365.25) >= 0).mean() > 0.9 and 0.5 < gap.median() < 25
    ]
    return spans[0] if len(spans) == 1 else None


def _changes(described: Described, name: str, event: tuple[str, ...], identifier: str) -> bool:
    """Within a patient. Beside a plain yes and no, a third level may only say that it is not known."""
    sample, variable = described.frame.head(SCREENED_ROWS), described.variables[name]
    column, no = sample[name], [code for code in codes_of(described.frame[name], variable) if code.casefold() in NO]
    if event and no:
        column = column.where(is_level(column, variable, (*event, *no)))
    return bool((column.groupby(patient_numbers(sample[identifier])).nunique().loc[0:] > 1).any())


def time_unit_of(described: Described, column: str) -> str | None:
    variable = described.variables[column]
    text = phrase(f"{column} {variable.title}")
    units = [unit for unit, spellings in _TIME_UNITS.items() if re.search(rf"\b({spellings})s?\b", text)]
    return units[0] if len(units) == 1 else None


def _named(columns: Iterable[str], pattern: str) -> str | None:
    return next((name for name in columns if re.search(pattern, phrase(name))), None)


def status_times(described: Described) -> dict[str, str]:
    """For each column that could be a status: the time named after it, the one before it, or the only one."""
    own = events_timed_by_name(described.frame, described.variables)
    times = [
        name
        for name in columns_of(described, "number")
        if names_follow_up(name)
        and name not in own.values()
        and not described.variables[name].concept
        and not 0 < len(levels_of(described.frame[name])) <= 4
    ]
    named = {name: times[0] for name in described.variables if len(times) == 1 and _named([name], _STATUS_NAME)}
    beside = {status: time for time, status in pairwise(described.variables) if time in times}
    return named | beside | own
