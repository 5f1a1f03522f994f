"""The model that goes to the clinic, fitted on the whole cohort."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from diabcore.data.cohort.cohort import Cohort, CohortAt
from diabcore.data.cohort.follow_up import COMPETING, EVENT, FollowUp
from diabcore.data.cohort.settings import Target
from diabcore.executor import run_task
from diabcore.formatting import round_ticks
from diabcore.models.risk import RiskModel
from diabcore.models.stepwise.logistic import SelectionStep
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.models import clinic_entry, estimator, fitted_together, for_columns, predictors_for

PAPERS_CHOICE = {"kind": "logistic", "select": True, "balance": True}
PAPERS_HORIZON = 3
_CURVE_POINTS = 28  # at most, besides the horizons


@dataclass(frozen=True)
class ClinicFit:
    """An equation of either kind, and what its fit found. Each list names columns."""

    equation: RiskModel
    for_inference: RiskModel  # after a stepwise search, the model with every candidate
    candidates: tuple[str, ...]
    is_shrunk: bool
    has_competing_event: bool
    path: tuple[SelectionStep, ...]
    left_out: Mapping[str, str]  # with a code for the reason
    repeated: Mapping[str, tuple[str, ...]]  # with the columns that repeat it, wholly or in part
    separated: tuple[str, ...]
    non_proportional: tuple[str, ...]


def clinic_fit(analysis: Analysis, target: Target) -> Stage[ClinicFit]:
    """The same stage for all the horizons that one fit serves."""
    entry = clinic_entry(analysis)
    model, X = estimator(analysis, entry), predictors_for(analysis, target, entry)
    if entry.kind.takes_follow_up and target.horizon is not None:
        horizons = [each.horizon for each in fitted_together(analysis, target, entry)]
        return analysis.stage(_fit_to_follow_up, model, X, analysis.whole_cohort(target), horizons)
    return analysis.stage(_fit_at_horizon, model, X, analysis.cohort(target))


def papers_target(analysis: Analysis, target: Target) -> Target:
    """The same outcome at the pipeline paper's horizon, if the study has it."""
    wanted = target.replace(horizon=PAPERS_HORIZON)
    return wanted if wanted in analysis.targets and analysis.refusal(wanted) is None else target


def _fit_at_horizon(model: Any, X: pd.DataFrame, cohort: CohortAt) -> ClinicFit:
    return run_task(_fit, for_columns(model, X), X, cohort.y, cohort.weight, [])


def _fit_to_follow_up(model: Any, X: pd.DataFrame, cohort: Cohort, horizons: list[float]) -> ClinicFit:
    assert isinstance(cohort.truth, FollowUp)
    return run_task(_fit, for_columns(model, X), X, cohort.truth.until(max(horizons)), None, horizons)


def _fit(model: Any, X: pd.DataFrame, y: Any, weight: Any, horizons: list[float]) -> ClinicFit:
    model.fit(X, y, weight)
    if horizons:  # round times, from the first event on, so that the curve of risk gives away nobody's own
        first = y.time[y.status == EVENT].min()
        times = [round(time, 9) for time in round_ticks(0, max(horizons), _CURVE_POINTS) if time > first]
        equation = model.equation_at(sorted({*times, *horizons}))
    else:
        equation = model.equation_
    return ClinicFit(
        equation=equation,
        for_inference=getattr(model, "full_equation_", equation),
        candidates=tuple(X),
        is_shrunk=getattr(model, "shrink", False),
        has_competing_event=bool(horizons) and COMPETING in y.status,
        path=tuple(getattr(model, "path_", ())) if model.select else (),
        left_out=model.left_out_,
        repeated=getattr(model, "redundant_", None)
        or {name: (twin,) for name, twin in getattr(model, "repeats_", {}).items()},
        separated=tuple(getattr(model, "separated_", ())),
        non_proportional=tuple(getattr(model, "non_proportional_", ())),
    )
