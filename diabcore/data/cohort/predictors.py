"""Which columns may predict, and the reason against each of the others."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from diabcore.data.cohort.follow_up import COMPETING, EVENT
from diabcore.data.cohort.leakage import dated_by, gives_away, restates_time
from diabcore.data.cohort.outcomes import history
from diabcore.data.cohort.patients import Patients
from diabcore.data.cohort.settings import DatesOutcome, Outcome, PredictorChoice
from diabcore.data.meaning.identifiers import is_identifier, phrase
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


@dataclass(frozen=True)
class Objection:
    kind: Literal["unusable", "constant", "identifier", "leak", "missing"]
    reason: str

    @property
    def final(self) -> bool:
        """Whether it stands even if the user asks for the column."""
        return self.kind in ("unusable", "constant")


def names_follow_up(column: str) -> bool:
    return bool(_FOLLOW_UP_NAME.search(phrase(column)))


def review_columns(patients: Patients, outcomes: Sequence[Outcome], outcome: Outcome) -> dict[str, Objection]:
    """What speaks against each column as a predictor of `outcome`: the same at all its horizons."""
    kept = history(patients, outcome).selection(patients).kept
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
        elif not variable.concept and is_identifier(name, column):
            found[name] = Objection("identifier", "Looks like an identifier")
        elif name == patients.population.visit_order and not variable.concept:
            found[name] = Objection("identifier", "Orders the visits")
    candidates = [name for name in patients.variables if name not in found]
    leaks = _leaks(patients, [outcome, *(other for other in outcomes if other != outcome)], candidates)
    for name in candidates:
        if name in leaks:
            found[name] = Objection("leak", leaks[name])
        elif (missing := patients.frame[name].isna()[kept].mean()) > MOST_MISSING:
            found[name] = Objection("missing", f"{percent(missing, 0)} missing, above {percent(MOST_MISSING, 0)}")
    return found


def is_constant(column: pd.Series) -> bool:
    return column.head(1000).nunique() < 2 and column.nunique() < 2


def _leaks(patients: Patients, outcomes: Sequence[Outcome], candidates: list[str]) -> dict[str, str]:
    rows = np.random.default_rng(0).permutation(len(patients.frame))[:SCREENED_ROWS]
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
                elif past.time is not None and restates_time(sample[name], past.time[rows][kept]):
                    leaks[name] = f"Restates the follow-up time of “{outcome.name}”"
    starts = [o.first_visit for o in outcomes if isinstance(o, DatesOutcome)]
    dates = frame.select_dtypes("datetime")
    if starts and starts[0] in dates:
        dates = dates.loc[:, dates.gt(dates[starts[0]], axis=0).any()]
    for name in (name for name in candidates if name not in leaks):
        if date := dated_by(frame[name], dates):
            leaks[name] = f"Goes with “{variables[date].label}”, so may not be known at the first visit"
        elif not variables[name].concept and names_follow_up(name):
            leaks[name] = "Its name suggests follow-up, which is not known at the first visit"
    return leaks


def reasons_left_out(objections: Mapping[str, Objection], choice: PredictorChoice) -> dict[str, str]:
    standing = {name: o.reason for name, o in objections.items() if o.final or name not in choice.include}
    return dict.fromkeys(choice.exclude, "Left out by choice") | standing
