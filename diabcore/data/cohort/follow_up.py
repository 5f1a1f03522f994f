"""Follow-up, and the cumulative incidence that it shows."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from diabcore.data.alignment import common_index
from diabcore.errors import InputError
from diabcore.estimate import Z95, Estimate, wilson

CENSORED, EVENT, COMPETING = 0, 1, 2


class FollowUp:
    """A timed outcome, in the place of `y`. At a tie, an event comes before a censoring.

    Parameters
    ----------
    time : each patient's time from the first visit to their status, zero or more, in any one unit.
    status : how each follow-up ended. A value that is neither `event` nor `competing` is a censoring.
    event : the status of the event, or a list of them.
    competing : the status of whatever rules the event out, such as death, or a list. It need not occur.

    Examples
    --------
    >>> import diabcore as dc
    >>> follow_up = dc.FollowUp([1, 2, 3, 4], ["eye", "left", "died", "eye"], event="eye", competing="died")
    >>> follow_up.at(3).incidence().value
    0.25
    """

    def __init__(self, time: Any, status: Any, event: Any = 1, competing: Any = None) -> None:
        self.index = common_index(time=time, status=status)
        try:
            self.time = np.asarray(time, dtype=float)
        except (TypeError, ValueError):
            raise InputError("`time` must hold numbers.") from None
        statuses = pd.Series(status)
        if self.time.shape != statuses.shape:
            raise InputError("`time` and `status` must have a row for each patient.")
        if not (np.isfinite(self.time) & (self.time >= 0)).all() or statuses.isna().any():
            raise InputError("Every patient needs a `status` and a `time` of zero or more.")
        had, competed = (statuses.isin(np.atleast_1d(codes)).to_numpy() for codes in (event, competing))
        if (had & competed).any():
            raise InputError("A status cannot be both the `event` and `competing`.")
        self.status = np.select([had, competed], [EVENT, COMPETING], CENSORED)

    @classmethod
    def coded(cls, time: np.ndarray, status: np.ndarray) -> Self:
        """From arrays that are known to be sound, with CENSORED, EVENT or COMPETING as the status."""
        follow_up = cls.__new__(cls)
        follow_up.index, follow_up.time, follow_up.status = None, time, status
        return follow_up

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Any) -> Self:
        return self.coded(self.time[rows], self.status[rows])

    def at(self, horizon: float) -> "FollowUpAt":
        return FollowUpAt(self, checked_horizon(horizon))

    def until(self, end: float) -> Self:
        """With everyone who is still followed at `end` censored then."""
        return self.coded(np.minimum(self.time, end), np.where(self.time > end, CENSORED, self.status))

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


@dataclass(frozen=True, eq=False)
class FollowUpAt:
    """A follow-up seen as a yes-or-no outcome at one horizon."""

    whole: FollowUp
    horizon: float

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, rows: Any) -> "FollowUpAt":
        return FollowUpAt(self.whole[rows], self.horizon)

    @property
    def event(self) -> np.ndarray:
        """Whether the event came by the horizon."""
        return (self.whole.status == EVENT) & (self.whole.time <= self.horizon)

    @property
    def known(self) -> np.ndarray:
        """Whether the outcome at the horizon is known."""
        return (self.whole.status != CENSORED) | (self.whole.time >= self.horizon)

    def incidence(self) -> Estimate:
        """The Aalen–Johansen estimate; one minus Kaplan–Meier if nothing competes."""
        return self.whole.curve(np.array([self.horizon]))[0]


def still_followed(time: np.ndarray, left: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times, and Kaplan–Meier's chance of being followed: before the first, and after each."""
    times, place = np.unique(time, return_inverse=True)
    at_risk = np.bincount(place, weight)[::-1].cumsum()[::-1]
    return times, np.r_[1.0, np.cumprod(1 - np.bincount(place, weight * left) / at_risk)]


def checked_horizon(horizon: Any) -> Any:
    if not (isinstance(horizon, Real) and 0 < float(horizon) < np.inf):
        raise InputError("`horizon` must be a number above zero.")
    return horizon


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
