"""Fitting a risk model to another cohort, while it keeps its order of patients."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from diabcore.errors import InputError
from diabcore.models.risk import Baseline, RiskModel


class Observed(NamedTuple):
    """At one horizon: each patient's risk by the model, their outcome, and their weight for censoring."""

    risk: np.ndarray
    y: np.ndarray
    weight: np.ndarray


def with_horizons(equation: RiskModel, horizons: Sequence[float]) -> RiskModel:
    """With baselines at these times too. The hazard is taken as steady between those that it has."""
    known = {baseline.horizon: baseline for baseline in equation.baselines}
    times, hazards = [0, *known], [0, *(baseline.hazard for baseline in equation.baselines)]
    for horizon in set(horizons) - set(known):
        later = next(baseline for baseline in equation.baselines if baseline.horizon > horizon)
        known[horizon] = later.replace(horizon=horizon, hazard=float(np.interp(horizon, times, hazards)))
    return equation.replace(baselines=[known[horizon] for horizon in sorted(known)])


def recalibrated(equation: RiskModel, observed: Mapping[float | None, Observed], with_slope: bool) -> RiskModel:
    """The mean risk becomes the event rate at each horizon, and each interval carries the uncertainty of the change.

    One slope serves every horizon, and comes from the longest. Between and beyond them, the nearest set the level.
    """
    horizons = sorted(observed, key=lambda horizon: horizon or 0)
    scores = {each: equation.score_of_risk(observed[each].risk.clip(1e-12, 1 - 1e-12), each) for each in horizons}
    if with_slope:
        longest = horizons[-1]
        slope, variance, centre = _slope(equation, scores[longest], observed[longest])
        scores = {each: centre + slope * (score - centre) for each, score in scores.items()}
        equation = _stretched(equation, slope, variance, centre)
    shifts, variances = zip(*(_level(equation, scores[each], observed[each], each) for each in horizons), strict=True)
    if not equation.baselines:
        covariance = None if equation.covariance is None else np.array(equation.covariance)
        if covariance is not None:
            covariance[0, 0] += variances[0]
        return equation.replace(intercept=equation.intercept + shifts[0], covariance=_listed(covariance))
    times, at = [baseline.horizon for baseline in equation.baselines], np.array(horizons, float)
    hazards = np.array([baseline.hazard for baseline in equation.baselines]) * np.exp(np.interp(times, at, shifts))
    moved = zip(equation.baselines, _rising(hazards, np.isin(times, at)), np.interp(times, at, variances), strict=True)
    return equation.replace(
        baselines=[old.replace(hazard=new, variance=old.variance + more) for old, new, more in moved]
    )


def _rising(hazards: np.ndarray, is_observed: np.ndarray) -> np.ndarray:
    """Risk cannot fall with time. A horizon that was observed outranks one that was not."""
    ceiling = np.minimum.accumulate(np.where(is_observed, hazards, np.inf)[::-1])[::-1]
    return np.maximum.accumulate(np.where(is_observed, hazards, np.minimum(hazards, ceiling)))


def _level(equation: RiskModel, score: np.ndarray, seen: Observed, horizon: float | None) -> tuple[float, float]:
    """The shift in score that makes the mean risk the event rate, and its sandwich variance."""
    from scipy.optimize import brentq

    def excess(shift: float) -> float:
        return float(seen.weight @ (equation.risk_of_score(score + shift, horizon) - seen.y))

    shift, step = brentq(excess, -100, 100), 1e-4
    residuals = seen.weight * (seen.y - equation.risk_of_score(score + shift, horizon))
    return shift, float(residuals @ residuals) / ((excess(shift + step) - excess(shift - step)) / (2 * step)) ** 2


def _slope(equation: RiskModel, score: np.ndarray, seen: Observed) -> tuple[float, float, float]:
    """By the model's own link. Also its variance, and the score about which it turns, where the level is surest."""
    from statsmodels.genmod.families import Binomial, links
    from statsmodels.genmod.generalized_linear_model import GLM

    known = seen.weight > 0
    score, y = score[known], seen.y[known]
    if not (score[y == 1].min() < score[y == 0].max() and score[y == 0].min() < score[y == 1].max()):
        raise InputError("These patients cannot show a slope, so only the level can be updated.")
    family = Binomial(links.CLogLog() if equation.baselines else links.Logit())
    design = np.column_stack([np.ones(len(score)), score])
    fit = GLM(y, design, family, var_weights=seen.weight[known]).fit(cov_type="HC0")
    slope, covariance = float(fit.params[1]), fit.cov_params()
    if not (fit.converged and slope > 0):
        raise InputError("The model does not rank these patients in the right order, so its slope cannot be updated.")
    return slope, float(covariance[1, 1]), float(-covariance[0, 1] / covariance[1, 1])


def _stretched(equation: RiskModel, slope: float, variance: float, centre: float) -> RiskModel:
    """With each score's distance from `centre` multiplied by `slope`."""
    covariance = None
    if equation.covariance is not None:
        distance = np.array([equation.intercept - centre, *(c for term in equation.terms for c in term.coefficients)])
        covariance = slope**2 * np.array(equation.covariance) + variance * np.outer(distance, distance)

    def stretched(baseline: Baseline) -> Baseline:
        shared = [slope**2 * each for each in baseline.covariance]
        return baseline.replace(variance=slope**2 * baseline.variance, covariance=shared)

    return equation.replace(
        intercept=centre + slope * (equation.intercept - centre),
        terms=[term.replace(coefficients=[slope * each for each in term.coefficients]) for term in equation.terms],
        baselines=[stretched(baseline) for baseline in equation.baselines],
        covariance=_listed(covariance),
        selection_variance=slope**2 * equation.selection_variance,
    )


def _listed(matrix: np.ndarray | None) -> list[list[float]] | None:
    return None if matrix is None else matrix.tolist()
