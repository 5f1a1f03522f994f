"""The Cohort page's descriptions of the patients."""

from functools import partial

import streamlit as st

from diabcore.data.cohort.profile import distribution
from diabcore.data.cohort.settings import BaselineSettings, Summary
from diabcore.formatting import count, percent, plural
from diabcore.views.cohort.baseline import SUMMARIES, summary_of
from diabcore.views.cohort.figures import distribution_figure, incidence_figure, missing_figure
from diabcore.views.cohort.tables import (
    baseline,
    complete_rows_text,
    incidence_sheet,
    missing_values,
    profile_sheet,
    profiles,
)
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_figure, show_sheet

FIRST_DISTRIBUTIONS = 2


def _heading(tab: Tab, title: str, with_blanks: bool = False) -> None:
    st.header(title, anchor=False)
    if which := complete_rows_text(tab.analysis, tab.target, with_blanks):
        st.caption(literal(which))


def profile_section(tab: Tab) -> None:
    if len(tab.analysis.targets) == 1 and tab.target.horizon is None:
        return  # the page's first sentence has said it all
    _heading(tab, "Centre profile", with_blanks=True)
    if (outcomes := wait_for(profiles(tab.analysis), "Profiling the outcomes")) is None:
        return
    show_sheet(profile_sheet(outcomes))
    if incidence := incidence_sheet(outcomes):
        both = st.grid(2, min_column_width=420, gap="medium")
        with both.cell():
            show_figure(incidence_figure(outcomes, tab.target.outcome), "Cumulative incidence")
        with both.cell():
            show_sheet(incidence)


def baseline_section(tab: Tab) -> None:
    _heading(tab, "Baseline table")
    cohort, settings = tab.analysis.cohort(tab.target).get(), tab.study.baseline
    numbers = [name for name in cohort.characteristics if cohort.variables[name].kind == "number"]

    def choose(summary: Summary, names: list[str]) -> None:
        dropped = {name: "mean" for name in numbers if summaries[name] == summary}
        chosen = {**settings.summaries, **dropped, **dict.fromkeys(names, summary)}
        tab.change(baseline=BaselineSettings.parse({"summaries": chosen}))

    if (table := wait_for(baseline(tab.analysis, tab.target), "Comparing the groups")) is None:
        return
    show_sheet(table)
    summaries = {name: summary_of(cohort.frame[name], settings) for name in numbers}
    with st.expander("How numbers are summarised"):
        for summary in ("median", "geometric"):
            bound(
                st.multiselect,
                f"As {SUMMARIES[summary]}",
                [name for name in numbers if summaries[name] == summary],
                partial(choose, summary),
                key=f"baseline {summary}",
                options=numbers,
                help="It needs values above zero, or the median is shown." if summary == "geometric" else None,
                format_func=lambda name: cohort.variables[name].label,
            )


def distribution_section(tab: Tab) -> None:
    _heading(tab, "Distributions by outcome")
    stage = tab.analysis.cohort(tab.target)
    cohort = stage.get()
    options = list(cohort.X)
    names = st.multiselect(
        "Predictors to draw",
        options,
        options[:FIRST_DISTRIBUTIONS],
        format_func=lambda name: cohort.variables[name].label,
        max_selections=12,
    )
    with st.grid(2, min_column_width=340):
        for name in names:
            shares, variable = tab.analysis.stage(distribution, stage, name).get(), cohort.variables[name]
            show_figure(distribution_figure(shares, variable), f"{variable.label} by outcome")


def missing_section(tab: Tab) -> None:
    _heading(tab, "Missing values", with_blanks=True)
    cohort = tab.analysis.cohort(tab.target, with_blanks=True).get()
    gaps = missing_values(tab.analysis, tab.target).get()
    share = percent(gaps.complete / len(cohort.y), 0)
    st.write(f"{count(gaps.complete)} of {plural(len(cohort.y), 'patient')} ({share}) have every predictor.")
    if len(gaps.shares):
        show_figure(missing_figure(gaps, cohort.variables), "Missing values")
