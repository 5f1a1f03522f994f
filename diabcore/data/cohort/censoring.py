"""A Cox model of censoring: how likely each patient is to be still observed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.errors import CannotFit

FIT_ROWS = 200_000  # more rows hardly move the coefficients; the baseline uses all
RARE_LEVEL = 0.01
_MAX_STEPS = 100
_NO_FIT = "The model of who left follow-up did not converge.", "Choose a shorter horizon, or fewer predictors."


@dataclass(frozen=True)
class Censoring:
    times: np.ndarray  # at which someone left
    hazard: np.ndarray  # cumulative, before the first of those times and after each
    relative: np.ndarray  # each patient's hazard ratio

    def observed(self, time: np.ndarray | float) -> np.ndarray:
        """Each patient's probability of being observed up to just before `time`."""
        return np.exp(-self.hazard[np.searchsorted(self.times, time)] * self.relative)


class _RiskSets:
    """Patients from the last to leave to the first, so that a risk set is a running sum."""

    def __init__(self, time: np.ndarray, left: np.ndarray) -> None:
        # One whose follow-up ends otherwise at the same time is no longer at risk of leaving.
        self.order = np.lexsort((left, time))[::-1]
        self.leavers = np.flatnonzero(left[self.order])
        when = time[self.order][self.leavers]
        new = np.r_[True, when[1:] != when[:-1]]
        self.starts, self.tie = np.flatnonzero(new), np.cumsum(new) - 1
        self.times = when[self.starts]
        self.sizes = np.bincount(self.tie)
        self.ends = self.leavers[self.starts + self.sizes - 1]
        self.efron = (np.arange(len(when)) - self.starts[self.tie]) / self.sizes[self.tie]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each leaver, the sum over the risk set, less Efron's share of those tied with them."""
        tied = np.add.reduceat(values[self.leavers], self.starts)
        return np.cumsum(values, axis=0)[self.ends][self.tie] - (self.efron * tied[self.tie].T).T


def fit_censoring(time: np.ndarray, left: np.ndarray, covariates: pd.DataFrame) -> Censoring:
    """Efron's ties and the Kalbfleisch–Prentice baseline: Kaplan–Meier when there are no covariates."""
    if not left.any():
        return Censoring(np.empty(0), np.zeros(1), np.ones(len(time)))
    rows = np.random.default_rng(0).permutation(len(time))[:FIT_ROWS]
    score = np.zeros(len(time))
    if left[rows].any() and (design := [term[rows] for term in _terms(covariates)]):
        slopes = _coefficients(_RiskSets(time[rows], left[rows]), np.column_stack(design))
        for slope, term in zip(slopes, _terms(covariates), strict=True):
            score += slope * term
    relative = np.exp(np.clip(score - score.mean(), -30, 30))
    sets = _RiskSets(time, left)
    hazard = np.r_[0.0, np.cumsum(_baseline(sets, relative[sets.order])[::-1])]
    return Censoring(sets.times[::-1], hazard, relative)


def _terms(covariates: pd.DataFrame) -> Iterator[np.ndarray]:
    """Numbers standardised, with blanks at the mean and flagged; levels against the commonest one."""
    for _, column in covariates.items():
        if pd.api.types.is_numeric_dtype(column) and column.notna().any():
            values = column.to_numpy(float, na_value=np.nan)
            blank = ~np.isfinite(values)
            if (spread := values[~blank].std()) > 0:
                # Clipped, so that one wild value cannot earn a wild weight.
                scaled = np.clip((values - values[~blank].mean()) / spread, -4, 4)
                yield np.where(blank, 0.0, scaled)
            if blank.any():
                yield blank.astype(float)
        else:
            codes = pd.factorize(column, use_na_sentinel=False, sort=True)[0]
            counts = np.bincount(codes)
            for level in np.argsort(-counts, kind="stable")[1:]:
                if counts[level] < RARE_LEVEL * len(codes):
                    break
                yield (codes == level).astype(float)


def _coefficients(sets: _RiskSets, design: np.ndarray) -> np.ndarray:
    """Newton's method on the penalised partial likelihood, halving any step that overshoots."""
    design = design[sets.order]
    # Keeps the fit finite when few leave, and stops many terms from fitting who left by chance.
    ridge = max(1.0, design.shape[1] / 4)
    slopes, step, best = np.zeros(design.shape[1]), np.zeros(design.shape[1]), -np.inf
    for _ in range(_MAX_STEPS):
        trial = slopes + step
        score = design @ trial
        score = np.maximum(score - score.max(), -600)
        relative = np.exp(score)
        total = sets.sums(relative)
        likelihood = score[sets.leavers].sum() - np.log(total).sum() - ridge * trial @ trial / 2
        if not likelihood >= best - 1e-6:
            step = step / 2
            continue
        slopes, best = trial, likelihood
        exposure = np.cumsum(np.bincount(sets.ends[sets.tie], 1 / total, len(score))[::-1])[::-1]
        exposure[sets.leavers] -= np.bincount(sets.tie, sets.efron / total)[sets.tie]
        expected = exposure * relative
        means = sets.sums(design * relative[:, None]) / total[:, None]
        gradient = design[sets.leavers].sum(axis=0) - expected @ design - ridge * slopes
        information = (design.T * expected) @ design - means.T @ means + ridge * np.eye(len(slopes))
        step = np.linalg.solve(information, gradient)
        if np.abs(step).max() < 1e-5:
            return slopes + step
    raise CannotFit(*_NO_FIT)


def _baseline(sets: _RiskSets, relative: np.ndarray) -> np.ndarray:
    """The hazard h at each leaving time, solving Σ r / (exp(h·r) − 1) over leavers = Σ r over stayers."""
    leaving = relative[sets.leavers]
    at_risk = np.cumsum(relative)[sets.ends]
    staying = np.maximum(at_risk - np.bincount(sets.tie, leaving), at_risk * 1e-12)
    hazard = sets.sizes / at_risk  # Breslow's lies below the root, from where Newton rises to it
    for _ in range(_MAX_STEPS):
        odds = 1 / np.expm1(np.minimum(hazard[sets.tie] * leaving, 600))
        excess = np.bincount(sets.tie, leaving * odds) - staying
        step = excess / np.bincount(sets.tie, leaving**2 * odds * (1 + odds))
        hazard = hazard + step
        if (np.abs(step) <= 1e-10 * hazard).all():
            return hazard
    raise CannotFit(*_NO_FIT)
