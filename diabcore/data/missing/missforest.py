"""missForest (Stekhoven & Bühlmann 2012): each column's blanks are predicted from the others, in rounds."""

import math
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from diabcore.data.missing.typical import TypicalImputer
from diabcore.errors import InputError
from diabcore.executor import run_tasks, steps

MOST_COLUMNS = 200
TREES = 100
_GROVE = 10  # trees in one task, and in each forest of the rounds before the last
_ROWS_PER_GROVE = 16_000
_SHARE_PER_TREE = 0.6  # drawn without replacement: about the distinct rows of a bootstrap sample
_MOST_LEVELS = 50  # a blank is filled with one of a category's commonest levels
_MOST_ROUNDS = 10
_PASSES = 3  # over a new patient who lacks several values, which may depend on each other

Forest = list[Any]


class MissForestImputer(TypicalImputer):
    """Fills numbers and categories with random forests. Known values never change.

    A new patient is filled from the training rows alone, whoever else is passed along with them.

    Parameters
    ----------
    random_state : seeds the forests.

    Examples
    --------
    >>> import diabcore as dc, pandas as pd
    >>> X = pd.DataFrame({"hba1c": [6, 10] * 20 + [None], "insulin": ["No", "Yes"] * 20 + ["Yes"]})
    >>> round(dc.MissForestImputer().fit_transform(X)["hba1c"].iloc[-1])
    10
    """

    method = "mean"  # where the rounds start

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` is never looked at."""
        if self._learn_columns(X).shape[1] > MOST_COLUMNS:
            raise InputError(f"missForest takes up to {MOST_COLUMNS} predictors, not {self.n_features_in_:,}.")
        X = super().fit(X)._as_in_training(X)
        matrix = self._matrix(X)
        self.seed_ = int(np.random.default_rng(self.random_state).integers(2**32))
        self.blank_ = np.isnan(matrix)
        # Trees work in single precision and overlook tiny gaps, so numbers are standardised.
        self.categorical_ = np.array([name in self.levels_ for name in X])
        spread = np.array([np.nanstd(column) for column in matrix.T])
        self.scale_ = np.where(self.categorical_ | (spread == 0), 1, spread)
        self.centre_ = np.where(self.categorical_, 0, self.typical_)
        self.filled_ = self._started(matrix)
        self.forests_: dict[int, Forest] = {}
        for phase in steps([self._settle, self._finish]):
            phase(self._in_turn(self.blank_))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X)._output(X, self.filled_ * self.scale_ + self.centre_)

    def _estimates(self, matrix: np.ndarray) -> np.ndarray:
        blank = np.isnan(matrix)
        filled, columns = self._started(matrix), self._in_turn(blank)
        self._finish([column for column in columns if column not in self.forests_])
        several = blank.sum(axis=1) > 1
        for trees, wanted in [(_GROVE, several)] * _PASSES + [(TREES, blank.any(axis=1))]:
            for column in columns:
                rows = blank[:, column] & wanted
                votes = _votes(self.forests_[column][:trees], _others(filled, rows, column))
                filled[rows, column] = self._decided(column, votes)
        return filled * self.scale_ + self.centre_

    def _started(self, matrix: np.ndarray) -> np.ndarray:
        filled = super()._estimates(matrix)
        filled -= self.centre_
        filled /= self.scale_
        return filled.astype(np.float32, order="C")

    def _in_turn(self, blank: np.ndarray) -> list[int]:
        """The columns with blanks, the least often blank in training first. A lone column has no clues."""
        order = np.argsort(self.blank_.sum(axis=0), kind="stable")
        return order[blank.sum(axis=0)[order] > 0].tolist() if len(order) > 1 else []

    def _settle(self, columns: list[int]) -> None:
        """Rounds of small forests, until the change stops halving: what is left is the forests' own noise."""
        previous = math.inf
        for turn in steps(range(_MOST_ROUNDS)):
            change = 0.0
            for column in steps(columns):
                before = self.filled_[self.blank_[:, column], column]
                self._refill(column, _GROVE, turn)
                moved = self.filled_[self.blank_[:, column], column] - before
                change += float(np.sum(moved != 0 if self.categorical_[column] else moved**2))
            if change >= previous / 2:
                break
            previous = change

    def _finish(self, columns: list[int]) -> None:
        for column in steps(columns):
            self.forests_[column] = self._refill(column, TREES, _MOST_ROUNDS)

    def _refill(self, column: int, trees: int, turn: int) -> Forest:
        """Grow a forest on the rows where the column is known, and write its answers into the others."""
        random = np.random.default_rng([self.seed_, column, turn])
        blank = self.blank_[:, column]
        known, asked = np.flatnonzero(~blank), _others(self.filled_, blank, column)
        levels = min(int(self.filled_[:, column].max()) + 1, _MOST_LEVELS) if self.categorical_[column] else 0
        tasks = []
        for _ in range(trees // _GROVE):
            rows = random.choice(known, min(len(known), _ROWS_PER_GROVE), replace=False)
            clues, target = _others(self.filled_, rows, column), self.filled_[rows, column]
            tasks.append((clues, target, levels, asked, random.integers(2**32)))
        groves = run_tasks(_grove, tasks)
        self.filled_[blank, column] = self._decided(column, sum(votes for _, votes in groves) / len(groves))
        return [tree for grove, _ in groves for tree in grove]

    def _decided(self, column: int, votes: Any) -> np.ndarray:
        return votes.argmax(axis=1) if self.categorical_[column] else votes[:, 0]


def _others(matrix: np.ndarray, rows: np.ndarray, column: int) -> np.ndarray:
    return np.ascontiguousarray(np.delete(matrix[rows], column, axis=1))


def _grove(
    clues: np.ndarray, target: np.ndarray, levels: int, asked: np.ndarray, seed: int
) -> tuple[Forest, np.ndarray]:
    """A few trees and their votes on `asked`, without the checks that scikit-learn repeats for each tree."""
    # The squared error of one indicator for each level is the Gini index, so one kind of tree serves both.
    goal = (target[:, None] == np.arange(levels) if levels else target[:, None]).astype(float)
    random = np.random.RandomState(seed)
    tried = min(math.ceil(clues.shape[1] * 2 / 3), 20)
    tree = ExtraTreeRegressor(max_features=tried, min_samples_leaf=2, min_samples_split=6, random_state=random)
    forest = []
    with config_context(skip_parameter_validation=True):
        for _ in range(_GROVE):
            rows = random.permutation(len(clues))[: math.ceil(len(clues) * _SHARE_PER_TREE)]
            forest.append(tree.fit(clues[rows], goal[rows], check_input=False).tree_)
    return forest, _votes(forest, asked)


def _votes(forest: Forest, clues: np.ndarray) -> np.ndarray:
    return np.divide(sum(tree.value[tree.apply(clues), :, 0] for tree in forest), len(forest))
