"""The nomogram as SVG, with the scales along which a browser may move its markers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import TargetModel
from diabcore.formatting import exact, multiples, number, percent, round_ticks
from diabcore.models.nomogram import Nomogram
from diabcore.models.terms import Point, Term
from diabcore.views.style import BLUE, FONT, GREY, INK, SKY, VERMILION
from diabcore.views.svg import FONT_SIZE, LINE, spaced, stroke, tag, text, width_of, wrap

WIDTH, LEFT, RIGHT = 820, 225.0, 780.0
_TITLE_WIDTH = 165
_ABOVE = 24  # from the top of a row to its axis
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.2, 0.8, 0.95, 0.4, 0.6, 0.02, 0.001, 0.005, 0.999)

Ticks = list[tuple[float, str]]


@dataclass
class Drawing:
    svg: str = ""
    axes: list[dict[str, Any]] = field(default_factory=list)
    total: dict[str, float] = field(default_factory=dict)


def draw_nomogram(
    model: TargetModel,
    measures: Mapping[str, Measure],
    patient: Point | None = None,
    today: Point | None = None,
    with_total: bool = True,
) -> Drawing:
    """With a `patient` it has markers, hollow where a value is assumed; `today` adds ghosts of earlier ones."""
    nomogram, drawing, rows = Nomogram(model.equation), Drawing(), _Rows()
    rows.add("Points", *_ruler([(_x(points), str(points)) for points in range(0, 101, 10)], LEFT, RIGHT))
    for term in model.equation.terms:
        axis = _Axis(nomogram, term, measures[term.column])
        spread = model.whole.spreads.get(term.column)
        body, depth = axis.draw(spread.shares if spread else ())
        if today is not None:
            body += _ghost(axis.x_of(today))
        if patient is not None:
            body += axis.marker(patient)
            drawing.axes.append(axis.stops(patient))
        rows.add(axis.measure.title, body, depth, class_="axis")
    drawing.total = _add_totals(rows, nomogram, patient if with_total else None, today)
    drawing.svg = tag(
        "svg",
        "".join(rows.parts),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {rows.top + 4:.0f}",
        font_family=FONT,
        font_size=FONT_SIZE,
        fill="currentColor",
        color=INK,
        role="group",
        aria_label=f"Nomogram for {model.target.title}",
    )
    return drawing


def _x(points: Any) -> Any:
    return LEFT + points * (RIGHT - LEFT) / 100


class _Rows:
    """Axes stacked from the top. A body is drawn around y = 0, and reaches down to `depth`."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.top = -12.0

    def add(self, title: str, body: str, depth: float, **attributes: object) -> float:
        lines = wrap(title, _TITLE_WIDTH)
        y, depth = self.top + _ABOVE, max(depth, LINE * len(lines) - 8)
        words = "".join(text(line, 2, 4 + LINE * i, "start") for i, line in enumerate(lines))
        reach = tag("rect", x=LEFT - 20, y=-_ABOVE, width=WIDTH - LEFT, height=_ABOVE + depth, fill_opacity=0)
        place = f"translate(0 {y:.0f})"
        self.parts += [tag("g", words, transform=place), tag("g", reach + body, transform=place, **attributes)]
        self.top = y + depth
        return y


def _ruler(ticks: Ticks, left: float, right: float) -> tuple[str, float]:
    ticks = spaced(ticks)
    path = f"M{left:.1f} 0H{right:.1f}" + "".join(f"M{x:.1f} 0v5" for x, _ in ticks)
    return stroke(path) + "".join(text(label, x, 19) for x, label in ticks), 23


def _ghost(x: float) -> str:
    return tag("circle", cx=x, r=7, fill=GREY, fill_opacity=0.45, stroke=GREY, class_="ghost")


