"""A model file as one page that works offline. Its script, `calculator.js`, only looks up and adds."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from diabcore.clinic.assessment import cohort_range
from diabcore.clinic.checks import BMI_TOLERANCE, NEVER_MORE_THAN
from diabcore.clinic.consultation import form_of
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.data.meaning.related import BODY_SIZE, columns_by_concept
from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts
from diabcore.formatting import number
from diabcore.views.direction import in_order
from diabcore.views.markup import render
from diabcore.views.patient.alert_tables import alert_tables
from diabcore.views.patient.answer import risk_table
from diabcore.views.patient.lookup import Polyline, conversion, reach_of, tabulate
from diabcore.views.patient.markers import linked_columns, live_nomogram
from diabcore.views.patient.priorities import BAND_TITLES
from diabcore.views.patient.text import NO_WHAT_IF, contrary_axes, outcome_phrase, provenance
from diabcore.views.worth import worth_sentence

_DRAG = "Drag a marker to try another value. A difference is an association, not the effect of a treatment."
_LOG_ERROR = 1e-4
# log(weight) − 2·log(height) − log(BMI) is 0, in these units.
_BODY = {"bmi": (-1, concepts()["bmi"].units[0]), "weight": (1, "kg"), "height": (-2, "m")}


def calculator_html(file: ModelFile) -> str:
    """It holds the equations and the alerts: no tree, no FCP score and no goals."""
    form = form_of(file)
    measures = {column: Measure(form.variables[column]) for column in form.for_risk}
    # A drag here moves one value alone, so values that must move together can only be typed.
    movable = set(measures) - linked_columns(measures, form.variables) if file.allows_what_if else set()
    models = [whole.targets[0] for whole in file.models]
    nomograms = [live_nomogram(model, measures, movable, every_unit=True) for model in models]
    drawings = [drawing.pop("svg") for nomogram in nomograms for drawing in nomogram["drawings"].values()]
    data = {
        "inputs": [_input(measure, models) for measure in measures.values()],
        "rules": list(_rules(measures, form.variables)),
        "alerts": alert_tables(file, measures),
        "models": [
            {**nomogram, "ranges": _ranges(model, measures), "isStrict": model.whole.strict_ranges}
            for model, nomogram in zip(models, nomograms, strict=True)
        ],
    }
    targets = [
        {
            "title": model.target.title,
            "phrase": outcome_phrase(model),
            "worth": worth_sentence(model),
            "source": provenance(file, model),
            "contrary": contrary_axes(model, measures),
        }
        for model in file.targets
    ]
    return render(
        "calculator.html",
        title=f"{file.name}: risk calculator",
        table=risk_table(file, {}),
        place=0,
        targets=targets,
        bands=BAND_TITLES,
        hint=_DRAG if file.allows_what_if else NO_WHAT_IF,
        drawings=drawings,
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _input(measure: Measure, models: list[TargetModel]) -> dict[str, Any]:
    variable = measure.variable
    terms = [term for model in models for term in model.equation.terms if term.column == variable.name]
    # With no way to assume a value, it can take only a level that every equation knows.
    levels = [level for level in variable.levels if all(level in term.levels for term in terms)]
    scales = {}
    for unit in () if variable.levels else measure.units:
        shown = replace(measure, chosen_unit=unit)
        low, high = shown.possible
        refusal = f"the possible range is {number(low)} to {number(high)} {unit}".strip() if measure.concept else ""
        if measure.concept is None:
            lows, highs = zip(*(reach_of(term, measure) for term in terms), strict=True)
            low, high, refusal = max(lows), min(highs), "that is far beyond any patient whom the model has seen"
        scales[unit] = {**conversion(shown), "low": low, "high": high, "refusal": refusal}
        if shown.doubted_below:
            scales[unit]["doubt"] = {"below": shown.doubted_below, "text": in_order(shown.doubt("…"))}
    return {
        "column": variable.name,
        "label": in_order(variable.label),
        "levels": levels,
        "units": measure.units,
        "unit": measure.unit,
        "scales": scales,
        "bySystem": measure.by_system,
        "setsSystem": measure.sets_system,
    }


def _ranges(model: TargetModel, measures: Mapping[str, Measure]) -> list[dict[str, Any]]:
    """Beyond which it extrapolates, or gives no risk."""
    ranges = []
    for term in model.equation.terms:
        if term.levels:
            continue
        if ends := term.span if model.whole.strict_ranges else cohort_range(model, term.column):
            measure = measures[term.column]
            texts = {unit: replace(measure, chosen_unit=unit).text(ends, 3) for unit in measure.units}
            ranges.append({"column": term.column, "low": ends[0], "high": ends[1], "texts": texts})
    return ranges


def _rules(measures: Mapping[str, Measure], variables: Variables) -> Iterator[dict[str, Any]]:
    """`checks.contradictions` as data: in each rule, the sum of what its tables give must lie within its ends."""
    known = columns_by_concept(variables, variables)
    asked = {key: measures[column] for key, column in known.items() if column in measures}

    def rule(text: str, tables: dict[str, Polyline], low: float, high: float) -> dict[str, Any]:
        pairs = [[known[key], table] for key, table in tables.items()]
        return {"column": pairs[0][0], "text": f"{text}.", "tables": pairs, "low": low, "high": high}

    def label(key: str) -> str:
        return in_order(variables[known[key]].label)

    for lesser, greater in NEVER_MORE_THAN:
        if lesser in asked and greater in asked:
            tables = {lesser: _straight(asked[lesser], -1), greater: _straight(asked[greater], 1)}
            yield rule(f"{label(lesser)} cannot be more than {label(greater)}", tables, -1e-9, 1e9)

    logs = {key: _logarithm(asked[key], *_BODY[key]) for key in _BODY if key in asked}
    if len(logs) == 3:
        text = f"{label('bmi')} is more than {BMI_TOLERANCE:.0%} from what {label('weight')} and {label('height')} give"
        yield rule(text, logs, -math.log(1 + BMI_TOLERANCE), -math.log(1 - BMI_TOLERANCE))
    elif len(logs) == 2 and (third := next(key for key in BODY_SIZE if key not in logs)) in known:
        power, unit = _BODY[third]
        low, high = sorted(-power * math.log(end) for end in concepts()[third].plausible(unit))
        yield rule(f"{' and '.join(map(label, logs))} give an impossible {label(third)}", logs, low, high)


def _straight(measure: Measure, sign: int) -> Polyline:
    """In the concept's base unit."""
    ends = [0.0, 1e4]
    return ends, [sign * replace(measure, chosen_unit=measure.units[0]).shown(end) for end in ends]


def _logarithm(measure: Measure, power: int, unit: str) -> Polyline:
    low, high = measure.possible
    in_unit = replace(measure, chosen_unit=unit)
    return tabulate(lambda values: power * np.log(in_unit.shown(values)), [0.9 * low, 1.1 * high], _LOG_ERROR)
