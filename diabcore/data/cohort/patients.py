"""Who is in: from a file's rows to one row per patient."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.conditions import holds
from diabcore.data.cohort.copies import about_copies, copy_groups
from diabcore.data.cohort.rare import with_pooled_levels
from diabcore.data.cohort.settings import Outcome, Population, Unanswered
from diabcore.data.cohort.visits import (
    can_order,
    check_identifier,
    in_visit_order,
    order_of_visits,
    patient_numbers,
    repeated_identifier,
)
from diabcore.data.meaning.described import Described
from diabcore.data.meaning.variable import Variables
from diabcore.errors import InputError
from diabcore.formatting import plural

VISIT = "\0visit"  # no file's column has this name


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
    visits: pd.DataFrame | None  # the outcomes' columns and VISIT, in order of time, indexed by the patient's row
    variables: Variables  # which list no rare level, though `frame` still has them
    population: Population  # with whatever was found to order the visits
    questions: Mapping[str, str]  # by column, what must be answered before it can be used
    flow: tuple[FlowStep, ...]
    rows: np.ndarray  # each patient's place in the table, from 0
    notes: tuple[str, ...] = ()
    groups: np.ndarray | None = None  # a number that each row shares with its copies, if there are any
    repeating: str | None = None  # a column like an identifier, whose rows the user says are different patients

    def require(self, columns: Iterable[str]) -> None:
        for column in columns:
            if column not in self.variables:
                raise InputError(f"The study uses the column “{column}”, which is not in the file.")
            if column in self.questions:
                fault = f"“{column}” has a question to answer first"
                raise Unanswered(f"{fault}: {self.questions[column]}", discreet=f"{fault}.")


def take(frame: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    return frame if kept.all() else frame[kept].reset_index(drop=True)


def select_patients(described: Described, population: Population, outcomes: Sequence[Outcome]) -> Patients:
    frame = described.frame
    questions = {question.column: question.in_full for question in described.questions}
    flow = (FlowStep("Rows in the file", 0, len(frame)),)
    patients = Patients(frame, None, described.variables, population, questions, flow, np.arange(len(frame)))
    patients.require(condition.column for condition in population.filters)
    if population.patient:
        patients = _first_visits(patients, population.patient, outcomes)
    elif repeats := repeated_identifier(frame, described.variables):
        if not population.rows_are_patients:  # counting a patient twice narrows every interval and flatters every model
            remedy = "Say whether the rows are visits or different patients."
            raise Unanswered(f"{repeats}.", ("patient", "rows_are_patients"), remedy)
        patients = replace(patients, repeating=repeats.column)

    selection = Selection(patients.flow)
    for condition in population.filters:
        met = holds(condition, patients.frame, patients.variables)
        selection.drop(f"{patients.variables[condition.column].label} is not recorded", met.isna())
        selection.drop(f"Outside the filter “{condition.text(patients.variables)}”", ~met.fillna(False))
        if not selection.kept.any():
            raise InputError(f"No patient is left after the filter “{condition.text(patients.variables)}”.")
    groups = copy_groups(take(patients.frame, selection.kept), patients.variables)
    if groups is not None and population.without_copies:
        is_copy = np.zeros_like(selection.kept)
        is_copy[selection.kept] = pd.Series(groups).duplicated()
        selection.drop("A copy of an earlier row", is_copy)
        groups = None
    visits = patients.visits
    if visits is not None:
        visits = visits[selection.kept[visits.index]]
        visits = visits.set_axis((np.cumsum(selection.kept) - 1)[visits.index])
    frame = take(patients.frame, selection.kept)
    return replace(
        patients,
        frame=frame,
        visits=visits,
        variables={name: with_pooled_levels(variable, frame[name]) for name, variable in patients.variables.items()},
        flow=selection.flow,
        notes=patients.notes if groups is None else (*patients.notes, about_copies(groups)),
        rows=patients.rows[selection.kept],
        groups=groups,
    )


def about_rows(described: Described) -> list[str]:
    """What is to be said of a file's rows before there is a study."""
    if repeats := repeated_identifier(described.frame, described.variables):
        return [f"{repeats}, so the rows may be visits."]
    groups = copy_groups(described.frame, described.variables)
    return [] if groups is None else [about_copies(groups)]


def _first_visits(rows: Patients, identifier: str, outcomes: Sequence[Outcome]) -> Patients:
    order, variables = rows.population.visit_order, rows.variables
    rows.require([identifier, order] if order else [identifier])
    if order and not can_order(variables[order]):
        raise InputError(f"“{variables[order].label}” holds no dates or numbers to order visits by.")
    if rows.frame[identifier].isna().all():
        raise InputError(f"“{variables[identifier].label}” is blank on every row.")
    selection, patient = Selection(rows.flow), patient_numbers(rows.frame[identifier])
    selection.drop("No patient identifier", patient < 0)
    frame, patient = take(rows.frame, selection.kept), patient[selection.kept]
    check_identifier(frame, variables, patient, identifier)
    notes = []
    if carried := int(frame[identifier].isna().sum()):
        notes.append(f"“{variables[identifier].label}” is blank on {plural(carried, 'row')}, taken from the row above.")
    if order := order_of_visits(frame, variables, patient, rows.population):
        rows.require([order])
        if not rows.population.visit_order:
            notes.append(f"Visits are ordered by “{variables[order].label}”.")
        if undated := int(frame[order].isna().sum()):
            notes.append(f"“{variables[order].label}” is blank for {plural(undated, 'visit')}, taken to come last.")

    in_order = in_visit_order(frame, patient, order)
    first = in_order[np.unique(patient[in_order], return_index=True)[1]]
    later = FlowStep("Later visits of the same patients", len(frame) - len(first), len(first), is_exclusion=False)
    defining = frame.columns.intersection([column for outcome in outcomes for column in outcome.columns])
    visits = frame[defining].assign(**{VISIT: frame[order] if order else frame.index})
    return replace(
        rows,
        frame=frame.iloc[first].reset_index(drop=True),
        visits=visits.iloc[in_order].set_axis(patient[in_order]) if later.removed else None,
        population=rows.population.replace(visit_order=order),
        flow=selection.flow + ((later,) if later.removed else ()),
        rows=rows.rows[selection.kept][first],
        notes=tuple(notes),
    )
