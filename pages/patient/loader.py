"""Filling the form with one of the cohort's own patients."""

import numpy as np
import streamlit as st

from diabcore.data.cohort.rare import pooled
from diabcore.errors import InputError
from pages.patient.form import start_patient
from pages.patient.source import Screen
from pages.shell.widgets import attempt, show_refusal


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
    start_patient(screen, {name: pooled(patients.frame[name], each).iloc[places[0]] for name, each in asked.items()})
