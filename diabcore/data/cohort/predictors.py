"""Which columns may predict, and the reason against each of the others."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from diabcore.data.cohort.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from diabcore.data.cohort.horizon import FEWEST_FOLLOWED, MOST_UNSEEN, unfollowed_groups
from diabcore.data.cohort.leakage import dated_by, gives_away, nearly_gives_away, restates_time
from diabcore.data.cohort.outcomes import history
from diabcore.data.cohort.patients import Patients
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL, pooled
from diabcore.data.cohort.settings import DatesOutcome, Outcome, PredictorChoice, years
from diabcore.data.meaning.identifiers import is_form_status, is_identifier, phrase
from diabcore.data.meaning.variable import Variables
from diabcore.errors import InputError
from diabcore.formatting import percent

MOST_MISSING = 0.30
SCREENED_ROWS = 50_000
_FOLLOW_UP_NAME = re.compile(
    r"^(t|time|days|months|status|event|outcome)$|\b(follow ?up|fu|futime|fup|survival|surv|censor\w*|tte"
    r"|(time|days|months|years) to|(event|obs\w*) time|time (days|months|years)|person years"
    r"|(n|num|number of|total) visits|visit count|latest|last (contact|seen|visit)"
    r"|death|died|dead|deceased|vital status)\b"
)
_TIME_NAME = re.compile(r"time\b|\b(days|months|years|follow ?up|fu|tte)\b")
_ABOUT_AN_EVENT = re.compile(rf"{_TIME_NAME.pattern}|\b(to|until|in|for|status|event)\b")
# Measurements, and the complications that they define.
_KIN = {r"album|\bu?acr\b|\bu?aer\b|proteinuri|gfr|creat": r"n[e]?(ph|f)ropat|kidney|renal|albuminuri|\b[cd]kd\b"}
TOO_RARE = f"Fewer than two of its levels have {FEWEST_IN_A_LEVEL} patients"


@dataclass(frozen=True)
class Objection:
    kind: Literal["unusable", "constant", "identifier", "leak", "missing", "unfollowed", "doubt"]
    reason: str

    @property
    def final(self) -> bool:
        """Whether it stands even if the user asks for the column."""
        return self.kind in ("unusable", "constant")

    @property
    def leaves_out(self) -> bool:
        """A doubt is only pointed out: the column may be an honest and very strong predictor."""
        return self.kind != "doubt"


def names_follow_up(column: str) -> bool:
    return bool(_FOLLOW_UP_NAME.search(phrase(column)))


def events_timed_by_name(frame: pd.DataFrame, variables: Variables) -> dict[str, str]:
    """Each status, with the time that is named after it: `Stroke` and `Years to stroke`, or `rtime` before `recur`."""
    subjects = {name: " ".join(_ABOUT_AN_EVENT.sub(" ", phrase(name)).split()) for name in variables}
    times = [name for name, each in variables.items() if each.kind == "number" and _TIME_NAME.search(phrase(name))]
    time_of = {subjects[time]: time for time in times if subjects[time]}
    pairs = [(time_of[subject], status) for status, subject in subjects.items() if subject in time_of]
    shortened = [
        (time, status)
        for time, status in pairwise(variables)
        if time in time_of.values() and re.fullmatch(rf"{re.escape(subjects[time])}\w+", subjects[status])
    ]
    return {
        status: time
        for time, status in (*shortened, *pairs)
        if not (variables[status].concept or variables[time].concept) and _times(frame[time], frame[status])
    }


def _times(time: pd.Series, status: pd.Series) -> bool:
    """Follow-up is known with or without the event, whereas only those with a condition have had it for some time."""
    most = 4 if re.search(r"time|\b(to|until|follow|fu|tte)", phrase(str(time.name))) else 2  # not `Education years`
    if not status.nunique() <= most < time.nunique():
        return False
    return bool(((time > 0).groupby(status, observed=True).mean() > 0.5).all())


def review_columns(patients: Patients, outcomes: Sequence[Outcome], outcome: Outcome) -> dict[str, Objection]:
    """What speaks against each column as a predictor of `outcome`: the same at all its horizons."""
    past = history(patients, outcome)
    kept = past.selection(patients).kept
    roles = {column: f"Defines “{other.name}”" for other in (*outcomes, outcome) for column in other.columns}
    if patients.population.patient:
        roles[patients.population.patient] = "Identifies the patient"
    found = {}
    for name, variable in patients.variables.items():
        column = patients.frame[name]
        if name in roles:
            found[name] = Objection("unusable", roles[name])
        elif name in patients.questions:
            found[name] = Objection("unusable", "A question about how to read it is unanswered")
        elif variable.kind in ("date", "text"):
            found[name] = Objection("unusable", "A date" if variable.kind == "date" else "An identifier, or free text")
        elif is_constant(column[kept]):
            found[name] = Objection("constant", "Blank, or the same for every patient")
        elif name == patients.repeating or (not variable.concept and is_identifier(name, column)):
            found[name] = Objection("identifier", "Looks like an identifier")
        elif is_form_status(name, column):
            found[name] = Objection("identifier", "Says how far a form was filled in, not how the patient is")
        elif is_constant(pooled(column[kept], variable)):
            found[name] = Objection("constant", TOO_RARE)
        elif name == patients.population.visit_order and not variable.concept:
            found[name] = Objection("identifier", "Orders the visits")
    candidates = [name for name in patients.variables if name not in found]
    leaks = _leaks(patients, [outcome, *(other for other in outcomes if other != outcome)], candidates)
    for name in candidates:
        if name in leaks:
            found[name] = Objection("leak", leaks[name])
        elif (missing := patients.frame[name].isna()[kept].mean()) > MOST_MISSING:
            found[name] = Objection("missing", f"{percent(missing, 0)} missing, above {percent(MOST_MISSING, 0)}")
    rows = _screened(kept)
    sample, event = patients.frame.iloc[rows], past.status[rows] == EVENT
    if past.time is not None and not (isinstance(outcome, DatesOutcome) and outcome.exclude_short_follow_up):
        others = [name for name in candidates if name not in found and not patients.variables[name].concept]
        found |= _unfollowed(FollowUp.coded(past.time[rows], past.status[rows]), outcome.horizons, sample[others])
    for name in (name for name in candidates if name not in found):
        if how := nearly_gives_away(sample[name], event, _is_kin(name, outcome)):
            found[name] = Objection("doubt", how)
    return found


def _unfollowed(follow_up: FollowUp, horizons: Sequence[float], columns: pd.DataFrame) -> dict[str, Objection]:
    """The year of entry, or a small group that came late, such as a new centre, costs its column and not a horizon."""
    reached = [horizon for horizon in horizons if (follow_up.time >= horizon).sum() >= FEWEST_FOLLOWED]
    if not reached:
        return {}
    return {
        group.column: Objection("unfollowed", f"Nobody with {group.values} was followed for {years(max(reached))}")
        for group in unfollowed_groups(follow_up.at(max(reached)), columns)
        if not group.are_blanks and (group.share <= MOST_UNSEEN or _is_a_year(columns[group.column]))
    }


def _is_a_year(column: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(column) and bool(column.dropna().between(1900, 2100).all())


def _screened(kept: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).permutation(np.flatnonzero(kept))[:SCREENED_ROWS]


def _is_kin(name: str, outcome: Outcome) -> bool:
    """By the file's headings, so that no label changes what is said."""
    defined = phrase(" ".join(outcome.columns))
    return any(re.search(part, phrase(name)) and re.search(whole, defined) for part, whole in _KIN.items())


