"""The order of priority, the goals that it rests on, and the handout."""

from functools import partial

import streamlit as st

from diabcore.clinic.assessment import Values
from diabcore.clinic.goals import guidelines
from diabcore.clinic.priorities import BANDS, Priorities, priorities, risk_goes_on_handout
from diabcore.formatting import listing
from diabcore.views.patient import priorities as words
from diabcore.views.patient.handout import handout_html, why_no_handout
from pages.patient.goals import clinic_goals, show_goals
from pages.patient.source import Screen
from pages.shell.components import component
from pages.shell.widgets import bound, download, lead, literal

_PREGNANCY_ASKED_BELOW = 60  # years


def show_priorities(screen: Screen, _: Values) -> None:
    consultation = screen.consultation
    plan = priorities(screen.file, screen.model, consultation, clinic_goals(screen.tab))
    lead(words.headline(plan))
    if plan.excluded != "child":
        _whose_goals(screen, plan)
    if plan.excluded:
        return
    if consultation.today is not None:
        st.caption("This list and the handout use the measured values, not those being tried.")
    _bands(plan)
    lines = [f"**{title}:** {literal(text)}" for title, text in words.other_lines(plan, consultation)]
    st.markdown("  \n".join(lines))
    if notes := words.clinician_notes(plan):
        st.caption(literal(" ".join(notes)))
    _handout(screen, plan)
    goals = st.expander("See or change the goals", key="goals", on_change="rerun")
    if goals.open:
        with goals:
            show_goals(screen, plan)


def _whose_goals(screen: Screen, plan: Priorities) -> None:
    choices, facts, profiles = screen.consultation.choices, plan.facts, guidelines().profiles

    def choose(profile: str | None) -> None:
        choices.profile, choices.suggested_then = profile, plan.suggested

    if not plan.excluded:
        pills = partial(st.pills, options=list(profiles), format_func=lambda key: profiles[key].label, wrap=True)
        bound(pills, "Goals", None if plan.must_choose else plan.profile, choose, key=_key(screen, "profile"))
        if hint := words.profile_hint(plan):
            st.caption(literal(hint))
    with st.container(horizontal=True):
        if not plan.excluded:
            set_asian = partial(setattr, choices, "asian_limits")
            bound(
                st.checkbox, "Asian limits for BMI and waist", plan.asian_limits, set_asian, key=_key(screen, "asian")
            )
        if choices.pregnant or (
            facts.female is not False and (not facts.ages or facts.ages[0] < _PREGNANCY_ASKED_BELOW)
        ):
            set_pregnant = partial(setattr, choices, "pregnant")
            bound(st.checkbox, "Pregnant", choices.pregnant, set_pregnant, key=_key(screen, "pregnant"))


def _bands(plan: Priorities) -> None:
    for band in BANDS:
        lines = []
        for place, factor in enumerate(plan.factors, 1):
            if factor.band == band:
                row = words.row_for(factor)
                verdict = f", **{row.status}**." if row.status else f". Goal: {literal(row.goal)}."
                reason = f" :gray[{literal(row.reason)}.]" if row.reason else ""
                lines.append(f"{place}. **{literal(row.label)}:** {literal(row.value)}{verdict}{reason}")
        if lines:
            show = {"today": st.error, "soon": st.warning}.get(band, st.markdown)
            show(f"**{words.BAND_TITLES[band]}**\n\n" + "\n".join(lines))


def _handout(screen: Screen, plan: Priorities) -> None:
    consultation, choices, targets = screen.consultation, screen.consultation.choices, screen.file.targets
    with_risk = risk_goes_on_handout(screen.file, plan, consultation)
    with st.container(horizontal=True, vertical_alignment="center"):
        if reason := why_no_handout(plan, consultation):
            st.button("Print the handout", disabled=True)
            st.caption("Choose the goals above first." if plan.must_choose else literal(reason), width="content")
            return
        handout = handout_html(screen.file, screen.model, consultation, clinic_goals(screen.tab))
        printer = component("printer", "print")
        printer(data={"label": "Print the handout", "html": handout}, key="print handout", width=160)
        download("Save the handout", lambda: handout, "handout.html")
        if any(model.risk_may_be_printed for model in targets):
            set_shown = partial(setattr, choices, "show_risk")
            bound(st.checkbox, "Show the risk on it", with_risk, set_shown, key=_key(screen, "risk"))
        optional = [model.whole.name for model in targets if model.risk_may_be_printed and not model.whole.on_handout]
        for name in dict.fromkeys(optional if with_risk else ()):
            add = partial(_set_member, choices.added_outcomes, name)
            bound(st.checkbox, f"Add “{name}”", name in choices.added_outcomes, add, key=_key(screen, f"add {name}"))
    if withheld := [model.target.title for model in targets if not model.risk_may_be_printed]:
        st.caption(literal(f"Not printed, as validation has not shown it to beat the average: {listing(withheld)}."))

    # An alert cannot be left off.
    names = {each.result.column: words.name_of(each.result.concept) for each in plan.factors if each not in plan.alerts}
    if names:
        bound(
            partial(st.multiselect, options=list(names), format_func=names.get, placeholder="Nothing"),
            "Leave for another time",
            [column for column in names if column in choices.left_off],
            lambda columns: setattr(choices, "left_off", set(columns)),
            key=_key(screen, "left off"),
        )


def _set_member(members: set[str], name: str, is_member: bool) -> None:
    (members.add if is_member else members.discard)(name)


def _key(screen: Screen, name: str) -> str:
    """A new patient gets new widgets, so that a late click cannot reach them."""
    return f"{name} for {screen.consultation.identity}"
