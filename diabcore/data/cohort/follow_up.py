"""Follow-up, and the cumulative incidence that it shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from diabcore.estimate import Z95, Estimate, wilson

CENSORED, EVENT, COMPETING = 0, 1, 2


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each patient's time and status. At a tie, an event comes before a censoring."""

    time: np.ndarray
    status: np.ndarray
    horizon: float

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Any) -> "FollowUp":
        return FollowUp(self.time[rows], self.status[rows], self.horizon)

    @property
    def event(self) -> np.ndarray:
        """Whether the event came by the horizon."""
        return (self.status == EVENT) & (self.time <= self.horizon)

    @property
    def known(self) -> np.ndarray:
        """Whether the outcome at the horizon is known."""
        return (self.status != CENSORED) | (self.time >= self.horizon)

    def incidence(self) -> Estimate:
        """The Aalen–Johansen estimate at the horizon; one minus Kaplan–Meier if nothing competes."""
        return self.curve(np.array([self.horizon]))[0]

    def curve(self, times: np.ndarray) -> list[Estimate]:
        """The incidence at each time, with the log-log interval of R's `survfit`.

        Past the end of follow-up the estimate is carried forward, and the upper limit allows that
        everyone still at risk then had the event.
        """
        if not len(self):
            return [Estimate(np.nan)] * len(times)
        ordered = np.sort(self.time)
        ended = (self.status != CENSORED) & (self.time <= times.max())
        steps, step, exits = np.unique(self.time[ended], return_inverse=True, return_counts=True)
        events = np.bincount(step, self.status[ended] == EVENT, len(steps))
        at_risk = (len(self) - np.searchsorted(ordered, steps)).astype(float)
        free = np.r_[1.0, np.cumprod(1 - exits / at_risk)]
        jump = free[:-1] * events / at_risk
        risk = np.r_[0.0, np.cumsum(jump)]
        variance = _variance(risk, jump, free[:-1], exits, at_risk)

        last = np.searchsorted(steps, times, side="right")
        known = len(self) - np.searchsorted(np.sort(self.time[self.status == CENSORED]), times)
        unseen = np.where(times > ordered[-1], free[last], 0.0)
        return [_interval(*row) for row in zip(risk[last], variance[last], known, unseen, strict=True)]


def _variance(
    risk: np.ndarray, jump: np.ndarray, free: np.ndarray, exits: np.ndarray, at_risk: np.ndarray
) -> np.ndarray:
    """The delta-method variance after every step, with its squares expanded into running sums."""

    def running(terms: np.ndarray) -> np.ndarray:
        return np.r_[0.0, np.cumsum(terms)]

    greenwood = exits / (at_risk * np.maximum(at_risk - exits, 1))
    cross, then = jump / at_risk, risk[1:]
    return (
        risk**2 * running(greenwood)
        - 2 * risk * running(greenwood * then + cross)
        + running(greenwood * then**2 + 2 * cross * then + cross * (free - jump))
    )


def _interval(risk: float, variance: float, known: int, unseen: float) -> Estimate:
    if 1e-12 < risk < 1 - 1e-12:
        power = np.exp(Z95 * np.sqrt(max(variance, 0)) / (risk * -np.log(risk)))
        estimate = Estimate(float(risk), float(risk**power), float(risk ** (1 / power)))
    else:  # none or all: the variance is zero, but the doubt is not
        estimate = wilson(round(risk), known) if known else Estimate(0.0, 0.0, 1.0)
    return Estimate(estimate.value, estimate.low, min(estimate.high + float(unseen), 1.0))
