"""How a characteristic differs between patients with and without an outcome.

Each weighted test is the unweighted one at effective sizes, so a few censored patients cannot change it much.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL
from diabcore.data.cohort.settings import Summary
from diabcore.estimate import effective_counts

_DRAWS = 10_000


class GroupDifference(NamedTuple):
    standardised: float
    p: float
    test: str  # its name, or why there is none


def _obstacle(values: np.ndarray, event: np.ndarray) -> GroupDifference | None:
    if min(event.sum(), (~event).sum()) < FEWEST_IN_A_LEVEL:
        return GroupDifference(np.nan, np.nan, "None: a group has under five values")
    if values.min() == values.max():
        return GroupDifference(np.nan, np.nan, "None: all values are the same")
    return None


class Moments(NamedTuple):
    mean: float
    variance: float
    size: float  # the patients who, unweighted, would give the mean its sandwich variance


def moments(values: np.ndarray, weight: np.ndarray) -> Moments:
    share = weight / weight.sum()
    mean = share @ values
    squares = (values - mean) ** 2
    size = share @ squares / (share**2 @ squares) if np.ptp(values) else 1 / (share @ share)
    return Moments(mean, share @ squares / (1 - share @ share), size)


def quartiles(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Equal weights give R's default quantiles."""
    order = np.argsort(values)
    middles = weight[order].cumsum() - weight[order] / 2
    return np.interp([0.25, 0.5, 0.75], (middles - middles[0]) / (middles[-1] - middles[0]), values[order])


def _ranks(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weight below each value, with half of that tied with it."""
    level = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(level, weight)
    return (mass.cumsum() - mass / 2)[level]


def compare_numbers(
    values: np.ndarray, event: np.ndarray, weight: np.ndarray | None, summary: Summary
) -> GroupDifference:
    """The difference and its test suit the summary: they are of values, their logarithms, or their ranks."""
    if obstacle := _obstacle(values, event):
        return obstacle
    if np.ptp(values[event]) == np.ptp(values[~event]) == 0:
        return GroupDifference(np.nan, np.nan, "None: no spread within the groups")
    each = np.ones(len(values)) if weight is None else weight
    if summary != "mean":
        values = np.log(values) if summary == "geometric" else _ranks(values, each)
    a, b = (moments(values[rows], each[rows]) for rows in (event, ~event))
    standardised = float((a.mean - b.mean) / np.sqrt((a.variance + b.variance) / 2))
    if summary != "median":
        welch = stats.ttest_ind_from_stats(a.mean, a.variance**0.5, a.size, b.mean, b.variance**0.5, b.size, False)
        return GroupDifference(standardised, welch.pvalue, "Welch's t on logs" if summary != "mean" else "Welch's t")
    if weight is None:
        return GroupDifference(standardised, stats.mannwhitneyu(values[event], values[~event]).pvalue, "Mann–Whitney")
    error = np.sqrt(moments(values, each).variance * (1 / a.size + 1 / b.size))
    return GroupDifference(standardised, 2 * stats.norm.sf(abs(a.mean - b.mean) / error), "Mann–Whitney")


def compare_levels(codes: np.ndarray, event: np.ndarray, weight: np.ndarray | None) -> GroupDifference:
    """With two levels the sign is the second's; with more, the difference is a Mahalanobis distance."""
    if obstacle := _obstacle(codes, event):
        return obstacle
    seen = np.flatnonzero(np.bincount(codes))

    def totals(values: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(codes, values * rows)[seen] for rows in (event, ~event)])

    each = np.ones(len(codes)) if weight is None else weight
    counts, shares = totals(np.ones(len(codes))), totals(each)
    shares /= shares.sum(axis=1, keepdims=True)
    difference = shares[0] - shares[1]
    apart = difference**2 @ (1 / shares.sum(axis=0))  # with it, the covariance of the shares needs no inverting
    sign = np.sign(difference[1]) if len(seen) == 2 else 1
    standardised = float(sign * np.sqrt(4 * apart / (2 - apart))) if shares.prod(axis=0).any() else np.nan

    if weight is not None:
        counts = effective_counts(counts.T, totals(weight).T, totals(weight**2).T).T
    if stats.contingency.expected_freq(counts).min() >= 5:
        return GroupDifference(standardised, stats.chi2_contingency(counts, correction=False).pvalue, "χ²")
    if len(seen) == 2:
        return GroupDifference(standardised, stats.fisher_exact(counts.round()).pvalue, "Fisher's exact")
    return GroupDifference(standardised, _simulated_p(counts.round().astype(int)), "χ², simulated")


def _simulated_p(counts: np.ndarray) -> float:
    """Among random tables with the same margins, as R's `simulate.p.value` does."""
    counts = counts[:, counts.any(axis=0)]
    expected = stats.contingency.expected_freq(counts)
    drawn = np.random.default_rng(0).multivariate_hypergeometric(counts.sum(axis=0), counts[0].sum(), _DRAWS)
    statistics = (np.vstack([counts[0], drawn]) - expected[0]) ** 2 @ (1 / expected).sum(axis=0)
    return float(np.mean(statistics >= statistics[0] * (1 - 1e-9)))
