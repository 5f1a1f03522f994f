"""Seeded folds and bootstrap samples. Rows that share one of `groups`, numbered from 0, stay together."""

import numpy as np


def first_rows(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_index=True)[1]


def stratified_folds(strata: np.ndarray, folds: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """A fold number for each row, with every stratum dealt evenly over the folds."""
    if groups is not None:
        return stratified_folds(strata[first_rows(groups)], folds, seed)[groups]
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    dealt = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold = np.empty(len(strata), dtype=np.intp)
    fold[dealt] = np.arange(len(strata)) % folds
    return fold


def held_out_share(strata: np.ndarray, share: float, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Whether each row is held out: that share of every stratum."""
    if groups is not None:
        return held_out_share(strata[first_rows(groups)], share, seed)[groups]
    held, order = np.zeros(len(strata), bool), np.random.default_rng(seed).permutation(len(strata))
    for stratum in np.unique(strata):
        rows = order[strata[order] == stratum]
        held[rows[: max(round(share * len(rows)), 1)]] = True
    return held


def bootstrap_counts(rows: int, sample: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """How often each row is drawn into one bootstrap sample; the same however samples are cut into tasks."""
    if groups is not None:
        return bootstrap_counts(groups.max() + 1, sample, seed)[groups]
    drawn = np.random.default_rng([seed, sample]).integers(rows, size=rows)
    return np.bincount(drawn, minlength=rows)
