"""Checking a model against the outcomes in a scored file, and updating it."""

from functools import partial
from typing import Any

import streamlit as st

from diabcore.clinic.batch import Batch
from diabcore.clinic.external import (
    ExternalSettings,
    ExternalValidation,
    own_outcome,
    testable_filters,
    validate_externally,
)
from diabcore.clinic.model_file import ModelFile
from diabcore.clinic.updating import updated
from diabcore.data.cohort.settings import Outcome, Population
from diabcore.data.cohort.suggestions import columns_of, suggested_fields
from diabcore.data.cohort.visits import can_order, repeated_identifier
from diabcore.errors import InputError
from diabcore.stage import Stage
from diabcore.views.cohort.tables import flow_sheet
from diabcore.views.comparison.figures import calibration_figure, roc_figure
from diabcore.views.comparison.tables import calibration_sheet, metrics_sheet
from diabcore.views.external import case_mix_sheet, external_sentence
from diabcore.views.report.external import external_report
from pages.data.fields import Fields
from pages.data.outcome_form import outcome_form, outcome_from, values_of
from pages.patient.matching import show_questions
from pages.patient.source import Screen, save_model
from pages.shell.jobs import wait_for
from pages.shell.state import BatchChoices
from pages.shell.widgets import (
    attempt,
    bound,
    download,
    lead,
    literal,
    show_error,
    show_figure,
    show_refusal,
    show_sheet,
)

_SCOPES = {"within": "Who meet it", "outside": "Who do not", "all": "All"}


def show_external(screen: Screen, file: ModelFile, stage: Stage[Batch]) -> None:
    """`file` is the model as it came, before any update."""
    store, choices = screen.tab.private_store, screen.tab.batch_choices
    batch, name = stage.get(), screen.model.whole.name
    st.header("External validation", anchor=False)
    own = own_outcome(file, name, batch)
    with st.expander(literal(f"{name} in this file" if own else f"If the file records “{name}”, say how")):
        visits = _visits(file, choices, Stage(store, _repeating, stage).get(), batch)
        outcome = _outcome(file, name, own, choices, batch, visits is not None)
    if outcome is None:
        return
    filters = testable_filters(file, batch)
    asked = [*outcome.columns, *(each.column for each in filters), visits.visit_order if visits else None]
    show_questions(batch, asked, choices.matching, partial(setattr, choices, "matching"))
    settings = ExternalSettings.parse({"outcome": outcome, "visits": visits, "scopes": choices.scopes})
    scopes, validated = st.container(horizontal=True), None
    try:
        validated = wait_for(Stage(store, validate_externally, file, name, stage, settings), "Validating")
    except InputError as error:
        show_error(error)
    with scopes:
        for column, condition in {each.column: each for each in filters}.items():
            bound(
                st.segmented_control,
                f"The model is for “{condition.text(batch.described.variables)}”. Validate on the patients",
                (validated.scopes if validated else choices.scopes).get(column),
                partial(choices.scopes.__setitem__, column),
                key=f"scope of {column}",
                options=list(_SCOPES),
                format_func=_SCOPES.get,
                required=True,
            )
    if validated:
        _results(screen, file, batch, validated)


def _repeating(batch: Batch) -> str | None:
    repeats = repeated_identifier(batch.described.frame, batch.described.variables)
    return repeats.column if repeats else None


def _visits(file: ModelFile, choices: BatchChoices, repeating: str | None, batch: Batch) -> Population | None:
    """None unless the rows look like visits."""
    if repeating is None:
        return None
    described = batch.described
    form = Fields(choices.visits, described, "external visits")
    form.values.setdefault("visit_order", file.population.visit_order)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = f"“{repeating}” repeats, but each row is a different patient"
        if form.ask(st.checkbox, label, "rows_are_patients", file.population.rows_are_patients):
            return Population(rows_are_patients=True)
        orders = [
            name for name in columns_of(described, "date", "number", "category") if can_order(described.variables[name])
        ]
        order = form.column("Visits are ordered by", "visit_order", orders)
        in_file_order = not order and form.ask(st.checkbox, "The earliest is on top", "in_file_order", False)
    return Population(patient=repeating, visit_order=order, in_file_order=in_file_order)


def _outcome(
    file: ModelFile, name: str, own: Outcome | None, choices: BatchChoices, batch: Batch, has_visits: bool
) -> Outcome | None:
    if name not in choices.outcomes:
        horizons = file.horizons_of(name)
        blank: dict[str, Any] = suggested_fields(batch.described, None, Population()) | {"name": name}
        blank |= {"kind": "time", "horizons": horizons} if horizons else {}
        choices.outcomes[name] = values_of(own) if own else blank | {"design": file.models_of(name)[0].design}
    values = choices.outcomes[name]
    outcome_form(Fields(values, batch.described, f"external {name}"), has_visits)
    try:
        return outcome_from(values)
    except InputError as error:
        st.caption(literal(f"To check the model on these patients, say how the file records the outcome. {error}"))
        return None


def _results(screen: Screen, file: ModelFile, batch: Batch, validated: ExternalValidation) -> None:
    same = (each for each in validated.results if each.model.at.horizon == screen.model.at.horizon)
    result = next(same, validated.results[-1])
    lead(external_sentence(result))
    if validated.notes:
        st.caption(literal(" ".join(validated.notes)))
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Save the report", partial(external_report, file, batch, validated), "external-validation.html")
        _updating(screen, file, validated)
    show_refusal("update")
    alone = {file.name: result.validation}
    left, right = st.columns(2)
    with left:
        show_figure(calibration_figure(alone), "External calibration")
    with right:
        show_figure(roc_figure(alone), "External ROC curve")
    show_sheet(metrics_sheet(alone))
    show_sheet(calibration_sheet(alone))
    st.subheader("Are these patients like the model's own?", anchor=False)
    show_sheet(case_mix_sheet(file, result))
    with st.expander("Who was left out"):
        show_sheet(flow_sheet(result.cohort))


def _updating(screen: Screen, file: ModelFile, validated: ExternalValidation) -> None:
    """The model changes in place, so that the patient on the form stays."""
    tab, choices, name = screen.tab, screen.tab.batch_choices, screen.model.whole.name

    def update(with_slope: bool) -> None:
        changed = updated(screen.file, validated, with_slope)
        if screen.file is file:
            choices.original, choices.opened = file, tab.model
        tab.model, tab.model_target, choices.updated = changed, screen.model.target, changed

    def undo() -> None:
        tab.model, choices.original, choices.updated = choices.opened, None, None

    if screen.file.models_of(name) == file.models_of(name):
        for label, with_slope in (("Update the level of risk", False), ("Update the level and the slope", True)):
            st.button(label, on_click=partial(attempt, update, with_slope, key="update"))
        return
    save_model(screen.file, type="primary")
    st.button("Undo the update", icon=":material/undo:", type="tertiary", on_click=undo)
    st.caption("The updated model is now in use. The figures here are still of the model as it came.")
