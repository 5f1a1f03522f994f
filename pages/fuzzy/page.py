"""What is the FCP model? Its hierarchy, weights and ranking."""

import streamlit as st

from diabcore.errors import InputError
from diabcore.models.fcp.spec import Group
from diabcore.study import fuzzy
from diabcore.study.comparison import validation
from diabcore.study.levels import named_fcp
from diabcore.study.models import Entry
from diabcore.views.comparison.figures import roc_figure
from diabcore.views.fcp import tables as fuzzy_tables
from diabcore.views.fcp.figures import ranking_figure
from pages.fuzzy.editor import Editor
from pages.shell.jobs import wait_for
from pages.shell.state import current
from pages.shell.widgets import lead, literal, show_figure, show_sheet

tab = current()
analysis, target = tab.analysis, tab.target
cohort = analysis.cohort(target).get()
variables, by_hand = cohort.variables, tab.study.fcp is not None


def show_curves() -> str:
    """Returns the comparison in words, once there is one."""
    pair = (Entry("fcp"), Entry("logistic"))
    try:
        fcp, logistic = (wait_for(validation(analysis, target, each), f"Validating {each}") for each in pair)
    except InputError as refusal:
        st.info(literal(str(refusal)))
        return ""
    if fcp is None or logistic is None:
        return ""
    show_figure(roc_figure({pair[0]: fcp, pair[1]: logistic}).update_layout(height=370), "ROC curves")
    st.caption(literal(fuzzy_tables.validation_note(fcp, logistic, by_hand)))
    return fuzzy_tables.comparison_sentence(fcp, logistic, by_hand)


def show_ranking() -> None:
    st.subheader("Patients, ranked", anchor=False)
    if ranking := wait_for(fuzzy.ranking(analysis, target), "Ranking the patients"):
        st.caption(fuzzy_tables.ranking_note(ranking.spread, len(cohort.y)))
        show_figure(ranking_figure(ranking.spread), "Patients by FCP index")
        with st.expander("The highest-ranked patients"):
            show_sheet(fuzzy_tables.ranking_sheet(ranking.highest))


def show_model(spec: Group) -> None:
    answer, editor = st.container(), Editor(tab, cohort, spec)
    with st.container(horizontal=True, key="fcp"):
        with st.container():
            editor.show_hierarchy()
        with st.container():
            with st.container(border=True):
                editor.show_controls()
            editor.show_starts()
        beside = st.container()
    if faults := fuzzy.misfits(spec, cohort):
        answer.error(literal(" ".join(reason for _, reason in faults)))
        return
    with beside:
        with st.container():
            compared = show_curves()
        if contrary := fuzzy_tables.contrary_sentence(spec, variables):
            st.info(literal(contrary))
    with answer:
        lead(f"{fuzzy_tables.weights_sentence(spec, variables)} {compared}")
    show_ranking()
    with st.expander("The model as a table"):
        show_sheet(fuzzy_tables.model_sheet(spec, variables))


st.title("Fuzzy Composite Programming", anchor=False)
if own := named_fcp(analysis):
    show_model(own)
elif fitted := wait_for(fuzzy.fitted_fcp(analysis, target), "Fitting the FCP model"):
    show_model(fitted.model_.spec)
