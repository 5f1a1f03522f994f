"""What is this patient's risk, why, and what comes first?"""

import streamlit as st

from pages.patient.answer import show_answer
from pages.patient.batch import show_batch
from pages.patient.form import show_form
from pages.patient.source import model_menu, open_screen
from pages.shell.state import current


@st.fragment  # so that a typed value redraws only this
def consult() -> None:
    if screen := open_screen(current()):
        values, refusals = screen.consultation.read()
        form, answer = st.columns([3, 5], gap="medium")
        with answer:
            show_answer(screen, values, refusals)
        with form:
            show_form(screen, refusals)


tab = current()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Patient", anchor=False)
    mode = st.segmented_control(
        "Score",
        ["One patient", "A whole file"],
        default="One patient",
        required=True,
        key="patient mode",
        persist_state="session",
        label_visibility="collapsed",
    )
    with st.popover("Change the model"):
        model_menu(tab)

if mode == "One patient":
    consult()
elif screen := open_screen(tab):
    show_batch(screen)
