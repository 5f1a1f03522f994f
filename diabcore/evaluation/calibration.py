"""A smooth calibration curve: the outcome's logistic regression on a spline of the predicted log-odds."""

from dataclasses import dataclass

import numpy as np

from diabcore.estimate import Z95
from diabcore.evaluation.metrics import log_odds
from diabcore.models import newton
from diabcore.models.risk import logistic
from diabcore.models.terms import Term

_FEWEST_EVENTS, _EVENTS_FOR_FOUR_KNOTS = 10, 100
_THREE_KNOTS, _FOUR_KNOTS = (0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles
_CELLS, _POINTS = 1000, 60
_STEADYING = 0.01  # of one patient, spread over all, so that separated outcomes still have a curve


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """The share observed at each predicted risk, with its pointwise 95% band."""

    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


def calibration_curve(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> CalibrationCurve | None:
    """Over the middle 98% of the risks. None if there are too few events, or too few distinct risks."""
    # Imported here, as it takes a second to load and the ROC curves come first.
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    score, weight, rarer = log_odds(risk), weight / weight.mean(), np.bincount(y, minlength=2).min()
    knots = np.unique(np.quantile(score, _THREE_KNOTS if rarer < _EVENTS_FOR_FOUR_KNOTS else _FOUR_KNOTS))
    if rarer < _FEWEST_EVENTS or len(knots) < 3:
        return None
    spline = Term(column="log-odds", low=score.min(), high=score.max(), knots=knots.tolist())

    def design(values: np.ndarray) -> np.ndarray:
        return np.vstack([np.ones(len(values)), spline.basis(values)])

    # Patients with nearly the same risk are tallied, so that the fit takes no longer for a million.
    cell = np.unique(((score - score.min()) / np.ptp(score) * _CELLS).round(), return_inverse=True)[1]
    mass, events, scores = (np.bincount(cell, weight * each) for each in (1, y, score))
    if len(mass) <= len(knots):
        return None
    share = (events / mass * len(y) + _STEADYING / 2) / (len(y) + _STEADYING)
    fit = GLM(share, design(scores / mass).T, Binomial(), var_weights=mass).fit()
    if not fit.converged:
        return None
    covariance = newton.covariance(design(score), y, weight, fit.params)
    lowest, highest = logistic(np.quantile(score, [0.01, 0.99]))
    predicted = np.linspace(lowest, highest, _POINTS)
    Z = design(log_odds(predicted))
    centre, half = fit.params @ Z, Z95 * np.sqrt(np.maximum((Z * (covariance @ Z)).sum(axis=0), 0))
    return CalibrationCurve(predicted, logistic(centre), logistic(centre - half), logistic(centre + half))
