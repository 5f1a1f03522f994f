"""What is the FCP model? Its hierarchy, weights and ranking."""

import streamlit as st

from diabcore.errors import InputError
from diabcore.figures.fuzzy import hierarchy_dot, ranking_figure
from diabcore.figures.performance import roc_figure
from diabcore.study import fuzzy, fuzzy_tables
from diabcore.study.comparison import Entry, clinic_entry, validation
from diabcore.ui.fuzzy_editor import Editor
from diabcore.ui.jobs import wait_for
from diabcore.ui.state import current
from diabcore.ui.widgets import lead, literal, show_figure, show_sheet

tab = current()
analysis, target = tab.analysis, tab.target
cohort = analysis.cohort(target).get()
by_hand, variables = tab.study.fcp, cohort.variables

st.title("Fuzzy Composite Programming", anchor=False)
answer = st.container(key="fcp answer")
spec = by_hand
if spec is None:
    if (fitted := wait_for(fuzzy.fitted_fcp(analysis, target), "Fitting the FCP model")) is None:
        st.stop()
    spec = fitted.model_.spec

editor = Editor(tab, cohort, spec)
editor.show_starts()
with st.container(horizontal=True, gap="medium"):
    with st.container(border=True, width=310):
        chosen = editor.show()
    with st.container(width=340):
        st.graphviz_chart(hierarchy_dot(spec, variables, chosen))
        st.caption(literal(fuzzy_tables.idle_sentence(spec, variables)))
    curves = st.container(width=400)

if faults := fuzzy.misfits(spec, cohort):
    answer.error(literal(" ".join(reason for _, reason in faults)))
    st.stop()

sentence = fuzzy_tables.weights_sentence(spec, variables)
with curves:
    try:
        results = {
            entry: wait_for(validation(analysis, target, entry.name, entry.balance), f"Validating {entry}")
            for entry in (Entry("fcp"), clinic_entry(analysis))
        }
    except InputError as refusal:
        st.info(literal(str(refusal)))
    else:
        fcp, logistic = results.values()
        if fcp and logistic:
            sentence += " " + fuzzy_tables.comparison_sentence(fcp, logistic, by_hand is not None)
            drawing = roc_figure(dict(zip(results, (fcp, logistic), strict=True)))
            show_figure(drawing.update_layout(height=400), "ROC curves")
            st.caption(literal(fuzzy_tables.validation_note(fcp, logistic, by_hand is not None)))
    if contrary := fuzzy_tables.contrary_sentence(spec, variables):
        st.info(literal(contrary))
with answer:
    lead(sentence)

st.subheader("Patients, ranked", anchor=False)
if ranking := wait_for(fuzzy.ranking(analysis, target), "Ranking the patients"):
    st.caption(
        f"{len(ranking.spread.row)} of the {len(cohort.y):,} patients, evenly spaced by rank. The index is "
        "not a probability. A grey line is the trapezoid that a blank or a measurement error gives."
    )
    show_figure(ranking_figure(ranking.spread), "Patients by FCP index")
    with st.expander("The highest-ranked patients"):
        show_sheet(fuzzy_tables.ranking_sheet(ranking.highest))
with st.expander("The model as a table"):
    show_sheet(fuzzy_tables.model_sheet(spec, variables))
