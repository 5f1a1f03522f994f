"""A saved or published model, held against another cohort's outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from diabcore.clinic.batch import Batch
from diabcore.clinic.model_file import HorizonResults, ModelFile, Origin, OutcomeModel, TargetModel
from diabcore.clinic.scoring import checked
from diabcore.data.cohort.cohort import FEWEST_EVENTS, Cohort, CohortAt, cohort_with, view_at
from diabcore.data.cohort.conditions import holds
from diabcore.data.cohort.patients import Selection, select_patients, take
from diabcore.data.cohort.settings import Condition, Outcome, Population, years
from diabcore.errors import InputError
from diabcore.evaluation.result import Validation
from diabcore.formatting import listing, plural
from diabcore.models.recalibration import with_horizons
from diabcore.record import Record

Scope = Literal["within", "outside", "all"]  # whom to validate on, by one of the model's filters


class ExternalSettings(Record):
    """By default, as much of the model's own definitions as the file allows."""

    outcome: Outcome | None = None
    visits: Population | None = None  # how rows become patients
    scopes: dict[str, Scope] = Field(default_factory=dict)  # by the column of a filter


@dataclass(frozen=True, eq=False)
class External:
    """One target's model, on the patients whom it could score."""

    model: TargetModel
    cohort: CohortAt  # its predictors are the model's
    validation: Validation
    is_flattered: bool  # these seem to be the patients on whom it was fitted

    @property
    def centre(self) -> Origin:
        return Origin(patients=len(self.cohort.y), events=self.cohort.events, rate=self.validation.event_rate)

    @property
    def expected(self) -> float:
        """The event rate that the model expects."""
        return float(np.average(self.validation.risk, weights=self.validation.weights))


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    """Of one outcome, at each horizon that the file can show."""

    results: tuple[External, ...]
    scopes: dict[str, Scope]  # as chosen, or as found fitting
    notes: tuple[str, ...]


def own_outcome(file: ModelFile, name: str, batch: Batch) -> Outcome | None:
    """The model's own definition of an outcome, if the file has its columns."""
    outcome = file.models_of(name)[0].outcome
    return outcome if outcome and set(outcome.columns) <= set(batch.described.frame) else None


def testable_filters(file: ModelFile, batch: Batch) -> list[Condition]:
    return [condition for condition in file.population.filters if condition.column in batch.described.frame]


def validate_externally(
    file: ModelFile, name: str, batch: Batch, settings: ExternalSettings | None = None
) -> ExternalValidation:
    """`name` is that of one of the model's outcomes."""
    settings = settings or ExternalSettings()
    outcome = settings.outcome or own_outcome(file, name, batch)
    if outcome is None:
        raise InputError(f"Say which of the file's columns holds “{name}”.")
    models, notes = models_at(file.models_of(name), outcome)
    visits = settings.visits or _own_visits(file.population, batch)
    patients = select_patients(batch.described, visits.replace(filters=()), [outcome])
    filters = testable_filters(file, batch)
    patients.require(condition.column for condition in filters)

    results, refusals, scopes = [], [], dict(settings.scopes)
    for model in models:
        horizon = model.at.horizon or next(iter(outcome.horizons), None)
        followed_beyond = horizon if getattr(outcome, "exclude_short_follow_up", False) else None
        cohort = cohort_with(patients, outcome, [], followed_beyond=followed_beyond)
        notes += _choose_scopes(scopes, filters, cohort, model)
        try:
            results.append(_validated(model, _filtered(cohort, filters, scopes), horizon, batch))
        except InputError as error:
            refusals.append(f"{model.target.title} cannot be validated. {error}")
    if not results:
        raise InputError(refusals[0])
    notes += [note for result in results for note in result.cohort.notes]
    return ExternalValidation(tuple(results), scopes, tuple(dict.fromkeys([*notes, *refusals])))


def _own_visits(original: Population, batch: Batch) -> Population:
    columns = batch.described.frame
    return original.replace(
        patient=original.patient if original.patient in columns else None,
        visit_order=original.visit_order if original.visit_order in columns else None,
        in_file_order=False,  # that was said of another file
    )


def models_at(models: list[OutcomeModel], outcome: Outcome) -> tuple[list[TargetModel], list[str]]:
    """At the outcome's horizons. A hazard model serves any up to its last: few clinics have ten years of follow-up."""
    own = [target for model in models for target in model.targets]
    horizons = [model.at.horizon for model in own if model.at.horizon]
    if not horizons:
        if len(outcome.horizons) > 1:
            raise InputError("This model has no horizon of its own. Choose one at which to judge it.")
        return own, []
    listed = listing(map(years, horizons), "or")
    if not outcome.horizons:
        if len(horizons) > 1 or outcome.design == "present":
            raise InputError(f"The model gives a risk within {listed}, so define the outcome by its time or its dates.")
        return own, [f"The file's outcome is taken to cover exactly {listed} for every patient."]
    notes, added = [], [horizon for horizon in outcome.horizons if horizon not in horizons]
    if added:
        if not models[0].equation.baselines or added[-1] > max(horizons):
            raise InputError(f"The model has no risk within {years(added[-1])}. Its horizon is {listed}.")
        results = [*models[0].horizons, *(HorizonResults(horizon=each) for each in added)]
        results.sort(key=lambda at: at.horizon or 0)
        own = models[0].replace(equation=with_horizons(models[0].equation, added), horizons=results).targets
        notes.append(
            f"The model has no risk of its own at {listing(map(years, added))}: its hazard is taken as steady."
        )
    return [model for model in own if model.at.horizon in outcome.horizons], notes


