"""How do the methods work, and how do they mislead?"""

from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from diabcore.formatting import exact
from diabcore.views.lessons import figures as pictures
from diabcore.views.lessons import results as lessons
from pages.shell.widgets import lead, show_figure

slider = partial(st.slider, persist_state="session")
radio: Any = partial(st.radio, persist_state="session", horizontal=True)
halves = partial(st.grid, 2, min_column_width=420, gap="medium")  # they stack on a tablet
SAMPLE = "Adults in the diabetes screening sample"


def chart(figure: go.Figure, name: str) -> None:
    with st.container(key=f"lesson chart {name}"):  # its height follows the window's
        show_figure(figure, name, height="stretch")


def cutoff() -> None:
    left, right = st.columns(2, gap="medium")
    labels = {column: lessons.variable(column).label for column in lessons.CUT_PREDICTORS}
    with left:
        column = radio("Predictor", list(labels), format_func=labels.__getitem__, key="lesson predictor")
    profile, variable = lessons.cutoff_profile(column), lessons.variable(column)
    cutoffs = [exact(each) for each in profile.cutoffs]
    chosen = right.select_slider(
        f"Cutoff, {variable.unit}",
        cutoffs,
        cutoffs[len(cutoffs) // 5],
        key=f"lesson cutoff {column}",
        persist_state="session",
    )
    position = cutoffs.index(chosen)
    lead(lessons.cutoff_sentence(profile, position))
    chart(pictures.gini_figure(profile, variable, position), "Gini improvement")
    st.caption(f"{SAMPLE}. The Gini index is 2p(1 − p), where p is a group's share with diabetes.")


def searched_p() -> None:
    left, right = st.columns(2, gap="medium", vertical_alignment="center")
    with left:
        predictors = slider("Predictors to search", 1, 8, 3, key="lesson predictors")
    adjust = right.toggle("Adjust the p-value for the search", key="lesson adjust", persist_state="session")
    subgroups = lessons.noise_trees(predictors, adjust)
    lead(lessons.noise_sentence(subgroups, adjust))
    chart(pictures.noise_figure(subgroups), "Trees grown on noise")
    st.caption(
        f"Each tile is a tree grown on {lessons.NOISE_PATIENTS} random patients. A number counts false subgroups."
    )


def threshold() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        risk = slider("Flag at a score of", 1, 60, 20, format="%d%%", key="lesson threshold") / 100
    with right:
        prevalence = slider("Prevalence", 1, 60, 10, format="%d%%", key="lesson prevalence") / 100
    result = lessons.screening(risk, prevalence)
    lead(lessons.screening_sentence(result))
    with halves():
        chart(pictures.threshold_figure(result, risk), "The threshold on the ROC curve")
        chart(pictures.screened_figure(result), "People screened")
    st.caption(f"{SAMPLE} whom the model has not seen, weighted to the prevalence. The score is its risk.")


def oversampling() -> None:
    left, right = st.columns(2, gap="medium")
    orders = ["Before splitting (faulty)", "After splitting"]
    with left:
        before = radio("Balance the classes", orders, key="lesson order") == orders[0]
    with right:
        rate = slider("True event rate", 5, 30, 13, format="%d%%", key="lesson rate") / 100
    result = lessons.oversampled(before, rate)
    lead(lessons.oversampling_sentence(result, before, rate))
    with halves():
        chart(pictures.noise_roc_figure(result), "A forest on noise")
        chart(pictures.overshoot_figure(result, rate), "Predicted and true risk")
    st.caption("Random numbers, cross-validated. Every other page balances after splitting.")


def overfitting() -> None:
    left, right = st.columns(2, gap="medium", vertical_alignment="center")
    patients = left.select_slider(
        "Patients to learn from",
        [100, 150, 200, 300, 500, 1000, 2000],
        150,
        key="lesson clinic",
        persist_state="session",
    )
    shrink = right.toggle("Shrink, as the additive model does", key="lesson shrink", persist_state="session")
    clinic = lessons.small_clinic(patients, shrink)
    lead(lessons.overfitting_sentence(clinic, shrink))
    with halves():
        chart(pictures.flattery_figure(clinic), "AUC on old and new patients")
        chart(pictures.overconfidence_figure(clinic), "Calibration in new patients")
    st.caption(f"{SAMPLE}, with {lessons.NOISE_COLUMNS} columns of random numbers added.")


def fuzzy_scores() -> None:
    both = halves()
    with both.cell():
        scores = lessons.three_patients(slider("Balancing factor", 1.0, 3.0, 1.0, 0.1, "%.1f", key="lesson balance"))
        lead(lessons.balance_sentence(scores))
        chart(pictures.balance_figure(scores), "Three patients' trapezoids")
        st.caption("Three invented patients, each with three indicators that carry a measurement error.")
    with both.cell():
        patients = slider("Patients in a sample", 30, 500, 50, 10, key="lesson patients")
        aucs = lessons.sampled_aucs(patients)
        lead(lessons.sampling_sentence(aucs, patients))
        chart(pictures.sampling_figure(aucs), "AUCs in small samples")
        st.caption(f"{SAMPLE} whom neither model has seen, half with diabetes. Each point is a sample.")


LESSONS = {
    "1 · How CART chooses": cutoff,
    "2 · Searched p-values": searched_p,
    "3 · Thresholds": threshold,
    "4 · Oversampling": oversampling,
    "5 · Overfitting": overfitting,
    "6 · Fuzzy scores": fuzzy_scores,
}

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Learn", anchor=False, width="content")
    lesson = st.segmented_control(
        "Lesson",
        list(LESSONS),
        default=next(iter(LESSONS)),
        required=True,
        wrap=True,
        key="lesson",
        persist_state="session",
        label_visibility="collapsed",
    )
LESSONS[lesson]()
