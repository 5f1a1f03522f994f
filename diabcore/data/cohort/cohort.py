"""The cohort of one outcome: its patients, predictors and what happened. A horizon is a view of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from diabcore.data.cohort.follow_up import FollowUp, FollowUpAt
from diabcore.data.cohort.horizon import censoring_weights
from diabcore.data.cohort.outcomes import UNKNOWN, history
from diabcore.data.cohort.patients import FlowStep, Patients, take
from diabcore.data.cohort.predictors import about_doubt, is_constant, names_follow_up, reasons_left_out, review_columns
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL, pooled, with_pooled_levels
from diabcore.data.cohort.settings import Design, Outcome, PredictorChoice, Target, years
from diabcore.data.meaning.related import completed
from diabcore.data.meaning.variable import OTHER, Variables
from diabcore.errors import InputError
from diabcore.estimate import Estimate, effective_size, proportion
from diabcore.formatting import listing, percent, plural

FEWEST_EVENTS = 10  # one for each fold of a cross-validation


@dataclass(frozen=True, eq=False)
class Cohort:
    """The patients to whom an outcome applies."""

    outcome: Outcome
    frame: pd.DataFrame  # every column
    X: pd.DataFrame  # the predictors
    truth: np.ndarray | FollowUp  # 0 and 1, or each patient's follow-up
    variables: Variables  # of every column
    flow: tuple[FlowStep, ...]
    notes: tuple[str, ...]
    left_out: Mapping[str, str]  # the reason, by column
    characteristics: tuple[str, ...]  # the predictors, and the columns too incomplete or constant to be one
    rows: np.ndarray  # each patient's place in the table, from 0
    groups: np.ndarray | None  # a number that each row shares with its copies, if there are any
    suspects: tuple[str, ...] = field(default=(), kw_only=True)  # predictors that may give the outcome away

    @property
    def design(self) -> Design:
        return self.outcome.design


@dataclass(frozen=True, eq=False)
class CohortAt(Cohort):
    """A cohort with its outcome as yes or no: at a horizon, if it is timed."""

    target: Target
    y: np.ndarray
    weight: np.ndarray  # 1 if untimed; 0 for a patient censored before the horizon
    follow_up: FollowUpAt | None
    rate: Estimate

    @property
    def events(self) -> int:
        return int(self.y.sum())

    @property
    def censored(self) -> int:
        """How many left before the horizon, with their outcome unknown."""
        return int((~self.known).sum())

    @property
    def known(self) -> np.ndarray:
        """Whether each patient's outcome is known."""
        return self.weight > 0


def cohort_with(
    patients: Patients,
    outcome: Outcome,
    predictors: Sequence[str],
    complete_only: bool = False,
    followed_beyond: float | None = None,
) -> Cohort:
    """With exactly these predictors. `followed_beyond` is the pipeline paper's rule, in place of censoring weights."""
    patients.require(predictors)
    past = history(patients, outcome)
    selection = past.selection(patients)
    if followed_beyond is not None:
        selection.drop(f"Followed for {years(followed_beyond)} or less", np.asarray(past.contact) <= followed_beyond)
    if complete_only:
        selection.drop("A predictor is missing", patients.frame[list(predictors)].isna().any(axis=1))
    kept = selection.kept
    if not kept.any():
        raise InputError(f"No patient is left for “{outcome.name}”.{_exclusions(selection.flow)}")
    frame = take(patients.frame, kept)
    return Cohort(
        outcome=outcome,
        frame=frame,
        X=frame[list(predictors)],
        truth=past.status[kept] if past.time is None else FollowUp.coded(past.time[kept], past.status[kept]),
        variables=patients.variables,
        flow=selection.flow,
        notes=patients.notes + past.notes,
        left_out={},
        characteristics=tuple(predictors),
        rows=patients.rows[kept],
        groups=None if patients.groups is None else patients.groups[kept],
    )


def build_cohort(
    patients: Patients,
    outcomes: Sequence[Outcome],
    outcome: Outcome,
    predictors: PredictorChoice,
    complete_only: bool = False,
    followed_beyond: float | None = None,
) -> Cohort:
    """With every predictor that nothing speaks against."""
    objections = review_columns(patients, outcomes, outcome)
    reasons = reasons_left_out(objections, predictors)
    chosen = [name for name in patients.variables if name not in reasons]
    cohort = cohort_with(patients, outcome, chosen, complete_only, followed_beyond)
    weak = {name for name, objection in objections.items() if objection.kind in ("missing", "constant")}
    shown = {*chosen, *(name for name in weak - set(predictors.exclude) if not _shows_a_few(cohort, name))}
    cohort = _without_rare_levels(cohort, [name for name in patients.variables if name in shown])
    reasons |= {name: "The same for every patient" for name in chosen if is_constant(cohort.frame[name])}
    X = completed(cohort.frame[[name for name in chosen if name not in reasons]], patients.variables)

    doubts = [name for name in X if name in objections and objections[name].kind == "doubt"]
    doubts = [name for name in doubts if name not in predictors.include]
    notes = cohort.notes + tuple(
        about_doubt(patients.variables[name].label, outcome, objections[name].reason) for name in doubts
    )
    leaks = [name for name, objection in objections.items() if objection.kind == "leak"]
    kept_leaks = [name for name in leaks if name in X]
    for fate, names in (("Left out, as", [name for name in leaks if name in reasons]), ("Kept, though", kept_leaks)):
        if names:
            labels = listing(patients.variables[name].label for name in names)
            notes += (f"{fate} seemingly part of an outcome or known only later: {labels}.",)
    timers = [name for name in leaks if names_follow_up(name) and patients.variables[name].kind == "number"]
    if timers and not outcome.horizons:
        notes += (
            f"If “{patients.variables[timers[0]].label}” is the follow-up, define the outcome by time "
            "and status. As a plain yes/no, those who left early count as free of it.",
        )
    left_out = {name: reasons[name] for name in patients.variables if name in reasons}
    return replace(cohort, X=X, notes=notes, left_out=left_out, suspects=(*doubts, *kept_leaks))


