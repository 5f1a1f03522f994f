"""What every model of a yes-or-no outcome has in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from diabcore.errors import InputError
from diabcore.models.inputs import training_data


@dataclass(frozen=True)
class HeldOut:
    """Risks from models that did not see these patients, and the predictors that each such model chose."""

    risk: np.ndarray
    selected: tuple[tuple[str, ...], ...] = ()


class RiskClassifier(ClassifierMixin, BaseEstimator):
    """A subclass gives `fit` and `risk`; the rest of scikit-learn's interface follows.

    One with a short cut to leave-one-out adds `leave_one_out(frame, y, weight, seed) -> HeldOut`, which is
    given only patients whose outcome is known.
    """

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
        checked = training_data(X, y, weights)
        self.n_features_in_ = checked[0].shape[1]
        return checked

    def _as_in_training(self, X: Any) -> Any:
        """An array's columns have no names, so one too many would shift the rest unnoticed."""
        if not isinstance(X, pd.DataFrame) and np.shape(X)[-1] != getattr(self, "n_features_in_", np.shape(X)[-1]):
            raise InputError(f"The model was fitted on {self.n_features_in_} columns, not {np.shape(X)[-1]}.")
        return X
