"""The two likelihoods: logistic for a yes-or-no outcome, and proportional hazards for a timed one.

`Z` has a column for each patient, in the likelihood's `order`, and its first row is all ones.
"""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from diabcore.data.cohort.follow_up import CENSORED, COMPETING, EVENT, FollowUp, still_followed
from diabcore.models import newton

_PATIENTS_AT_ONCE = 4096
_MOST_TIMES = 4000  # more event times are merged with their neighbours, which hardly moves the fit


class Quadratic(NamedTuple):
    """A log-likelihood and its derivatives at one point."""

    log_likelihood: float
    score: np.ndarray
    information: np.ndarray


class YesOrNo:
    def __init__(self, y: np.ndarray, weight: np.ndarray) -> None:
        self.order = np.flatnonzero(weight)
        self.y, self.weight = y[self.order], _effective(weight[self.order])
        rate = np.average(self.y, weights=self.weight)
        self.null_intercept = np.log(rate / (1 - rate))
        self.null_information = self.weight.sum() * rate * (1 - rate)  # about a standardised predictor
        self.null_residuals = self.weight * (self.y - rate)

    def among(self, rows: np.ndarray) -> "YesOrNo":
        return YesOrNo(self.y[rows], self.weight[rows])

    def at(self, Z: np.ndarray, beta: np.ndarray) -> Quadratic:
        here = newton.surface(Z, self.y, self.weight[None], beta[None])
        return Quadratic(here.log_likelihood[0], here.score[0], here.information[0])

    def score_variance(self, Z: np.ndarray, beta: np.ndarray) -> np.ndarray:
        return newton.surface(Z, self.y, self.weight[None], beta[None], robust=True).score_variance[0]


@dataclass(frozen=True)
class RiskSets:
    """At each event time: the step in the baseline hazard, and the mean of each row of `Z` over those at risk."""

    relative: np.ndarray  # each patient's weighted hazard ratio
    steps: np.ndarray
    means: np.ndarray


class Timed:
    """Cox's partial likelihood with Breslow's ties. With a competing event it is Fine and Gray's, as in `cmprsk`.

    One who had the competing event stays at risk, weighted by the chance that they would still be followed.
    """

    null_intercept = 0.0

    def __init__(self, follow_up: FollowUp, weight: np.ndarray) -> None:
        known = np.flatnonzero(weight)
        self.order = known[np.lexsort((follow_up.time[known], follow_up.status[known] == COMPETING))]
        time, status = follow_up.time[self.order], follow_up.status[self.order]
        self.weight, self.y, self.end = _effective(weight[self.order]), status == EVENT, float(time.max())
        self.times = np.unique(time[self.y])
        if len(self.times) > _MOST_TIMES:
            self.times = np.unique(np.quantile(time[self.y], np.linspace(0, 1, _MOST_TIMES), method="nearest"))
            time = np.append(self.times, self.end)[np.searchsorted(self.times, time)]
        self._follow_up = FollowUp.coded(time, status)
        self.seen = np.searchsorted(self.times, time, side="right")  # the event times that each patient reached
        self.events = np.bincount(self.seen[self.y] - 1, self.weight[self.y])
        self._first_competing = int((status != COMPETING).sum())
        self._followed, self._followed_at_exit = np.ones(len(self.times)), np.empty(0)
        if self._first_competing < len(time):
            times, followed = still_followed(time, status == CENSORED, self.weight)
            self._followed = followed[np.searchsorted(times, self.times)]
            self._followed_at_exit = followed[np.searchsorted(times, time[self._first_competing :])]
        self.null_information = self.events.sum()
        steps = self.risk_sets(np.ones((1, len(time))), np.zeros(1)).steps
        self.null_residuals = self.weight * (self.y - self._exposure(steps))

    def among(self, rows: np.ndarray) -> "Timed":
        return Timed(self._follow_up[rows], self.weight[rows])

    def at(self, Z: np.ndarray, beta: np.ndarray) -> Quadratic:
        sets = self.risk_sets(Z, beta)
        expected, observed = sets.relative * self._exposure(sets.steps), self.weight * self.y
        information = _gram(Z, expected) - _gram(sets.means, self.events)
        log_likelihood = observed @ np.log(sets.relative) + self.events @ np.log(sets.steps)
        score = Z @ (observed - expected)
        score[0] = information[0] = information[:, 0] = 0  # the baseline stands in for an intercept
        return Quadratic(log_likelihood, score, information)

    def score_variance(self, Z: np.ndarray, beta: np.ndarray) -> np.ndarray:
        sets = self.risk_sets(Z, beta)
        residuals = sets.relative * (self._exposure(sets.means * sets.steps) - Z * self._exposure(sets.steps))
        residuals[:, self.y] += self.schoenfeld(Z, sets)
        return residuals @ residuals.T

    def schoenfeld(self, Z: np.ndarray, sets: RiskSets) -> np.ndarray:
        """For each event, how far the patient was from the mean of those at risk."""
        return self.weight[self.y] * (Z[:, self.y] - sets.means[:, self.seen[self.y] - 1])

    def risk_sets(self, Z: np.ndarray, beta: np.ndarray) -> RiskSets:
        relative, split = self.weight * np.exp((beta @ Z).clip(-200, 200)), self._first_competing
        sums, later = self._by_time(Z[:, :split], relative[:split], self.seen[:split]), 0.0
        if split < len(relative):
            sums += self._by_time(Z[:, split:], relative[split:], self.seen[split:])
            kept = self._by_time(Z[:, split:], relative[split:] / self._followed_at_exit, self.seen[split:])
            later = kept[:, :-1].cumsum(axis=1) * self._followed
        totals = sums[:, :0:-1].cumsum(axis=1)[:, ::-1] + later
        return RiskSets(relative, self.events / totals[0], totals / totals[0])

    def _by_time(self, Z: np.ndarray, weight: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """Weighted sums over the patients who reached 0, 1, 2… event times. They come in that order."""
        sums = np.zeros((len(Z), len(self.times) + 1))
        for rows in _chunks(len(seen)):
            starts = np.flatnonzero(np.diff(seen[rows], prepend=-1))
            sums[:, seen[rows][starts]] += np.add.reduceat(Z[:, rows] * weight[rows], starts, axis=1)
        return sums

    def _exposure(self, steps: np.ndarray) -> np.ndarray:
        """For each patient, the sum of `steps` over the event times at which they were at risk."""
        exposure, split = _running(steps)[..., self.seen], self._first_competing
        later = _running(steps * self._followed)
        exposure[..., split:] += (later[..., -1:] - later[..., self.seen[split:]]) / self._followed_at_exit
        return exposure


Likelihood = YesOrNo | Timed


def _effective(weight: np.ndarray) -> np.ndarray:
    """Weights are no counts, so they are scaled to add up to Kish's effective number of patients."""
    return weight * (weight.sum() / (weight @ weight))


def _running(steps: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros_like(steps[..., :1]), steps.cumsum(axis=-1)], axis=-1)


def _chunks(count: int) -> list[slice]:
    return [slice(start, start + _PATIENTS_AT_ONCE) for start in range(0, count, _PATIENTS_AT_ONCE)]


def _gram(Z: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return reduce(np.add, (newton.gram(Z[:, rows], weight[None, rows])[0] for rows in _chunks(len(weight))))
