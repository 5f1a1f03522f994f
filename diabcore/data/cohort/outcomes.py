"""What happened to each patient, by an outcome's definition."""

import operator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pandas as pd

from diabcore.data.cohort.conditions import is_level
from diabcore.data.cohort.follow_up import CENSORED, COMPETING, EVENT
from diabcore.data.cohort.patients import VISIT, Patients, Selection
from diabcore.data.cohort.roles import outcome_holds
from diabcore.data.cohort.settings import (
    BLANK_CELL,
    ColumnOutcome,
    DatesOutcome,
    Outcome,
    RuleOutcome,
    TimeOutcome,
)
from diabcore.data.meaning.variable import Variables, label_of
from diabcore.errors import InputError
from diabcore.formatting import listing, plural

PER_YEAR = {"years": 1.0, "months": 12.0, "weeks": 365.25 / 7, "days": 365.25}
PREVALENT, UNDATED, UNKNOWN = "Already present at the first visit", "Onset has no date", "Outcome unknown"
_GRACE_YEARS = 1  # the usual gap between visits


@dataclass(frozen=True, eq=False)
class History:
    """Arrays have an entry for every patient; `excluded` marks, by reason, those whose entry is no use."""

    status: np.ndarray
    excluded: dict[str, np.ndarray]
    time: np.ndarray | None = None  # years to the status
    contact: np.ndarray | None = None  # years to the last contact, where follow-up goes on after onset
    notes: tuple[str, ...] = ()

    def selection(self, patients: Patients) -> Selection:
        selection = Selection(patients.flow)
        for reason, rows in self.excluded.items():
            selection.drop(reason, rows)
        return selection


def history(patients: Patients, outcome: Outcome) -> History:
    patients.require(outcome.columns)
    rows = patients.frame if patients.visits is None else patients.visits
    if getattr(outcome, "confirmed", False) and patients.visits is None:
        raise InputError(f"“{outcome.name}” must be confirmed at a second visit, but each patient has one row.")
    if isinstance(outcome, TimeOutcome):
        return _from_time(rows, outcome, patients.variables)
    if isinstance(outcome, DatesOutcome):
        return _from_dates(rows, outcome, patients.variables)
    return _from_rule(patients, rows, outcome)


def _per_patient(values: pd.Series, how: str) -> pd.Series:
    """The `min` or `max` over each patient's visits, passing over blanks."""
    return values.sort_index() if values.index.is_unique else values.groupby(level=0).agg(how)


def _true(answer: pd.Series) -> np.ndarray:
    return answer.to_numpy(bool, na_value=False)


def _confirmed(met: pd.Series, visit: pd.Series) -> pd.Series:
    """Each visit's finding, once it must be made at two visits.

    A lone finding is overruled by a later visit without it, and otherwise stays unknown.
    """
    found = _true(met)
    times = visit.where(found).groupby(level=0).transform("nunique").to_numpy()
    places = pd.Series(np.arange(len(met)), met.index)
    last_clear = places.where(_true(~met)).groupby(level=0).transform("max").to_numpy()
    lone = found & (times < 2)
    return met.mask(lone, False).mask(lone & ~(places.to_numpy() < last_clear))


def _from_rule(patients: Patients, rows: pd.DataFrame, outcome: ColumnOutcome | RuleOutcome) -> History:
    # pandas' nullable booleans give three-valued logic: yes or unknown is yes; no or unknown is unknown.
    combine = operator.and_ if isinstance(outcome, RuleOutcome) and outcome.combine == "all" else operator.or_
    parts = [outcome_holds(condition, rows, patients.variables) for condition in outcome.conditions]
    unconfirmed = {}
    if isinstance(outcome, RuleOutcome) and outcome.confirmed:
        met = reduce(combine, parts)
        parts = [_confirmed(met, rows[VISIT])]
        unconfirmed = {
            "Found once, with no later visit to confirm it": _true(_per_patient(met & parts[0].isna(), "max"))
        }

    def verdict(how: str) -> pd.Series:
        return reduce(combine, (_per_patient(part, how) for part in parts))

    ever = verdict("max")
    excluded = {**unconfirmed, UNKNOWN: ever.isna().to_numpy()}
    if patients.visits is not None:
        first = reduce(combine, parts)[~rows.index.duplicated()]
        later = int((_true(ever) & _true(~first)).sum())
        if outcome.design == "present" and later:
            raise InputError(
                f"“{outcome.name}” appears only after the first visit in {plural(later, 'patient')}, so it was not "
                "already there when the predictors were measured.",
                "Mark it as developed afterwards, or define it by dates.",
            )
        # A value that never changes within a patient sums up the follow-up, and says nothing of the first visit.
        # A blank before a yes is no change, unless the first visit seldom records a no.
        records_no = 2 * _true(~first).sum() > _true(~ever).sum()
        changes = _true(ever) & ~(_true(verdict("min")) & (_true(first) | records_no))
        if outcome.design == "follow-up" and changes.any():
            excluded = {PREVALENT: _true(first), "No later visit": np.bincount(rows.index) == 1, **excluded}
    return History(_true(ever).astype(int), excluded)


