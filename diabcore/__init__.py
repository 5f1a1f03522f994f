"""Trees, nomograms and fuzzy scores for diabetes cohorts. Each name loads on first use."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "InputError": "errors",
    "parallel": "executor",
    "read_table": "data.reading.table",
    "ReadOptions": "data.reading.options",
    "at_horizon": "data.cohort.horizon",
    "FollowUp": "data.cohort.follow_up",
    "MissForestImputer": "data.missing.missforest",
    "CartClassifier": "models.cart.classifier",
    "AdditiveModel": "models.additive.classifier",
    "StepwiseLogistic": "models.stepwise.logistic",
    "Nomogram": "models.nomogram",
    "FcpClassifier": "models.fcp.classifier",
    "learner": "models.kinds",
    "validate": "evaluation.validation",
    "auc": "evaluation.roc",
    "compare_auc": "evaluation.roc",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'diabcore' has no attribute {name!r}")
    return getattr(import_module(f"diabcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
