"""A number that travels with its 95% interval."""

import math
from dataclasses import dataclass

import numpy as np

Z95 = 1.959963984540054
_PRIOR_PATIENTS = 3


@dataclass(frozen=True)
class Estimate:
    """NaN stands for undefined, in the value or in the interval alone."""

    value: float
    low: float = math.nan
    high: float = math.nan


def wilson(share: float, size: float) -> Estimate:
    """Wilson's score interval for a share of `size` patients; `size` may be an effective one."""
    if not size > 0:
        return Estimate(math.nan)
    spread = Z95**2 / size
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(max(spread * share * (1 - share), 0) + spread**2 / 4) / (1 + spread)
    return Estimate(float(share), max(min(centre - half, share), 0.0), min(max(centre + half, share), 1.0))


def effective_size(weight: np.ndarray) -> float:
    """Kish's: the number of equally weighted patients who would say as much."""
    return weight.sum() ** 2 / (weight @ weight)


def proportion(hit: np.ndarray, weight: np.ndarray | None = None) -> Estimate:
    """The share of hits. Weights are not counts: the sandwich variance sets the interval's effective size."""
    weight = np.ones(len(hit)) if weight is None else weight
    total = weight.sum()
    if total == 0:
        return Estimate(math.nan)
    share = float(np.clip(weight @ hit / total, 0, 1))
    if share * (1 - share) < 1e-12:
        return wilson(share, effective_size(weight))
    variance = np.sum((weight * (hit - share)) ** 2) / total**2
    return wilson(share, share * (1 - share) / variance)


def effective_counts(patients: np.ndarray, weights: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Counts with each group's weighted rate, and as many patients as would give its sandwich variance.

    Each table has a row for each group and a column for each outcome. The variance is taken at the pooled rate, as
    in Pearson's test, and equal weights give back `patients`. An outcome that is nearly absent from a group says
    little about its weights there, so it borrows from all groups.
    """
    borrowed, totals = _PRIOR_PATIENTS / np.maximum(patients.sum(axis=0), 1), weights.sum(axis=0)
    typical = (squares + borrowed * squares.sum(axis=0)) / np.maximum(weights + borrowed * totals, 1e-300)
    return np.maximum(weights, 0) / (typical @ totals[::-1] / totals.sum())[:, None]
