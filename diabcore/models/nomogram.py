"""A logistic model rescaled to points."""

from typing import Any

import numpy as np
import pandas as pd

from diabcore.errors import InputError
from diabcore.models.risk import Equation, Term, logistic


class Nomogram:
    """Each term's lowest contribution in training is 0 points, and the widest term spans 100.

    Takes a fitted `StepwiseLogistic` or its equation. Nothing is rounded, so `risk` of a row's total points
    is the model's risk. A value beyond the training range can give fewer than 0 points, or more than 100.
    """

    def __init__(self, fitted_logistic: Any) -> None:
        equation = getattr(fitted_logistic, "equation_", fitted_logistic)
        if not isinstance(equation, Equation):
            raise InputError("A nomogram needs a logistic model that has been fitted.")
        self.equation = equation
        reach = {term.column: _reach(term) for term in equation.terms}
        self._lowest = {column: min(ends) for column, ends in reach.items()}
        self._log_odds_at_zero = equation.intercept + sum(self._lowest.values())
        self._per_log_odds = 100 / (max((np.ptp(ends) for ends in reach.values()), default=0) or 1)
        self.most_points = float(sum(np.ptp(ends) for ends in reach.values()) * self._per_log_odds)

    def points(self, X: Any) -> pd.DataFrame:
        """A column for each axis. A blank gets the points of the value that the model assumes."""
        return (self.equation.contributions(X) - pd.Series(self._lowest, dtype=float)) * self._per_log_odds

    def points_at(self, term: Term, value: Any) -> Any:
        """The points of a level, or of numbers, on one axis."""
        part = term.coefficients[term.levels.index(value)] if term.levels else term.coefficients[0] * value
        return (part - self._lowest[term.column]) * self._per_log_odds

    def log_odds(self, total_points: Any) -> Any:
        return self._log_odds_at_zero + np.asarray(total_points, dtype=float) / self._per_log_odds

    def risk(self, total_points: Any) -> Any:
        return logistic(self.log_odds(total_points))

    def total_at(self, log_odds: Any) -> Any:
        return (log_odds - self._log_odds_at_zero) * self._per_log_odds


def _reach(term: Term) -> tuple[float, ...]:
    return term.coefficients if term.levels else tuple(term.coefficients[0] * end for end in term.span)
