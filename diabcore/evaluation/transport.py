"""Whether a model travels: fitted on earlier patients and tested on later ones, or tested on each centre in turn."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special
from sklearn.pipeline import Pipeline

from diabcore.data.cohort.horizon import censoring_weights
from diabcore.errors import InputError
from diabcore.estimate import Z95, Estimate
from diabcore.evaluation.metrics import UNDEFINED
from diabcore.evaluation.refit import Refitter
from diabcore.evaluation.result import Validation
from diabcore.executor import run_task, run_tasks, steps
from diabcore.formatting import exact, round_ticks

MOST_CENTRES, MOST_PERIODS = 60, 12
FEWEST_TESTED = 5  # with the outcome, and without
_LATER_SHARE = 1 / 3


@dataclass(frozen=True)
class Pooled:
    mean: Estimate
    new_centre: Estimate  # the same value, with its 95% prediction interval


@dataclass(frozen=True)
class Transport:
    """The parts are periods or centres, by name."""

    tested: dict[str, Validation]
    few_events: tuple[str, ...]  # parts that were not tested, for want of events or non-events
    short_follow_up: tuple[str, ...]
    unplaced: int  # patients with a blank in the column, who are left out
    earlier: int = 0  # by period: the patients fitted on,
    first_period: str = ""  # the period after theirs,
    later: Validation | None = None  # and the tested periods together
    pooled: dict[str, Pooled] | None = None  # by centre: for auc, calibration_intercept and calibration_slope


def as_centres(column: pd.Series) -> pd.Categorical:
    if column.dtype == "category":
        return column.array.remove_unused_categories()
    centres = pd.Categorical(column)
    return centres.rename_categories(exact if column.dtype.kind == "f" else str)


def as_periods(column: pd.Series) -> pd.Categorical:
    """Levels in their order, or a few numbers, or round spans of many. Dates go by year, or by quarter if close."""
    if column.dtype.kind == "M":
        if column.dt.year.nunique() < 3:
            return as_centres(column.dt.to_period("Q"))
        column = column.dt.year.astype(float)
    if column.dtype == "category" or column.nunique() <= MOST_PERIODS:
        return as_centres(column)
    low, high = column.quantile([0.02, 0.98])
    cuts = round_ticks(low, high, MOST_PERIODS - 2)
    names = [exact(cut) for cut in cuts]
    labels = [f"Before {names[0]}", *(f"{a} to before {b}" for a, b in pairwise(names)), f"{names[-1]} or later"]
    return as_centres(pd.cut(column, [-np.inf, *cuts, np.inf], right=False, labels=labels))


def first_later(periods: pd.Categorical, chosen: str | None) -> str:
    """The first period to be tested: the one chosen, or else the one that leaves about a third of the patients."""
    names = list(periods.categories)
    if len(names) < 2:
        raise InputError("All the patients are in one period.", "Choose another column.")
    later = 1 - periods.value_counts()[names].cumsum().to_numpy()[:-1] / periods.notna().sum()
    return str(chosen if chosen in names[1:] else names[1 + abs(later - _LATER_SHARE).argmin()])


def by_period(refitter: Refitter, covariates: pd.DataFrame, periods: pd.Categorical, chosen: str | None) -> Transport:
    """One fit, on all before the first period tested. `covariates` are those of the censoring model."""
    first = first_later(periods, chosen)
    earlier = (periods.codes >= 0) & (periods.codes < periods.categories.get_loc(first))
    weights, found = _testable(refitter, covariates, periods, ~earlier)
    if not weights:
        raise InputError(f"No period from {first} on can be tested. {_needs(refitter)} Start from an earlier one.")
    rows = periods.isin(list(weights))
    risk, weight = np.zeros((2, len(rows)))
    risk[rows] = run_task(_risks, refitter, covariates, earlier, rows)
    for name, each in weights.items():
        weight[periods == name] = each
    later = Validation.of(refitter.y[0][rows], risk[rows], weight[rows], "Validation by period")
    tested = {name: later.among(periods[rows] == name) for name in weights}
    return replace(found, tested=tested, earlier=int(earlier.sum()), first_period=first, later=later)


def by_centre(refitter: Refitter, covariates: pd.DataFrame, centres: pd.Categorical) -> Transport:
    """A fit for each centre, on all the others, including those too small to be tested."""
    if len(centres.categories) > MOST_CENTRES:
        raise InputError(
            f"This column has {len(centres.categories):,} values, and the limit is {MOST_CENTRES} centres."
        )
    placed = centres.notna()
    weights, found = _testable(refitter, covariates, centres, placed)
    if len(weights) < 2:
        raise InputError(f"Fewer than two centres can be tested. {_needs(refitter)}")
    risks = run_tasks(_risks, [(refitter, covariates, placed & (centres != name), centres == name) for name in weights])
    tested = {
        name: Validation.of(refitter.y[0][centres == name], risk, weight, "Validation by centre")
        for (name, weight), risk in zip(weights.items(), risks, strict=True)
    }
    pooled = {"auc": _pooled_auc(list(tested.values()))}
    for measure in ("calibration_intercept", "calibration_slope"):
        pooled[measure] = pool([getattr(each, measure) for each in tested.values()])
    return replace(found, tested=tested, pooled=pooled)


def pool(estimates: list[Estimate]) -> Pooled:
    """Random effects (Paule–Mandel), with the wider of the Hartung–Knapp and the usual standard error."""
    from statsmodels.stats.meta_analysis import combine_effects

    usable = [each for each in estimates if each.high > each.low]
    if len(usable) < 2:
        return Pooled(UNDEFINED, UNDEFINED)
    variances = np.array([((each.high - each.low) / (2 * Z95)) ** 2 for each in usable])
    with np.errstate(divide="ignore", invalid="ignore"):  # its I², which is not used, for equal estimates
        fit = combine_effects(np.array([each.value for each in usable]), variances)
    mean, variance = float(fit.mean_effect_re), max(fit.var_eff_w_re, fit.var_hksj_re)

    def interval(spread: float, freedom: int) -> Estimate:
        half = float(special.stdtrit(freedom, 0.975) * math.sqrt(spread))
        return Estimate(mean, mean - half, mean + half)

    count = len(usable)
    return Pooled(interval(variance, count - 1), interval(variance + fit.tau2, count - 2) if count > 2 else UNDEFINED)


def _pooled_auc(results: list[Validation]) -> Pooled:
    """On the scale of log-odds, on which centres' AUCs are nearer to normal."""
    logits = []
    for result in results:
        auc = result.auc
        # A centre whose patients all tie has no spread of its own. It counts as chance does, or the mean would flatter.
        by_chance = Z95 * math.sqrt((1 / np.bincount(result.truth[result.scored])).sum() / 12)
        value, half = min(max(auc.value, 0.01), 0.99), (auc.high - auc.low) / 2 if result.ranks else by_chance
        centre, half = special.logit(value), half / (value * (1 - value))
        logits.append(Estimate(centre, centre - half, centre + half))
    found = pool(logits)
    ends = (special.expit([each.value, each.low, each.high]).tolist() for each in (found.mean, found.new_centre))
    return Pooled(*(Estimate(*each) for each in ends))


