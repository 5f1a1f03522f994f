"""The penalised fit, with the penalties learned between Newton's steps."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from diabcore.errors import CannotFit
from diabcore.models.additive.design import BENT, STRAIGHT, TermMatrix
from diabcore.models.additive.likelihood import Likelihood, Quadratic

FLAT = 1e6  # the prior variance of a parameter that is not shrunk
_MOST_STEPS, _LEARNING_STEPS, _ROUNDS = 100, 15, 3
_NO_FIT = "The model did not converge: its predictors repeat one another, or give the outcome away."
_THINNING, _EVENTS_TO_START = 16, 10  # the sample's step, and the events it needs for each parameter
_SIZES = np.geomspace(0.01, 4, 28) ** 2  # the variances that a family's effects may have
_SHARES = np.array([0.002, 0.005, 0.015, 0.04, 0.1, 0.25, 0.5, 0.75, 1.0])  # of its terms that have any effect
_TYPICAL_SLOPE, _TYPICAL_BEND = 0.2, 0.07  # in log odds or log hazard, before any data


@dataclass(frozen=True)
class Posterior:
    beta: np.ndarray
    covariance: np.ndarray
    information: np.ndarray  # of the likelihood alone
    variances: np.ndarray  # of the prior: one over each penalty


class Shrinkage:
    """In each family, an unknown share of the terms have effects, drawn from a normal of unknown size.

    Both unknowns are averaged over, by their marginal likelihood. Where all terms seem to matter this is one shared
    ridge. Where a few stand out among many, the rest are shrunk to nearly nothing and the few hardly at all.
    """

    def __init__(self, design: TermMatrix, forced: list[int]) -> None:
        self._families = []
        for family in np.unique(design.family[1:]):
            rows = np.flatnonzero(design.family == family)
            owners, starts, member = np.unique(design.owner[rows], return_index=True, return_inverse=True)
            is_certain = np.isin(owners, forced) & (family != BENT)
            shares = np.where(is_certain[:, None, None], 1.0, _SHARES[:, None])
            self._families.append((rows, starts, member, shares, _log_prior(family)))

    def variances(self, now: Posterior) -> np.ndarray:
        """The ridge for each parameter that gives it the mean it has under the family's prior."""
        own = now.covariance.diagonal()
        # What the data say of each parameter, with the others integrated out under their present priors.
        precision, score = (1 / own - 1 / now.variances).clip(0)[:, None], (now.beta / own)[:, None]
        found = now.variances.copy()
        for rows, starts, member, shares, log_prior in self._families:
            kept = 1 / (1 + precision[rows] * _SIZES)
            evidence = np.add.reduceat(score[rows] ** 2 * _SIZES * kept + np.log(kept), starts)[:, None] / 2
            top = evidence.clip(0)
            present = shares * np.exp((evidence - top).clip(-600))
            either = present + (1 - shares) * np.exp(-top)
            log_belief = log_prior + (np.log(either) + top).sum(axis=0)
            belief = np.exp(log_belief - log_belief.max())
            chance = (present / either * belief).sum(axis=1)[member] / belief.sum()
            absent = (1 - chance.sum(axis=1)).clip(0)
            found[rows] = (chance * kept) @ _SIZES / ((chance * kept).sum(axis=1) + absent)
        return found.clip(1e-10)


def fit_all(likelihood: Likelihood, Z: np.ndarray, shrinkage: Shrinkage | None) -> Posterior:
    """A long cohort starts from the fit to a sample of it, which saves most of the passes."""
    beta, variances = np.zeros(len(Z)), np.full(len(Z), 0.3 / len(Z) if shrinkage else FLAT)
    beta[0], variances[0] = likelihood.null_intercept, FLAT
    rows = np.arange(0, Z.shape[1], _THINNING)
    if shrinkage and min(np.bincount(likelihood.y[rows], minlength=2)) > _EVENTS_TO_START * len(Z):
        rough = fit_all(likelihood.among(rows), Z[:, rows], shrinkage)
        beta, variances = rough.beta, rough.variances
    return maximise(likelihood, Z, beta, variances, shrinkage)


def maximise(
    likelihood: Likelihood, Z: np.ndarray, beta: np.ndarray, variances: np.ndarray, shrinkage: Shrinkage | None = None
) -> Posterior:
    """Newton's method from `beta`. With no `shrinkage`, the `variances` stand."""
    # The χ² of the last step. What remains after it is far less, and the more so the longer the cohort.
    tolerance = 1e-9 if variances.min() == FLAT else max(1e-2, 1e-5 * likelihood.null_information)
    here = likelihood.at(Z, beta)
    for step in range(_MOST_STEPS):
        target = here.score + here.information @ beta
        found = _solve(here.information, target, variances)
        if shrinkage and step < _LEARNING_STEPS:
            for _ in range(_ROUNDS):
                # Damped, because terms that go together would otherwise take turns to stand in for each other.
                variances = variances**0.25 * shrinkage.variances(found) ** 0.75
                found = _solve(here.information, target, variances)
        move = found.beta - beta
        if move @ here.information @ move + move**2 @ (1 / variances) < tolerance:
            return found
        beta, here = _advance(likelihood, Z, beta, move, here)
    raise CannotFit(_NO_FIT)


def _advance(
    likelihood: Likelihood, Z: np.ndarray, beta: np.ndarray, move: np.ndarray, here: Quadratic
) -> tuple[np.ndarray, Quadratic]:
    """Halves the move until the likelihood bends at most twice as much as expected.

    That makes it a gain under any penalties, and so is a sound test while they change.
    """
    for _ in range(_MOST_STEPS):
        there = likelihood.at(Z, beta + move)
        least = here.log_likelihood + here.score @ move - move @ here.information @ move
        if there.log_likelihood >= least - 1e-11 * (1 + abs(least)):
            return beta + move, there
        move = move / 2
    raise CannotFit(_NO_FIT)


def _solve(information: np.ndarray, target: np.ndarray, variances: np.ndarray) -> Posterior:
    factor, failed = lapack.dpotrf(information + np.diag(1 / variances), lower=True)
    if failed:
        raise CannotFit(_NO_FIT)
    lower = lapack.dpotri(factor, lower=True)[0]
    covariance = lower + lower.T - np.diag(lower.diagonal())
    return Posterior(lapack.dpotrs(factor, target, lower=True)[0], covariance, information, variances)


def _log_prior(family: int) -> np.ndarray:
    """For each share and size."""
    typical, favour = (_TYPICAL_SLOPE, 20) if family == STRAIGHT else (_TYPICAL_BEND, 1)
    shares = np.sqrt(_SHARES) * np.where(_SHARES == 1, favour, 1)
    return np.log(shares)[:, None] - np.log(np.sqrt(_SIZES) / typical) ** 2 / 2