def _shows_a_few(cohort: Cohort, name: str) -> bool:
    """Whether to describe the column would be to describe a few patients."""
    column = cohort.frame[name]
    is_nearly_constant = not is_constant(column) and is_constant(pooled(column, cohort.variables[name]))
    return is_nearly_constant or 0 < column.count() < FEWEST_IN_A_LEVEL


def _without_rare_levels(cohort: Cohort, characteristics: list[str]) -> Cohort:
    frame, variables = cohort.frame.copy(deep=False), dict(cohort.variables)
    fates: dict[str, list[str]] = {}
    for name in frame[characteristics].select_dtypes("category"):
        before = frame[name]
        after = pooled(before, variables[name])
        variables[name] = with_pooled_levels(variables[name], after)
        if after is before:
            continue
        frame[name] = after
        if before.cat.categories[before.value_counts(sort=False) > 0].difference(after.cat.categories).size:
            neighbour = "the nearest level" if before.cat.ordered else "the commonest level"
            fate = f"“{OTHER}”" if OTHER in variables[name].levels and not before.cat.ordered else neighbour
            fates.setdefault(fate, []).append(variables[name].label)
    notes = tuple(
        f"Levels of fewer than {FEWEST_IN_A_LEVEL} patients count as {fate} in {listing(labels)}."
        for fate, labels in fates.items()
    )
    shown = tuple(characteristics)
    return replace(cohort, frame=frame, variables=variables, notes=cohort.notes + notes, characteristics=shown)


def view_at(cohort: Cohort, horizon: float | None) -> CohortAt:
    """Censoring is modelled on the predictors."""
    target = Target(id=cohort.outcome.id, outcome=cohort.outcome.name, horizon=horizon)
    if not isinstance(cohort.truth, FollowUp):
        y, weight = cohort.truth, np.ones(len(cohort.truth))
        return CohortAt(**vars(cohort), target=target, y=y, weight=weight, follow_up=None, rate=proportion(y))
    assert horizon is not None, "a timed outcome has horizons"
    follow_up, notes = cohort.truth.at(horizon), cohort.notes
    y = follow_up.event.astype(int)
    labels = [cohort.variables[column].label for column in cohort.X]
    weight = censoring_weights(follow_up, cohort.X.set_axis(labels, axis=1), in_years=True)
    if (worth := round(effective_size(weight))) < follow_up.known.sum() / 2:
        notes += (
            f"Follow-up is very unequal: once weighted, the {follow_up.known.sum():,} known outcomes "
            f"are worth about {worth:,}. A shorter horizon gives steadier models.",
        )
    rate, overall = proportion(y, weight), follow_up.incidence()
    if abs(overall.value - rate.value) <= 0.01:
        rate = overall
    else:
        notes += (
            "Who leaves early depends on risk here, so the event rate uses the censoring weights. One "
            f"Aalen–Johansen curve for all, as in the centre profile and the tree, gives {percent(overall.value)}.",
        )
    return CohortAt(
        **vars(replace(cohort, notes=notes)), target=target, y=y, weight=weight, follow_up=follow_up, rate=rate
    )


def learnable_at(cohort: Cohort, horizon: float | None) -> CohortAt:
    """As `view_at`, but refuses a cohort from which no model could learn."""
    view = view_at(cohort, horizon)
    events, others = view.events, int(view.known.sum()) - view.events
    if min(events, others) < FEWEST_EVENTS:
        fault = "has only one level" if min(events, others) == 0 else "has too few patients to learn from"
        blanks = not others and any(step.reason == UNKNOWN for step in view.flow)
        raise InputError(
            f"“{view.target.title}” {fault}: {plural(events, 'event')} and {plural(others, 'non-event')}. "
            f"At least {FEWEST_EVENTS} of each are needed.{_exclusions(view.flow)}"
            + (" A blank is read as unknown." if blanks else ""),
            "If it means no, say so in the outcome." if blanks else "",
        )
    if view.X.columns.empty:
        reasons = Counter(reason for name, reason in view.left_out.items() if name not in view.outcome.columns)
        why = "".join(f" {reason}: {plural(columns, 'column')}." for reason, columns in reasons.most_common(3))
        raise InputError(f"No column is left to predict “{view.target.title}” from.{why}", "Choose a predictor.")
    return view


def _exclusions(flow: Sequence[FlowStep]) -> str:
    steps = "; ".join(f"{step.reason} ({step.removed:,})" for step in flow[1:])
    return f" Excluded: {steps}." if steps else ""
