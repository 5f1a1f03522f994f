"""The views of the comparison, and the scenario grid."""

import streamlit as st

from diabcore.data.meaning.variable import title_of
from diabcore.evaluation.result import Validation
from diabcore.formatting import percent, plural
from diabcore.study.comparison import balanced_as, entries
from diabcore.study.grid import scenario_grid
from diabcore.study.models import Entry
from diabcore.views.comparison import tables
from diabcore.views.comparison.figures import calibration_figure, decision_figure, roc_figure
from diabcore.views.comparison.grid import grid_sheets, heat_map
from diabcore.views.comparison.text import by_hand_text, threshold_text
from pages.models.controls import change_comparison, panels
from pages.models.rival import show_rival
from pages.models.robustness import show_transport
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_figure, show_sheet

_THRESHOLDS = (0.001, 0.002, 0.005, *(step / 100 for step in range(1, 100)))


@st.fragment
def show_performance(tab: Tab, results: dict[Entry, Validation], focus: Entry) -> None:
    result, threshold = results[focus], tab.study.comparison.threshold
    curves, point = panels(570, 370)
    with curves:
        show_figure(roc_figure(balanced_as(focus, results), focus, threshold), "ROC curves")
    with point:
        st.subheader(str(focus), anchor=False)
        _threshold_slider(tab, result)
        st.markdown(literal(threshold_text(result, threshold)))
        show_sheet(tables.confusion_sheet(result, threshold))
    show_sheet(tables.metrics_sheet(results, threshold))
    if len(results) > 1:
        st.subheader("Is another model better?", anchor=False)
        show_sheet(tables.differences_sheet(results, focus))
    if edited := by_hand_text(tab.analysis, tab.target, results):
        st.caption(literal(edited))


def show_calibration(tab: Tab, results: dict[Entry, Validation], focus: Entry) -> None:
    calibration, benefit = panels(470, 470)
    with calibration:
        st.subheader("Are the probabilities right?", anchor=False)
        show_figure(calibration_figure({focus: results[focus]}), "Calibration")
        st.caption(
            "Each point is a group of patients, and the band is the smooth curve's 95% interval. "
            "Above the dotted line, the model understates."
        )
    with benefit:
        st.subheader("Would acting on them help?", anchor=False)
        show_figure(decision_figure(balanced_as(focus, results), focus), "Decision curves")
        st.caption("A model helps at the thresholds where its curve lies above both grey lines.")
    show_sheet(tables.calibration_sheet(results, tab.study.comparison.threshold))


def show_harder_tests(tab: Tab, results: dict[Entry, Validation], focus: Entry) -> None:
    _show_subgroups(tab, results, focus)
    show_transport(tab, focus)
    show_rival(tab, results, focus)


def _show_subgroups(tab: Tab, results: dict[Entry, Validation], focus: Entry) -> None:
    cohort = tab.analysis.cohort(tab.target).get()
    st.subheader("Does it work for everyone?", anchor=False)
    column = st.selectbox(
        f"{focus}, within subgroups of",
        tables.subgroup_columns(cohort),
        format_func=lambda name: title_of(name, cohort.variables),
        key="models subgroup",
        persist_state="session",
        width=360,
    )
    if column is not None:
        show_sheet(tables.subgroups_sheet(results[focus], cohort, column, tab.study.comparison.threshold))


def show_grid(tab: Tab) -> None:
    models = plural(len(entries(tab.analysis)), "model")
    st.markdown(
        f"Validates {models} for every outcome and horizon, with blanks filled and with complete rows only. "
        "It carries on while you use other pages."
    )
    if grid := wait_for(scenario_grid(tab.analysis), "Running the grid", start="Run the grid"):
        show_figure(heat_map(grid), "AUC by scenario")
        for sheet in grid_sheets(grid):
            st.subheader(literal(sheet.title), anchor=False)
            show_sheet(sheet)


def _threshold_slider(tab: Tab, result: Validation) -> None:
    rate, chosen = result.event_rate, result.threshold(tab.study.comparison.threshold)
    bound(
        st.select_slider,
        "Flag patients at a probability of",
        chosen,
        lambda new: change_comparison(tab, threshold=None if new == rate else new),
        key="models threshold",
        options=sorted({*_THRESHOLDS, rate, chosen}),
        format_func=lambda risk: percent(risk) + (" (event rate)" if risk == rate else ""),
        help="For comparing models only. No patient is called low or high risk because of it.",
    )
