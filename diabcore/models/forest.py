"""A random forest whose leaves hold risks."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from diabcore.executor import run_task
from diabcore.models.estimator import HeldOut, RiskClassifier
from diabcore.models.matrix import DesignMatrix, balancing, known_rows

_MAX_DRAWS = 5_000  # for one tree, which bounds the cost in a large cohort


class RandomForest(RiskClassifier):
    """Gini trees on bootstrap samples, each split choosing among the square root of the predictors.

    scikit-learn's own forest draws its samples in proportion to the weights, so that a balanced one would
    hardly ever leave an event out of the bag. Here the draws are even and the weights act within the trees.
    """

    leave_one_out_name = "Out-of-bag"

    def __init__(self, balance: bool = False, trees: int = 100, min_leaf: int = 10, random_state: int = 0):
        self.balance = balance
        self.trees = trees
        self.min_leaf = min_leaf
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, y, weight = known_rows(*self._training_data(X, y, sample_weight))
        self.design_ = DesignMatrix.learn(frame)
        grown = self._grow(_features(self.design_, frame), y, weight, self.trees)
        self.trees_ = [(tree, risks) for tree, risks, _ in grown]
        return self

    def risk(self, X: Any) -> np.ndarray:
        X = self._as_in_training(X)
        features = _features(self.design_, X)
        votes = (risks[tree.apply(features)] for tree, risks in self.trees_)
        return sum(votes, np.zeros(len(features))) / len(self.trees_)

    def leave_one_out(self, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray, seed: int) -> HeldOut:
        return HeldOut(run_task(self._out_of_bag, frame, y, weight))

    def _out_of_bag(self, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Grows e times the trees, so that each patient is scored by about as many as a new one would be."""
        features = _features(DesignMatrix.learn(frame), frame)
        total, votes = np.zeros((2, len(y)))
        for tree, risks, drawn in self._grow(features, y, weight, round(math.e * self.trees)):
            unseen = np.ones(len(y))
            unseen[drawn] = 0
            total += unseen * risks[tree.apply(features)]
            votes += unseen
        return total / np.where(votes > 0, votes, np.nan)

    def _grow(
        self, features: np.ndarray, y: np.ndarray, weight: np.ndarray, trees: int
    ) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
        """Each tree, its nodes' risks on the real scale, and the rows that it drew."""
        random = np.random.RandomState(self.random_state)
        # For a 0/1 outcome, squared error ranks splits exactly as the Gini index does.
        grower = DecisionTreeRegressor(max_features="sqrt", min_samples_leaf=self.min_leaf, random_state=random)
        for _ in range(trees):
            rows, counts = np.unique(random.randint(len(y), size=min(len(y), _MAX_DRAWS)), return_counts=True)
            outcome, mass = y[rows], counts * weight[rows]
            factor = balancing(outcome, mass) if self.balance and np.ptp(outcome) else 1.0
            with config_context(assume_finite=True, skip_parameter_validation=True):
                grower.fit(features[rows], outcome, mass * factor**outcome, check_input=False)
            share = grower.tree_.value[:, 0, 0].clip(0, 1)
            yield grower.tree_, share / (share + factor * (1 - share)), rows


def _features(design: DesignMatrix, X: Any) -> np.ndarray:
    """Without the row of ones, unless there is no other."""
    matrix = design.matrix(X)
    return np.ascontiguousarray((matrix[1:] if design.terms else matrix).T, np.float32)
