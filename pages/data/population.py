"""Who is in the study, and which columns predict."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.cohort.predictors import about_doubt, reasons_left_out, review_columns
from diabcore.data.cohort.settings import Condition, Outcome, Population, PredictorChoice, Unanswered
from diabcore.data.cohort.suggestions import columns_of
from diabcore.data.cohort.visits import Repeats, can_order, patient_numbers, repeated_identifier, visit_orders
from diabcore.data.meaning.described import Described
from diabcore.errors import InputError
from diabcore.formatting import listing, plural
from diabcore.views.direction import in_order
from diabcore.views.reading import left_out_sheet
from diabcore.views.sample_size import assumptions_text, sample_size_text
from pages.data.fields import Fields, as_condition, pick_column
from pages.shell.state import Tab
from pages.shell.widgets import attempt, bound, literal, show_refusal, show_sheet

_MOST_DOUBTS = 3


def _change(tab: Tab, **fields: Any) -> None:
    tab.propose(tab.draft.changed(population=tab.draft.study.population.replace(**fields)))


def _use_visits(tab: Tab, patient: str | None) -> None:
    said = tab.draft.study.population
    population = Population(filters=said.filters, without_copies=said.without_copies, patient=patient)
    with suppress(InputError):  # the order is not evident, and will be asked
        population = tab.draft.changed(population=population).patients.get().population
    tab.propose(tab.draft.changed(population=population))


def _repeats(described: Described) -> Repeats | None:
    return repeated_identifier(described.frame, described.variables)


def ask_about_visits(tab: Tab, described: Described) -> bool:
    """Whether a question is open on what the rows are, or on their order."""
    variables, patient = described.variables, tab.draft.study.population.patient
    answers: dict[str, tuple[str, Any]] = {}
    try:
        tab.draft.patients.get()
    except Unanswered as question:
        if "patient" in question.settings and (repeats := tab.draft.stage(_repeats, tab.draft.described).get()):
            text = f"“{variables[repeats.column].label}” shows {plural(repeats.patients, 'patient')} on several rows."
            text += " What are the rows?"
            answers["visits"] = "Visits: make one row per patient", partial(_use_visits, tab, repeats.column)
            answers["patients"] = "Different patients", partial(_change, tab, rows_are_patients=True)
        elif "visit_order" in question.settings and patient:
            text = "Predictors come from each patient's first visit. What shows which visit came first?"
            for name in visit_orders(described.frame, variables, patient_numbers(described.frame[patient])):
                answers[f"order {name}"] = variables[name].label, partial(_change, tab, visit_order=name)
            if "in_file_order" in question.settings:
                text += " If a column does, choose it below."
                answers["in order"] = "The earliest is on top", partial(_change, tab, in_file_order=True)
    except InputError:  # shown with the outcome
        pass
    if answers:
        with st.container(border=True):
            st.write(literal(text))
            with st.container(horizontal=True):
                for key, (label, answer) in answers.items():
                    st.button(literal(label), key=f"rows {key}", on_click=answer)
    return bool(answers)


def ask_about_doubts(tab: Tab, described: Described, outcome: Outcome) -> None:
    """Columns that nearly give the outcome away, until the user has said whether they belong."""
    draft, choice = tab.draft, tab.draft.study.predictors

    def settle(**fields: tuple[str, ...]) -> None:
        tab.propose(draft.changed(predictors=choice.replace(**fields)))

    try:
        objections = draft.stage(review_columns, draft.patients, draft.study.outcomes, outcome).get()
    except InputError:  # shown with the outcome
        return
    doubts = [name for name, each in objections.items() if each.kind == "doubt"]
    for name in [name for name in doubts if name not in (*choice.include, *choice.exclude)][:_MOST_DOUBTS]:
        st.warning(literal(about_doubt(described.variables[name].label, outcome, objections[name].reason)))
        with st.container(horizontal=True):
            leave = partial(settle, exclude=(*choice.exclude, name))
            keep = partial(settle, include=(*choice.include, name))
            st.button("Leave it out", key=f"doubt leave {outcome.id} {name}", on_click=leave)
            st.button("Keep it: it was known beforehand", key=f"doubt keep {outcome.id} {name}", on_click=keep)


def population_section(tab: Tab, described: Described) -> None:
    population = tab.draft.study.population
    pending = tab.unsaved.filter

    def add() -> None:
        _change(tab, filters=(*population.filters, as_condition(pending)))
        pending.clear()

    def remove(condition: Condition) -> None:
        _change(tab, filters=[each for each in population.filters if each != condition])

    asks_order = bool(population.patient and not (population.visit_order or population.in_file_order))
    with st.expander("Who is in: filters and visits", expanded=bool(population.filters) or asks_order):
        for place, condition in enumerate(population.filters):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(in_order(f"Only where {condition.text(described.variables)}"))
                st.button("Remove", key=f"filter remove {place}", type="tertiary", on_click=partial(remove, condition))
        Fields(pending, described, "filter").condition("Keep only patients whose")
        st.button("Add the filter", key="filter add", on_click=partial(attempt, add, key="filter add"))
        show_refusal("filter add")
        left, right = st.columns(2)
        with left:
            pick_column(
                "If rows are visits, the patient's identifier",
                population.patient,
                partial(_use_visits, tab),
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
                [name for name, variable in described.variables.items() if can_order(variable)],
                key="population order",
                placeholder="Their order in the file" if population.in_file_order else "Choose a column",
                disabled=not population.patient,
            )
        st.caption("Predictors and filters use a patient's first visit alone. Outcomes come from any visit.")
    with suppress(InputError):  # shown with the outcome
        patients = tab.draft.patients.get()
        if patients.notes:
            st.info(literal(" ".join(patients.notes)))
        if patients.groups is not None or population.without_copies:
            bound(
                st.checkbox,
                "Count each duplicated row once",
                population.without_copies,
                lambda once: _change(tab, without_copies=once),
                key="population copies",
            )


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
        against = {name for name, objection in objections.items() if objection.leaves_out}
        include = {*choice.include, *(added & objections.keys())} - removed
        exclude = {*choice.exclude, *(removed - against)} - added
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
    if tab.target in draft.targets and draft.refusal(tab.target) is None:
        cohort = draft.cohort(tab.target).get()
        st.markdown(literal(sample_size_text(cohort)), help=literal(assumptions_text(cohort)))
    leaks = [name for name, objection in objections.items() if objection.kind == "leak"]
    if kept := [variables[name].label for name in leaks if name in chosen]:
        st.warning(literal(f"{listing(kept)} may give the outcome away, and make every model look too good."))
    sheet = left_out_sheet(reasons, variables)
    surprising = any(objection.kind in ("leak", "unfollowed") for objection in objections.values())
    with st.expander(f"Left out: {plural(len(sheet.frame), 'column')}", expanded=surprising):
        show_sheet(sheet, downloadable=False)
        st.caption("To put one back, add it above. Dates, text and an outcome's own columns cannot predict.")
