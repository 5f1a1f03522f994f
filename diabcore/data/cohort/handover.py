"""Censoring weights that always add up: those who leave hand their weight on to those like them who stay."""

import numpy as np
import pandas as pd

_STEPS, _SWEEPS = 40, 5
_MOST_BALANCED = 3  # covariates; with more, a few patients carry most of the weight
_CLEAR = 5  # standard deviations of χ² above its mean


def handed_on(
    time: np.ndarray, left: np.ndarray, covariates: pd.DataFrame, heaviest: float
) -> tuple[np.ndarray, dict[str, float]]:
    """Efron's redistribution to the right, raked so that each group keeps its own weight.

    The groups are the levels, or the thirds and the blanks, of the covariates on which leaving most clearly depends.
    With one covariate this is Kaplan–Meier within each of its groups. Also gives, for each of those covariates, the
    share of the cohort for which nobody in the same group stands.
    """
    groupings = _groupings(time, left, covariates)
    weight = np.ones(len(time))
    in_turn = [*reversed(groupings.values()), np.zeros(len(time), int)] * _SWEEPS  # raking meets the last best
    for end in np.unique(np.quantile(time[left], np.linspace(0, 1, _STEPS + 1)[1:], method="higher")):
        leaving, staying = left & (time <= end), np.flatnonzero(time > end)
        before, kept = weight * (leaving | (time > end)), weight[staying]
        for groups in in_turn:
            own = groups[staying]
            kept = (kept * np.bincount(groups, before)[own] / np.bincount(own, kept)[own]).clip(max=heaviest)
        weight[leaving], weight[staying] = 0, kept
    unseen = {name: np.bincount(groups, 1 - weight).clip(0).sum() / len(time) for name, groups in groupings.items()}
    return weight, unseen


def _groupings(time: np.ndarray, left: np.ndarray, covariates: pd.DataFrame) -> dict[str, np.ndarray]:
    """The clearest first, by an approximate log-rank test."""
    place = np.unique(time, return_inverse=True)[1]
    exposure = np.cumsum(np.bincount(place, left) / np.bincount(place)[::-1].cumsum()[::-1])[place]
    found = []
    for name, column in covariates.items():
        is_measured = pd.api.types.is_numeric_dtype(column) and column.nunique() > 3
        values = pd.qcut(column, 3, labels=False, duplicates="drop") if is_measured else column
        groups = pd.factorize(values, use_na_sentinel=False)[0]
        observed, expected = np.bincount(groups, left), np.bincount(groups, exposure).clip(1e-9)
        chi_square, freedom = np.sum((observed - expected) ** 2 / expected), len(observed) - 1
        if freedom and (z := (chi_square - freedom) / np.sqrt(2 * freedom)) > _CLEAR:
            found.append((z, str(name), groups))
    return {name: groups for _, name, groups in sorted(found, key=lambda each: -each[0])[:_MOST_BALANCED]}
