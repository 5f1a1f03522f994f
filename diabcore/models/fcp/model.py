"""Scoring by Fuzzy Composite Programming. A trapezoid is four corners: LLLI, LMLI, HMLI and HLLI."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from diabcore.errors import InputError
from diabcore.models.fcp.spec import Group, Indicator, Member
from diabcore.models.inputs import as_frame, as_numbers, level_codes
from diabcore.record import Record

Trapezoid = tuple[float, float, float, float]
Scores = Callable[[Indicator], np.ndarray]

_ROWS_AT_ONCE = 20_000  # so that the corners stay in the processor's cache


@dataclass(frozen=True)
class FcpAssessment:
    index: float
    trapezoid: Trapezoid
    percentile: float | None  # 0 to 100: how much of the cohort scores lower
    shares: dict[str, float]  # of the index, by column; they sum to 1, or to 0 if the index is 0
    assumed: tuple[str, ...]  # columns that were blank, or held a level that the model does not know
    groups: dict[str, Trapezoid]


class FcpModel(Record):
    """A hierarchy, and what it learned from a cohort, if it had one. A larger index means more risk."""

    spec: Group
    if_missing: dict[str, Trapezoid] = {}  # noqa: RUF012 (pydantic copies it)
    index_quantiles: tuple[float, ...] = ()  # evenly spaced

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(list(values) != sorted(values) for values in (*self.if_missing.values(), self.index_quantiles)):
            raise InputError("The percentiles of the FCP model are out of order.")
        return self

    @property
    def used(self) -> list[Indicator]:
        return self.spec.weighted()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(indicator.column for indicator in self.used)

    def scores(self, indicator: Indicator, X: pd.DataFrame) -> np.ndarray:
        """One indicator's normalised trapezoids, as corners by patients."""
        return self._normalised(indicator, values_of(indicator, X[indicator.column])[None])

    def trapezoids(self, X: pd.DataFrame) -> np.ndarray:
        """The composite trapezoids, as corners by patients."""
        frame = as_frame(X, self.columns)
        return _combine(self.spec, lambda indicator: self.scores(indicator, frame))

    def index(self, X: pd.DataFrame) -> np.ndarray:
        frame = as_frame(X, self.columns)
        parts = (frame.iloc[start : start + _ROWS_AT_ONCE] for start in range(0, len(frame) or 1, _ROWS_AT_ONCE))
        return np.concatenate([rank_index(self.trapezoids(part)) for part in parts])

    def assess(self, values: Mapping[str, Any]) -> FcpAssessment:
        """One patient. A value is a number, a (low, high) range, four corners, a level, or None."""
        corners = {each.column: _corners(each, values.get(each.column)) for each in self.used}

        def scores(indicator: Indicator) -> np.ndarray:
            return self._normalised(indicator, corners[indicator.column][:, None])[:, 0]

        whole = _combine(self.spec, scores)
        index = float(rank_index(whole))
        parts = _parts(self.spec, scores, whole)
        groups = [self.spec, *(each for _, each, weight in self.spec.walk() if isinstance(each, Group) and weight)]
        return FcpAssessment(
            index=index,
            trapezoid=tuple(whole.tolist()),
            percentile=self._percentile(index),
            shares={column: float(part.sum() / (whole.sum() or 1)) for column, part in parts.items()},
            assumed=tuple(column for column, each in corners.items() if np.isnan(each[0])),
            groups={group.name: tuple(_combine(group, scores).tolist()) for group in groups},
        )

    def _normalised(self, indicator: Indicator, corners: np.ndarray) -> np.ndarray:
        """`corners` has four rows, or one for exact values."""
        best, worst = indicator.ends
        unknown = self.if_missing.get(indicator.column, sorted((best, best, worst, worst)))
        scaled = corners + indicator.error * np.array([[-1.0], [0], [0], [1]])
        scaled[:, np.flatnonzero(np.isnan(corners[0]))] = np.array(unknown)[:, None]
        scaled -= best
        scaled /= worst - best
        return np.clip(scaled, 0, 1, out=scaled)[:: 1 if worst > best else -1]

    def _percentile(self, index: float) -> float | None:
        if not self.index_quantiles:
            return None
        # Ties count as half, whatever the last bit of the arithmetic.
        return float(50 + 50 * np.sign(np.round(index - np.array(self.index_quantiles), 12)).mean())


def rank_index(trapezoids: np.ndarray) -> np.ndarray:
    """Chen's (1985) total utility, with the minimising and maximising sets fixed at 0 and 1."""
    a, b, c, d = trapezoids
    return (d / (1 + d - c) + b / (1 + b - a)) / 2


def values_of(indicator: Indicator, column: pd.Series) -> np.ndarray:
    """An indicator's column as numbers: NaN for a blank, or for a level that it does not know."""
    if indicator.levels:
        return np.array([*indicator.levels.values(), np.nan])[level_codes(column, list(indicator.levels))]
    return as_numbers(column)


def _corners(indicator: Indicator, value: Any) -> np.ndarray:
    given = list(value) if isinstance(value, tuple | list) else [value]
    corners = values_of(indicator, pd.Series(given, name=indicator.column, dtype=object))
    if np.isinf(corners).any():
        raise InputError(f"“{indicator.column}” cannot be infinite.")
    if len(given) not in (1, 2, 4) or not np.all(np.diff(corners) >= 0):
        raise InputError(f"A range of “{indicator.column}” needs both of its ends, the lower one first.")
    return np.repeat(corners, 4 // len(given))


def _combine(member: Member, scores: Scores) -> np.ndarray:
    """The weighted power mean, corner by corner."""
    if isinstance(member, Indicator):
        return scores(member)
    total = sum(weight * _combine(child, scores) ** member.p for child, weight in member.members() if weight)
    return np.minimum(total, 1) ** (1 / member.p)


def _parts(member: Member, scores: Scores, amount: np.ndarray) -> dict[str, np.ndarray]:
    """Divide `amount` among the indicators: in each group, in proportion to the terms of its power mean."""
    if isinstance(member, Indicator):
        return {member.column: amount}
    terms = [(child, w * _combine(child, scores) ** member.p) for child, w in member.members() if w]
    total = np.sum([term for _, term in terms], axis=0)
    parts: dict[str, np.ndarray] = {}
    for child, term in terms:
        parts |= _parts(child, scores, amount * term / np.where(total > 0, total, 1))
    return parts
