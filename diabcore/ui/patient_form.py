"""The Patient page's form."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from diabcore.study.consultation import Consultation
from diabcore.ui.patient_source import Desk
from diabcore.ui.widgets import bound, literal

_WHOSE = {
    "example": "**Example patient**, with invented values. Press New patient to enter your own.",
    "cohort": "**A patient from the cohort**, whom the model has already seen.",
}


def show_form(desk: Desk, refusals: Mapping[str, str]) -> None:
    consultation, form = desk.consultation, desk.consultation.form
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("New patient", type="primary", on_click=_start, args=(desk,))
        trying = consultation.today is not None
        hint = "Keeps today's values aside, as grey markers, while you try others."
        bound(st.toggle, "What if", trying, consultation.try_others, key="what if", help=hint)
    if consultation.whose in _WHOSE:
        st.caption(_WHOSE[consultation.whose])
    for heading, columns in (
        ("For the risk", form.for_risk),
        ("For the subgroup and the FCP score", form.for_other_models),
        ("Optional: for the order of priority", form.for_priorities),
        ("Optional: for the tree, when another value is blank", form.stand_ins),
    ):
        if columns:
            st.markdown(f"**{heading}**")
            with st.container(key=f"fields {heading}"):
                for column in columns:
                    _field(consultation, column, refusals.get(column))
    if desk.tab.model is None:
        _load_row(desk)


def _start(desk: Desk) -> Consultation:
    desk.tab.consultation = Consultation(desk.consultation.form, desk.consultation.units)
    return desk.tab.consultation


def _field(consultation: Consultation, column: str, refusal: str | None) -> None:
    measure, enter = consultation.measure(column), partial(consultation.enter, column)
    text, key = consultation.shown(column), f"value {column}"
    if levels := measure.variable.levels:
        options = {"options": levels, "index": None, "placeholder": "Not known"}
        bound(st.selectbox, measure.title, text if text in levels else None, enter, key=key, **options)
    elif len(measure.units) == 1:
        bound(st.text_input, measure.title, text, enter, key=key, autocomplete="off")
    else:
        with st.container(
            horizontal=True, wrap=False, vertical_alignment="bottom", gap="xsmall", key=f"pair {column}"
        ):
            bound(st.text_input, measure.variable.label, text, enter, key=key, autocomplete="off")
            bound(
                st.selectbox,
                f"Unit of {measure.variable.label}",
                measure.unit,
                partial(consultation.choose_unit, column),
                key=f"unit {column}",
                options=measure.units,
                label_visibility="collapsed",
                width=125,
            )
    if refusal:
        st.caption(f":red[{literal(refusal)}]")


def _load_row(desk: Desk) -> None:
    patients = desk.tab.analysis.patients.get().frame

    def load() -> None:
        if row := st.session_state["cohort row"]:
            consultation = _start(desk)
            consultation.whose = "cohort"
            consultation.load(patients.iloc[row - 1].to_dict())

    if desk.consultation.whose != "cohort":
        st.session_state["cohort row"] = None
    label = f"Load a patient of the cohort, 1 to {len(patients):,}"
    st.number_input(label, 1, len(patients), None, key="cohort row", on_change=load)
