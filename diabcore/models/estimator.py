"""What every model of a yes-or-no outcome has in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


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
        risk = self.risk(X)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> np.ndarray:
        """The more probable outcome."""
        return (self.risk(X) > 0.5).astype(int)
