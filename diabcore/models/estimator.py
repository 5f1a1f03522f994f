"""What every model of a yes-or-no outcome has in common."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class RiskClassifier(ClassifierMixin, BaseEstimator):
    """A subclass gives `fit` and `risk`; the rest of scikit-learn's interface follows."""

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
