"""Measures of a set of risks, each with its 95% interval. Weights enter the variances as a sandwich."""

import math
from dataclasses import dataclass

import numpy as np

from diabcore.estimate import Z95, Estimate, proportion
from diabcore.models import newton

UNDEFINED = Estimate(math.nan)
_SUREST = 1e-6  # a risk of 0 or 1 has no log-odds


@dataclass(frozen=True)
class CalibrationGroup:
    predicted: float
    observed: Estimate
    patients: int


def confusion(y: np.ndarray, flagged: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Total weights, indexed by outcome and then by flag."""
    return np.bincount(2 * y + flagged, weight, minlength=4).reshape(2, 2)


def threshold_metrics(y: np.ndarray, risk: np.ndarray, weight: np.ndarray, threshold: float) -> dict[str, Estimate]:
    """A patient is flagged at or above the threshold."""
    flagged = risk >= threshold
    # Patients in one cell of the confusion matrix are alike but for their weights.
    mass, squares = confusion(y, flagged, weight).ravel(), confusion(y, flagged, weight**2).ravel()
    event, flag = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], bool)
    right = event == flag
    return {
        "accuracy": proportion(y == flagged, weight),
        "sensitivity": proportion(flagged, weight * y),
        "specificity": proportion(~flagged, weight * (1 - y)),
        "ppv": proportion(y, weight * flagged),
        "npv": proportion(1 - y, weight * ~flagged),
        "mcc": _correlation(event, flag, mass, squares),
        "net_benefit": _mean(flag * np.where(right, 1, -threshold / (1 - threshold)), mass, squares),
    }


def brier(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> Estimate:
    score = _mean((y - risk) ** 2, weight, weight**2)
    return Estimate(score.value, max(score.low, 0.0), min(score.high, 1.0))


def calibration_intercept(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> Estimate:
    """The shift in log-odds that would match the mean risk to the event rate; above 0, risks are too low."""
    if not np.ptp(y):
        return UNDEFINED
    return _last_coefficient(np.ones((1, len(y))), y, weight, offset=log_odds(risk))


def calibration_slope(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> Estimate:
    """The outcome's slope on the predicted log-odds; below 1, the risks are too extreme."""
    score = log_odds(risk)
    if not np.ptp(y) or np.ptp(score) < 1e-9:
        return UNDEFINED
    return _last_coefficient(np.array([np.ones(len(y)), score - score.mean()]), y, weight)


def calibration_groups(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> list[CalibrationGroup]:
    """Up to ten groups of equal size by risk, with about 30 patients or more in each. Ties stay together."""
    groups = min(max(len(y) // 30, 2), 10)
    group = np.searchsorted(np.quantile(risk, np.arange(1, groups) / groups, method="lower"), risk)
    return [
        CalibrationGroup(
            float(np.average(risk[rows], weights=weight[rows])), proportion(y[rows], weight[rows]), int(rows.sum())
        )
        for rows in (group == each for each in np.unique(group))
    ]


def net_benefit(y: np.ndarray, risk: np.ndarray, weight: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """True positives per patient, less false ones at the threshold's odds. The thresholds ascend."""
    passed = np.searchsorted(thresholds, risk, side="right")
    mass = np.bincount(2 * passed + y, weight, minlength=2 * len(thresholds) + 2).reshape(-1, 2)
    false, true = mass[::-1].cumsum(axis=0)[::-1][1:].T / weight.sum()
    return true - false * thresholds / (1 - thresholds)


def _last_coefficient(Z: np.ndarray, y: np.ndarray, weight: np.ndarray, offset: np.ndarray | None = None) -> Estimate:
    found = newton.maximum(Z, y, weight / weight.mean(), offset)
    if found is None:
        return UNDEFINED
    beta, covariance = found
    return _normal(beta[-1], math.sqrt(covariance[-1, -1]))


def log_odds(risk: np.ndarray) -> np.ndarray:
    risk = risk.clip(_SUREST, 1 - _SUREST)
    return np.log(risk / (1 - risk))


def _normal(value: float, error: float) -> Estimate:
    return Estimate(float(value), float(value - Z95 * error), float(value + Z95 * error))


def _mean(values: np.ndarray, weight: np.ndarray, squares: np.ndarray) -> Estimate:
    mean = np.average(values, weights=weight)
    return _normal(mean, math.sqrt(squares @ (values - mean) ** 2) / weight.sum())


def _correlation(a: np.ndarray, b: np.ndarray, weight: np.ndarray, squares: np.ndarray) -> Estimate:
    """Matthews' coefficient is Pearson's on 0/1 values. The interval is the delta method's, on Fisher's z."""
    if min(weight @ a, weight @ ~a, weight @ b, weight @ ~b) == 0:
        return UNDEFINED
    shares = [np.average(each, weights=weight) for each in (a, b)]
    u, v = ((each - share) / math.sqrt(share * (1 - share)) for each, share in zip((a, b), shares, strict=True))
    r = float(np.average(u * v, weights=weight))
    if abs(r) > 1 - 1e-12:
        return Estimate(float(round(r)))
    error = math.sqrt(squares @ (u * v - r * (u**2 + v**2) / 2) ** 2) / weight.sum()
    z = _normal(math.atanh(r), error / (1 - r**2))
    return Estimate(r, math.tanh(z.low), math.tanh(z.high))
