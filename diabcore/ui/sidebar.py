"""What is loaded, and the switch of outcome and horizon for every page."""

import streamlit as st

from diabcore.data.settings import Target
from diabcore.errors import InputError
from diabcore.formatting import count, exact, percent
from diabcore.ui.state import Tab
from diabcore.ui.widgets import bound, literal


def show_sidebar(tab: Tab) -> None:
    analysis, target = tab.analysis, tab.target
    st.caption("Sample cohort" if analysis.sample else "Your cohort")
    st.subheader(literal(analysis.name), anchor=False)

    def choose_outcome(name: str) -> None:
        # Keep the horizon where this outcome can support it.
        candidates = [each for each in analysis.targets if each.outcome == name]
        candidates.sort(key=lambda each: each.horizon != target.horizon)
        choose(next((each for each in candidates if analysis.refusal(each) is None), candidates[0]))

    def choose(wanted: Target) -> None:
        if refusal := analysis.refusal(wanted):
            raise InputError(refusal)
        tab.target = wanted

    names = [outcome.name for outcome in tab.study.outcomes]
    if len(names) > 1:
        bound(st.selectbox, "Outcome", target.outcome, choose_outcome, key="sidebar outcome", options=names)
    else:
        st.caption("Outcome")
        st.markdown(literal(target.outcome))
    if target.horizon is not None:
        bound(
            st.segmented_control,
            "Horizon, years",
            target.horizon,
            lambda horizon: choose(target.replace(horizon=horizon)),
            key="sidebar horizon",
            options=[each.horizon for each in analysis.targets if each.outcome == target.outcome],
            format_func=exact,
            required=True,
        )
    cohort = analysis.cohort(target).get()
    with st.container(horizontal=True):
        st.metric("Patients", count(len(cohort.y)))
        st.metric("Events", count(cohort.events))
    allowing = ", allowing for unequal follow-up" if cohort.weight is not None else ""
    st.caption(literal(f"Event rate {percent(cohort.rate.value)}{allowing}."))
    if tab.problem:
        same_file = tab.draft.source.digest == analysis.source.digest
        waiting = "Your latest change is" if same_file else f"{tab.draft.source.name} is"
        st.info(literal(f"{waiting} not in use yet. See the Data page."))