def about_doubt(label: str, outcome: Outcome, how: str) -> str:
    return (
        f"“{label}” nearly gives away “{outcome.name}”: {how}. If it is part of the definition, or was measured "
        "at or after the diagnosis, leave it out."
    )


def is_constant(column: pd.Series) -> bool:
    return column.head(1000).nunique() < 2 and column.nunique() < 2


def _leaks(patients: Patients, outcomes: Sequence[Outcome], candidates: list[str]) -> dict[str, str]:
    rows = _screened(np.ones(len(patients.frame), bool))
    frame, variables = patients.frame.iloc[rows], patients.variables
    leaks: dict[str, str] = {}
    for outcome in outcomes:
        with suppress(InputError):  # a faulty outcome is refused when it is itself the target
            past = history(patients, outcome)
            kept = past.selection(patients).kept[rows]
            status, sample = past.status[rows][kept], frame[kept]
            for name in (name for name in candidates if name not in leaks):
                if how := gives_away(sample[name], status == EVENT):
                    leaks[name] = f"Gives away “{outcome.name}”: {how}"
                elif gives_away(sample[name], status == COMPETING):
                    leaks[name] = f"Gives away the event that competes with “{outcome.name}”"
                elif past.time is not None and restates_time(sample[name], past.time[rows][kept], status == CENSORED):
                    leaks[name] = f"Restates the follow-up time of “{outcome.name}”"
    starts = [o.first_visit for o in outcomes if isinstance(o, DatesOutcome)]
    dates = frame.select_dtypes("datetime")
    if starts and starts[0] in dates:
        dates = dates.loc[:, dates.gt(dates[starts[0]], axis=0).any()]
    later_events = {name for pair in events_timed_by_name(frame, variables).items() for name in pair}
    for name in (name for name in candidates if name not in leaks):
        if date := dated_by(frame[name], dates):
            leaks[name] = f"Goes with “{variables[date].label}”, so may not be known at the first visit"
        elif name in later_events or (not variables[name].concept and names_follow_up(name)):
            leaks[name] = "Its name suggests follow-up, which is not known at the first visit"
    return leaks


def reasons_left_out(objections: Mapping[str, Objection], choice: PredictorChoice) -> dict[str, str]:
    standing = {
        name: o.reason for name, o in objections.items() if o.final or (o.leaves_out and name not in choice.include)
    }
    return dict.fromkeys(choice.exclude, "Not chosen") | standing
