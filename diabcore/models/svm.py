"""A support vector machine whose scores are calibrated into risks."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from diabcore.errors import CannotFit
from diabcore.executor import run_tasks
from diabcore.models.estimator import HeldOut, RiskClassifier
from diabcore.models.inputs import refuse_above
from diabcore.models.kinds import KINDS
from diabcore.models.matrix import DesignMatrix, balanced, balancing, known_rows
from diabcore.models.risk import logistic
from diabcore.models.stepwise.logistic import risk_line
from diabcore.resampling import stratified_folds

MAX_LEAVE_ONE_OUT = 1_500
_INNER_FOLDS = 3
_ROWS_AT_ONCE = 2_000


class CalibratedSvm(RiskClassifier):
    """A radial kernel on standardised predictors, with C = 1 and γ = 1 / their number.

    Scores become risks by Platt's logistic fit to scores held out within the training rows. That fit is
    never balanced, so the risks are on the real scale, and its slope is never negative.
    """

    def __init__(self, balance: bool = False, random_state: int = 0) -> None:
        self.balance = balance
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, y, weight = known_rows(*self._training_data(X, y, sample_weight))
        KINDS["svm"].check_size(len(y))
        if np.bincount(y).min() < 2:
            raise CannotFit("An SVM needs at least two patients with the event and two without.")
        self.design_ = DesignMatrix.learn(frame)
        self.factor_ = balancing(y, weight) if self.balance else 1.0
        points = self.design_.matrix(frame).T
        kernel, cost = self._kernel(points, points), balanced(y, weight, self.factor_)
        fold, held_out = stratified_folds(y, _INNER_FOLDS, self.random_state), np.empty(len(y))
        for inner in range(_INNER_FOLDS):
            rows = np.flatnonzero(fold != inner)
            support, dual, offset = _solve(kernel[rows].take(rows, axis=1), y, cost, rows)
            held_out[fold == inner] = kernel[np.ix_(fold == inner, support)] @ dual + offset
        intercept, slope = risk_line(held_out, y, weight)
        self.line_ = (intercept, slope) if slope > 0 else (-np.log(balancing(y, weight)), 0.0)
        support, self.dual_, self.offset_ = _solve(kernel, y, cost, np.arange(len(y)))
        self.support_ = points[support]
        return self

    def risk(self, X: Any) -> np.ndarray:
        X = self._as_in_training(X)
        points = self.design_.matrix(X).T
        score = np.full(len(points), self.offset_)
        for start in range(0, len(points), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            score[rows] += self._kernel(points[rows], self.support_) @ self.dual_
        return self._calibrated(score)

    def leave_one_out(self, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray, seed: int) -> HeldOut:
        """The machine is refitted without each patient. Its scaling, balancing and calibration come from the
        nine tenths of the cohort that leave that patient out, so one kernel serves a tenth of the folds."""
        refuse_above(MAX_LEAVE_ONE_OUT, len(y), "Leave-one-out of a kernel SVM")
        fold = stratified_folds(y, 10, seed)
        tenths = [fold == each for each in np.unique(fold)]
        risks = run_tasks(self._leave_out_each, [(frame, y, weight, tenth) for tenth in tenths])
        risk = np.empty(len(y))
        risk[np.argsort(fold, kind="stable")] = np.concatenate(risks)
        return HeldOut(risk)

    def _leave_out_each(self, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray, tenth: np.ndarray) -> np.ndarray:
        rest = clone(self).fit(frame, y, weight * ~tenth)
        points = rest.design_.matrix(frame).T
        kernel, cost = rest._kernel(points, points), weight * rest.factor_**y
        cost /= cost[~tenth].mean()
        everyone, scores = np.arange(len(y)), []
        whole, rows, block = _solve(kernel, y, cost, everyone), everyone[1:], kernel[1:, 1:].copy()
        for patient in np.flatnonzero(tenth):
            before, rows = rows, np.delete(everyone, patient)
            stale = rows != before  # few, and copying the whole block would take as long as the fit
            block[stale], block[:, stale] = kernel[np.ix_(rows[stale], rows)], kernel[np.ix_(rows, rows[stale])]
            matters = patient in whole[0]  # leaving out anyone but a support vector changes nothing
            support, dual, offset = _solve(block, y, cost, rows) if matters else whole
            scores.append(kernel[patient, support] @ dual + offset)
        return rest._calibrated(np.array(scores))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return rbf_kernel(a, b, gamma=1 / max(len(self.design_.terms), 1))

    def _calibrated(self, score: np.ndarray) -> np.ndarray:
        return logistic(self.line_[0] + self.line_[1] * score)


def _solve(
    block: np.ndarray, y: np.ndarray, cost: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The support vectors' rows, their coefficients, and the offset. `block` is the kernel among the `rows`."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(kernel="precomputed").fit(block, y[rows], cost[rows])
    return rows[machine.support_], machine.dual_coef_[0], float(machine.intercept_[0])
