"""How a characteristic differs between patients with and without an outcome."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from diabcore.data.cohort.settings import Summary


class GroupDifference(NamedTuple):
    standardised: float
    p: float
    test: str  # its name, or why there is none


def _obstacle(values: np.ndarray, event: np.ndarray) -> GroupDifference | None:
    if min(event.sum(), (~event).sum()) < 2:
        return GroupDifference(np.nan, np.nan, "None: a group has under two values")
    if values.min() == values.max():
        return GroupDifference(np.nan, np.nan, "None: all values are the same")
    return None


def _contrast(
    terms: np.ndarray, event: np.ndarray, weight: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The difference in the terms' means, their pooled covariance, and the difference's sandwich one."""
    means, spread, sandwich = [], [], []
    for rows in (event, ~event):
        share = np.ones(rows.sum()) if weight is None else weight[rows]
        share = share / share.sum()
        means.append(share @ terms[rows])
        centred = terms[rows] - means[-1]
        spread.append((centred.T * share) @ centred / (1 - share @ share))
        sandwich.append((centred.T * share**2) @ centred / (1 - share @ share))
    return means[0] - means[1], (spread[0] + spread[1]) / 2, sandwich[0] + sandwich[1]


def _distance(difference: np.ndarray, covariance: np.ndarray) -> float:
    return float(np.sqrt(difference @ np.linalg.pinv(covariance, hermitian=True) @ difference))


def compare_numbers(
    values: np.ndarray, event: np.ndarray, weight: np.ndarray | None, summary: Summary
) -> GroupDifference:
    """The test suits the summary: values, their logarithms, or their ranks."""
    if obstacle := _obstacle(values, event):
        return obstacle
    if np.ptp(values[event]) == np.ptp(values[~event]) == 0:
        return GroupDifference(np.nan, np.nan, "None: no spread within the groups")
    values = np.log(values) if summary == "geometric" else values
    difference, spread, sandwich = _contrast(values[:, None], event, weight)
    standardised = float(difference[0] / np.sqrt(spread[0, 0]))
    scale = {"mean": "", "geometric": " on logs", "median": " on ranks"}[summary]
    if weight is not None:
        if summary == "median":
            difference, _, sandwich = _contrast(stats.rankdata(values)[:, None], event, weight)
        return GroupDifference(standardised, 2 * stats.norm.sf(_distance(difference, sandwich)), f"Wald{scale}")
    groups = values[event], values[~event]
    if summary == "median":
        return GroupDifference(standardised, stats.mannwhitneyu(*groups).pvalue, "Mann–Whitney")
    moments = [moment for group in groups for moment in (group.mean(), group.std(ddof=1), len(group))]
    welch = stats.ttest_ind_from_stats(*moments, equal_var=False)
    return GroupDifference(standardised, welch.pvalue, f"Welch's t{scale}")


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
    difference = (shares[0] - shares[1])[1:]
    spread = (np.diag(shares.sum(axis=0)) - shares.T @ shares)[1:, 1:] / 2
    sign = np.sign(difference[0]) if len(seen) == 2 else 1
    standardised = sign * _distance(difference, spread) if shares.prod(axis=0).any() else np.nan

    if stats.contingency.expected_freq(counts).min() < 5:
        if len(seen) == 2 and weight is None:
            return GroupDifference(standardised, stats.fisher_exact(counts).pvalue, "Fisher's exact")
        return GroupDifference(standardised, np.nan, "None: too few patients in a level")
    if weight is None:
        return GroupDifference(standardised, stats.chi2_contingency(counts, correction=False).pvalue, "χ²")
    # Each level's event rate is independent of the others', and is tested against their common rate.
    mass = totals(weight)
    rate = mass[0].sum() / mass.sum()
    precision = mass.sum(axis=0) ** 2 / (np.array([(1 - rate) ** 2, rate**2]) @ totals(weight**2))
    rates = mass[0] / mass.sum(axis=0)
    statistic = precision @ (rates - np.average(rates, weights=precision)) ** 2
    return GroupDifference(standardised, stats.chi2.sf(statistic, len(seen) - 1), "Weighted χ²")
