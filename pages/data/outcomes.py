"""The Data page's questions: what is predicted, in whom, and from what."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.cohort.outcomes import definition
from diabcore.data.cohort.roles import check_levels
from diabcore.data.cohort.settings import DEFAULT_HORIZONS, Design, Outcome, targets_of, years
from diabcore.data.cohort.suggestions import likely_outcomes, outcome_name, suggested_fields
from diabcore.data.meaning.described import Described
from diabcore.errors import InputError
from diabcore.formatting import count, percent, plural
from diabcore.study.analysis import Analysis
from diabcore.views.direction import in_order
from pages.data.fields import Fields
from pages.data.outcome_form import outcome_form, outcome_from, values_of
from pages.data.population import ask_about_doubts, ask_about_visits, population_section, predictor_section
from pages.shell.state import Tab
from pages.shell.widgets import attempt, bound, literal, show_refusal

DESIGNS = {"present": "Already there when measured", "follow-up": "Developed afterwards"}
MOST_OFFERED = 16
SHORT_HORIZONS = (0.5, 1.0, 2.0)  # for a follow-up that reaches none of the default ones


def outcome_section(tab: Tab) -> None:
    """The draft's file must be readable."""
    described = tab.draft.described.get()
    st.header("What to predict", anchor=False)
    if ask_about_visits(tab, described):
        population_section(tab, described)
        return
    for outcome in tab.draft.study.outcomes:
        if outcome.name != tab.unsaved.editing:
            _card(tab, described, outcome)
    if tab.unsaved.outcome is not None:
        _editor(tab, described, tab.unsaved.outcome)
    elif tab.draft.study.outcomes:
        with st.expander("Add another outcome"):
            _offers(tab, described)
    else:
        _offers(tab, described)
    population_section(tab, described)
    predictor_section(tab, described)


def _open(tab: Tab, values: dict[str, Any] | None, editing: str | None = None) -> None:
    """Opens the form on these fields, or closes it."""
    tab.unsaved.outcome, tab.unsaved.editing = values, editing


def _save(tab: Tab, outcome: Outcome, replacing: str | None = None) -> None:
    outcomes = tab.draft.study.outcomes
    names = [each.name for each in outcomes]
    if outcome.name != replacing and outcome.name in names:
        raise InputError(f"There is already an outcome called “{outcome.name}”. Give this one another name.")
    place = names.index(replacing) if replacing in names else len(names)
    if replacing in names:
        outcome = outcome.replace(id=outcomes[place].id)

    def draft_with(outcome: Outcome) -> Analysis:
        return tab.draft.changed(outcomes=(*outcomes[:place], outcome, *outcomes[place + 1 :]))

    def usable_horizons(outcome: Outcome) -> list[float | None]:
        draft = draft_with(outcome)
        return [each.horizon for each in draft.targets if each.outcome == outcome.name and not draft.refusal(each)]

    is_as_offered = replacing is None and outcome.horizons == DEFAULT_HORIZONS
    if is_as_offered and not usable_horizons(outcome):
        shorter = usable_horizons(outcome.replace(horizons=SHORT_HORIZONS))
        outcome = outcome.replace(horizons=shorter or DEFAULT_HORIZONS)
    tab.propose(draft_with(outcome))
    if tab.problem is None and tab.target.outcome != outcome.name:
        usable = (target for target in targets_of([outcome]) if tab.analysis.refusal(target) is None)
        tab.target = next(usable, tab.target)


def _checked(values: dict[str, Any], described: Described) -> Outcome:
    outcome = outcome_from(values)
    check_levels(outcome, described)
    return outcome


def _offers(tab: Tab, described: Described) -> None:
    def choose(column: str) -> None:
        values = suggested_fields(described, column, tab.draft.study.population)
        with suppress(InputError):
            if described.frame[column].nunique() > 1:  # or else it is ticked, and its blanks may mean no
                _save(tab, _checked(values, described))
                return
        _open(tab, values)  # something is not evident, so ask

    used = {column for outcome in tab.draft.study.outcomes for column in outcome.columns}
    likely = tab.draft.stage(likely_outcomes, tab.draft.described).get()
    if offered := [column for column in likely if column not in used][:MOST_OFFERED]:
        st.write("Pick the outcome.")
    with st.container(horizontal=True):
        for column in offered:
            label = literal(outcome_name(described.variables[column]))
            st.button(label, key=f"outcome offer {column}", on_click=choose, args=(column,))
    st.button(
        f"Define it from {'another' if offered else 'a'} column, a rule, a time or dates",
        key="outcome define",
        icon=":material/add:",
        type="tertiary",
        on_click=lambda: _open(tab, suggested_fields(described, None, tab.draft.study.population)),
    )


def _editor(tab: Tab, described: Described, values: dict[str, Any]) -> None:
    def save() -> None:
        _save(tab, _checked(values, described), tab.unsaved.editing)
        _open(tab, None)

    with st.container(border=True):
        outcome_form(Fields(values, described, "outcome"), bool(tab.draft.study.population.patient))
        show_refusal("outcome save")
        with st.container(horizontal=True):
            on_click = partial(attempt, save, key="outcome save")
            st.button("Use this outcome", key="outcome save", type="primary", on_click=on_click)
            st.button("Cancel", key="outcome cancel", on_click=_open, args=(tab, None))


def _card(tab: Tab, described: Described, outcome: Outcome) -> None:
    def remove() -> None:
        tab.propose(tab.draft.changed(outcomes=[each for each in tab.draft.study.outcomes if each != outcome]))

    def redesign(design: Design) -> None:
        _save(tab, outcome.replace(design=design), outcome.name)

    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(outcome.name)}**", width="stretch")
            edit = partial(_open, tab, values_of(outcome), outcome.name)
            st.button("Edit", key=f"outcome edit {outcome.name}", type="tertiary", on_click=edit)
            st.button("Remove", key=f"outcome remove {outcome.name}", type="tertiary", on_click=remove)
        st.caption(literal(f"{definition(outcome, described.variables)}."))
        _counts(tab, outcome)
        ask_about_doubts(tab, described, outcome)
        if not outcome.horizons:
            bound(
                st.radio,
                "Relative to the predictors, the outcome was",
                outcome.design,
                redesign,
                key=f"outcome design {outcome.name}",
                options=list(DESIGNS),
                format_func=DESIGNS.get,
                horizontal=True,
                label_visibility="collapsed",
            )


def _counts(tab: Tab, outcome: Outcome) -> None:
    lines, refusals = [], []
    for target in targets_of([outcome]):
        within = f"Within {years(target.horizon)}: " if target.horizon else ""
        if refusal := tab.draft.refusal(target):
            refusals.append(refusal)
            lines.append(f"{within}not analysed")
            continue
        cohort = tab.draft.cohort(target).get()
        rate = ("risk " if target.horizon else "") + percent(cohort.rate.value)
        lines.append(f"{within}{plural(cohort.events, 'event')} in {count(len(cohort.y))} patients ({rate})")
    if len(lines) > len(refusals):
        lines += [f"{step.reason}: {count(step.removed)} left out" for step in cohort.flow[1:] if step.is_exclusion]
        st.text(in_order("\n".join(lines)))
    if refusals and refusals[0] != tab.problem:  # the page shows that one
        st.warning(literal(refusals[0]))
