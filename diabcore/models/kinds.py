"""The models of the comparison, by name."""

from typing import Any

from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.models.bayes import NaiveBayes
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.fcp.classifier import FcpClassifier
from diabcore.models.forest import RandomForest
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.models.svm import CalibratedSvm

_LEARNERS: dict[str, Any] = {
    "logistic": StepwiseLogistic,
    "bayes": NaiveBayes,
    "svm": CalibratedSvm,
    "forest": RandomForest,
    "tree": CartClassifier,
    "fcp": FcpClassifier,
}


def learner(name: str, balance: bool = False) -> Any:
    """An unfitted model with its default settings. Naive Bayes is the same, balanced or not."""
    if name not in _LEARNERS:
        raise InputError(f"There is no model named {name!r}. Choose {listing(_LEARNERS, 'or')}.")
    if balance and name in ("tree", "fcp"):
        raise InputError("The tree and FCP have no balanced form.")
    return _LEARNERS[name](balance=True) if balance and name != "bayes" else _LEARNERS[name]()
