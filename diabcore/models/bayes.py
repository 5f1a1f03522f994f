"""Naive Bayes: Gaussian for numbers, counts for categories."""

from typing import Any, Self

import numpy as np
import pandas as pd

from diabcore.models.estimator import HeldOut, RiskClassifier
from diabcore.models.matrix import DesignMatrix, known_rows
from diabcore.models.risk import logistic

_VARIANCE_FLOOR = 1e-3  # of a standardised number, so that one constant within a class cannot decide alone


class NaiveBayes(RiskClassifier):
    """Levels are counted with Laplace's one extra patient each.

    There is no balanced form: balancing changes only the prior, which mapping back restores exactly.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, y, weight = known_rows(*self._training_data(X, y, sample_weight))
        self.design_ = DesignMatrix.learn(frame)
        Z, classes = self.design_.matrix(frame), _class_weights(y, weight)
        self.sums_, self.squares_ = Z @ classes.T, np.einsum("ij,ij,kj->ik", Z, Z, classes)
        return self

    def risk(self, X: Any) -> np.ndarray:
        X = self._as_in_training(X)
        return _posterior(self.design_, self.design_.matrix(X), self.sums_[..., None], self.squares_[..., None])

    def leave_one_out(self, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray, seed: int) -> HeldOut:
        """Each patient's part is taken back out of the sums."""
        whole = NaiveBayes().fit(frame, y, weight)
        Z = whole.design_.matrix(frame)
        own = Z[:, None] * _class_weights(y, weight)
        sums, squares = whole.sums_[..., None] - own, whole.squares_[..., None] - own * Z[:, None]
        return HeldOut(_posterior(whole.design_, Z, sums, squares))


def _class_weights(y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.array([1 - y, y]) * weight


def _posterior(design: DesignMatrix, Z: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The sums are indexed by row of Z, class, and patient (or one for all patients)."""
    size = sums[0]
    log_joint = np.log(size) + np.zeros(Z.shape[1])
    for predictor, block in zip(design.terms, design.blocks, strict=True):
        for row in block:
            if predictor.levels:
                log_joint += Z[row] * np.log((sums[row] + 1) / (size + len(block)))
            else:
                mean = sums[row] / size
                variance = np.maximum(squares[row] / size - mean**2, _VARIANCE_FLOOR)
                log_joint -= (np.log(variance) + (Z[row] - mean) ** 2 / variance) / 2
    return logistic(log_joint[1] - log_joint[0])