@dataclass
class _Axis:
    nomogram: Nomogram
    term: Term
    measure: Measure

    def x_at(self, value: Any) -> Any:
        return _x(self.nomogram.points_at(self.term, value))

    def value_of(self, patient: Point) -> Any:
        return {**patient, **self.nomogram.equation.assumed(patient)}[self.term.column]

    def x_of(self, patient: Point) -> float:
        """A value far beyond the axis stays in the picture."""
        return float(np.clip(self.x_at(self.value_of(patient)), LEFT - 20, RIGHT + 10))

    def draw(self, shares: tuple[float, ...]) -> tuple[str, float]:
        """The cohort's distribution stands on the axis, and the labels hang below it."""
        if self.term.levels:
            xs = np.array([self.x_at(level) for level in self.term.levels])
            bars, body = [(x - 4, 8.0) for x in xs], self._levels(xs)
        else:
            edges = self.x_at(np.linspace(*self.term.span, len(shares) + 1))
            bars = [(min(a, b), abs(a - b)) for a, b in pairwise(edges)]
            body = self._numbers()
        heights = [17 * share / (max(shares) or 1) for share in shares]
        path = "".join(f"M{x:.1f} 0v-{h:.1f}h{w:.1f}V0z" for (x, w), h in zip(bars, heights, strict=False))
        return tag("path", d=path, fill=SKY, fill_opacity=0.35) + body[0], body[1]

    def _numbers(self) -> tuple[str, float]:
        ends = sorted((self.x_at(end), number(self.measure.shown(end))) for end in self.term.span)
        (left, first), (right, last) = ends
        low, high = map(self.measure.shown, self.term.span)
        values = round_ticks(low, high, min((right - left) / 32, 10))
        ticks = [(self.x_at(self.measure.stored(value)), exact(value)) for value in values]
        if len(spaced(ticks)) > 1:
            return _ruler(ticks, left, right)
        # Too short for a scale: name its two ends.
        line = stroke(f"M{left:.1f} 5V0H{right:.1f}v5")
        return line + text(first, left - 2, 19, "end") + text(last, right + 2, 19, "start"), 23

    def _levels(self, xs: np.ndarray) -> tuple[str, float]:
        """From the right, each label drops below those it would touch, so no leader line crosses a label."""
        body = stroke(f"M{xs.min():.1f} 0H{xs.max():.1f}")
        boxes: list[tuple[float, float, float]] = []  # left, right, bottom
        for x, level in sorted(zip(xs, self.term.levels, strict=True), reverse=True):
            lines = wrap(level, 300)
            width = max(map(width_of, lines))
            left = min(x - 4, WIDTH - 2 - width)
            top = max((bottom for a, b, bottom in boxes if left < b + 8 and a - 8 < left + width), default=4)
            boxes.append((left, left + width, top + LINE * len(lines)))
            body += stroke(f"M{x:.1f} 0V{top + 2:.0f}", stroke_opacity=1 if top == 4 else 0.35)
            body += "".join(text(line, left, top + LINE * i, "start") for i, line in enumerate(lines, 1))
        return body, max(bottom for *_, bottom in boxes) + 4

    def marker(self, patient: Point) -> str:
        value, given = self.value_of(patient), self.term.is_given(patient)
        shown = value if self.term.levels else number(self.measure.shown(value), 4)
        dot = tag("circle", r=7, fill=BLUE, fill_opacity=int(given), stroke=BLUE, stroke_width=2)
        label = text(shown if given and not self.term.levels else "", 0, -11, font_weight=700)
        return tag(
            "g",
            tag("rect", x=-12, y=-12, width=24, height=24, fill_opacity=0) + dot + label,
            class_="marker" if given else "marker assumed",
            transform=f"translate({self.x_of(patient):.1f} 0)",
            data_axis=self.term.column,
            tabindex=0,
            role="slider",
            aria_label=self.measure.title,
            aria_valuetext=shown if given else f"{shown}, assumed",
        )

    def stops(self, patient: Point) -> dict[str, Any]:
        value = self.value_of(patient)
        if self.term.levels:
            values = sorted(self.term.levels, key=self.x_at)
            xs, stop = np.array([self.x_at(level) for level in values]), values.index(value)
        else:
            low, high = map(self.measure.shown, self.term.span)
            steps = multiples(low, high, 10.0 ** math.floor(math.log10((high - low) / 30 or 1))) or [low]
            steps = steps[:: -1 if self.term.direction(*self.term.span) < 0 else 1]  # the right arrow moves right
            stored = self.measure.stored(np.array(steps))
            values, xs, stop = ([f"{step:.10g}" for step in steps], self.x_at(stored), np.abs(stored - value).argmin())
        return {
            "column": self.term.column,
            "named": bool(self.term.levels),
            "values": values,
            "xs": xs.round(3).tolist(),
            "stop": int(stop),
            "x": float(self.x_at(value)),
        }


def _add_totals(rows: _Rows, nomogram: Nomogram, patient: Point | None, today: Point | None) -> dict[str, float]:
    # Totals that mean a risk under 0.1% or over 99.9% would only squeeze the scale that matters.
    most = nomogram.most_points or 100
    low, high = np.clip(nomogram.total_at(np.array([-6.91, 6.91])), 0, most).tolist()
    low, high = (low, high) if high - low > 1 else (0, most)

    def x_at(total: float) -> float:
        return float(LEFT + (total - low) * (RIGHT - LEFT) / (high - low))

    def ticks(values: Any, total_at: Callable[[float], float], show: Callable[[float], str]) -> Ticks:
        return [(x, show(value)) for value in values if LEFT - 0.1 <= (x := x_at(total_at(value))) <= RIGHT + 0.1]

    def total_of(point: Point) -> float:
        return sum(nomogram.points_of(point).values())

    log_odds = round_ticks(nomogram.score(low), nomogram.score(high), 12)
    scales = {
        "Total points": ticks(round_ticks(low, high, 12), float, exact),
        "Log-odds": ticks(log_odds, nomogram.total_at, exact),
        "Probability": ticks(_RISKS, nomogram.total_for, lambda p: f"{100 * p:g}%"),
    }
    rows.parts.append(stroke(f"M0 {rows.top + 4:.0f}H{WIDTH}", stroke_opacity=0.2))
    rows.top += 10
    ys = [rows.add(title, *_ruler(scale, LEFT, RIGHT)) for title, scale in scales.items()]
    if today:
        x = float(np.clip(x_at(total_of(today)), LEFT, RIGHT))
        rows.parts += [tag("g", _ghost(x), transform=f"translate(0 {y:.0f})") for y in ys]
    if not patient:
        return {"x": LEFT, "ratio": 0, "left": LEFT, "right": RIGHT}
    total = total_of(patient)
    labels = (f"{total:z.0f}", f"{nomogram.score(total):z.2f}", percent(float(nomogram.risk(total))))
    marks = "".join(
        tag("circle", cy=y, r=5.5) + text(label, 0, y - 10, font_weight=700)
        for y, label in zip(ys, labels, strict=True)
    )
    place = f"translate({np.clip(x_at(total), LEFT, RIGHT):.1f} 0)"
    rows.parts.append(tag("g", marks, class_="total", fill=VERMILION, transform=place))
    return {"x": x_at(total), "ratio": 100 / (high - low), "left": LEFT, "right": RIGHT}
