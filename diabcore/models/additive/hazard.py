"""A timed model's baseline hazard, and the check that its hazards are proportional."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtri

from diabcore.errors import CannotFit
from diabcore.formatting import exact, number
from diabcore.models.additive.likelihood import RiskSets, Timed
from diabcore.models.risk import Baseline

_FALSE_ALARMS = 0.005  # in a fit, over all its terms
_LEAST_DRIFT = 0.3  # in log hazard ratio per standard deviation, from the first event to the last


@dataclass(frozen=True)
class BaselineHazard:
    """Breslow's estimate. Each array starts with an entry for the time before the first event.

    It holds patients' event times, and so is never saved.
    """

    times: np.ndarray
    end: float
    hazard: np.ndarray
    variance: np.ndarray  # of its logarithm, were the parameters known
    means: np.ndarray  # minus the gradient of its logarithm in the parameters
    covariance: np.ndarray  # of the parameters
    to_coefficients: np.ndarray

    @classmethod
    def of(cls, timed: Timed, sets: RiskSets, covariance: np.ndarray, to_coefficients: np.ndarray) -> Self:
        hazard = sets.steps.cumsum()
        squared_weights = np.bincount(timed.seen[timed.y] - 1, timed.weight[timed.y] ** 2)
        variance = np.cumsum(squared_weights * (sets.steps / timed.events) ** 2) / hazard**2
        means = np.cumsum(sets.means * sets.steps, axis=1) / hazard
        # No event yet does not mean no risk, so that time is given half an event.
        early = hazard[0] * min(0.5 * timed.weight.mean() / timed.events[0], 1)
        extended = np.r_[early, hazard], np.r_[2.0, variance], np.column_stack([means[:, 0], means])
        return cls(timed.times, timed.end, *extended, covariance, to_coefficients)

    def at(self, horizon: float) -> Baseline:
        if horizon > self.end:
            raise CannotFit(f"A horizon of {exact(horizon)} is beyond the follow-up, which ends at {number(self.end)}.")
        place = np.searchsorted(self.times, horizon, side="right")
        shared = self.covariance @ self.means[:, place]
        return Baseline(
            horizon=horizon,
            hazard=self.hazard[place],
            variance=self.variance[place] + max(shared @ self.means[:, place], 0),
            covariance=(-self.to_coefficients @ shared).tolist(),
        )


def non_proportional(timed: Timed, residuals: np.ndarray) -> np.ndarray:
    """Which contributions' effects drift with time, both beyond chance and by enough to matter.

    `residuals` are Schoenfeld's, with a row for each term. This is Grambsch and Therneau's test against the rank of
    the event time, with a robust variance.
    """
    rank = ((timed.events.cumsum() - timed.events / 2) / timed.events.sum() - 0.5)[timed.seen[timed.y] - 1]
    centred = residuals - residuals.mean(axis=1, keepdims=True)
    trend, squares = centred @ rank, centred**2
    is_sure = trend**2 > chdtri(1, _FALSE_ALARMS / max(len(residuals), 1)) * (squares @ rank**2)
    return is_sure & (abs(trend) > _LEAST_DRIFT * np.sqrt(squares.mean(axis=1)) * (rank @ rank))
