"""Leaving out the terms that run against clinical knowledge, and those that add next to nothing."""

from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np
from scipy.special import chdtri

from diabcore.models.additive.design import TermMatrix
from diabcore.models.additive.shrinkage import Posterior
from diabcore.models.terms import RiskDirection

Dropped = dict[int, Literal["weak", "backwards"]]

MOST_LOST = 0.02  # of the fit's χ²
NEGLIGIBLE = 0.2  # a term with less χ² always goes, so that noise leaves no nomogram
_CHANCE = 0.05


def expected_rises(
    design: TermMatrix, codes: np.ndarray, directions: Mapping[str, RiskDirection]
) -> dict[int, np.ndarray]:
    """The contrasts that should be positive. A number's is from its 10th percentile to its 90th, if those differ."""
    rises = {}
    for at, term in enumerate(design.terms):
        direction = directions.get(term.column, 0)
        if isinstance(direction, tuple | list):
            if set(direction) <= set(term.levels):
                rises[at] = design.contrast(at, *map(term.code, direction))
        elif direction and term.levels:
            rises[at] = direction * design.contrast(at, 0, term.size - 1)
        elif direction:
            low, high = np.quantile(codes[at][~np.isnan(codes[at])], [0.1, 0.9])
            rises[at] = direction * design.contrast(at, *((low, high) if low < high else term.span))
    return rises


def choose(design: TermMatrix, full: Posterior, forced: Collection[int], rises: Mapping[int, np.ndarray]) -> Dropped:
    """Each removal projects the fit onto the other terms, in the metric of its penalised information."""
    rows, beta, covariance = np.arange(1, len(full.beta)), full.beta[1:], full.covariance[1:, 1:]
    allowed = MOST_LOST * _chi_square(beta, covariance)
    dropped: Dropped = {}
    most_at_once = len(design.terms)
    while movable := [at for at in range(len(design.terms)) if at not in dropped and at not in forced]:
        owner = design.owner[rows]
        doubts = {at: _doubt(rises[at][rows], owner == at, beta, covariance) for at in movable if at in rises}
        if backwards := any(doubts.values()):
            leaving = [max(doubts, key=doubts.__getitem__)]
        else:
            strength = np.bincount(owner, beta**2 / covariance.diagonal())
            at_once = max(min(len(movable) // 20, most_at_once), 1)
            leaving = sorted(movable, key=strength.__getitem__)[:at_once]
        out = np.isin(owner, leaving)
        pull = np.linalg.solve(covariance[out][:, out], np.column_stack([beta[out], covariance[out][:, ~out]]))
        if not backwards:
            if (lost := beta[out] @ pull[:, 0]) > max(allowed, NEGLIGIBLE * len(leaving)):
                if not (most_at_once := len(leaving) // 2):
                    break
                continue
            allowed -= lost
        dropped |= dict.fromkeys(leaving, "backwards" if backwards else "weak")
        change = covariance[~out][:, out] @ pull
        rows, beta, covariance = rows[~out], beta[~out] - change[:, 0], covariance[~out][:, ~out] - change[:, 1:]
    return dropped


def lost_variance(full: Posterior, rows: np.ndarray, final: Posterior, null_information: float) -> float:
    """The mean square, over the patients, of what the dropped terms might have added to the score."""
    gap, doubt = full.beta.copy(), full.covariance.copy()
    gap[rows] -= final.beta
    doubt[np.ix_(rows, rows)] -= final.covariance
    lost = gap @ full.information @ gap + np.sum(doubt * full.information)
    return max(float(lost) / (full.information[0, 0] or null_information), 0.0)


def _doubt(rise: np.ndarray, own: np.ndarray, beta: np.ndarray, covariance: np.ndarray) -> float:
    """The Wald χ² of a term that runs backwards with no clear evidence for that, or for a U. Otherwise 0."""
    if rise @ beta >= 0:
        return 0.0
    wald = (rise @ beta) ** 2 / (rise @ covariance @ rise)
    is_clear = wald > chdtri(1, _CHANCE) or _chi_square(beta[own], covariance[own][:, own]) > chdtri(own.sum(), _CHANCE)
    return 0.0 if is_clear else float(wald)


def _chi_square(beta: np.ndarray, covariance: np.ndarray) -> float:
    return float(beta @ np.linalg.solve(covariance, beta))
