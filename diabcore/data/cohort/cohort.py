"""The cohort of one target: its patients, predictors, outcome and weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.data.cohort.follow_up import FollowUp
from diabcore.data.cohort.horizon import censoring_weights
from diabcore.data.cohort.outcomes import UNKNOWN, history
from diabcore.data.cohort.patients import FlowStep, Patients, take
from diabcore.data.cohort.predictors import is_constant, names_follow_up, reasons_left_out, review_columns
from diabcore.data.cohort.settings import DatesOutcome, Design, Outcome, PredictorChoice, Target, outcome_of, years
from diabcore.data.meaning.variable import Variables
from diabcore.errors import InputError
from diabcore.estimate import Estimate, proportion
from diabcore.formatting import listing, percent, plural

FEWEST_EVENTS = 10  # one for each fold of a cross-validation


@dataclass(frozen=True, eq=False)
class Observed:
    """An outcome at a horizon, for the patients to whom it applies."""

    frame: pd.DataFrame  # every column
    y: np.ndarray
    weight: np.ndarray | None  # None if untimed; 0 for a patient censored before the horizon
    follow_up: FollowUp | None
    rate: Estimate
    flow: tuple[FlowStep, ...]
    notes: tuple[str, ...]

    @property
    def events(self) -> int:
        return int(self.y.sum())

    @property
    def known(self) -> np.ndarray:
        """Whether each patient's outcome is known."""
        return np.ones(len(self.y), bool) if self.weight is None else self.weight > 0


@dataclass(frozen=True, eq=False)
class Cohort(Observed):
    target: Target
    design: Design
    X: pd.DataFrame
    variables: Variables  # of every column
    left_out: Mapping[str, str]  # the reason, by column
    characteristics: tuple[str, ...]  # the predictors, and the columns too incomplete or constant to be one


def observed_outcome(
    patients: Patients, outcome: Outcome, horizon: float | None, covariates: Sequence[str], complete_only: bool = False
) -> Observed:
    """Censoring is modelled on the `covariates`; `complete_only` drops patients who lack any of them."""
    patients.require(covariates)
    past = history(patients, outcome)
    selection = past.selection(patients)
    if isinstance(outcome, DatesOutcome) and outcome.exclude_short_follow_up and horizon is not None:
        selection.drop(f"Followed for {years(horizon)} or less", np.asarray(past.contact) <= horizon)
    if complete_only:
        selection.drop("A predictor is missing", patients.frame[list(covariates)].isna().any(axis=1))
    kept, notes = selection.kept, patients.notes + past.notes
    if not kept.any():
        raise InputError(f"No patient is left for “{outcome.name}”.{_exclusions(selection.flow)}")
    frame, y, weight, follow_up = take(patients.frame, kept), past.status[kept], None, None
    if past.time is not None and horizon is not None:
        follow_up = FollowUp(past.time[kept], past.status[kept], horizon)
        y = follow_up.event.astype(int)
        labels = [patients.variables[column].label for column in covariates]
        weight = censoring_weights(follow_up, frame[list(covariates)].set_axis(labels, axis=1), in_years=True)
        if (worth := round(weight.sum() ** 2 / (weight @ weight))) < follow_up.known.sum() / 2:
            notes += (
                f"Follow-up is very unequal: once weighted, the {follow_up.known.sum():,} known outcomes "
                f"are worth about {worth:,}. A shorter horizon gives steadier models.",
            )
    rate = proportion(y, weight)
    if follow_up is not None:
        overall = follow_up.incidence()
        if abs(overall.value - rate.value) <= 0.01:
            rate = overall
        else:
            notes += (
                "Who leaves early depends on risk here, so the event rate uses the censoring weights. One "
                f"Aalen–Johansen curve for all, as in the centre profile and the tree, gives {percent(overall.value)}.",
            )
    return Observed(frame, y, weight, follow_up, rate, selection.flow, notes)


def build_cohort(
    patients: Patients,
    outcomes: Sequence[Outcome],
    target: Target,
    predictors: PredictorChoice,
    complete_only: bool = False,
) -> Cohort:
    outcome = outcome_of(outcomes, target)
    objections = review_columns(patients, outcomes, outcome)
    reasons = reasons_left_out(objections, predictors)
    chosen = [name for name in patients.variables if name not in reasons]
    observed = observed_outcome(patients, outcome, target.horizon, chosen, complete_only)
    _check_events(observed, target)
    reasons |= {name: "The same for every patient" for name in chosen if is_constant(observed.frame[name])}
    X = observed.frame[[name for name in chosen if name not in reasons]]
    if X.columns.empty:
        raise InputError(f"No column is left to predict “{target.title}” from. Choose a predictor.")
    for name in X.select_dtypes("category"):
        X[name] = X[name].cat.remove_unused_categories()

    notes = observed.notes
    leaks = [name for name, objection in objections.items() if objection.kind == "leak"]
    for names, fate in (
        ([name for name in leaks if name in reasons], "Left out, as seemingly part of an outcome or known only later"),
        ([name for name in leaks if name in X], "Kept, though seemingly part of an outcome or known only later"),
    ):
        if names:
            notes += (f"{fate}: {listing(patients.variables[name].label for name in names)}.",)
    timers = [name for name in leaks if names_follow_up(name) and patients.variables[name].kind == "number"]
    if timers and not outcome.horizons:
        notes += (
            f"If “{patients.variables[timers[0]].label}” is the follow-up, define the outcome by time "
            "and status. As a plain yes/no, those who left early count as free of it.",
        )
    left_out = {name: reasons[name] for name in patients.variables if name in reasons}
    weak = {name for name, objection in objections.items() if objection.kind in ("missing", "constant")}
    shown = {*chosen, *(weak - set(predictors.exclude))}
    return Cohort(
        **{**vars(observed), "notes": notes},
        target=target,
        design=outcome.design,
        X=X,
        variables=patients.variables,
        left_out=left_out,
        characteristics=tuple(name for name in patients.variables if name in shown),
    )


def _check_events(observed: Observed, target: Target) -> None:
    events, others = observed.events, int(observed.known.sum()) - observed.events
    if min(events, others) >= FEWEST_EVENTS:
        return
    fault = "has only one level" if min(events, others) == 0 else "has too few patients to learn from"
    blanks = not others and any(step.reason == UNKNOWN for step in observed.flow)
    raise InputError(
        f"“{target.title}” {fault}: {plural(events, 'event')} and {plural(others, 'non-event')}. "
        f"At least {FEWEST_EVENTS} of each are needed.{_exclusions(observed.flow)}"
        + (" A blank is read as unknown, not as no." if blanks else "")
    )


def _exclusions(flow: Sequence[FlowStep]) -> str:
    steps = "; ".join(f"{step.reason} ({step.removed:,})" for step in flow[1:])
    return f" Excluded: {steps}." if steps else ""
