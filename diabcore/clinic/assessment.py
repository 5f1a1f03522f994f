"""One patient's risk under one target's model."""

from collections.abc import Mapping
from dataclasses import dataclass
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
    estimate: Estimate
    assumed: tuple[Term, ...]
    could_be: tuple[float, float] | None  # over any ranges, and any blanks that the interval does not allow for


def point_of(values: Values) -> dict[str, float | str]:
    return {column: midpoint(value) for column, value in values.items()}


def row_of(values: Values, columns: list[str]) -> pd.DataFrame:
    point = point_of(values)
    return pd.DataFrame({column: [point.get(column, float("nan"))] for column in columns}, index=[0])


def risk_of(model: TargetModel, values: Values) -> Risk | None:
    """None while every value would have to be assumed, which is nobody's risk, or where `why_no_risk` has a reason."""
    terms, point = model.equation.terms, point_of(values)
    assumed = tuple(term for term in terms if not term.is_given(point))
    if not values or (terms and len(assumed) == len(terms)):
        return None
    if any(term.fill is None for term in assumed) or any(outside_strict_ranges(model, point).values()):
        return None
    could_be = _could_be(model, values, assumed)
    return Risk(model.equation.predict_one(point, model.at.horizon), assumed, could_be)


def _could_be(model: TargetModel, values: Values, assumed: tuple[Term, ...]) -> tuple[float, float] | None:
    equation = model.equation
    ends = {term.column: value for term in equation.terms if isinstance(value := values.get(term.column), tuple)}
    reach = {column: equation.term(column).extremes(value) for column, value in ends.items()}
    for term in () if equation.allows_for_blanks else assumed:
        spread = model.whole.spreads.get(term.column)
        reach[term.column] = term.extremes(spread.quantiles[1:3] if spread and spread.quantiles else None)
    if not reach:
        return None
    rest = sum(part for column, part in equation.contributions_of(point_of(values)).items() if column not in reach)
    scores = equation.intercept + rest + np.sum(list(reach.values()), axis=0)
    least, most = equation.risk_of_score(scores, model.at.horizon).tolist()
    return (least, most) if least < most else None


def cohort_range(model: TargetModel, column: str) -> tuple[float, float] | None:
    """The numbers within which the model is not extrapolating."""
    return _range_of(model, column) if column in model.columns else None


def _range_of(model: TargetModel, column: str) -> tuple[float, float] | None:
    spread = model.whole.spreads.get(column)
    if spread and spread.quantiles:
        return spread.quantiles[0], spread.quantiles[-1]
    return next((term.span for term in model.equation.terms if term.column == column and not term.levels), None)


def extrapolated(model: TargetModel, values: Values) -> dict[str, tuple[float, float]]:
    """The cohort's range, for each value outside it."""
    numbers = {column: value for column, value in point_of(values).items() if not isinstance(value, str)}
    ranges = {column: _range_of(model, column) for column in model.columns if column in numbers}
    return {column: ends for column, ends in ranges.items() if ends and not ends[0] <= numbers[column] <= ends[1]}


def falling_with_time(risks: Mapping[Target, Risk | None]) -> list[str]:
    """The outcomes for which a later horizon's model gives this patient less risk than an earlier one's."""
    known = sorted((target.outcome, target.horizon or 0, risk.estimate.value) for target, risk in risks.items() if risk)
    return list(dict.fromkeys(a[0] for a, b in pairwise(known) if a[0] == b[0] and b[2] < a[2] - 0.005))
