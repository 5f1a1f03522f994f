"""What every model of a yes-or-no outcome has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from threadpoolctl import ThreadpoolController

from diabcore.data.alignment import common_index
from diabcore.data.tabular import TableEstimator
from diabcore.models.inputs import training_data

_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """For a fit that calls NumPy and SciPy in turn. Each has its own threads, which spin and slow the other's."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True)
class HeldOut:
    """Risks from models that did not see these patients, and the predictors that each such model chose."""

    risk: np.ndarray
    selected: tuple[tuple[str, ...], ...] = ()
    is_flat: bool = False  # the model gives one risk to everyone, like a tree with no split


class RiskClassifier(ClassifierMixin, TableEstimator):
    """A subclass gives `fit` and `risk`; the rest of scikit-learn's interface follows.

    `fit` starts with `_training_data`, and whatever takes new patients starts with `_as_in_training`.

    One with a short cut to leave-one-out adds `leave_one_out(frame, y, weight, seed) -> HeldOut`, which is
    given only patients whose outcome is known.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    @property
    def classes_(self) -> np.ndarray:
        return np.array([0, 1])

    def risk(self, X: Any) -> np.ndarray:
        """Each patient's probability of the event."""
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        risk = self.risk(self._as_in_training(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        """The more probable outcome."""
        return (self.predict_proba(X)[:, 1] > 0.5).astype(int)

    def _training_data(self, X: Any, y: Any, weights: Any) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        table = self._learn_columns(X)
        common_index(X=X, y=y, sample_weight=weights)
        if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
            y = column_or_1d(y, warn=True)
        return training_data(X if isinstance(X, pd.DataFrame) else table.to_numpy(), y, weights)
