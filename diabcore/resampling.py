"""Seeded folds and bootstrap samples."""

import numpy as np


def stratified_folds(strata: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold number for each row, with every stratum dealt evenly over the folds."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    dealt = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold = np.empty(len(strata), dtype=np.intp)
    fold[dealt] = np.arange(len(strata)) % folds
    return fold


def bootstrap_counts(rows: int, sample: int, seed: int) -> np.ndarray:
    """How often each row is drawn into one bootstrap sample; the same however samples are cut into tasks."""
    drawn = np.random.default_rng([seed, sample]).integers(rows, size=rows)
    return np.bincount(drawn, minlength=rows)
