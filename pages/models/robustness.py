"""Harder tests of a model: on later patients or other centres, and over bootstrap refits."""

from typing import Any

import streamlit as st

from diabcore.data.meaning.variable import label_of
from diabcore.errors import InputError
from diabcore.evaluation.instability import SAMPLES, Instability
from diabcore.evaluation.transport import first_later
from diabcore.study import robustness
from diabcore.study.models import Entry
from diabcore.views.comparison.instability import instability_figure, instability_sentence
from diabcore.views.comparison.transport import transport_figure, transport_sentence, transport_sheet
from pages.models.controls import change_comparison
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_figure, show_sheet

_DESIGNS = {"period": "The later patients", "centre": "Each centre in turn"}


def show_transport(tab: Tab, focus: Entry) -> None:
    columns = robustness.transport_columns(tab.analysis, tab.target).get()
    if not columns:
        return
    st.subheader("Does it work later, or elsewhere?", anchor=False)
    try:
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            label = _choose_parts(tab, columns)
        stage = robustness.transport(tab.analysis, tab.target, focus)
        found = wait_for(stage, "Testing on other patients") if stage else None
    except InputError as refusal:
        st.info(literal(str(refusal)))
        return
    if found:
        st.markdown(literal(transport_sentence(found, focus, label)))
        with st.container(width=860):
            show_figure(transport_figure(found, focus), "Forest plot")
        show_sheet(transport_sheet(found, label))


def _choose_parts(tab: Tab, columns: list[str]) -> str:
    """Returns the label of the column chosen."""
    settings, variables = tab.study.comparison.transport, tab.analysis.cohort(tab.target).get().variables

    def control(widget: Any, label: str, field: str, value: Any, **options: Any) -> None:
        def apply(new: Any) -> None:
            changes = {field: new}
            if field == "column" and new:
                changes |= {"design": "centre" if variables[new].kind == "category" else "period", "first_period": None}
            change_comparison(tab, transport=settings.replace(**changes))

        bound(widget, label, value, apply, key=f"transport {field}", **options)

    column = settings.column if settings.column in columns else None
    control(
        st.selectbox,
        "The column with each patient's period or centre",
        "column",
        column,
        options=columns,
        index=None,
        format_func=lambda name: label_of(name, variables),
        placeholder="None chosen",
        width=360,
    )
    if column is None:
        return ""
    designs = {"options": list(_DESIGNS), "format_func": _DESIGNS.get, "required": True}
    if variables[column].kind != "date" or settings.design == "centre":
        control(st.segmented_control, "Test on", "design", settings.design, **designs)
    if settings.design == "period":
        periods = robustness.periods(tab.analysis, tab.target, column).get()
        first = first_later(periods, settings.first_period)
        control(st.selectbox, "From", "first_period", first, options=list(periods.categories[1:]), width=200)
    return variables[column].label


def show_instability(tab: Tab) -> Instability | None:
    st.subheader("How firm is one patient's risk?", anchor=False)
    stage = robustness.clinic_instability(tab.analysis, tab.target)
    try:
        found = wait_for(stage, "Refitting the model", start=f"Refit on {SAMPLES} bootstrap samples")
    except InputError as refusal:
        st.info(literal(str(refusal)))
        return None
    if found:
        st.markdown(literal(instability_sentence(found)))
        with st.container(width=600):
            show_figure(instability_figure(found), "Instability of the risks")
    return found
