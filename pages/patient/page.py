"""What is this patient's risk, why, and what comes first?"""

import streamlit as st

from diabcore.views.font import with_font
from diabcore.views.patient.calculator import calculator_html
from diabcore.views.patient.nomogram import draw_nomogram
from diabcore.views.patient.text import points_table, provenance
from diabcore.views.spreadsheet import csv_bytes
from pages.patient.answer import consult
from pages.patient.batch import show_batch
from pages.patient.form import show_loader
from pages.patient.source import Screen, finish_draft, model_menu, open_screen, save_model
from pages.shell.state import current
from pages.shell.widgets import download, literal


def show_foot(screen: Screen) -> None:
    file, model, measures = screen.file, screen.model, screen.consultation.measures
    st.caption(literal(provenance(file, model)))
    if screen.is_draft:  # what is saved must say how it validated
        finish_draft(screen.tab)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        offline = "One file that opens in any browser, with no installation and no network."
        download("Save as a calculator", lambda: calculator_html(file), "calculator.html", help=offline)
        save_model(file)
        download("Nomogram as SVG", lambda: with_font(draw_nomogram(model, measures).svg), "nomogram.svg")
        download("Table of points", lambda: csv_bytes(points_table(model, measures).shown()), "points.csv")


tab = current()
heading = st.container(horizontal=True, vertical_alignment="center")
with heading:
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

if screen := open_screen(tab, draft_will_do=mode == "One patient"):
    if mode == "A whole file":
        show_batch(screen)
    else:
        if tab.model is None:
            with heading.popover("Load a patient"):
                show_loader(screen)
        consult(screen)
        show_foot(screen)
