"""One predictor's axis of a nomogram. Each piece is drawn around y = 0, and says how far down it reaches."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from diabcore.clinic.measure import Measure
from diabcore.formatting import exact, number, round_ticks
from diabcore.models.nomogram import Nomogram
from diabcore.models.terms import Term
from diabcore.views.style import SKY
from diabcore.views.svg import LINE, centre_of, spaced, stroke, tag, text, width_of, wrap

DEPTH = 23  # of a ruler with its labels
_ARM_GAP = 44
_SHORTEST_ARM = 1.5  # in points: a smaller turn is too short to read
_TALLEST_BAR = 16

Ticks = list[tuple[float, str]]


class Layout(NamedTuple):
    width: int
    left: float  # where 0 points stand
    right: float
    titles_above: bool

    def x_at(self, points: Any) -> Any:
        return self.left + points * (self.right - self.left) / 100


WIDE, NARROW = Layout(680, 180.0, 656.0, False), Layout(350, 16.0, 332.0, True)


class Arm(NamedTuple):
    """A stretch of values, along which the points only rise or only fall."""

    low: float
    high: float
    y: float


def ruler(ticks: Ticks, left: float, right: float, layout: Layout, y: float = 0) -> str:
    """Earlier ticks win where there is no room for all."""
    ticks = spaced(ticks, layout.width)
    path = f"M{left:.1f} {y:.0f}H{right:.1f}" + "".join(f"M{x:.1f} {y:.0f}v5" for x, _ in ticks)
    return stroke(path) + "".join(text(label, centre_of(label, x, layout.width), y + 19) for x, label in ticks)


def arms_of(nomogram: Nomogram, term: Term) -> list[Arm]:
    """One below the other, from the lowest values down. A slight turn stays on its neighbour's line."""

    def rise(ends: tuple[float, float]) -> float:
        return float(np.diff(nomogram.points_at(term, np.array(ends)))[0])

    clear = [ends for ends in term.arms() if abs(rise(ends)) >= _SHORTEST_ARM]
    turns = [first[1] for first, second in pairwise(clear) if rise(first) * rise(second) < 0]
    ends = pairwise([term.span[0], *turns, term.span[1]])
    return [Arm(low, high, _ARM_GAP * place) for place, (low, high) in enumerate(ends)]


@dataclass
class Axis:
    nomogram: Nomogram
    term: Term
    measure: Measure
    layout: Layout

    @cached_property
    def arms(self) -> list[Arm]:
        return [] if self.term.levels else arms_of(self.nomogram, self.term)

    def x_at(self, value: Any) -> Any:
        return self.layout.x_at(self.nomogram.points_at(self.term, value))

    def draw(self, shares: tuple[float, ...]) -> tuple[str, float]:
        """The cohort's distribution stands on the axis, and the labels hang below it."""
        if self.term.levels:
            xs = np.array([self.x_at(level) for level in self.term.levels])
            body, depth = self._levels(xs)
            return _bars([(x - 4, 0, 8, share) for x, share in zip(xs, shares, strict=False)]) + body, depth
        joints = "".join(f"M{self.x_at(a.high):.1f} {a.y + DEPTH:.0f}V{b.y:.0f}" for a, b in pairwise(self.arms))
        body = self._histogram(shares) + "".join(map(self._arm, self.arms))
        return body + (stroke(joints, stroke_dasharray="2 2") if joints else ""), self.arms[-1].y + DEPTH

    def _histogram(self, shares: tuple[float, ...]) -> str:
        bars = []
        for share, (low, high) in zip(shares, pairwise(np.linspace(*self.term.span, len(shares) + 1)), strict=True):
            arm = next(arm for arm in self.arms if (low + high) / 2 <= arm.high)
            left, right = sorted(self.x_at(np.clip([low, high], arm.low, arm.high)))
            # A curved axis stretches some bins, so a bar's area, not its height, stands for its patients.
            bars.append((left, arm.y, right - left, share / max(right - left, 4)))
        return _bars(bars)

    def _arm(self, arm: Arm) -> str:
        xs = self.x_at(np.linspace(arm.low, arm.high, 60))
        left, right = float(xs.min()), float(xs.max())
        low, high = self.measure.shown(arm.low), self.measure.shown(arm.high)
        if self.term.is_straight:
            values = round_ticks(low, high, min((right - left) / 32, 10))
        else:
            values = _roundest_first(low, high, self.term.log_shift is not None)
        # Where a slight turn doubles back, its values would be out of order.
        in_order = sorted(self.x_at(np.array([arm.low, arm.high])))
        places = self.x_at(self.measure.stored(np.array(values)))
        ticks = [
            (x, exact(v)) for x, v in zip(places, values, strict=True) if in_order[0] - 0.1 <= x <= in_order[1] + 0.1
        ]
        turns = [end for end in (arm.low, arm.high) if end not in self.term.span]
        ticks = [(self.x_at(turn), number(self.measure.shown(turn))) for turn in turns] + ticks
        if len(spaced(ticks, self.layout.width)) > 1:
            return ruler(ticks, left, right, self.layout, arm.y)
        # Too short for a scale: name its two ends, from left to right.
        label = " to ".join(map(number, (low, high) if xs[0] <= xs[-1] else (high, low)))
        middle = centre_of(label, left - 4 + width_of(label) / 2, self.layout.width)
        return stroke(f"M{left:.1f} {arm.y + 5:.0f}v-5H{right:.1f}v5") + text(label, middle, arm.y + 19)

    def _levels(self, xs: np.ndarray) -> tuple[str, float]:
        """From the right, each label drops below those it would touch, so no leader line crosses a label."""
        body = stroke(f"M{xs.min():.1f} 0H{xs.max():.1f}")
        boxes: list[tuple[float, float, float]] = []  # left, right, bottom
        for x, level in sorted(zip(xs, self.term.levels, strict=True), reverse=True):
            lines = wrap(level, 300)
            width = max(map(width_of, lines))
            left = min(x - 4, self.layout.width - 2 - width)
            top = max((bottom for a, b, bottom in boxes if left < b + 8 and a - 8 < left + width), default=4)
            boxes.append((left, left + width, top + LINE * len(lines)))
            body += stroke(f"M{x:.1f} 0V{top + 2:.0f}", stroke_opacity=1 if top == 4 else 0.35)
            label = "".join(text(line, left, top + LINE * i, "start") for i, line in enumerate(lines, 1))
            body += tag("g", label, data_level=level)
        return body, max(bottom for *_, bottom in boxes) + 4


def _bars(bars: list[tuple[float, float, float, float]]) -> str:
    """Each is its x, y, width and relative height."""
    tallest = max((size for *_, size in bars), default=0)
    if not tallest:
        return ""
    path = "".join(f"M{x:.1f} {y:.0f}v-{_TALLEST_BAR * size / tallest:.1f}h{w:.1f}V{y:.0f}z" for x, y, w, size in bars)
    return tag("path", d=path, fill=SKY, fill_opacity=0.35)


def _roundest_first(low: float, high: float, logged: bool) -> list[float]:
    """Ticks for an uneven axis, which has room for fine ones only where it is steep."""
    values = [value for most in (4, 10, 20) for value in round_ticks(low, high, most)]
    if logged and high > 10 * low:
        top = math.ceil(math.log10(high)) if high > 0 else 0
        decades = [digit * 10.0**power for digit in (1, 5, 2, 3) for power in range(top, top - 5, -1)]
        values = [value for value in (0.0, *decades) if low <= value <= high] + values
    return list(dict.fromkeys(float(exact(value)) for value in values))
