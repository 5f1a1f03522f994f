"""One consultation: the risk, the form, and the views that explain the risk."""

from dataclasses import replace

import streamlit as st

from diabcore.clinic.model_file import TargetModel
from diabcore.views.patient.answer import answer_html
from pages.patient.form import show_form
from pages.patient.nomogram import show_nomogram
from pages.patient.others import show_fcp, show_subgroup
from pages.patient.priorities import show_priorities
from pages.patient.source import Screen
from pages.shell.components import component
from pages.shell.widgets import tabs

_VIEWS = {"Priorities": show_priorities, "Subgroup": show_subgroup, "FCP score": show_fcp}


@st.fragment  # so that a typed value redraws only this
def consult(screen: Screen) -> None:
    screen = replace(screen, consultation=screen.tab.consultation or screen.consultation)
    values, refusals = screen.consultation.read()
    answer = answer_html(screen.file, screen.model, screen.consultation, values, refusals)
    has = {"Subgroup": screen.model.at.tree is not None, "FCP score": screen.model.at.fcp is not None}
    views = [name for name in ("Nomogram", *_VIEWS) if has.get(name, True)]
    with st.container(key="consultation"):  # style.css lays out its three parts
        _show_answer(screen, answer)
        form, below = st.container(), st.container()
    with below:
        view = tabs(views, of="patient")
    with form:
        show_form(screen, values, refusals, view)
    with below:
        if view == "Nomogram":
            show_nomogram(screen, values, refusals, answer)
        elif refusals:
            st.write("Correct the form first.")
        else:
            _VIEWS[view](screen, values)


def _show_answer(screen: Screen, answer: str) -> None:
    consultation = screen.consultation
    result = component("answer", "lookup")(
        data={"html": answer, "trying": consultation.today is not None},
        key="answer",
        on_restore_change=lambda: consultation.try_others(False),
        on_chosen_change=lambda: None,
    )
    if result.chosen:
        _choose(screen, screen.file.targets[result.chosen["place"]])


def _choose(screen: Screen, model: TargetModel) -> None:
    tab = screen.tab
    if tab.model:
        tab.model_target = model.target
    else:
        tab.target = tab.analysis.first_usable(model.target)
    st.rerun()  # the sidebar shows it too
