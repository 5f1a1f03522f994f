"""Harder tests of a model: on later patients or other centres, and over bootstrap refits."""

from typing import Any

import pandas as pd
from sklearn.pipeline import make_pipeline

from diabcore.data.cohort.cohort import Cohort, CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.data.missing.imputation import ImputationSettings, imputer
from diabcore.errors import InputError
from diabcore.evaluation.instability import Instability, instability
from diabcore.evaluation.refit import Refitter
from diabcore.evaluation.settings import TransportSettings
from diabcore.evaluation.transport import MOST_CENTRES, Transport, as_centres, as_periods, by_centre, by_period
from diabcore.models.kinds import KINDS
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.models import Entry, clinic_entry, estimator, fitted_together, for_columns, predictors_for


def transport(analysis: Analysis, target: Target, entry: Entry) -> Stage[Transport] | None:
    """None until the study names a column that this cohort can be parted by."""
    study, settings = analysis.study, analysis.study.comparison.transport
    if settings.column not in transport_columns(analysis, target).get():
        return None
    X = predictors_for(analysis, target, entry, filled=analysis.stage(_unfilled, analysis.whole_cohort(target)))
    fitting = (entry.name, estimator(analysis, entry), X, _last_horizon(analysis, target, entry))
    return analysis.stage(_transport, *fitting, analysis.cohort(target), settings, study.imputation, study.seed)


def transport_columns(analysis: Analysis, target: Target) -> Stage[list[str]]:
    """Those that could be a period or a centre."""
    return analysis.stage(_transport_columns, analysis.whole_cohort(target))


def periods(analysis: Analysis, target: Target, column: str) -> Stage[pd.Categorical]:
    return analysis.stage(_periods, analysis.whole_cohort(target), column)


def clinic_instability(analysis: Analysis, target: Target) -> Stage[Instability]:
    entry = clinic_entry(analysis)
    model, X = estimator(analysis, entry), predictors_for(analysis, target, entry)
    last = _last_horizon(analysis, target, entry)
    return analysis.stage(_instability, model, X, last, analysis.cohort(target), analysis.study.seed)


def _transport_columns(cohort: Cohort) -> list[str]:
    """Dates, categories and whole numbers with few values. Of an outcome's own columns, only the first visit."""
    own = set(cohort.outcome.columns) - {getattr(cohort.outcome, "first_visit", None)}
    usable = []
    for name, column in cohort.frame.items():
        kind = cohort.variables[name].kind
        if name in own or kind == "text" or (kind == "number" and (column.head(1000) % 1).any()):
            continue
        if 2 <= column.nunique() <= (len(column) if kind == "date" else MOST_CENTRES):
            usable.append(name)
    return sorted(usable, key=lambda name: name in cohort.X)


def _unfilled(cohort: Cohort) -> pd.DataFrame:
    return cohort.X


def _periods(cohort: Cohort, column: str) -> pd.Categorical:
    return as_periods(cohort.frame[column])


def _last_horizon(analysis: Analysis, target: Target, entry: Entry) -> float | None:
    """Where follow-up is cut, for a model that is fitted on it."""
    if not entry.kind.takes_follow_up or target.horizon is None:
        return None
    return max(each.horizon or 0 for each in fitted_together(analysis, target, entry))


def _refitter(model: Any, X: pd.DataFrame, last_horizon: float | None, cohort: CohortAt) -> Refitter:
    weight, follow_up = cohort.weight, cohort.follow_up
    timed = follow_up.whole.until(last_horizon) if follow_up and last_horizon else None
    horizons = (follow_up.horizon,) if follow_up else ()
    return Refitter(model, X, cohort.y[None], weight[None], follow_up, cohort.groups, timed=timed, horizons=horizons)


def _transport(
    name: str,
    model: Any,
    X: pd.DataFrame,
    last_horizon: float | None,
    cohort: CohortAt,
    settings: TransportSettings,
    imputation: ImputationSettings,
    seed: int,
) -> Transport:
    KINDS[name].check_size(int(cohort.known.sum()))
    X, column = X.drop(columns=settings.column, errors="ignore"), cohort.frame[settings.column]
    if X.columns.empty:
        raise InputError("This column is the only predictor, and cannot also part the patients.")
    model = for_columns(model, X)
    if not KINDS[name].takes_blanks and X.isna().any(axis=None):
        model = make_pipeline(imputer(imputation, seed), model)  # and so learns from the training rows alone
    refitter = _refitter(model, X, last_horizon, cohort)
    if settings.design == "centre":
        return by_centre(refitter, cohort.X, as_centres(column))
    return by_period(refitter, cohort.X, as_periods(column), settings.first_period)


def _instability(model: Any, X: pd.DataFrame, last_horizon: float | None, cohort: CohortAt, seed: int) -> Instability:
    return instability(_refitter(for_columns(model, X), X, last_horizon, cohort), seed)
