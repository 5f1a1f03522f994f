"""The Patient page's form, and filling it with one of the cohort's own patients."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from diabcore.clinic.assessment import Values
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.measure import Measure
from diabcore.data.cohort.patients import Patients
from diabcore.data.cohort.rare import pooled
from diabcore.data.cohort.visits import rows_named
from diabcore.data.meaning.identifiers import names_a_patient
from diabcore.data.meaning.related import WORKED_OUT_FROM
from diabcore.errors import InputError
from diabcore.views.direction import in_order
from pages.patient.edits import show_editor
from pages.patient.source import Screen
from pages.shell.widgets import attempt, bound, literal, show_refusal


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
    patients = screen.tab.analysis.patients.get()
    if column := patients.population.patient or next(filter(names_a_patient, patients.frame), None):
        st.text_input(
            literal(patients.variables[column].label),
            key="identifier",
            autocomplete="off",
            on_change=lambda: attempt(_load_named, screen, patients, column, key="identifier"),
        )
        show_refusal("identifier")
    st.number_input(
        "Or the row of the file" if column else "Row of the file",
        min_value=1,
        value=None,
        key="file row",
        help="Numbered as on the Fuzzy page: the first row of values is 1.",
        on_change=lambda: attempt(_load_row, screen, patients, key="file row"),
    )
    show_refusal("file row")


def _take(key: str) -> Any:
    """Empties the box, which would otherwise go on naming a patient who has left the form."""
    typed, st.session_state[key] = st.session_state[key], None
    return typed


def _load_named(screen: Screen, patients: Patients, column: str) -> None:
    if not (typed := (_take("identifier") or "").strip()):
        return
    places = rows_named(patients.frame[column], typed)
    if len(places) != 1:
        some = f"{len(places):,} patients in the cohort have" if len(places) else "Nobody in the cohort has"
        raise InputError(f"{some} the identifier “{typed}”.")
    _load(screen, patients, places[0], f"{patients.variables[column].label} {typed}")


def _load_row(screen: Screen, patients: Patients) -> None:
    if (row := _take("file row")) is None:
        return
    places = np.flatnonzero(patients.rows == row - 1)
    if row > (last := patients.flow[0].remaining):
        raise InputError(f"The file has {last:,} rows.")
    if not len(places):
        raise InputError(f"Row {row:,} is not in the cohort: it is a later visit, or a filter leaves it out.")
    _load(screen, patients, places[0], f"Row {row:,}")


def _load(screen: Screen, patients: Patients, place: int, name: str) -> None:
    asked = {column: each for column, each in patients.variables.items() if column in screen.file.variables}
    consultation = screen.tab.consultation = (screen.tab.consultation or screen.consultation).next_patient()
    consultation.loaded_as = name
    consultation.load({column: pooled(patients.frame[column], each).iloc[place] for column, each in asked.items()})


def _start_patient(screen: Screen) -> None:
    screen.tab.consultation = (screen.tab.consultation or screen.consultation).next_patient()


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
