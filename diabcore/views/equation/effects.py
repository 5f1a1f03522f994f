"""Each predictor's effect: a curve with its band, and odds or hazard ratios between stated values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from diabcore.data.cohort.cohort import Cohort
from diabcore.data.meaning.variable import Variable
from diabcore.estimate import Z95, Estimate
from diabcore.formatting import exact, interval, number, p_value, rounded_outwards, with_unit
from diabcore.models.risk import RiskModel
from diabcore.models.terms import Term
from diabcore.study.clinic import ClinicFit
from diabcore.views.sheet import Sheet
from diabcore.views.style import BLUE, GREY, figure, wrapped

References = Mapping[str, str]  # the code of the level to compare with, by column

_MOST_LEVELS_DRAWN, _BINS = 12, 20
_UPRIGHT_LETTERS = 24
_WIDEST_RATIO = 100.0


@dataclass(frozen=True)
class Ratio:
    column: str
    contrast: str  # "140 vs 130 mmHg", "Current vs Never"
    ratio: Estimate
    p: float


def ratio_name(equation: RiskModel) -> str:
    return "Hazard ratio" if equation.baselines else "Odds ratio"


def reference_choices(term: Term, column: pd.Series) -> list[str]:
    """A category's levels, or the two values of a number that has only two."""
    if term.levels:
        return list(term.levels)
    values = np.unique(column.dropna()) if column.head(1000).nunique() <= 2 else ()
    return [exact(value) for value in values] if len(values) == 2 else []


def reference_of(variable: Variable, choices: list[str], references: References) -> str:
    chosen = variable.name_of(references.get(variable.name, ""))
    return chosen if chosen in choices else choices[0]


def ratios(equation: RiskModel, cohort: Cohort, references: References) -> list[Ratio]:
    found = []
    for term in equation.terms:
        reference, values = _contrasts(term, cohort, references)
        unit = "" if term.levels else cohort.variables[term.column].unit
        for value, effect, error in zip(values, *equation.effect(term.column, values, reference), strict=True):
            ratio, p = Estimate(math.nan), math.nan  # a level that another predictor repeats
            if error > 0:
                ratio, p = Estimate(*_ends(effect, error).tolist()), math.erfc(abs(effect) / error / math.sqrt(2))
            found.append(Ratio(term.column, with_unit(f"{_shown(value)} vs {_shown(reference)}", unit), ratio, p))
    return found


def ratios_sheet(fit: ClinicFit, cohort: Cohort, references: References) -> Sheet:
    name, rows = ratio_name(fit.equation), []
    for each in ratios(fit.for_inference, cohort, references):
        row = {"Predictor": cohort.variables[each.column].label, "Contrast": each.contrast, name: each.ratio}
        if not fit.is_shrunk:
            row["p"] = each.p
        if fit.for_inference is not fit.equation:
            row["In the model"] = "Yes" if each.column in fit.equation.columns else "No"
        rows.append(row)
    notes = ["With 95% intervals. Each is adjusted for the others, and is an association, not the effect of a change."]
    if fit.for_inference is not fit.equation:
        notes.append("They come from the model with every candidate, whose intervals the selection has not narrowed.")
    if fit.is_shrunk:
        notes.append("They are shrunk towards 1, as far as the data call for.")
    if fit.has_competing_event:
        notes.append("With a competing event, they are Fine and Gray's subdistribution hazard ratios.")
    return Sheet(f"{name}s", pd.DataFrame(rows), {name: _ratio, "p": p_value}, " ".join(notes))


def effect_figures(fit: ClinicFit, cohort: Cohort, references: References, most: int = 12) -> dict[str, go.Figure]:
    """By column, the strongest first, all on one scale."""
    equation = fit.for_inference
    curves = [_curve(equation, equation.term(name), cohort, references) for name in fit.equation.columns]
    curves = sorted(curves, key=lambda curve: -np.ptp(np.log(curve.ends[0])))[:most]
    reach = np.concatenate([[0.7, 1.5], *(curve.ends[0] for curve in curves)])
    scale = np.clip([reach.min() / 1.5, reach.max() * 1.5], 1 / _WIDEST_RATIO, _WIDEST_RATIO)
    name = ratio_name(equation)
    return {
        each.column: _draw(each, cohort.X[each.column], cohort.variables[each.column], name, scale) for each in curves
    }


@dataclass(frozen=True)
class _Curve:
    column: str
    values: list[str] | np.ndarray
    ends: np.ndarray  # the ratio, and the two ends of its interval, at each value


