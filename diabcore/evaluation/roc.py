"""The ROC curve and the area under it, with DeLong's (1988) variance.

A higher score always means the event, and a tie counts a half. The direction is never taken from the data.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from diabcore.data.alignment import common_index
from diabcore.errors import InputError
from diabcore.estimate import Z95, Estimate, wilson
from diabcore.models.inputs import as_outcome, as_vector, as_weights, require_both_outcomes

_ALONG = np.linspace(0, 2, 251)  # places on a curve: the sum of its true and false positive rates


@dataclass(frozen=True)
class Difference(Estimate):
    p_value: float = math.nan


@dataclass(frozen=True)
class Area:
    """An AUC, and each patient's influence on it: the squares sum to its variance."""

    value: float
    influence: np.ndarray
    fewest: int = 0  # patients compared, of the rarer outcome

    def estimate(self) -> Estimate:
        if abs(self.value - 0.5) > 0.5 - 1e-12:
            # DeLong's variance vanishes for a perfect ranking. The true one is at most that of a share.
            return wilson(self.value, self.fewest)
        half = Z95 * float(np.linalg.norm(self.influence))
        return Estimate(self.value, max(self.value - half, 0.0), min(self.value + half, 1.0))

    def minus(self, other: "Area") -> Difference:
        """The paired difference, for two models of the same patients."""
        gap, error = self.value - other.value, float(np.linalg.norm(self.influence - other.influence))
        p_value = math.erfc(abs(gap) / error / math.sqrt(2)) if error else float(gap == 0)
        return Difference(gap, gap - Z95 * error, gap + Z95 * error, p_value)


@dataclass(frozen=True)
class RocCurve:
    """From nobody flagged to everybody. A patient is flagged at or above the threshold."""

    threshold: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray

    @property
    def along(self) -> np.ndarray:
        return self.sensitivity + 1 - self.specificity

    def through(self, sensitivity: np.ndarray) -> "RocCurve":
        """The curve with these `sensitivities` in the place of this one's, and the same thresholds along it."""
        # Less its optimism, a curve can dip. Sorting each rate in turn mends that, and keeps the area.
        false = np.sort(_ALONG - np.sort(sensitivity).clip(0, 1)).clip(0, 1)
        threshold = self.threshold[np.searchsorted(self.along, _ALONG - 1e-9)]
        return RocCurve(threshold, (_ALONG - false).clip(0, 1), 1 - false)


def auc(y: Any, score: Any, sample_weight: Any = None) -> Estimate:
    """The chance that a patient with the event scores above one without, with its 95% interval.

    Parameters
    ----------
    y : 1 (or True) for the event, and 0 otherwise.
    score : higher means the event. A tie counts a half.
    sample_weight : such as the weights of `at_horizon`. Zero leaves a patient out.

    Examples
    --------
    >>> import diabcore as dc
    >>> dc.auc([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8]).value
    0.75
    """
    return area(*checked_scores(y, score, sample_weight)).estimate()


def compare_auc(y: Any, a: Any, b: Any, sample_weight: Any = None) -> Difference:
    """The AUC of `a` less that of `b` on the same patients, with DeLong's paired test.

    Parameters
    ----------
    y : 1 (or True) for the event, and 0 otherwise.
    a, b : two scores, in which higher means the event.
    sample_weight : such as the weights of `at_horizon`. Zero leaves a patient out.

    Examples
    --------
    >>> import diabcore as dc
    >>> gap = dc.compare_auc([0, 0, 1, 1], [1, 2, 3, 4], [1, 3, 2, 4])
    >>> gap.value, round(gap.p_value, 2)
    (0.25, 0.48)
    """
    common_index(y=y, a=a, b=b, sample_weight=sample_weight)
    return area(*checked_scores(y, a, sample_weight)).minus(area(*checked_scores(y, b, sample_weight)))


