"""The one saved risk model: terms, and a link from their sum to a risk at each horizon."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from diabcore.errors import InputError
from diabcore.estimate import Z95, Estimate
from diabcore.formatting import exact, listing
from diabcore.models.blanks import Blanks
from diabcore.models.inputs import as_frame
from diabcore.models.terms import Point, Term
from diabcore.record import Record

IntervalMethod = Literal["selection", "wald"]

_CELLS_AT_ONCE = 2_000_000


def logistic(log_odds: Any) -> Any:
    with np.errstate(invalid="ignore"):  # a blank stays blank
        return np.exp(-np.logaddexp(0, -log_odds))


class Baseline(Record):
    """The cumulative hazard of a patient whose score is 0. The risk is 1 − exp(−hazard · exp(score))."""

    horizon: float = Field(gt=0)
    hazard: float = Field(gt=0)
    variance: float = Field(0.0, ge=0)  # of its logarithm
    covariance: tuple[float, ...] = ()  # of its logarithm with the intercept and each coefficient, if known

    def added_variance(self, basis: np.ndarray) -> Any:
        return self.variance + (2 * np.dot(self.covariance, basis) if self.covariance else 0)


class RiskModel(Record):
    """A patient's score is the intercept plus the terms' contributions.

    With no baselines the score is the log-odds, whatever the horizon. With them it is a log hazard ratio, and the
    model has a risk at their horizons alone.
    """

    intercept: float = 0.0
    terms: tuple[Term, ...] = Field(max_length=2_000)
    baselines: tuple[Baseline, ...] = Field((), max_length=200)
    covariance: tuple[tuple[float, ...], ...] | None = None  # of the intercept, then each term's coefficients
    selection_variance: float = Field(0.0, ge=0)  # added to each score's variance, for the terms dropped
    blanks: Blanks | None = None  # without them, a term's fill stands for a blank

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        size = 1 + sum(term.size for term in self.terms)
        if not all(term.coefficients for term in self.terms):
            raise InputError("A term of the equation has no coefficients.")
        if self.covariance is not None and {len(self.covariance), *map(len, self.covariance)} != {size}:
            raise InputError("The equation's covariance does not match its terms.")
        if not all(len(baseline.covariance) in (0, size) for baseline in self.baselines):
            raise InputError("A baseline's covariance does not match the equation's terms.")
        if self.blanks and len(self.blanks.mean) != sum(len(term.levels) or 1 for term in self.terms):
            raise InputError("The equation's means for blanks do not match its terms.")
        if len(set(self.columns)) < len(self.terms):
            raise InputError("The equation has two terms for one predictor.")
        if not all(a.horizon < b.horizon and a.hazard <= b.hazard for a, b in pairwise(self.baselines)):
            raise InputError("The equation's baselines must be in order of time, and their hazard cannot fall.")
        return self

    @property
    def columns(self) -> list[str]:
        return [term.column for term in self.terms]

    @property
    def allows_for_blanks(self) -> bool:
        """Whether a blank is judged from the other values, and widens the interval."""
        return self.blanks is not None

    def term(self, column: str) -> Term:
        return self.terms[self.columns.index(column)]

    def risk_of_score(self, score: Any, horizon: float | None = None) -> Any:
        if not self.baselines:
            return logistic(score)
        return -np.expm1(-self._baseline(horizon).hazard * np.exp(np.minimum(score, 600)))

    def score_of_risk(self, risk: Any, horizon: float | None = None) -> Any:
        if not self.baselines:
            return np.log(risk) - np.log1p(-risk)
        return np.log(-np.log1p(-risk) / self._baseline(horizon).hazard)

    def contributions(self, X: Any) -> pd.DataFrame:
        """Each term's part of the score, with a blank as the model assumes it."""
        frame = as_frame(X, self.columns)
        return pd.DataFrame(self._contributions(self._read(frame)).T, frame.index, self.columns)

    def score(self, X: Any) -> np.ndarray:
        return self.intercept + self._contributions(self._read(as_frame(X, self.columns))).sum(axis=0)

    def risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        return self.risk_of_score(self.score(X), horizon)

    def predict(self, X: Any, horizon: float | None = None, method: IntervalMethod = "selection") -> pd.DataFrame:
        """`risk`, `low` and `high`. "wald" treats the selected terms as if they had been fixed ahead.

        The interval is blank with no covariance, and so is the risk of a patient who lacks a term with no fill.
        """
        if method not in ("selection", "wald"):
            raise InputError('The interval\'s method must be "selection" or "wald".')
        frame = as_frame(X, self.columns)
        codes, ends = self._read(frame), np.empty((len(frame), 3))
        for patients in self._batches(len(frame)):
            ends[patients] = self._intervals(codes[:, patients], [horizon], method)[0]
        return pd.DataFrame(ends, frame.index, ["risk", "low", "high"])

    def predict_one(self, patient: Point, horizon: float | None = None) -> Estimate:
        """As `predict`, without the cost of a table."""
        return Estimate(*self._intervals(self._codes(patient), [horizon], "selection")[0][0].tolist())

    def over_time(self, patient: Point) -> dict[float, Estimate]:
        """As `predict_one`, at every baseline's horizon."""
        horizons = [baseline.horizon for baseline in self.baselines]
        found = self._intervals(self._codes(patient), horizons, "selection")
        return {horizon: Estimate(*ends[0].tolist()) for horizon, ends in zip(horizons, found, strict=True)}

    def contributions_of(self, patient: Point) -> dict[str, float]:
        """As `contributions`, for one patient."""
        return dict(zip(self.columns, self._contributions(self._codes(patient))[:, 0].tolist(), strict=True))

    def assumed(self, patient: Point) -> dict[str, float | str | None]:
        """For each term that the patient lacks, the value to show in its place; None if the model has none.

        With `blanks`, a category's contribution is the mean over its levels' chances, and this is the likeliest level.
        """
        if not self.blanks:
            return {term.column: term.fill for term in self.terms if not term.is_given(patient)}
        pairs = zip(self.terms, self.blanks.expected(self.terms, self._codes(patient)), strict=True)
        return {
            term.column: term.levels[value.argmax()] if term.levels else value.item()
            for term, value in pairs
            if value.size
        }

    def effect(self, column: str, values: Any, reference: float | str) -> tuple[np.ndarray, np.ndarray]:
        """The log odds or hazard ratio of each value against the reference, and its standard error."""
        term, start = self.term(column), 1 + sum(each.size for each in self.terms[: self.columns.index(column)])
        basis = term.basis(np.array([term.code(value) for value in (reference, *values)], float))
        contrast = basis[:, 1:] - basis[:, :1]
        difference = np.array(term.coefficients) @ contrast
        if self.covariance is None:
            return difference, np.full(len(difference), np.nan)
        own = np.array([row[start : start + term.size] for row in self.covariance[start : start + term.size]])
        return difference, np.sqrt(np.sum(contrast * (own @ contrast), axis=0).clip(0))

    def _baseline(self, horizon: float | None) -> Baseline:
        for baseline in self.baselines:
            if baseline.horizon == horizon or (horizon is None and len(self.baselines) == 1):
                return baseline
        raise InputError(f"`horizon` must be {listing((exact(each.horizon) for each in self.baselines), 'or')}.")

    def _coefficients(self) -> np.ndarray:
        return np.array([self.intercept, *(each for term in self.terms for each in term.coefficients)])

    def _codes(self, patient: Point) -> np.ndarray:
        codes = [term.code(patient[term.column]) if term.is_given(patient) else np.nan for term in self.terms]
        return np.array(codes, float)[:, None]

    def _read(self, frame: pd.DataFrame) -> np.ndarray:
        return np.array([term.read(frame) for term in self.terms]).reshape(len(self.terms), len(frame))

    def _batches(self, patients: int) -> Iterator[slice]:
        width = _CELLS_AT_ONCE // (1 + sum(term.size for term in self.terms))
        return (slice(start, start + width) for start in range(0, patients, width))

    def _bases(self, codes: np.ndarray) -> Iterable[np.ndarray]:
        if self.blanks and np.isnan(codes).any():
            return self.blanks.bases(self.terms, codes)
        return (term.basis(term.filled(own)) for term, own in zip(self.terms, codes, strict=True))

    def _contributions(self, codes: np.ndarray) -> np.ndarray:
        parts = np.empty(codes.shape)
        for patients in self._batches(codes.shape[1]):
            for at, basis in enumerate(self._bases(codes[:, patients])):
                parts[at, patients] = np.dot(self.terms[at].coefficients, basis)
        return parts

    def _intervals(
        self, codes: np.ndarray, horizons: Sequence[float | None], method: IntervalMethod
    ) -> list[np.ndarray]:
        """For each horizon, a row for each patient: the risk and the two ends."""
        basis = np.vstack([np.ones(codes.shape[1]), *self._bases(codes)])
        score, variance = self._coefficients() @ basis, np.full(codes.shape[1], np.nan)
        if self.covariance is not None:
            variance = np.einsum("ij,ij->j", np.array(self.covariance) @ basis, basis)
            variance += self.selection_variance if method == "selection" else 0
            if self.blanks and np.isnan(codes).any():
                variance += self.blanks.variance(self.terms, codes)
        found = []
        for horizon in horizons:
            added = self._baseline(horizon).added_variance(basis) if self.baselines else 0
            half = Z95 * np.sqrt((variance + added).clip(0))
            found.append(self.risk_of_score(np.array([score, score - half, score + half]).T, horizon))
        return found
