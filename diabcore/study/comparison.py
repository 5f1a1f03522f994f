"""The models of one target, each validated on the same patients."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import Cohort, CohortAt
from diabcore.data.cohort.follow_up import FollowUp
from diabcore.data.cohort.settings import Target
from diabcore.data.missing.imputation import ImputationSettings, imputer
from diabcore.errors import InputError
from diabcore.evaluation.result import Validation
from diabcore.evaluation.settings import Resampling
from diabcore.evaluation.validation import follow_up_strata, held_out_rows, validate
from diabcore.executor import steps
from diabcore.models.kinds import KINDS
from diabcore.stage import Stage, key_of
from diabcore.study.analysis import Analysis
from diabcore.study.models import Entry, clinic_entry, estimator, fitted_together, for_columns, predictors_for

_MOST_REFITS = 1_500  # for leave-one-out of an equation that has no short cut; above it, 10-fold stands in


@dataclass(frozen=True)
class Comparison:
    results: dict[Entry, Validation] = field(default_factory=dict)
    skipped: dict[Entry, InputError] = field(default_factory=dict)  # and why


@dataclass(frozen=True)
class Plan:
    """Validations to be run in turn. It is a stage's argument, but its own stages are not resolved first."""

    stages: dict[Entry, Stage[Validation]]

    @property
    def key(self) -> str:
        return key_of([(str(entry), stage) for entry, stage in self.stages.items()])

    def run(self) -> Comparison:
        """A model that is refused, or cannot be fitted, is skipped. A bug stops everything."""
        found = Comparison()
        for entry in steps(self.stages):
            try:
                found.results[entry] = self.stages[entry].get()
            except InputError as refusal:
                found.skipped[entry] = copy(refusal)  # without its traceback, which holds the data
        return found

    def finished(self) -> "Plan":
        return Plan({entry: stage for entry, stage in self.stages.items() if stage.ready})


def entries(analysis: Analysis) -> list[Entry]:
    """The models compared: the clinic's own, and then the quickest first."""
    settings = analysis.study.comparison
    plain = [Entry(name) for name in KINDS if name in settings.models]
    balanced = [Entry(each.name, True) for each in plain if settings.with_balanced and each.kind.can_balance]
    return list(
        dict.fromkeys(
            [clinic_entry(analysis), *sorted(plain + balanced, key=lambda each: list(KINDS).index(each.name))]
        )
    )


def balanced_as(focus: Entry, results: dict[Entry, Validation]) -> dict[Entry, Validation]:
    """The curves to draw beside one model's. A model's two forms lie almost on top of each other."""
    return {
        entry: result
        for entry, result in results.items()
        if entry.balance == focus.balance or not entry.kind.can_balance
    }


def plan(analysis: Analysis, target: Target) -> Plan:
    return Plan({entry: validation(analysis, target, entry) for entry in entries(analysis)})


def comparison(analysis: Analysis, target: Target) -> Stage[Comparison]:
    return analysis.stage(Plan.run, plan(analysis, target))


def validation(analysis: Analysis, target: Target, entry: Entry) -> Stage[Validation]:
    study, kind, cohort = analysis.study, entry.kind, analysis.cohort(target)
    resampling = study.comparison.resampling
    if (resampling.scheme == "loo" and kind.is_coarse) or (resampling.scheme == "bootstrap" and not kind.is_equation):
        resampling = Resampling()
    # Beside a model that is fitted once for all horizons, every model and horizon gets its folds.
    shares_folds = target.horizon is not None and any(each.kind.takes_follow_up for each in entries(analysis))
    strata = analysis.stage(_strata, analysis.whole_cohort(target)) if shares_folds else None
    filled = None
    if resampling.scheme == "holdout":
        filled = analysis.stage(
            _imputed_from_training, cohort, study.imputation, resampling.holdout_share, strata, study.seed
        )
    shared = (
        entry.name,
        estimator(analysis, entry),
        predictors_for(analysis, target, entry, filled),
        resampling,
        strata,
        study.seed,
    )
    if kind.takes_follow_up and target.horizon is not None:
        views = [analysis.cohort(each) for each in fitted_together(analysis, target, entry)]
        return analysis.stage(_at_horizon, analysis.stage(_validate, views, *shared), target.horizon)
    return analysis.stage(_validate, cohort, *shared)


def _at_horizon(results: dict[float, Validation], horizon: float) -> Validation:
    return results[horizon]


def _strata(cohort: Cohort) -> np.ndarray:
    assert isinstance(cohort.truth, FollowUp)
    return follow_up_strata(cohort.truth, cohort.outcome.horizons)


def _validate(
    seen: CohortAt | list[CohortAt],
    name: str,
    model: Any,
    X: pd.DataFrame,
    resampling: Resampling,
    strata: np.ndarray | None,
    seed: int,
) -> Any:
    """A cohort gives its validation. A list of one cohort's horizons gives a validation for each."""
    cohort = seen[0] if isinstance(seen, list) else seen
    KINDS[name].check_size(int(cohort.known.sum()))
    lacks_short_cut = KINDS[name].is_equation and not hasattr(model, "leave_one_out")
    if resampling.scheme == "loo" and lacks_short_cut and len(X) > _MOST_REFITS:
        resampling = Resampling()
    settings = {"groups": cohort.groups, "strata": strata, "seed": seed, **dict(resampling)}
    if isinstance(seen, list):
        weights: dict[Any, Any] = {view.target.horizon: view.weight for view in seen}
        found = validate(
            for_columns(model, X), X, cohort.truth, horizons=list(weights), sample_weight=weights, **settings
        )
        return {view.target.horizon: _with_rate_of(view, found[view.target.horizon]) for view in seen}
    result = validate(
        for_columns(model, X), X, cohort.y, sample_weight=cohort.weight, follow_up=cohort.follow_up, **settings
    )
    return _with_rate_of(cohort, result)


def _with_rate_of(cohort: CohortAt, result: Validation) -> Validation:
    """The threshold starts at the one event rate that every page gives."""
    return replace(result, event_rate=cohort.rate.value)


def _imputed_from_training(
    cohort: CohortAt, settings: ImputationSettings, share: float, strata: np.ndarray | None, seed: int
) -> pd.DataFrame:
    if not cohort.X.isna().any(axis=None):
        return cohort.X
    training = cohort.X[~held_out_rows(cohort.y, cohort.weight, share, seed, cohort.groups, strata)]
    return imputer(settings, seed).fit(training).transform(cohort.X)
