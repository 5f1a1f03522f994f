"""The Cohort page's choice of how blanks are filled, and the comparison of the methods."""

import streamlit as st

from diabcore.data.missing.imputation import METHOD_NAMES, ImputationSettings
from diabcore.errors import InputError
from diabcore.views.cohort.imputation import imputation_trial, methods_text, trial_sentence, trial_sheet
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_sheet


def imputation_section(tab: Tab) -> None:
    cohort, method = tab.analysis.cohort(tab.target, with_blanks=True).get(), tab.study.imputation.method
    if not cohort.X.isna().any(axis=None):
        return
    st.header("Filling the blanks", anchor=False)
    bound(
        st.radio,
        "Method",
        method,
        lambda chosen: tab.change(imputation=ImputationSettings(method=chosen)),
        key="imputation method",
        options=list(METHOD_NAMES),
        format_func=METHOD_NAMES.get,
        horizontal=True,
    )
    st.caption(literal(methods_text(tab.analysis, tab.target)))
    try:
        if method == "missforest":
            wait_for(tab.analysis.imputed(tab.target), "Filling the blanks")
        trial = wait_for(
            imputation_trial(tab.analysis, tab.target), "Comparing the methods", start="Compare the methods"
        )
    except InputError as error:
        st.info(literal(str(error)))
        return
    if trial:
        st.markdown(literal(trial_sentence(trial)))
        show_sheet(trial_sheet(trial, cohort.variables))
