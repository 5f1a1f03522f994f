"""The order of priority, the clinician's changes to it, and the handout."""

from functools import partial

import streamlit as st

from diabcore.clinic.assessment import Values
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.priorities import Factor, priorities, target_of
from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.views.patient.handout import handout_html
from pages.patient.source import Screen
from pages.shell.components import component
from pages.shell.widgets import bound, download, lead, literal


def show_priorities(screen: Screen, _: Values) -> None:
    consultation = screen.consultation
    plan = priorities(screen.model, consultation)
    kept = [factor for factor in plan.factors if factor.column not in consultation.struck]
    if kept:
        lead(f"First priority: {kept[0].label}.")
    elif plan.all_on_target:
        lead("Every factor entered is on target.")
    elif not plan.factors:
        lead("Enter HbA1c, blood pressure, lipids, BMI and smoking.")
    if consultation.today is not None:
        st.caption("This list and the handout use today's values, not those being tried.")
    elif plan.factors:
        st.caption("Untick an item to leave it off the handout.")
    for place, factor in enumerate(plan.factors):
        _row(consultation, plan.factors, place, factor)
    for note in ([f"On target: {listing(plan.on_target)}."] if plan.on_target else []) + plan.notes:
        st.caption(literal(note))

    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, vertical_alignment="center", width="content")
        with_risk = st.checkbox("Show the risk on it", True, key="handout risk", persist_state="session")
    handout = handout_html(screen.file, screen.model, consultation, with_risk)
    with buttons:
        component("printer")(data={"label": "Print the handout", "html": handout}, key="print handout", width=160)
        download("Save the handout", lambda: handout, "handout.html")
    targets = st.expander("Targets for this patient", key="targets", on_change="rerun")
    if targets.open:
        with targets:
            _targets(screen)


def _row(consultation: Consultation, factors: list[Factor], place: int, factor: Factor) -> None:
    def move(to: int) -> None:
        order = [each.column for each in factors]
        order.insert(to, order.pop(place))
        consultation.order = order

    def keep(kept: bool) -> None:
        (consultation.struck.discard if kept else consultation.struck.add)(factor.column)

    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        words = f"{factor.label}: {factor.value}. Goal: {factor.target}."
        is_kept = factor.column not in consultation.struck
        bound(st.checkbox, words, is_kept, keep, key=f"keep {factor.column}", width="stretch", wrap=True)
        st.caption(factor.reason, width=190)
        for label, to in (("Up", place - 1), ("Down", place + 1)):
            key, is_last = f"{label} {factor.column}", not 0 <= to < len(factors)
            st.button(label, key=key, on_click=move, args=(to,), disabled=is_last, type="tertiary")


def _targets(screen: Screen) -> None:
    consultation = screen.consultation

    def set_end(column: str, end: int, value: float | None) -> None:
        ends, measure = list(target_of(consultation, column)), consultation.measure(column)
        ends[end] = value
        low, high = (None if each is None else measure.stored(each) for each in ends)
        if low is not None and high is not None and low > high:
            raise InputError("The lower end of a target cannot be above its upper end.")
        consultation.targets[column] = low, high

    for box, heading in zip(st.columns([2, 1, 1])[1:], ("At least", "At most"), strict=True):
        box.caption(heading)
    for column, measure in consultation.measures.items():
        if measure.concept and measure.concept.source and not measure.variable.levels:
            name, *boxes = st.columns([2, 1, 1], vertical_alignment="center")
            name.markdown(literal(measure.title), help=literal(f"The default is from: {measure.concept.source}."))
            for end, (box, word) in enumerate(zip(boxes, ("at least", "at most"), strict=True)):
                with box:
                    label, value = f"{measure.variable.label} {word}", target_of(consultation, column)[end]
                    bound(
                        partial(st.number_input, value=None, format="%g", step=0.1, label_visibility="collapsed"),
                        label,
                        value,
                        partial(set_end, column, end),
                        key=f"target {end} {column}",
                    )
