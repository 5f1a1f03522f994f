"""Fitting a fresh copy of any scikit-learn model on some of the patients."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from diabcore.data.cohort.follow_up import FollowUp, FollowUpAt
from diabcore.errors import CannotFit, InputError
from diabcore.models.estimator import HeldOut

Attempt = HeldOut | CannotFit  # a fit that fails is counted, and the others go on


@dataclass(frozen=True)
class Refitter:
    """`y`, `weight` and each fit's risks have a row for each outcome: one, or each horizon of a timed fit."""

    model: Any
    X: pd.DataFrame
    y: np.ndarray
    weight: np.ndarray
    follow_up: FollowUpAt | None = None  # for a yes-or-no model whose `fit` takes it
    groups: np.ndarray | None = None  # numbered from 0, and shared by rows that are copies
    strata: np.ndarray | None = None  # what the folds are balanced on, if not the outcome
    timed: FollowUp | None = None  # fitted in the place of `y`
    horizons: tuple[float, ...] = ()

    def score(self, training: Any, testing: Any) -> HeldOut:
        """Risks for the `testing` rows, from a model that has seen only the `training` rows."""
        fitted = clone(self.model)
        if self.timed is None:
            fitted.fit(self.X.iloc[training], self.y[0][training], **self._extras(training))
        else:
            fitted.fit(self.X.iloc[training], self.timed[training])
        risk, selected = self._risks(fitted, testing), getattr(final_step(fitted), "selected_", None)
        is_flat = risk.shape[1] > 1 and not np.ptp(risk[-1]) and not np.ptp(self._risks(fitted, training)[-1])
        return HeldOut(risk, () if selected is None else (tuple(selected),), is_flat)

    def _risks(self, fitted: Any, rows: Any) -> np.ndarray:
        new = self.X.iloc[rows]
        if self.timed is None:
            return fitted.predict_proba(new)[None, :, 1].copy()
        if isinstance(fitted, Pipeline) and len(fitted) > 1:
            new = fitted[:-1].transform(new)
        return np.array([final_step(fitted).risk(new, horizon) for horizon in self.horizons])

    def attempt(self, training: Any, testing: Any) -> Attempt:
        try:
            return self.score(training, testing)
        except CannotFit as error:
            return error.with_traceback(None)

    def leave_out(self, fold: np.ndarray, numbers: Iterable[int]) -> list[Attempt]:
        return [self.attempt(fold != number, fold == number) for number in numbers]

    def _extras(self, training: Any) -> dict[str, Any]:
        final = final_step(self.model)
        extras: dict[str, Any] = {}
        if (self.weight != 1).any():
            if not has_fit_parameter(final, "sample_weight"):
                raise InputError(f"{type(final).__name__} cannot be fitted with weights.")
            extras["sample_weight"] = self.weight[0][training]
        if self.follow_up is not None and has_fit_parameter(final, "follow_up"):
            extras["follow_up"] = self.follow_up[training]
        step = f"{self.model.steps[-1][0]}__" if isinstance(self.model, Pipeline) else ""
        return {step + name: value for name, value in extras.items()}


def successes(attempts: list[Attempt]) -> list[HeldOut]:
    """The fits that were made. If more than half failed, the rest cannot speak for the model."""
    failures = [each for each in attempts if isinstance(each, CannotFit)]
    if 2 * len(failures) > len(attempts):
        raise failures[0]
    return [each for each in attempts if isinstance(each, HeldOut)]


def final_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model
