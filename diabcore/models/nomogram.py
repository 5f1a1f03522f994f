"""A risk model rescaled to points."""

from typing import Any

import numpy as np
import pandas as pd

from diabcore.errors import InputError
from diabcore.models.risk import RiskModel
from diabcore.models.terms import Point, Term


class Nomogram:
    """Each term's lowest contribution over its range is 0 points, and the widest term spans 100.

    Nothing is rounded, so `risk` of a row's total points is the model's risk. A value beyond the range can give
    fewer than 0 points, or more than 100.

    Parameters
    ----------
    model : a fitted `AdditiveModel` or `StepwiseLogistic`, or a saved risk model.

    Examples
    --------
    >>> import diabcore as dc, pandas as pd
    >>> X, y = pd.DataFrame({"hba1c": [6, 7, 8, 9, 10, 11]}), [0, 0, 1, 0, 1, 1]
    >>> nomogram = dc.Nomogram(dc.StepwiseLogistic(select=False).fit(X, y))
    >>> nomogram.points(X)["hba1c"].round().tolist()
    [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]
    >>> round(float(nomogram.risk(50)), 3)
    0.5
    """

    def __init__(self, model: Any) -> None:
        equation = getattr(model, "sum_of_terms_", None) or getattr(model, "equation_", model)
        if not isinstance(equation, RiskModel):
            raise InputError("A nomogram needs a regression model that has been fitted.")
        self.equation = equation
        self._equation_at = getattr(model, "equation_at", None)  # a fitted model has a baseline at every horizon
        reach = {term.column: term.extremes() for term in equation.terms}
        widths = [most - least for least, most in reach.values()]
        self._lowest = {column: least for column, (least, _) in reach.items()}
        self._score_at_zero = equation.intercept + sum(self._lowest.values())
        self._per_score = 100 / (max(widths, default=0) or 1)
        self.most_points = sum(widths) * self._per_score

    def points(self, X: Any) -> pd.DataFrame:
        """A column for each axis. A blank gets the points that the model assumes for it."""
        return (self.equation.contributions(X) - pd.Series(self._lowest, dtype=float)) * self._per_score

    def points_of(self, patient: Point) -> dict[str, float]:
        """As `points`, for one patient."""
        parts = self.equation.contributions_of(patient)
        return {column: (part - self._lowest[column]) * self._per_score for column, part in parts.items()}

    def points_at(self, term: Term, value: Any) -> Any:
        """The points of a level, or of numbers, on one axis."""
        return (term.at(value) - self._lowest[term.column]) * self._per_score

    def score(self, total_points: Any) -> Any:
        """The log-odds, or for a timed model the log hazard ratio."""
        return self._score_at_zero + np.asarray(total_points, dtype=float) / self._per_score

    def risk(self, total_points: Any, horizon: float | None = None) -> Any:
        return self._at(horizon).risk_of_score(self.score(total_points), horizon)

    def total_at(self, score: Any) -> Any:
        return (score - self._score_at_zero) * self._per_score

    def total_for(self, risk: Any, horizon: float | None = None) -> Any:
        return self.total_at(self._at(horizon).score_of_risk(risk, horizon))

    def _at(self, horizon: float | None) -> RiskModel:
        return self._equation_at([horizon]) if self._equation_at else self.equation
