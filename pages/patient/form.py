"""The Patient page's form, and filling it with one of the cohort's own patients."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from diabcore.clinic.assessment import Values
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.measure import Measure
from diabcore.data.cohort.rare import pooled
from diabcore.data.meaning.related import WORKED_OUT_FROM
from diabcore.errors import InputError
from diabcore.views.direction import in_order
from pages.patient.edits import show_editor
from pages.patient.source import Screen
from pages.shell.widgets import attempt, bound, show_refusal


def show_form(screen: Screen, values: Values, refusals: Mapping[str, str], view: str) -> None:
    consultation = screen.consultation
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("New patient", type="primary", on_click=_start_patient, args=(screen,))
        if screen.file.allows_what_if:
            bound(st.toggle, "What if", consultation.today is not None, consultation.try_others, key="what if")
    form, measures = consultation.form, consultation.measures
    groups = [
        ("For the risks" if len(screen.file.targets) > 1 else "For the risk", form.for_risk, True),
        ("For the priorities", form.for_priorities, view == "Priorities"),
        ("For the subgroup and the FCP score", form.for_other_models, view != "Nomogram"),
        ("For the tree, when another value is blank", form.stand_ins, False),
    ]
    groups = [group for group in groups if group[1]]
    data = {
        "groups": [[title, [_row(measures[column]) for column in columns]] for title, columns, _ in groups],
        "open": [is_open for _, _, is_open in groups],
        "refused": [any(column in refusals for column in columns) for _, columns, _ in groups],
        "fields": {column: _field(consultation, measure, values, refusals) for column, measure in measures.items()},
    }
    show_editor("form", ("fields",), consultation, data, lambda edit: _apply(consultation, edit))


def show_loader(screen: Screen) -> None:
    st.number_input(
        "Row of the file",
        min_value=1,
        value=None,
        key="file row",
        help="Numbered as on the Fuzzy page: the first row of values is 1.",
        on_change=lambda: attempt(_load, screen, st.session_state["file row"], key="file row"),
    )
    show_refusal("file row")


def _load(screen: Screen, row: int | None) -> None:
    st.session_state["file row"] = None  # or it would go on naming a patient who has left the form
    if row is None:
        return
    patients = screen.tab.analysis.patients.get()
    places = np.flatnonzero(patients.rows == row - 1)
    if row > (last := patients.flow[0].remaining):
        raise InputError(f"The file has {last:,} rows.")
    if not len(places):
        raise InputError(f"Row {row:,} is not in the cohort: it is a later visit, or a filter leaves it out.")
    asked = {name: variable for name, variable in patients.variables.items() if name in screen.file.variables}
    _start_patient(screen, {name: pooled(patients.frame[name], each).iloc[places[0]] for name, each in asked.items()})


def _start_patient(screen: Screen, row: Mapping[Any, Any] | None = None) -> None:
    consultation = screen.tab.consultation = (screen.tab.consultation or screen.consultation).next_patient()
    if row:
        consultation.whose = "cohort"
        consultation.load(row)


def _row(measure: Measure) -> dict[str, object]:
    variable = measure.variable
    return {
        "column": variable.name,
        "label": in_order(variable.label),
        "levels": variable.levels,
        "units": measure.units,
    }


def _field(
    consultation: Consultation, measure: Measure, values: Values, refusals: Mapping[str, str]
) -> dict[str, object]:
    column, today = measure.variable.name, consultation.today
    worked_out = measure.entry(values[column], 3) if column in values and column not in consultation.entries else ""
    remark, is_tried = "Worked out from the other values" if worked_out else "", False
    if today is not None and today.get(column) != consultation.entries.get(column):
        measured = replace(consultation, entries=today).shown(column)
        remark, is_tried = f"Measured: {measured}" if measured else "Only tried, not measured", True
    return {
        "text": consultation.shown(column),
        "unit": measure.unit,
        "worked_out": worked_out,
        "is_tried": is_tried,
        "remark": remark,
        "refusal": in_order(refusals.get(column, "")),
    }


def _apply(consultation: Consultation, edit: Mapping[str, Any]) -> None:
    column, form, today = edit["column"], consultation.form, consultation.today
    if "unit" in edit:
        consultation.choose_unit(column, edit["unit"])
        return
    consultation.enter(column, edit["text"])
    # Nothing can be tried with a value that reaches no model, so one typed during a what-if is a measurement.
    if today is not None and column in form.for_priorities and form.variables[column].concept not in WORKED_OUT_FROM:
        today.pop(column, None)
        if column in consultation.entries:
            today[column] = consultation.entries[column]