def _from_time(rows: pd.DataFrame, outcome: TimeOutcome, variables: Variables) -> History:
    if outcome.start:
        _require_dates(rows, variables, outcome.start, outcome.time)
        start = _dates(rows, outcome.start).groupby(level=0).transform("min")
        time = _in_years(_dates(rows, outcome.time) - start)
    elif variables[outcome.time].kind == "number":
        time = rows[outcome.time] / PER_YEAR[outcome.time_unit]
    else:
        raise InputError(f"“{variables[outcome.time].label}” does not hold numbers, so it cannot be a time.")
    had = outcome_holds(outcome.conditions[0], rows, variables, outcome.competing)
    time = time.where(had.notna())
    onset = _per_patient(time.where(_true(had)), "min")
    competed = is_level(rows[outcome.status], variables[outcome.status], outcome.competing)
    competing = _per_patient(time.where(competed), "min")
    status, end = _first_of(onset, competing, _per_patient(time, "max"))
    ever = _per_patient(had, "max")
    excluded = {
        UNKNOWN: ever.isna().to_numpy(),
        PREVALENT: (onset <= 0).to_numpy(),
        UNDATED: _true(ever) & onset.isna().to_numpy(),
        "Follow-up time is blank or negative": ~(end >= 0),
    }
    return History(status, excluded, end)


def _require_dates(rows: pd.DataFrame, variables: Variables, *columns: str | None) -> None:
    for column in columns:
        if column and variables[column].kind != "date" and rows[column].notna().any():
            raise InputError(f"“{variables[column].label}” was not read as dates.", "Check its type.")


def _dates(rows: pd.DataFrame, column: str | None) -> pd.Series:
    if column and rows[column].dtype.kind == "M":
        return rows[column].dt.normalize()
    return pd.Series(pd.NaT, rows.index, "datetime64[s]")


def _in_years(spans: pd.Series) -> pd.Series:
    """To the nearest day an anniversary is a whole number of years, whatever the leap days."""
    days = spans.dt.days
    whole = (days / 365.25).round()
    return (days / 365.25).mask((days - whole * 365.25).abs() < 1, whole)


def _from_dates(rows: pd.DataFrame, outcome: DatesOutcome, variables: Variables) -> History:
    _require_dates(rows, variables, outcome.first_visit, outcome.onset, outcome.last_contact, outcome.competing)
    dates = partial(_dates, rows)
    start = _per_patient(dates(outcome.first_visit), "min")

    def since_start(when: pd.Series, how: str) -> pd.Series:
        return _in_years(_per_patient(when, how) - start)

    said = outcome_holds(outcome.recorded, rows, variables) if outcome.recorded else pd.Series(False, rows.index)
    seen = dates(outcome.last_contact)
    if not outcome.onset:  # the first visit that records it; a visit that leaves it blank shows nothing
        said = _confirmed(said, seen) if outcome.confirmed else said
        seen = seen.where(said.notna())
    onset = since_start(dates(outcome.onset) if outcome.onset else seen.where(_true(said)), "min")
    competing, last = since_start(dates(outcome.competing), "min"), since_start(seen, "max")
    # A death learned from a registry does not show that the unobserved years before it were free of the outcome.
    unobserved = competing > last + _GRACE_YEARS
    status, end = _first_of(onset, competing.mask(unobserved), last)
    ever = _per_patient(said, "max")
    excluded = {
        "No date of first visit": start.isna().to_numpy(),
        PREVALENT: (onset <= 0).to_numpy(),
        "Dates out of order": ((last < 0) | (competing < 0)).to_numpy(),
        UNDATED: _true(ever) & onset.isna().to_numpy(),
        UNKNOWN: ever.isna().to_numpy() & (outcome.onset is None),
        "No date of last contact": np.isnan(end),
    }
    notes = []
    if late := int((onset > last).sum()):
        notes.append(f"For {plural(late, 'patient')} the onset is after the last contact, and counts as a contact.")
    if lost := int((unobserved & (status == CENSORED)).sum()):
        notes.append(
            f"Censored at the last contact, as the competing event came over a year later: {plural(lost, 'patient')}."
        )
    contact = np.fmax(end, last.to_numpy())
    return History(status, excluded, end, contact, tuple(notes))


def _first_of(onset: pd.Series, competing: pd.Series, last: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The status that ends each follow-up, and when. An onset wins a tie."""
    ends = [onset.notna() & ~(competing < onset), competing.notna()]
    return np.select(ends, [EVENT, COMPETING], CENSORED), np.select(ends, [onset, competing], last)


def definition(outcome: Outcome, variables: Variables) -> str:
    """The outcome in a sentence without its full stop."""
    is_ticked = any(BLANK_CELL in condition.non_event for condition in outcome.conditions)
    return _event_text(outcome, variables) + ("; a blank counts as no" if is_ticked else "")


def _event_text(outcome: Outcome, variables: Variables) -> str:
    label = partial(label_of, variables=variables)
    twice = ", confirmed at a second visit" if getattr(outcome, "confirmed", False) else ""
    if isinstance(outcome, TimeOutcome):
        names = map(variables[outcome.status].name_of if outcome.status in variables else str, outcome.competing)
        competing = f"; {listing(names, 'or')} is a competing event" if outcome.competing else ""
        event = outcome.conditions[0].text(variables)
        scale = f"from “{label(outcome.start)}”" if outcome.start else f"in {outcome.time_unit}"
        return f"{event}, timed by “{label(outcome.time)}” {scale}{competing}"
    if isinstance(outcome, DatesOutcome):
        competing = f"; “{label(outcome.competing)}” is a competing event" if outcome.competing else ""
        recorded = outcome.recorded.text(variables) if outcome.recorded else ""
        onset = f"“{label(outcome.onset)}”" if outcome.onset else f"the first visit at which {recorded}{twice}"
        start, end = label(outcome.first_visit), label(outcome.last_contact)
        if start == end:
            return f"Time from the first visit to {onset}, censored at the last visit{competing}"
        return f"Time from “{start}” to {onset}, censored at “{end}”{competing}"
    joint = " and " if isinstance(outcome, RuleOutcome) and outcome.combine == "all" else " or "
    return joint.join(condition.text(variables) for condition in outcome.conditions) + twice
