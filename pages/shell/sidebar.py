"""What is loaded, the switch of outcome and horizon, Undo and Clear: the same on every page."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from diabcore.clinic.model_file import ModelFile
from diabcore.data.cohort.settings import Target, years
from diabcore.errors import InputError
from diabcore.formatting import count, exact, listing, percent
from diabcore.stage import key_of
from pages.shell.sessions import clear
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal

_PARTS = {  # of a study
    "reading": "how the file is read",
    "variables": "the columns",
    "population": "who is included",
    "outcomes": "the outcomes",
    "predictors": "the predictors",
    "baseline": "the baseline table",
    "imputation": "how blanks are filled",
    "tree": "the tree's settings",
    "tree_edits": "the tree",
    "clinic": "the clinic's model",
    "comparison": "the comparison of models",
    "fcp": "the FCP model",
}


def show_cohort(tab: Tab) -> None:
    analysis = tab.analysis
    st.caption("Sample cohort" if analysis.sample else "Your cohort")
    st.subheader(literal(analysis.name), anchor=False)
    _switch(analysis.targets, tab.target, partial(setattr, tab, "target"), analysis.refusal)
    cohort = analysis.cohort(tab.target).get()
    _counts(len(cohort.y), cohort.events, cohort.rate.value, tab.target)
    if tab.problem:
        same_file = tab.draft.source.digest == analysis.source.digest
        st.info(f"Your {'latest change' if same_file else 'new file'} is not in use yet. See the Data page.")


def show_new_file(tab: Tab) -> None:
    st.caption("Your file")
    st.subheader(literal(tab.draft.name), anchor=False)
    st.caption(literal(f"Until it has an outcome that can be used, the other pages show “{tab.analysis.name}”."))


def show_model(tab: Tab, file: ModelFile) -> None:
    st.caption("Model file")
    st.subheader(literal(file.name), anchor=False)
    model = file.model_for(tab.model_target)
    targets = [each.target for each in file.targets]
    _switch(targets, model.target, partial(setattr, tab, "model_target"), lambda _: None)
    if model.at.origin:
        _counts(model.at.origin.patients, model.at.origin.events, model.at.origin.rate, model.target)


def show_undo_and_clear(tab: Tab) -> None:
    with st.container(horizontal=True, gap="medium"):
        # Never disabled, since a fragment can change the study without redrawing the sidebar.
        st.button("Undo", icon=":material/undo:", type="tertiary", key="undo", on_click=_undo, args=(tab,))
        with st.popover("Clear", icon=":material/delete:", type="tertiary"):
            st.markdown("Forget this tab's file, study, model and patient? This cannot be undone.")
            st.button("Clear everything", type="primary", on_click=clear)


def _undo(tab: Tab) -> None:
    parts = dict.fromkeys(_PARTS.get(name, "the study") for name in tab.undo())
    st.toast(f"Undid a change to {listing(parts)}." if parts else "The study has no change to undo.")


def _counts(patients: int, events: int, rate: float, target: Target) -> None:
    with st.container(horizontal=True):
        st.metric("Patients", count(patients))
        st.metric("Events", count(events))
    allowing = ", allowing for unequal follow-up" if target.horizon else ""
    st.caption(literal(f"Event rate {percent(rate)}{allowing}."))


def _switch(
    targets: Sequence[Target], chosen: Target, switch: Callable[[Target], None], refusal: Callable[[Target], str | None]
) -> None:
    def choose(wanted: Target) -> None:
        if reason := refusal(wanted):
            raise InputError(reason)
        switch(wanted)

    def choose_outcome(name: str) -> None:
        # Keep the horizon where this outcome can support it.
        options = sorted((t for t in targets if t.outcome == name), key=lambda t: t.horizon != chosen.horizon)
        choose(next((target for target in options if refusal(target) is None), options[0]))

    key = f"sidebar {key_of(targets)}"  # a choice left in the browser must not carry over to other outcomes
    names = list(dict.fromkeys(target.outcome for target in targets))
    if len(names) > 1:
        bound(st.selectbox, "Outcome", chosen.outcome, choose_outcome, key=f"{key} outcome", options=names)
    else:
        st.markdown(f"Outcome: **{literal(chosen.outcome)}**")
    horizons = [target.horizon for target in targets if target.outcome == chosen.outcome]
    if chosen.horizon is not None and len(horizons) == 1:
        st.markdown(f"Horizon: **{years(chosen.horizon)}**")
    elif chosen.horizon is not None:
        bound(
            st.segmented_control,
            "Horizon, years",
            chosen.horizon,
            lambda horizon: choose(chosen.replace(horizon=horizon)),
            key=f"{key} horizon",
            options=horizons,
            format_func=exact,
            required=True,
        )