def area(y: np.ndarray, score: np.ndarray, weight: np.ndarray, fold: np.ndarray | None = None) -> Area:
    """With `fold`, patients are compared only with others in their fold. NaN if there is no such pair."""
    if fold is None:
        concordant, pairs = _pairs(y, score, weight)
    else:
        concordant, pairs = np.zeros((2, len(y)))
        for rows in _folds(fold):
            concordant[rows], pairs[rows] = _pairs(y[rows], score[rows], weight[rows])
    total = (weight @ pairs) / 2
    if total == 0:
        return Area(math.nan, np.full(len(y), np.nan))
    value = min(float(weight @ concordant / 2 / total), 1.0)
    compared = (weight > 0) & (pairs > 0)
    sizes = np.array([np.count_nonzero(compared & (y == outcome)) for outcome in (0, 1)])
    correction = np.sqrt(sizes / np.where(sizes > 1, sizes - 1, np.nan))
    influence = concordant - value * pairs
    influence *= weight
    influence *= (correction / total).take(y)
    return Area(value, influence, int(sizes.min()))


def roc_curve(y: np.ndarray, score: np.ndarray, weight: np.ndarray, points: int = 250) -> RocCurve:
    """At most about `points` points, evenly spread along the curve's length."""
    values, level = np.unique(-score, return_inverse=True)
    masses = np.bincount(2 * level + y, weight, minlength=2 * len(values)).reshape(-1, 2)
    flagged = np.pad(masses.cumsum(axis=0), ((1, 0), (0, 0)))
    false, true = (flagged / flagged[-1]).T
    reached = np.searchsorted(false + true, np.linspace(0, 2, points)).clip(max=len(values))
    shown = np.unique(np.r_[reached, len(values)]) if len(values) > points else slice(None)
    return RocCurve(np.r_[np.inf, -values][shown], true[shown], 1 - false[shown])


def sensitivities(y: np.ndarray, score: np.ndarray, weight: np.ndarray, fold: np.ndarray | None = None) -> np.ndarray:
    """The curve whose area is `area`'s, at fixed places, so that a mean of curves has the mean of their areas."""
    curves, pairs = [], []
    for rows in _folds(fold):
        if mass := np.bincount(y[rows], weight[rows], minlength=2).prod():
            curve = roc_curve(y[rows], score[rows], weight[rows], points=4 * len(_ALONG))
            curves.append(np.interp(_ALONG, curve.along, curve.sensitivity))
            pairs.append(mass)
    return np.average(curves, axis=0, weights=pairs) if curves else np.full(len(_ALONG), np.nan)


def _folds(fold: np.ndarray | None) -> Iterable[Any]:
    return [slice(None)] if fold is None else (fold == each for each in np.unique(fold))


def _pairs(y: np.ndarray, score: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each patient, the weight of those with the other outcome: rightly ranked, and in all."""
    order = np.argsort(score)
    ranked, is_event, others = (each.take(order) for each in (score, y == 1, np.asarray(weight, float)))
    events = others * is_event
    others -= events
    for running in (events, others):  # in place: for a million, fresh memory costs as much as the sums
        running.cumsum(out=running)
    totals = np.array([events[-1], others[-1]])
    if not (rises := ranked[1:] != ranked[:-1]).all():
        lasts = np.append(np.flatnonzero(rises), len(y) - 1)
        events, others = _halfway_through_ties(events, lasts), _halfway_through_ties(others, lasts)
    concordant = np.empty(len(y))
    concordant[order] = np.where(is_event, others, np.subtract(totals[0], events, out=events))
    return concordant, totals.take(y)


def _halfway_through_ties(running: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    reached = running[lasts]
    return np.repeat(reached - np.diff(reached, prepend=0) / 2, np.diff(lasts, prepend=-1))


def checked_scores(y: Any, score: Any, sample_weight: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    common_index(y=y, score=score, sample_weight=sample_weight)
    outcome = as_outcome(y)
    scores, weight = as_vector(score, len(outcome), "The scores"), as_weights(sample_weight, len(outcome))
    if (np.isnan(scores) & (weight > 0)).any():
        raise InputError("The scores have missing values. Leave those patients out.")
    require_both_outcomes(outcome, weight)
    return outcome, scores, weight
