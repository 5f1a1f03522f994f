"""An equation as tables for `lookup.js`, so that a browser finds a risk by looking up and adding."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import TargetModel
from diabcore.formatting import multiples
from diabcore.models.nomogram import Nomogram
from diabcore.models.terms import Term
from diabcore.views.direction import in_order
from diabcore.views.patient.axes import arms_of

Polyline = tuple[list[float], list[float]]  # rising arguments, and the values between which to draw straight lines

# A risk moves by at most 0.37 of a change in the score, so together these keep it within 0.05 of a point.
_SCORE_ERROR = 1e-3  # shared by an equation's curves
_RISK_ERROR = 1e-4
_SPANS_BEYOND = 1000  # how far a table goes when nothing says which values are possible


def tabulate(function: Callable[[np.ndarray], np.ndarray], start: Any, error: float) -> Polyline:
    """Halves the steps between the `start` arguments until straight lines stay within `error` of the function."""
    xs, inside = np.unique(np.asarray(start, float)), np.array([[0.25], [0.5], [0.75]])
    for _ in range(80):
        probes = xs[:-1] + inside * np.diff(xs)
        misses = np.abs(function(probes.ravel()) - np.interp(probes.ravel(), xs, function(xs))).reshape(probes.shape)
        coarse = misses.max(axis=0) > 0.9 * error
        if not coarse.any():
            break
        xs = np.union1d(xs, probes[1, coarse])
    places = max(0, math.ceil(-math.log10(error / 20)))
    return [float(f"{x:.15g}") for x in xs], function(xs).round(places).tolist()


def reach_of(term: Term, measure: Measure) -> tuple[float, float]:
    """The numbers that a term's table covers, in the variable's own unit."""
    low, high = term.span
    if measure.concept is None:
        return low - _SPANS_BEYOND * (high - low), high + _SPANS_BEYOND * (high - low)
    each_unit = [replace(measure, chosen_unit=unit) for unit in measure.units]
    ends = [each.stored(end) for each in each_unit for end in each.possible]
    return min(low, *ends), max(high, *ends)


def equation_tables(
    model: TargetModel, measures: Mapping[str, Measure], movable: Collection[str], every_unit: bool = False
) -> dict[str, Any]:
    """Each term's points, then the risk by the total's distance from the `halfway` of a horizon."""
    nomogram, horizons = Nomogram(model.equation), [at.horizon for at in model.whole.horizons]
    per_score = nomogram.total_at(1.0) - nomogram.total_at(0.0)
    curves = sum(not (term.is_straight or term.levels) for term in model.equation.terms)
    error = per_score * _SCORE_ERROR / (curves + 1) / 2  # the other half is for rounding
    halfway = [float(nomogram.total_for(0.5, horizon)) for horizon in horizons]
    axes = []
    for term in model.equation.terms:
        measure = measures[term.column]
        units = measure.units if every_unit else (measure.unit,)
        axis = {"column": term.column, "label": in_order(measure.variable.label), "movable": term.column in movable}
        if term.levels:
            axis["levels"] = sorted(([each, nomogram.points_at(term, each)] for each in term.levels), key=itemgetter(1))
        else:
            axis |= _number(nomogram, term, measure, error)
            axis["units"] = {unit: _unit(term, replace(measure, chosen_unit=unit), axis["movable"]) for unit in units}
        axes.append(axis)
    distances = per_score * np.arange(-16, 17, 4)
    return {
        "axes": axes,
        "halfway": halfway,
        "risk": tabulate(lambda distance: nomogram.risk(halfway[0] + distance, horizons[0]), distances, _RISK_ERROR),
        "score": ([-1e6, 1e6], nomogram.score([-1e6, 1e6]).tolist()),
    }


def conversion(measure: Measure) -> dict[str, float]:
    """A number in the chosen unit, times `factor` plus `offset`, is in the variable's own."""
    return {"factor": measure.stored(1.0) - measure.stored(0.0), "offset": measure.stored(0.0)}


def _number(nomogram: Nomogram, term: Term, measure: Measure, error: float) -> dict[str, Any]:
    start = [*reach_of(term, measure), *([] if term.is_straight else np.linspace(*term.span, 9))]
    table = tabulate(lambda values: nomogram.points_at(term, values), start, error / 100 if term.is_straight else error)
    return {"table": table, "arms": [[arm.high, arm.y] for arm in arms_of(nomogram, term)]}


def _unit(term: Term, measure: Measure, movable: object) -> dict[str, Any]:
    return {**conversion(measure), "stops": _stops(term, measure) if movable else []}


def _stops(term: Term, measure: Measure) -> list[float]:
    """The round numbers at which a marker can rest, in the order that the arrow keys follow."""
    low, high = map(measure.shown, term.span)
    step = 10.0 ** math.floor(math.log10((high - low) / 30))
    stops = multiples(low, high, step)
    if term.log_shift is not None and high > 10 * max(low, 0):  # most of its axis lies below the first few steps
        finer = (float(f"{value:.2g}") for value in np.geomspace(max(low, high / 1e4), high, 120))
        stops += [value for value in finer if low <= value <= 10 * step]
    falls = len(term.arms()) == 1 and term.direction(*term.span) < 0  # the right arrow moves right
    return sorted({float(f"{stop:.12g}") + 0.0 for stop in stops}, reverse=falls)