def _choose_scopes(scopes: dict[str, Scope], filters: list[Condition], cohort: Cohort, model: TargetModel) -> list[str]:
    """Fills in those not chosen, and says why. The patients on whom a model was fitted cannot validate it."""
    notes = []
    by_column = {each.column: [other for other in filters if other.column == each.column] for each in filters}
    for column, conditions in by_column.items():
        if column not in scopes:
            met, text = _meets(conditions, cohort), _text(conditions, cohort)
            scopes[column] = "within"
            if not met.any():
                scopes[column] = "outside"
                notes.append(f"No patient here meets the model's filter “{text}”, so it is validated beyond that.")
            elif len(by_column) == 1 and (~met).any() and is_own_cohort(model, _filtered(cohort, filters, scopes)):
                scopes[column] = "outside"
                notes.append(f"The patients who meet “{text}” are the model's own, so it is validated on the others.")
    return notes


def is_own_cohort(model: TargetModel, cohort: Cohort) -> bool:
    """A model file holds nothing of its patients, so this goes by their number and their events."""
    origin = model.at.origin
    if origin is None or len(cohort.truth) != origin.patients:
        return False
    return _counts(cohort, model.at.horizon)[0] == origin.events


def require_enough(events: int, others: int, why: str) -> None:
    if min(events, others) < FEWEST_EVENTS:
        raise InputError(
            f"It can be judged on {plural(events, 'patient')} with the outcome and {others:,} known to be without it, "
            f"and {FEWEST_EVENTS} of each are needed.{why}"
        )


def _counts(cohort: Cohort, horizon: float | None) -> tuple[int, int]:
    """Of those with the outcome, and of those known to be without it."""
    if isinstance(cohort.truth, np.ndarray):
        return int(cohort.truth.sum()), int((cohort.truth == 0).sum())
    at = cohort.truth.at(horizon or max(cohort.outcome.horizons))
    return int(at.event.sum()), int((at.known & ~at.event).sum())


def _meets(conditions: list[Condition], cohort: Cohort) -> pd.Series:
    met = pd.Series(True, cohort.frame.index, "boolean")
    for condition in conditions:
        met &= holds(condition, cohort.frame, cohort.variables)
    return met


def _text(conditions: list[Condition], cohort: Cohort) -> str:
    return " and ".join(condition.text(cohort.variables) for condition in conditions)


def _filtered(cohort: Cohort, filters: list[Condition], scopes: Mapping[str, Scope]) -> Cohort:
    for column, scope in scopes.items():
        if scope != "all" and (conditions := [each for each in filters if each.column == column]):
            met = _meets(conditions, cohort)
            wanted = (met if scope == "within" else ~met).to_numpy(bool, na_value=False)
            side = "outside" if scope == "within" else "within"
            cohort = _among(cohort, wanted, f"Unknown or {side} the model's filter “{_text(conditions, cohort)}”")
    return cohort


def _among(cohort: Cohort, kept: np.ndarray, reason: str) -> Cohort:
    selection = Selection(cohort.flow)
    selection.drop(reason, ~kept)
    parts = {"frame": take(cohort.frame, kept), "X": take(cohort.X, kept), "truth": cohort.truth[kept]}
    return replace(cohort, **parts, flow=selection.flow, rows=cohort.rows[kept], groups=None)


def _validated(model: TargetModel, cohort: Cohort, horizon: float | None, batch: Batch) -> External:
    rows, is_flattered = checked(model, batch), is_own_cohort(model, cohort)
    for fault in rows.refusals:
        cohort = _among(cohort, ~fault.rows[cohort.rows], f"Not scored: {fault.text}")
    X = rows.among(cohort.rows).X[model.equation.columns]
    events, others = _counts(cohort, horizon)
    flow = "".join(f" {step.reason}: {step.removed:,}." for step in cohort.flow[1:])
    require_enough(events, others, flow + (" Try a shorter horizon." if horizon and others < events else ""))
    # Censoring is modelled on the model's own predictors.
    variables = {**cohort.variables, **{name: batch.columns[name].variable for name in X}}
    view = view_at(replace(cohort, X=X.dropna(axis=1, how="all"), variables=variables), horizon)
    view = replace(view, X=X)
    validation = Validation.of(view.y, model.equation.risk(X, model.at.horizon), view.weight)
    return External(model, view, validation, is_flattered)
