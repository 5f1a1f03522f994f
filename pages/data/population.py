"""Who is in the study, and which columns predict."""

from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.cohort.predictors import reasons_left_out, review_columns
from diabcore.data.cohort.settings import Condition, PredictorChoice
from diabcore.data.cohort.suggestions import columns_of, visit_order_of
from diabcore.data.meaning.described import Described
from diabcore.data.meaning.identifiers import repeated_identifier
from diabcore.errors import InputError
from diabcore.formatting import listing, plural
from diabcore.views.reading import left_out_sheet
from pages.data.fields import Fields, as_condition, pick_column
from pages.shell.state import Tab
from pages.shell.widgets import attempt, bound, literal, show_refusal, show_sheet


def _change(tab: Tab, **fields: Any) -> None:
    tab.propose(tab.draft.changed(population=tab.draft.study.population.replace(**fields)))


def _use_visits(tab: Tab, described: Described, patient: str | None) -> None:
    order = visit_order_of(described, patient) if patient else None
    _change(tab, patient=patient, visit_order=order, rows_are_patients=False)


def _repeats(described: Described) -> tuple[str, int] | None:
    return repeated_identifier(described.frame)


def ask_about_repeats(tab: Tab, described: Described) -> None:
    population = tab.draft.study.population
    if population.patient or population.rows_are_patients:
        return
    if repeated := tab.draft.stage(_repeats, tab.draft.described).get():
        column, patients = repeated
        with st.container(border=True):
            label = described.variables[column].label
            st.write(literal(f"“{label}” shows {plural(patients, 'patient')} on several rows. What are the rows?"))
            with st.container(horizontal=True):
                visits = partial(_use_visits, tab, described, column)
                st.button("Visits: make one row per patient", key="rows visits", type="primary", on_click=visits)
                separate = partial(_change, tab, rows_are_patients=True)
                st.button("Different patients", key="rows patients", on_click=separate)


def population_section(tab: Tab, described: Described) -> None:
    population = tab.draft.study.population
    pending = st.session_state.setdefault(f"filter {tab.draft.source.digest}", {})

    def add() -> None:
        _change(tab, filters=(*population.filters, as_condition(pending)))
        pending.clear()

    def remove(condition: Condition) -> None:
        _change(tab, filters=[each for each in population.filters if each != condition])

    with st.expander("Who is in: filters and visits", expanded=bool(population.filters or population.patient)):
        for place, condition in enumerate(population.filters):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"Only where {condition.text(described.variables)}")
                st.button("Remove", key=f"filter remove {place}", type="tertiary", on_click=partial(remove, condition))
        Fields(pending, described, "filter").condition("Keep only patients whose")
        st.button("Add the filter", key="filter add", on_click=partial(attempt, add, key="filter add"))
        show_refusal("filter add")
        left, right = st.columns(2)
        with left:
            pick_column(
                "If rows are visits, the patient's identifier",
                population.patient,
                partial(_use_visits, tab, described),
                described,
                columns_of(described, "number", "category", "text"),
                key="population patient",
                placeholder="Each row is a patient",
            )
        with right:
            pick_column(
                "Visits are ordered by",
                population.visit_order,
                lambda order: _change(tab, visit_order=order),
                described,
                columns_of(described, "date", "number", "ordinal"),
                key="population order",
                placeholder="Their order in the file",
                disabled=not population.patient,
            )
        st.caption("Predictors and filters use a patient's first visit alone. Outcomes come from any visit.")


def predictor_section(tab: Tab, described: Described) -> None:
    draft, variables = tab.draft, described.variables
    outcomes, choice = draft.study.outcomes, draft.study.predictors
    if not outcomes:
        return
    outcome = next((each for each in outcomes if each.name == tab.target.outcome), outcomes[0])
    try:
        objections = draft.stage(review_columns, draft.patients, outcomes, outcome).get()
    except InputError:  # shown with the outcome
        return
    reasons = reasons_left_out(objections, choice)
    chosen = [name for name in variables if name not in reasons]

    def choose(names: list[str]) -> None:
        added, removed = set(names) - set(chosen), set(chosen) - set(names)
        include = {*choice.include, *(added & objections.keys())} - removed
        exclude = {*choice.exclude, *(removed - objections.keys())} - added
        tab.propose(
            draft.changed(predictors=PredictorChoice.parse({"include": sorted(include), "exclude": sorted(exclude)}))
        )

    st.header("Predictors", anchor=False)
    bound(
        st.multiselect,
        f"Predict {outcome.name} from",
        chosen,
        choose,
        key="predictors",
        options=[name for name in variables if name not in objections or not objections[name].final],
        format_func=lambda name: variables[name].label,
        help="Keep only what is known about a patient at the time of the prediction.",
    )
    leaks = [name for name, objection in objections.items() if objection.kind == "leak"]
    if kept := [variables[name].label for name in leaks if name in chosen]:
        st.warning(literal(f"{listing(kept)} may give the outcome away, and make every model look too good."))
    sheet = left_out_sheet(reasons, variables)
    with st.expander(f"Left out: {plural(len(sheet.frame), 'column')}", expanded=bool(leaks)):
        show_sheet(sheet, downloadable=False)
        st.caption("To put one back, add it above. Dates, text and an outcome's own columns cannot predict.")
