"""The logistic model that goes to the clinic, in full."""

from typing import Any

import streamlit as st

from diabcore.data.cohort.cohort import CohortAt
from diabcore.study.comparison import (
    PAPERS_CHOICE,
    PAPERS_HORIZON,
    clinic_entry,
    fitted_for_clinic,
    papers_target,
    validation,
)
from diabcore.views.equation import tables
from diabcore.views.equation.figures import odds_ratio_figure
from pages.models.controls import panels
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_figure, show_sheet


def show_logistic(tab: Tab) -> None:
    cohort = tab.analysis.cohort(tab.target).get()
    _show_settings(tab, cohort)
    model = wait_for(fitted_for_clinic(tab.analysis, tab.target), "Fitting the logistic model")
    if model is None:
        return
    st.markdown(literal(tables.summary_text(model, cohort)))
    if notes := tables.caveats(model, cohort):
        st.info(literal(" ".join(notes)))
    if model.selected_:
        plot, table = panels(520, 520)
        with plot:
            show_figure(odds_ratio_figure(tables.odds_ratios(model, cohort)), "Odds ratios")
        with table:
            show_sheet(tables.odds_ratios_sheet(model, cohort))
    sheets = [tables.equation_sheet(model, cohort)]
    if model.select:
        sheets.append(tables.path_sheet(model, cohort))
        refits = validation(tab.analysis, tab.target, clinic_entry(tab.analysis))
        if result := wait_for(refits, "Repeating the selection"):
            sheets.append(tables.selection_sheet(model, cohort, result))
    for sheet, column in zip(sheets, panels(330, 310, 370), strict=False):
        with column:
            st.markdown(f"**{sheet.title}**")
            show_sheet(sheet)


def _show_settings(tab: Tab, cohort: CohortAt) -> None:
    settings = tab.study.clinic

    def control(widget: Any, label: str, field: str, value: Any, **options: Any) -> None:
        def apply(new: Any) -> None:
            tab.change(clinic=tab.study.clinic.replace(**{field: new}))

        bound(widget, label, value, apply, key=f"logistic {field}", **options)

    def use_papers_choice() -> None:
        tab.change(clinic=tab.study.clinic.replace(**PAPERS_CHOICE))
        tab.target = papers_target(tab.analysis, tab.target)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        control(
            st.multiselect,
            "Always keep",
            "forced",
            [name for name in settings.forced if name in cohort.X],
            options=list(cohort.X),
            format_func=lambda name: cohort.variables[name].label,
            placeholder="No predictor is forced in",
            disabled=not settings.select,
            width=320,
        )
        control(st.toggle, "Stepwise selection", "select", settings.select)
        control(st.toggle, "Balanced", "balance", settings.balance, help="The Patient page uses this model.")
        st.button(
            "The paper's choice",
            key="papers choice",
            on_click=use_papers_choice,
            help=f"Dagliati et al. (2018): balanced, stepwise, and at {PAPERS_HORIZON} years "
            "if the study has that horizon.",
        )