def _curve(equation: RiskModel, term: Term, cohort: Cohort, references: References) -> _Curve:
    column, reference = cohort.X[term.column], _contrasts(term, cohort, references)[0]
    values: list[str] | np.ndarray
    if term.levels:
        commonest = column.value_counts().index[:_MOST_LEVELS_DRAWN]
        values = [level for level in term.levels if level in commonest or level == reference]
    else:
        low, high = rounded_outwards(*column.quantile([0.01, 0.99]))
        values = np.linspace(*((low, high) if low < high else term.span), 3 * _BINS + 1)
    return _Curve(term.column, values, _ends(*equation.effect(term.column, values, reference)))


def _draw(curve: _Curve, column: pd.Series, variable: Variable, name: str, scale: np.ndarray) -> go.Figure:
    """The patients' spread stands along the bottom."""
    ratio, low, high = curve.ends
    hover = {"hovertext": [interval(Estimate(*ends), _ratio) for ends in curve.ends.T], "hoverinfo": "x+text"}
    spread = {"type": "bar", "yaxis": "y2", "marker": {"color": GREY, "opacity": 0.3}, "hoverinfo": "skip"}
    xaxis: dict[str, object] = {}
    if isinstance(curve.values, list):
        places = list(range(len(ratio)))
        errors = {"array": high - ratio, "arrayminus": ratio - low, "width": 0}
        traces = [
            {"x": places, "y": column.value_counts()[curve.values].to_numpy(), "width": 0.5, **spread},
            {
                "x": places,
                "y": ratio,
                "error_y": errors,
                "mode": "markers",
                "marker": {"color": BLUE, "size": 9},
                **hover,
            },
        ]
        xaxis |= {"tickvals": places, "ticktext": [wrapped(level, 12) for level in curve.values]}
        if len(places) * max(map(len, curve.values)) > _UPRIGHT_LETTERS:  # plotly's own slant drops the last label
            xaxis |= {"tickangle": -40, "ticklabeloverflow": "allow"}
    else:
        x = curve.values
        counts, edges = np.histogram(column.dropna(), x[::3])
        band = {"fill": "toself", "fillcolor": BLUE, "opacity": 0.2, "mode": "none", "hoverinfo": "skip"}
        traces = [
            {"x": (edges[1:] + edges[:-1]) / 2, "y": counts, "width": np.diff(edges), **spread},
            {"x": np.r_[x, x[::-1]], "y": np.r_[high, low[::-1]], **band},
            {"x": x, "y": ratio, "mode": "lines", "line": {"color": BLUE, "width": 2.5}, **hover},
        ]
    ticks = (0.1, 0.25, 0.5, 1, 2, 4, 8) if scale[1] / scale[0] < 40 else (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
    drawing = figure(
        y=name,
        xaxis_title_text=wrapped(variable.title, 30),
        font_size=12,
        height=250,
        showlegend=False,
        xaxis=xaxis,
        yaxis={
            "type": "log",
            "range": np.log10(scale),
            "tickvals": ticks,
            "ticktext": list(map(exact, ticks)),
        },
        yaxis2={"overlaying": "y", "visible": False, "range": [0, 6 * max(*np.asarray(traces[0]["y"]), 1)]},
        shapes=[
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 1, "y1": 1, "line": {"color": GREY, "width": 1}}
        ],
    )
    return drawing.add_traces(traces)


def _contrasts(term: Term, cohort: Cohort, references: References) -> tuple[float | str, Sequence[float | str]]:
    """A reference, and the values to set against it: one round step for a line, and both tails for a curve."""
    column = cohort.X[term.column]
    if choices := reference_choices(term, column):
        reference = reference_of(cohort.variables[term.column], choices, references)
        others = [choice for choice in choices if choice != reference]
        return (reference, others) if term.levels else (float(reference), [float(others[0])])
    step = _sensible_step(column)
    if term.is_straight:
        middle = step * max(math.floor(column.median() / step), math.ceil(column.min() / step))
        return middle, [middle + step]
    low, middle, high = (float(f"{value:.2g}") for value in column.quantile([0.1, 0.5, 0.9]))
    return middle, [value for value in (low, high) if value != middle] or [middle + step]


def _ends(effect: float | np.ndarray, error: float | np.ndarray) -> np.ndarray:
    return np.exp(np.clip([effect, effect - Z95 * error, effect + Z95 * error], -700, 700))


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else exact(value)


def _sensible_step(column: pd.Series) -> float:
    """The largest of 1, 5, 10, 50 … (or 0.5 …) not much above one SD, or else the least gap between values."""
    limit = 1.25 * column.std()
    step = 10.0 ** math.floor(math.log10(limit))
    step *= 5 if 5 * step <= limit else 1
    return max(step, float(f"{np.diff(np.unique(column.dropna())).min():.6g}"))


def _ratio(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 10 else number(value, 2) if 1e-4 < value < 1e6 else f"{value:.0e}"
