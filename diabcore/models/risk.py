"""A fitted logistic model as plain numbers, in the predictors' own units."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from diabcore.errors import InputError
from diabcore.estimate import Z95, Estimate
from diabcore.models.inputs import as_frame, as_numbers, level_codes
from diabcore.record import Record

Point = Mapping[str, float | str]  # one patient's known values, by column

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

    @property
    def span(self) -> tuple[float, float]:
        """A number's range in training."""
        return self.low or 0.0, self.high or 0.0

    def is_given(self, patient: Point) -> bool:
        value = patient.get(self.column)
        return value in self.levels if self.levels else value is not None

    def value_for(self, patient: Point) -> Any:
        """The patient's value; or `fill`, for a blank or a level not met in training."""
        return patient[self.column] if self.is_given(patient) else self.fill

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
        values = [term.values(frame) for term in self.terms]
        ends = np.empty((len(frame), 3))
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            ends[rows] = self._interval([each[rows] for each in values], len(ends[rows]), method)
        return pd.DataFrame(ends, frame.index, ["risk", "low", "high"])

    def predict_one(self, patient: Point) -> Estimate:
        """As `predict`, without the cost of a table."""
        taken = ((term, term.value_for(patient)) for term in self.terms)
        values = [np.array([term.levels.index(value) if term.levels else value]) for term, value in taken]
        return Estimate(*self._interval(values, 1, "selection")[0].tolist())

    def _interval(self, values: list[np.ndarray], rows: int, method: str) -> np.ndarray:
        parts = (np.eye(len(t.levels))[v] if t.levels else v for t, v in zip(self.terms, values, strict=True))
        design = np.column_stack([np.ones(rows), *parts])
        centre = design @ [self.intercept, *(each for term in self.terms for each in term.coefficients)]
        variance = np.einsum("ij,ij->i", design @ np.array(self.covariance), design)
        half = Z95 * np.sqrt((variance + self.selection_variance * (method == "selection")).clip(0))
        return logistic(np.column_stack([centre, centre - half, centre + half]))