def _testable(
    refitter: Refitter, covariates: pd.DataFrame, parts: pd.Categorical, among: np.ndarray
) -> tuple[dict[str, np.ndarray], Transport]:
    """The weights of each part that can be tested, and a result that so far only accounts for the rest."""
    weights, few, short = {}, [], []
    for name in steps(parts[among].remove_unused_categories().categories):
        rows = parts == name
        try:
            weight = _weights(refitter, covariates, rows)
        except InputError:
            short.append(name)
            continue
        if np.bincount(refitter.y[0][rows][weight > 0], minlength=2).min() < FEWEST_TESTED:
            few.append(name)
        else:
            weights[name] = weight
    return weights, Transport({}, tuple(few), tuple(short), int(parts.isna().sum()))


def _weights(refitter: Refitter, covariates: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """From these patients alone: later ones are followed for less time, and each centre loses its own."""
    if refitter.follow_up is None:
        return np.ones(rows.sum())
    return censoring_weights(refitter.follow_up[rows], covariates[rows], in_years=True)


def _risks(refitter: Refitter, covariates: pd.DataFrame, training: np.ndarray, testing: np.ndarray) -> np.ndarray:
    weight = np.ones(len(training))
    weight[training] = _weights(refitter, covariates, training)
    if np.bincount(refitter.y[0][training & (weight > 0)], minlength=2).min() < FEWEST_TESTED:
        raise InputError(f"Too few patients are left to fit on. {_needs(refitter)}")
    X = refitter.X
    if isinstance(refitter.model, Pipeline):  # what was not yet measured cannot be imputed, and a constant is left out
        X = X.assign(**dict.fromkeys(X.columns[X[training].isna().all()], 0.0))
    return replace(refitter, X=X, weight=weight[None]).score(training, testing).risk[0]


def _needs(refitter: Refitter) -> str:
    followed = ", and follow-up that reaches the horizon" if refitter.follow_up else ""
    return f"That takes {FEWEST_TESTED} patients with the outcome and {FEWEST_TESTED} without{followed}."
