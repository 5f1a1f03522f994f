"""Who is in: from a file's rows to one row per patient."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.conditions import holds
from diabcore.data.cohort.settings import Outcome, Population
from diabcore.data.meaning.described import Described
from diabcore.data.meaning.identifiers import repeated_identifier
from diabcore.data.meaning.variable import Variables
from diabcore.errors import InputError
from diabcore.formatting import plural


@dataclass(frozen=True)
class FlowStep:
    """One line of the flow: who left, and how many remain. The first step is the file."""

    reason: str
    removed: int
    remaining: int
    is_exclusion: bool = True  # later visits are set aside, but their patients stay


class Selection:
    """The rows still in, and the flow that led to them. A row leaves for the first reason that applies."""

    def __init__(self, flow: Sequence[FlowStep]) -> None:
        self.flow = tuple(flow)
        self.kept = np.ones(flow[-1].remaining, bool)

    def drop(self, reason: str, rows: Any) -> None:
        leaving = self.kept & np.asarray(rows, bool)
        if removed := int(leaving.sum()):
            self.kept &= ~leaving
            self.flow += (FlowStep(reason, removed, self.flow[-1].remaining - removed),)


@dataclass(frozen=True, eq=False)
class Patients:
    frame: pd.DataFrame  # a row per patient: the first visit
    visits: pd.DataFrame | None  # the outcomes' columns at every visit, indexed by the patient's row
    variables: Variables
    population: Population
    questions: Mapping[str, str]  # by column, what must be answered before it can be used
    flow: tuple[FlowStep, ...]
    notes: tuple[str, ...] = ()

    def require(self, columns: Iterable[str]) -> None:
        for column in columns:
            if column not in self.variables:
                raise InputError(f"The study uses the column “{column}”, which is not in the file.")
            if column in self.questions:
                raise InputError(f"“{column}” has a question to answer first: {self.questions[column]}")


def take(frame: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    return frame if kept.all() else frame[kept].reset_index(drop=True)


def select_patients(described: Described, population: Population, outcomes: Sequence[Outcome]) -> Patients:
    frame = described.frame
    questions = {question.column: question.text for question in described.questions}
    flow = (FlowStep("Rows in the file", 0, len(frame)),)
    patients = Patients(frame, None, described.variables, population, questions, flow)
    patients.require(condition.column for condition in population.filters)
    if population.patient:
        patients = _first_visits(patients, population.patient, outcomes)
    elif not population.rows_are_patients:
        patients = replace(patients, notes=_check_repeats(frame))

    selection = Selection(patients.flow)
    for condition in population.filters:
        met = holds(condition, patients.frame, patients.variables)
        selection.drop(f"{patients.variables[condition.column].label} is not recorded", met.isna())
        selection.drop(f"Outside the filter “{condition.text(patients.variables)}”", ~met.fillna(False))
        if not selection.kept.any():
            raise InputError(f"No patient is left after the filter “{condition.text(patients.variables)}”.")
    visits = patients.visits
    if visits is not None:
        visits = visits[selection.kept[visits.index]]
        visits = visits.set_axis((np.cumsum(selection.kept) - 1)[visits.index])
    return replace(patients, frame=take(patients.frame, selection.kept), visits=visits, flow=selection.flow)


def _check_repeats(frame: pd.DataFrame) -> tuple[str, ...]:
    """Counting a patient twice narrows every interval and flatters every validation."""
    if repeated := repeated_identifier(frame):
        raise InputError(
            f"“{repeated[0]}” shows {plural(repeated[1], 'patient')} on more than one row. "
            "On the Data page, say whether the rows are visits or different patients."
        )
    detail = np.log10(frame.head(10_000).nunique().clip(lower=1)).sum()
    if detail < 2 * np.log10(max(len(frame), 1)) + 3:  # few enough values for rows to agree by chance
        return ()
    filled = frame.notna().sum(axis=1) > frame.shape[1] / 2
    copies = int(pd.util.hash_pandas_object(frame, index=False)[filled].duplicated().sum())
    return (f"The file has {plural(copies, 'exact duplicate')} of other rows, counted as patients.",) if copies else ()


def _first_visits(rows: Patients, identifier: str, outcomes: Sequence[Outcome]) -> Patients:
    order = rows.population.visit_order
    rows.require([identifier, order] if order else [identifier])
    selection = Selection(rows.flow)
    selection.drop("No patient identifier", rows.frame[identifier].isna())
    notes: tuple[str, ...] = ()
    if order:
        if rows.variables[order].kind not in ("date", "number", "ordinal"):
            raise InputError(f"“{rows.variables[order].label}” holds no dates or numbers to order visits by.")
        if undated := int(rows.frame[order][selection.kept].isna().sum()):
            label = rows.variables[order].label
            notes = (f"“{label}” is blank for {plural(undated, 'visit')}, taken to come last.",)
    if not selection.kept.any():
        raise InputError(f"“{rows.variables[identifier].label}” is blank on every row.")

    frame = take(rows.frame, selection.kept)
    patient = pd.factorize(frame[identifier])[0]
    in_order = frame[order].sort_values(kind="stable").index.to_numpy() if order else np.arange(len(frame))
    first = in_order[np.unique(patient[in_order], return_index=True)[1]]
    later = FlowStep("Later visits of the same patients", len(frame) - len(first), len(first), is_exclusion=False)
    defining = frame.columns.intersection([column for outcome in outcomes for column in outcome.columns])
    return replace(
        rows,
        frame=frame.iloc[first].reset_index(drop=True),
        visits=frame[defining].set_axis(patient) if later.removed else None,
        flow=selection.flow + ((later,) if later.removed else ()),
        notes=notes,
    )
