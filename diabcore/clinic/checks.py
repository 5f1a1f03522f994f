"""The one set of checks on patients' values, for the form and for a scored file alike.

Each takes a table's columns or one patient's values, in the variables' own units.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diabcore.clinic.measure import Measure, Value, midpoint
from diabcore.clinic.model_file import TargetModel
from diabcore.data.meaning.related import BODY_SIZE, KIDNEY, Columns, columns_by_concept, implied
from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts
from diabcore.formatting import listing

BMI_TOLERANCE = 0.05
NEVER_MORE_THAN = (("duration", "age"), ("dbp", "sbp"))
_ROUNDING = 1e-9  # a change of unit must not push a value over a limit that it sits on

# What a check or a worked-out value may need, whether or not a model uses it.
CHECKED_CONCEPTS = ("sex", *BODY_SIZE, *KIDNEY, *(key for pair in NEVER_MORE_THAN for key in pair))


class Fault(NamedTuple):
    column: str
    text: str  # a sentence without its full stop, which quotes no patient's value
    rows: Any  # whether each patient has it


def contradictions(columns: Columns, variables: Variables) -> Iterator[Fault]:
    """Values that are each possible, but not in one patient."""
    held = {key: name for key, name in columns_by_concept(variables, variables).items() if name in columns}

    def in_base_unit(key: str) -> np.ndarray:
        return Measure(variables[held[key]], concepts()[key].units[0]).shown(np.asarray(columns[held[key]], float))

    for lesser, greater in NEVER_MORE_THAN:
        if lesser in held and greater in held:
            text = f"{variables[held[lesser]].label} cannot be more than {variables[held[greater]].label}"
            yield Fault(held[lesser], text, in_base_unit(lesser) > in_base_unit(greater) + _ROUNDING)

    for name, expected in implied(columns, variables).items():
        variable = variables[name]
        if variable.concept not in BODY_SIZE:  # a reported eGFR stands: laboratories use several formulas
            continue
        first, second = (held[key] for key in BODY_SIZE if key != variable.concept)
        others = f"{variables[first].label} and {variables[second].label}"
        given = np.asarray(columns.get(name, np.nan), float)
        low, high = Measure(variable).possible
        impossible = np.isnan(given) & ((expected < low) | (expected > high))
        yield Fault(first, f"{others} give an impossible {variable.label}", impossible)
        if variable.concept == "bmi":
            text = f"{variable.label} is more than {BMI_TOLERANCE:.0%} from what {others} give"
            yield Fault(name, text, np.abs(given - expected) > BMI_TOLERANCE * expected)


def outside_strict_ranges(model: TargetModel, columns: Columns) -> dict[str, Any]:
    """By column, whether each patient lies outside the range beyond which this model gives no risk."""
    outside = {}
    for term in model.equation.terms if model.whole.strict_ranges else ():
        if not term.levels and term.column in columns:
            numbers, (low, high) = np.asarray(columns[term.column], float), term.span
            outside[term.column] = (numbers < low - _ROUNDING) | (numbers > high + _ROUNDING)
    return outside


def beyond_model(model: TargetModel, columns: Columns, measures: Mapping[str, Measure]) -> Iterator[Fault]:
    """Sound values for which this model has no risk: outside a strict range, or a blank that it cannot fill."""
    for column, rows in outside_strict_ranges(model, columns).items():
        ends = measures[column].text(model.equation.term(column).span, 3)
        yield Fault(column, f"{measures[column].variable.label} is outside the model's range of {ends}", rows)
    for term in model.equation.terms:
        if term.fill is None:
            blank = np.asarray(pd.isna(columns.get(term.column, np.nan)))
            yield Fault(term.column, f"{measures[term.column].variable.label} is blank", blank)


def why_no_risk(model: TargetModel, values: Mapping[str, Value], measures: Mapping[str, Measure]) -> list[str]:
    """`beyond_model` for one patient, in sentences."""
    point = {column: midpoint(value) for column, value in values.items()}
    faults = [fault for fault in beyond_model(model, point, measures) if fault.rows]
    blanks = [measures[fault.column].variable.label for fault in faults if fault.column not in point]
    reasons = [f"{fault.text}." for fault in faults if fault.column in point]
    return [*reasons, f"It needs {listing(blanks)}."] if blanks else reasons
