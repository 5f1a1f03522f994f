"""One predictor's part in an equation: levels, a straight line or a curve."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from diabcore.data.meaning.variable import OTHER
from diabcore.errors import InputError
from diabcore.formatting import rounded_outwards
from diabcore.models.inputs import as_numbers, level_codes
from diabcore.record import Record

Point = Mapping[str, float | str]  # one patient's known values, by column
RiskDirection = int | tuple[str, str]  # +1 or −1, or a category's best level and its worst

MOST_LEVELS = 2_000
TWINS = 0.999  # r² of one measurement in two units, each rounded
_SEARCHED = 401  # values at which a curve is looked at for its turns


def rounded(values: Any, spread: float) -> Any:
    """To between a tenth and a hundredth of the spread, so that a saved number is no one patient's."""
    return np.round(values, 1 - int(np.floor(np.log10(spread)))) if spread > 0 else values


class Parameter(NamedTuple):
    """A coefficient to print, and what it multiplies: a level, the number, or the spline from a knot."""

    role: Literal["level", "slope", "bend"]
    of: str | float | None
    coefficient: float


class Term(Record):
    """A category has a coefficient for each level. A number has a slope, and a bend for each knot but the last two.

    A curve is Harrell's restricted cubic spline, as in R's `rms::rcs`, and is straight beyond its outer knots.
    Before a fit, a term has no coefficients and gives only its basis.
    """

    column: str
    levels: tuple[str, ...] = Field((), max_length=MOST_LEVELS)
    low: float | None = None  # a number's range, over which its axis is drawn
    high: float | None = None
    log_shift: float | None = None  # if given, the number enters as log(number + log_shift)
    knots: tuple[float, ...] = Field((), max_length=10)  # on the scale on which it enters
    fill: float | str | None = None  # the typical value, which stands for a blank
    coefficients: tuple[float, ...] = Field((), max_length=MOST_LEVELS)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.levels:
            whole = len(set(self.levels)) == len(self.levels) and self.fill in (None, *self.levels) and not self.knots
        else:
            whole = self.low is not None and self.high is not None and self.low < self.high
            whole = whole and not isinstance(self.fill, str) and len(self.knots) not in (1, 2)
            whole = whole and all(a < b for a, b in pairwise(self.knots))
            whole = whole and (self.log_shift is None or self.span[0] + self.log_shift > 0)
        if not whole or len(self.coefficients) not in (0, self.size):
            raise InputError(f"The equation's term for {self.column} is incomplete.")
        return self

    @classmethod
    def learn(cls, column: pd.Series) -> Self | None:
        """Levels or a straight line, with the commonest level or the median as its fill. None if nothing varies."""
        if column.dtype == "category":
            codes, every = column.array.codes, column.array.categories.tolist()
            counts = np.bincount(codes[codes >= 0])
            levels = tuple(every[code] for code in np.flatnonzero(counts))
            if len(levels) < 2:
                return None
            if len(levels) > MOST_LEVELS:
                raise InputError(f"{column.name} has {len(levels):,} levels, and a model takes up to {MOST_LEVELS:,}.")
            return cls(column=column.name, levels=levels, fill=every[counts.argmax()])
        values = column.to_numpy()
        values = values[~np.isnan(values)]
        if not len(values) or np.ptp(values) <= 1e-12 * abs(values[0]):
            return None
        low, high = rounded_outwards(values.min(), values.max())
        return cls(column=column.name, fill=np.median(values), low=low, high=high)

    @property
    def size(self) -> int:
        """The number of columns in its basis."""
        return len(self.levels) or max(len(self.knots) - 1, 1)

    @property
    def span(self) -> tuple[float, float]:
        return self.low or 0.0, self.high or 0.0

    @property
    def is_straight(self) -> bool:
        return not (self.levels or self.knots) and self.log_shift is None

    def is_given(self, patient: Point) -> bool:
        value = patient.get(self.column)
        return value is not None and (not self.levels or value in self.levels or OTHER in self.levels)

    def read(self, frame: pd.DataFrame) -> np.ndarray:
        """Its column as codes: numbers, or positions in `levels`. NaN for whatever is not `is_given`."""
        if not self.levels:
            return as_numbers(frame[self.column])
        other = self.levels.index(OTHER) if OTHER in self.levels else -1
        positions = level_codes(frame[self.column], self.levels, unknown=other)
        return np.where(positions < 0, np.nan, positions)

    def code(self, value: Any) -> Any:
        """The code of a level, or of one or many numbers. A level that was too rare in its cohort is "Other"."""
        return self.levels.index(value if value in self.levels else OTHER) if self.levels else value

    def filled(self, codes: np.ndarray) -> np.ndarray:
        return codes if self.fill is None else np.where(np.isnan(codes), self.code(self.fill), codes)

    def scaled(self, numbers: Any) -> Any:
        """Numbers on the scale on which they enter. A logarithm stops falling at half its lowest argument."""
        if self.log_shift is None:
            return numbers
        return np.log(np.maximum(numbers + self.log_shift, (self.span[0] + self.log_shift) / 2))

    def unscaled(self, scaled: Any) -> Any:
        return scaled if self.log_shift is None else np.exp(scaled) - self.log_shift

    def basis(self, codes: np.ndarray) -> np.ndarray:
        """A row for each of its coefficients, and a column for each code."""
        if self.levels:
            return np.where(np.isnan(codes), np.nan, codes == np.arange(self.size)[:, None])
        numbers = self.scaled(np.asarray(codes, float))
        if not self.knots:
            return numbers[None]
        knots = np.array(self.knots)[:, None]
        beyond = np.maximum(numbers - knots, 0) / (knots[-1] - knots[0]) ** (2 / 3)
        cubes = beyond * beyond * beyond
        last, before = knots[-1] - knots[:-2], knots[-2] - knots[:-2]
        return np.vstack([numbers, cubes[:-2] - (last * cubes[-2] - before * cubes[-1]) / (knots[-1] - knots[-2])])

    def contribution(self, codes: np.ndarray) -> np.ndarray:
        """Its part of each patient's score; NaN for NaN."""
        if self.levels:
            return np.array([*self.coefficients, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]
        return np.array(self.coefficients) @ self.basis(codes)

    def at(self, value: Any) -> Any:
        """The contribution of a level, of a number, or of an array of numbers."""
        parts = self.contribution(np.atleast_1d(np.asarray(self.code(value), float)))
        return parts if np.ndim(value) else float(parts[0])

    def arms(self, ends: tuple[float, float] | None = None) -> list[tuple[float, float]]:
        """A number's range, by default its span, cut into the stretches on which it only rises or only falls."""
        low, high = ends or self.span
        if not self.knots or low == high:
            return [(low, high)]
        shift = self.log_shift
        if shift is None or low + shift <= 0:
            values = np.linspace(low, high, _SEARCHED)
        else:
            values = np.geomspace(low + shift, high + shift, _SEARCHED) - shift
        turns = values[1:-1][np.diff(np.diff(self.at(values)) > 0)]
        return list(pairwise([low, *turns.tolist(), high]))

    def extremes(self, ends: tuple[float, float] | None = None) -> tuple[float, float]:
        """Its least and greatest contribution: over its levels, or over a range of numbers."""
        parts = self.coefficients if self.levels else self.at(np.array(self.arms(ends)).ravel())
        return float(min(parts)), float(max(parts))

    def direction(self, start: float | str, end: float | str) -> int:
        """+1 if the risk is higher at `end` than at `start`, −1 if it is lower, and otherwise 0."""
        return int(np.sign(self.at(end) - self.at(start)))

    def parameters(self) -> list[Parameter]:
        if self.levels:
            return [Parameter("level", *pair) for pair in zip(self.levels, self.coefficients, strict=True)]
        slope, *bends = self.coefficients
        bent = (Parameter("bend", knot, bend) for knot, bend in zip(self.knots[:-2], bends, strict=True))
        return [Parameter("slope", None, slope), *bent]


def too_many_parameters(terms: Sequence[Term], patients: int) -> InputError:
    widest = max(terms, key=lambda term: len(term.levels))
    hint = f", such as {widest.column} with {len(widest.levels):,} levels" if widest.levels else ""
    return InputError(
        f"{sum(term.size for term in terms):,} numbers and levels are too many for this model with {patients:,} "
        "patients.",
        f"Leave out some predictors{hint}.",
    )
