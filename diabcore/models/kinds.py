"""The table of model kinds. A new kind is a file and a line here. Loading this loads no statistics library."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from diabcore.errors import InputError
from diabcore.formatting import listing


@dataclass(frozen=True)
class ModelKind:
    label: str
    in_a_sentence: str
    colour: str  # safe for colour-blind eyes; all but the violet are Okabe and Ito's
    estimator: str  # its class, below `diabcore.models`
    takes_blanks: bool = False  # it has its own way with them, and so gets the data unimputed
    takes_follow_up: bool = False  # one fit serves every horizon
    can_balance: bool = False
    is_equation: bool = False  # it fits a RiskModel, which can go to the clinic and be bootstrapped
    is_coarse: bool = False  # it gives few distinct risks, which leave-one-out ranks wrongly
    most_patients: int | None = None

    def make(self, settings: Mapping[str, Any]) -> Any:
        """An unfitted model, with those of the settings that its constructor names."""
        estimator = resolve_name(f"diabcore.models.{self.estimator}")
        names = inspect.signature(estimator).parameters
        return estimator(**{name: settings[name] for name in names if name in settings})

    def check_size(self, patients: int) -> None:
        if self.most_patients and patients > self.most_patients:
            raise InputError(f"{self.label} would take too long: it is limited to {self.most_patients:,} patients.")


KINDS = {  # the quickest first
    "additive": ModelKind(
        "Additive model",
        "the additive model",
        "#0072B2",
        "additive.classifier:AdditiveModel",
        takes_blanks=True,
        takes_follow_up=True,
        is_equation=True,
    ),
    "logistic": ModelKind(
        "Logistic regression",
        "logistic regression",
        "#7B68C8",
        "stepwise.logistic:StepwiseLogistic",
        can_balance=True,
        is_equation=True,
    ),
    "bayes": ModelKind("Naive Bayes", "naive Bayes", "#56B4E9", "bayes:NaiveBayes", can_balance=True),
    "tree": ModelKind(
        "CART tree", "the CART tree", "#E69F00", "cart.classifier:CartClassifier", takes_blanks=True, is_coarse=True
    ),
    "fcp": ModelKind("FCP", "FCP", "#009E73", "fcp.classifier:FcpClassifier", takes_blanks=True),
    "svm": ModelKind("SVM", "the SVM", "#CC79A7", "svm:CalibratedSvm", can_balance=True, most_patients=6_000),
    "forest": ModelKind("Random forest", "the random forest", "#D55E00", "forest:RandomForest", can_balance=True),
}


def kind_named(name: str) -> ModelKind:
    if name not in KINDS:
        raise InputError(f"There is no model named {name!r}. Choose {listing(KINDS, 'or')}.")
    return KINDS[name]


def kind_of(model: Any) -> ModelKind | None:
    """None for a model from another library."""
    classes = {f"{each.__module__}:{each.__name__}" for each in type(model).__mro__}
    return next((kind for kind in KINDS.values() if f"diabcore.models.{kind.estimator}" in classes), None)


def learner(name: str, balance: bool = False) -> Any:
    """An unfitted model of the comparison, with its default settings.

    Parameters
    ----------
    name : "additive", "logistic", "bayes", "svm", "forest", "tree" or "fcp".
    balance : fit with the two outcomes weighted to parity, and map the risks back. Naive Bayes is the same either way.

    Examples
    --------
    >>> import diabcore as dc
    >>> dc.learner("forest", balance=True)
    RandomForest(balance=True)
    """
    kind = kind_named(name)
    if balance and not kind.can_balance:
        raise InputError(f"{kind.label} has no balanced form.")
    return kind.make({"balance": balance})
