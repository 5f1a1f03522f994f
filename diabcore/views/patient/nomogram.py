"""The nomogram as SVG. Its markers are hidden until `markers.js` puts them where a patient's values lie."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import TargetModel
from diabcore.clinic.priorities import runs_backwards
from diabcore.data.cohort.settings import years
from diabcore.formatting import exact, round_ticks
from diabcore.models.nomogram import Nomogram
from diabcore.models.terms import Term
from diabcore.views.patient.axes import DEPTH, WIDE, Axis, Layout, Ticks, ruler
from diabcore.views.svg import LINE, picture, stroke, tag, text, wrap

_ABOVE = 25  # over an axis, for its marker's label
_RISKS = (0.5, 0.1, 0.01, 0.2, 0.05, 0.9, 0.02, 0.3, 0.7, 0.99, 0.4, 0.6, 0.8, 0.95, 0.005, 0.001, 0.999)


@dataclass(frozen=True)
class Drawing:
    svg: str
    layout: dict[str, Any]
    totals: tuple[float, float]  # the total points at the two ends of their axis


def draw_nomogram(
    model: TargetModel, measures: Mapping[str, Measure], layout: Layout = WIDE, every_unit: bool = False
) -> Drawing:
    """It has a risk axis for each of the equation's horizons. With `every_unit`, a script shows one of each axis."""
    nomogram, rows = Nomogram(model.equation), _under_points(layout)
    for term in model.equation.terms:
        _add_term(rows, nomogram, model, term, measures, every_unit)
    totals = _add_totals(rows, nomogram, model)
    return Drawing(_svg(rows, model), layout._asdict(), totals)


def nomogram_in_parts(model: TargetModel, measures: Mapping[str, Measure], layout: Layout, tallest: float) -> list[str]:
    """For pages of that height. Each part has the scale of points, and the last has the totals."""
    nomogram, parts = Nomogram(model.equation), [_under_points(layout)]
    additions: list[Callable[..., object]] = [
        partial(_add_term, term=term, measures=measures) for term in model.equation.terms
    ]
    for add in (*additions, _add_totals):
        before = deepcopy(parts[-1])
        add(parts[-1], nomogram, model)
        if parts[-1].top > tallest:
            parts[-1:] = [before, _under_points(layout)]
            add(parts[-1], nomogram, model)
    return [_svg(rows, model) for rows in parts]


def risk_title(model: TargetModel) -> str:
    return f"Risk within {years(model.at.horizon)}" if model.at.horizon else "Probability"


class _Rows:
    """Axes stacked from the top."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.parts: list[str] = []
        self.top = 2.0

    def add(self, versions: Mapping[str, tuple[str, str]], depth: float, kind: str = "", above: int = _ABOVE) -> None:
        """`versions` has a title and a body for each unit."""
        stacked = self.layout.titles_above
        room = self.layout.width - 4 if stacked else self.layout.left - 24
        titles = {unit: wrap(title, room) for unit, (title, _) in versions.items()}
        height = LINE * max(map(len, titles.values()))
        y = self.top + above + (height if stacked else 0)
        first_line = LINE - height - above if stacked else 4
        inside = ""
        for unit, (_, body) in versions.items():
            lines = (text(line, 2, first_line + LINE * i, "start") for i, line in enumerate(titles[unit]))
            inside += tag("g", tag("g", "".join(lines), class_="title") + body, data_unit=unit)
        self.parts.append(tag("g", inside, transform=f"translate(0 {y:.0f})", class_=kind))
        self.top = y + (depth + 5 if stacked else max(depth, height - 8))


def _under_points(layout: Layout) -> _Rows:
    rows, points = _Rows(layout), [(layout.x_at(points), str(points)) for points in range(0, 101, 10)]
    rows.add({"": ("Points", ruler(points, layout.left, layout.right, layout))}, DEPTH, above=8)
    return rows


def _svg(rows: _Rows, model: TargetModel) -> str:
    return picture("".join(rows.parts), rows.layout.width, rows.top + 4, f"Nomogram for {model.whole.name}", "group")


def _add_term(
    rows: _Rows,
    nomogram: Nomogram,
    model: TargetModel,
    term: Term,
    measures: Mapping[str, Measure],
    every_unit: bool = False,
) -> None:
    measure = measures[term.column]
    warning = " (runs backwards)" if runs_backwards(model, term, measure) else ""
    spread, versions, depth = model.whole.spreads.get(term.column), {}, 0.0
    for unit in measure.units if every_unit else (measure.unit,):
        axis = Axis(nomogram, term, replace(measure, chosen_unit=unit), rows.layout)
        body, depth = axis.draw(spread.shares if spread else ())
        versions[unit] = axis.measure.title + warning, body
    rows.add(versions, depth, "axis", 17 if term.levels else _ABOVE)


def _add_totals(rows: _Rows, nomogram: Nomogram, model: TargetModel) -> tuple[float, float]:
    layout, horizons = rows.layout, model.whole.targets
    # Totals that mean a risk under 0.1% or over 99.9% would only squeeze the scale that matters.
    most = nomogram.most_points or 100
    ends = np.clip([nomogram.total_for(np.array([0.001, 0.999]), each.at.horizon) for each in horizons], 0, most)
    low, high = (float(ends.min()), float(ends.max())) if np.ptp(ends) > 1 else (0, most)

    def add(title: str, kind: str, values: Any, total_at: Callable[[float], float], show: Callable[..., str]) -> None:
        shares = (((total_at(value) - low) / (high - low), value) for value in values)
        ticks: Ticks = [(layout.x_at(100 * share), show(value)) for share, value in shares if -1e-4 <= share <= 1.0001]
        rows.add({"": (title, ruler(ticks, layout.left, layout.right, layout))}, DEPTH, kind)

    rows.parts.append(stroke(f"M0 {rows.top + 6:.0f}H{layout.width}", stroke_opacity=0.2))
    rows.top += 10
    add("Total points", "sum", round_ticks(low, high, 12), float, exact)
    if not model.equation.baselines:
        add("Log-odds", "score", round_ticks(nomogram.score(low), nomogram.score(high), 12), nomogram.total_at, exact)
    for each in horizons:
        totals = dict(zip(_RISKS, nomogram.total_for(np.array(_RISKS), each.at.horizon), strict=True))
        add(risk_title(each), "chance", _RISKS, totals.__getitem__, lambda risk: f"{100 * risk:g}%")
    return low, high
