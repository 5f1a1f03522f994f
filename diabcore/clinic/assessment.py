"""One patient's risk under one target's model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from diabcore.clinic.checks import outside_strict_ranges
from diabcore.clinic.measure import Value, midpoint
from diabcore.clinic.model_file import TargetModel
from diabcore.data.cohort.settings import Target
from diabcore.estimate import Estimate
from diabcore.models.terms import Term

Values = Mapping[str, Value]  # what is known of a patient, by column


@dataclass(frozen=True)
class Risk:
    """With all that is to be said of it, on the screen or on paper."""

    model: TargetModel
    values: Values
    estimate: Estimate
    blanks: tuple[Term, ...]

    @property
    def assumed(self) -> dict[str, float | str]:
        """What stands for each blank."""
        assumed = self.model.equation.assumed(point_of(self.values)) if self.blanks else {}
        return {column: value for column, value in assumed.items() if value is not None}

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The equation's values that were typed as a range, and count as its middle."""
        columns = self.model.equation.columns
        return {column: value for column in columns if isinstance(value := self.values.get(column), tuple)}

    @property
    def extrapolated(self) -> dict[str, tuple[float, float]]:
        """The cohort's range, for each value outside it."""
        numbers = {column: value for column, value in point_of(self.values).items() if not isinstance(value, str)}
        known = (*self.model.columns, *self.model.whole.spreads)
        ranges = {column: _range_of(self.model, column) for column in known if column in numbers}
        return {column: ends for column, ends in ranges.items() if ends and not ends[0] <= numbers[column] <= ends[1]}

    @cached_property
    def could_be(self) -> tuple[float, float] | None:
        """Over any ranges, and any blanks that the interval does not allow for."""
        model, equation = self.model, self.model.equation
        reach = {column: equation.term(column).extremes(ends) for column, ends in self.ranges.items()}
        for term in () if equation.allows_for_blanks else self.blanks:
            reach[term.column] = term.extremes(model.usual_range(term))
        if not reach:
            return None
        parts = equation.contributions_of(point_of(self.values))
        rest = equation.intercept + sum(part for column, part in parts.items() if column not in reach)
        least, most = equation.risk_of_score(rest + np.sum(list(reach.values()), axis=0), model.at.horizon).tolist()
        return (least, most) if least < most else None


def point_of(values: Values) -> dict[str, float | str]:
    return {column: midpoint(value) for column, value in values.items()}


def row_of(values: Values, columns: list[str]) -> pd.DataFrame:
    point = point_of(values)
    return pd.DataFrame({column: [point.get(column, float("nan"))] for column in columns}, index=[0])


def risk_of(model: TargetModel, values: Values) -> Risk | None:
    """None while every value would have to be assumed, which is nobody's risk, or where `why_no_risk` has a reason."""
    terms, point = model.equation.terms, point_of(values)
    blanks = tuple(term for term in terms if not term.is_given(point))
    if not values or (terms and len(blanks) == len(terms)):
        return None
    if any(term.fill is None for term in blanks) or any(outside_strict_ranges(model, point).values()):
        return None
    return Risk(model, values, model.equation.predict_one(point, model.at.horizon), blanks)


def cohort_range(model: TargetModel, column: str) -> tuple[float, float] | None:
    """The numbers within which the model is not extrapolating."""
    return _range_of(model, column) if column in model.columns else None


def _range_of(model: TargetModel, column: str) -> tuple[float, float] | None:
    spread = model.whole.spreads.get(column)
    if spread and spread.quantiles:
        return spread.quantiles[0], spread.quantiles[-1]
    return next((term.span for term in model.equation.terms if term.column == column and not term.levels), None)


def falling_with_time(risks: Mapping[Target, Risk | None]) -> list[str]:
    """The outcomes for which a later horizon's model gives this patient less risk than an earlier one's."""
    known = sorted((target.outcome, target.horizon or 0, risk.estimate.value) for target, risk in risks.items() if risk)
    return list(dict.fromkeys(a[0] for a, b in pairwise(known) if a[0] == b[0] and b[2] < a[2] - 0.005))
