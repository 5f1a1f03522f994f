"""A fitted logistic model as plain numbers, in the predictors' own units."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from diabcore.errors import InputError
from diabcore.estimate import Z95
from diabcore.models.inputs import as_frame, as_numbers, level_codes
from diabcore.record import Record

_ROWS_AT_ONCE = 50_000


def logistic(log_odds: Any) -> Any:
    return np.exp(-np.logaddexp(0, -log_odds))


class Predictor(Record):
    """A column as it was in training."""

    column: str
    levels: tuple[str, ...] = ()  # none for a number; the first is the reference
    fill: float | str  # the median, or the commonest level
    low: float | None = None
    high: float | None = None

    def assumed(self, frame: pd.DataFrame) -> np.ndarray:
        """Where `fill` stands in: for a blank, or for a level not met in training."""
        column = frame[self.column]
        return level_codes(column, self.levels) < 0 if self.levels else np.isnan(as_numbers(column))

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        """Numbers, or positions in `levels`, filled."""
        if self.levels:
            codes = level_codes(frame[self.column], self.levels)
            return np.where(codes < 0, self.levels.index(str(self.fill)), codes)
        numbers = as_numbers(frame[self.column])
        return np.where(np.isnan(numbers), float(self.fill), numbers)


class Term(Predictor):
    coefficients: tuple[float, ...]  # one slope, or one for each level with 0 for the reference

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        numeric = isinstance(self.fill, float) and self.low is not None and self.high is not None
        described = self.fill in self.levels if self.levels else numeric
        distinct = len(set(self.levels)) == len(self.levels)
        if not (described and distinct and len(self.coefficients) == max(len(self.levels), 1)):
            raise InputError(f"The equation's term for {self.column} is incomplete.")
        return self

    def contribution(self, frame: pd.DataFrame) -> np.ndarray:
        values = self.values(frame)
        return np.array(self.coefficients)[values] if self.levels else self.coefficients[0] * values


class Equation(Record):
    intercept: float
    terms: tuple[Term, ...]
    covariance: tuple[tuple[float, ...], ...]  # of the intercept, then every coefficient of every term
    selection_variance: float = Field(0.0, ge=0)  # added to each log-odds' variance, for the terms dropped

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        size = 1 + sum(len(term.coefficients) for term in self.terms)
        if {len(self.covariance), *map(len, self.covariance)} != {size}:
            raise InputError("The equation's covariance does not match its terms.")
        if len(set(self.columns)) < len(self.terms):
            raise InputError("The equation has two terms for one predictor.")
        return self

    @property
    def columns(self) -> list[str]:
        return [term.column for term in self.terms]

    def contributions(self, X: Any) -> pd.DataFrame:
        """Each term's part of the log-odds, which are the intercept plus a row's sum."""
        frame = as_frame(X, self.columns)
        return pd.DataFrame({term.column: term.contribution(frame) for term in self.terms}, frame.index)

    def log_odds(self, X: Any) -> np.ndarray:
        frame = as_frame(X, self.columns)
        return sum((term.contribution(frame) for term in self.terms), np.full(len(frame), self.intercept))

    def predict(self, X: Any, method: Literal["selection", "wald"] = "selection") -> pd.DataFrame:
        """`risk` with its 95% interval. "wald" treats the selected terms as if they had been fixed ahead."""
        if method not in ("selection", "wald"):
            raise InputError('The interval\'s method must be "selection" or "wald".')
        frame = as_frame(X, self.columns)
        variance = np.full(len(frame), self.selection_variance if method == "selection" else 0.0)
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            variance[rows] += self._variance(frame.iloc[rows])
        centre, half = self.log_odds(frame), Z95 * np.sqrt(variance.clip(0))
        ends = {"risk": centre, "low": centre - half, "high": centre + half}
        return pd.DataFrame({name: logistic(end) for name, end in ends.items()}, frame.index)

    def _variance(self, frame: pd.DataFrame) -> np.ndarray:
        parts = [np.ones(len(frame))]
        for term in self.terms:
            values = term.values(frame)
            parts.append(np.eye(len(term.levels))[values] if term.levels else values)
        design = np.column_stack(parts)
        return np.einsum("ij,ij->i", design @ np.array(self.covariance), design)
