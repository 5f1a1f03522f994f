"""Seeing the goals with their sources, changing them, and keeping a clinic's as a file."""

import os
from functools import partial
from pathlib import Path

import streamlit as st

from diabcore.clinic.goals import GoalsFile, guidelines, limit_from, limit_in, open_goals
from diabcore.clinic.priorities import Priorities
from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.views.patient.priorities import goals_sheet, unit_on_show
from pages.patient.source import Screen
from pages.shell.state import Tab
from pages.shell.widgets import bound, download, literal, show_refusal, show_sheet, upload

_SCOPES = ("This patient", "The whole clinic")


def clinic_goals(tab: Tab) -> GoalsFile:
    """The tab's own, which start as those of the file that DIABCORE_GOALS names."""
    if tab.goals is None:
        path = os.environ.get("DIABCORE_GOALS")
        try:
            tab.goals = open_goals(Path(path).read_bytes()) if path else GoalsFile()
        except (OSError, InputError) as error:
            cause = str(error) if isinstance(error, InputError) else "The file cannot be read."
            st.warning(literal(f"The usual goals are in use, not those that DIABCORE_GOALS names. {cause}"))
            return GoalsFile()
    return tab.goals


def show_goals(screen: Screen, plan: Priorities) -> None:
    tab, consultation, limits = screen.tab, screen.consultation, guidelines().limits
    choices, clinic, profile = consultation.choices, clinic_goals(tab), plan.profile
    scope = st.radio("Change them for", _SCOPES, horizontal=True, key=f"scope for {consultation.identity}")
    for_clinic = scope == _SCOPES[1]
    with st.container(horizontal=True):
        label = f"Goal for “{guidelines().profiles[profile].label}”"
        name = st.selectbox(label, list(limits), format_func=lambda key: limits[key].label, key="goal to change")
        concept = limits[name].concept
        unit = unit_on_show(concept, consultation)

        def change(typed: float | None) -> None:
            if typed is None:
                return
            changes = {profile: {name: limit_from(unit, name, typed)}}
            if for_clinic:
                tab.goals = clinic.with_changes(changes)
            else:
                clinic.with_changes(choices.changes | {profile: choices.changes.get(profile, {}) | changes[profile]})
                choices.changes.setdefault(profile, {}).update(changes[profile])

        level = {**clinic.limits_for(profile), **({} if for_clinic else choices.changes.get(profile, {}))}[name]
        step = 10.0 ** -guidelines().factors[concept].places[unit][0]
        box = partial(st.number_input, value=None, format="%g", step=step, placeholder="No number")
        key = f"{scope} {profile} {name} {unit} for {consultation.identity}"
        bound(box, f"Level, {unit}", level and limit_in(unit, concept, level), change, key=key)
    if for_clinic:
        _clinic_file(tab, clinic)
    elif choices.changes:
        st.button("Undo this patient's changes", on_click=choices.changes.clear)
    show_sheet(goals_sheet(profile, clinic, consultation), downloadable=False)


def _clinic_file(tab: Tab, clinic: GoalsFile) -> None:
    def change(field: str, value: object) -> None:
        tab.goals = clinic.replace(**{field: value})

    def open_file(file: Source) -> None:
        tab.goals = open_goals(file.content)

    contact = partial(st.text_input, max_chars=120, placeholder="Diabetes nurse, with a telephone number")
    bound(contact, "Whom patients should contact", clinic.contact, partial(change, "contact"), key="contact")
    label = "Start every patient on Asian limits"
    bound(st.checkbox, label, clinic.asian_limits, partial(change, "asian_limits"), key="clinic asian")
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Save the clinic's goals", clinic.to_json, "clinic-goals.json")
        if clinic.changes:
            st.button("Go back to the usual goals", on_click=change, args=("changes", {}), type="tertiary")
    upload("Open a clinic's goals", open_file, key="goals upload", max_upload_size=1)
    show_refusal("goals upload")
