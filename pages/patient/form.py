"""The Patient page's form."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from diabcore.clinic.consultation import Consultation
from pages.patient.source import Screen
from pages.shell.components import component
from pages.shell.widgets import bound

_WHOSE = {
    "example": "**Example patient**, with invented values. Press New patient to enter your own.",
    "cohort": "**A patient from the file** on which the model was fitted.",
}


def show_form(screen: Screen, refusals: Mapping[str, str]) -> None:
    consultation = screen.consultation
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("New patient", type="primary", on_click=_start, args=(screen,))
        trying = consultation.today is not None
        hint = "Keeps today's values aside, as grey markers, while you try others."
        bound(st.toggle, "What if", trying, consultation.try_others, key="what if", help=hint)
    if consultation.whose in _WHOSE:
        st.caption(_WHOSE[consultation.whose])
    _fields(consultation, refusals, several=len(screen.file.targets) > 1)
    if screen.tab.model is None:
        _load_row(screen)


def _start(screen: Screen, row: Mapping[Any, Any] | None = None) -> None:
    screen.tab.consultation = Consultation(
        screen.consultation.form, screen.consultation.units, "cohort" if row else "own"
    )
    screen.tab.consultation.load(row or {})


def _fields(consultation: Consultation, refusals: Mapping[str, str], several: bool) -> None:
    form, measures = consultation.form, consultation.measures
    seen_for, seen = st.session_state.get("edits seen", ("", 0))
    seen = seen if seen_for == consultation.identity else 0

    def apply_edits() -> None:
        for edit in st.session_state["form"].get("edits") or ():
            if edit["patient"] == consultation.identity and edit["number"] > seen:
                st.session_state["edits seen"] = consultation.identity, edit["number"]
                if "unit" in edit:
                    consultation.choose_unit(edit["column"], edit["unit"])
                else:
                    consultation.enter(edit["column"], edit["text"])

    def row(column: str) -> dict[str, object]:
        variable = form.variables[column]
        return {"column": column, "label": variable.label, "levels": variable.levels, "units": measures[column].units}

    groups = {
        "For the risks" if several else "For the risk": form.for_risk,
        "For the subgroup and the FCP score": form.for_other_models,
        "Optional: for the order of priority": form.for_priorities,
        "Optional: for the tree, when another value is blank": form.stand_ins,
    }
    data = {
        "patient": consultation.identity,
        "seen": seen,
        "groups": [[title, [row(column) for column in columns]] for title, columns in groups.items() if columns],
        "fields": {
            column: {"text": consultation.shown(column), "unit": measure.unit, "refusal": refusals.get(column, "")}
            for column, measure in measures.items()
        },
    }
    component("form")(data=data, key="form", on_edits_change=apply_edits)


def _load_row(screen: Screen) -> None:
    patients = screen.tab.analysis.patients.get().frame

    def load() -> None:
        if row := st.session_state["cohort row"]:
            _start(screen, patients.iloc[row - 1].to_dict())

    if screen.consultation.whose != "cohort":
        st.session_state["cohort row"] = None
    label = f"Load one of the file's patients, 1 to {len(patients):,}"
    st.number_input(label, 1, len(patients), None, key="cohort row", on_change=load)
