"""A patient's risk over time, as a curve with its band."""

import math
from collections.abc import Collection, Mapping

from diabcore.estimate import Estimate
from diabcore.formatting import exact, percent, round_ticks
from diabcore.views.style import EVENT, GREY
from diabcore.views.svg import centre_of, picture, spaced, stroke, tag, text

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 320, 132, 38.0, 306.0, 18.0, 110.0


def course_svg(risks: Mapping[float, Estimate], horizons: Collection[float], joined: bool) -> str:
    """`risks` is by time in years. Unless `joined`, each is a model of its own, and is drawn as a point."""
    last, peak = max(risks), max(risk.value if math.isnan(risk.high) else risk.high for risk in risks.values())
    top = min(max(peak, 0.02) * 1.05, 1)

    def x_at(time: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * time / last

    def y_at(risk: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * risk / top

    def through(points: list[tuple[float, float]]) -> str:
        return f"M{_LEFT} {_BOTTOM}" + "".join(f"L{x_at(time):.1f} {y_at(risk):.1f}" for time, risk in points)

    body = ""
    for level in round_ticks(0, top, 4):
        body += stroke(f"M{_LEFT} {y_at(level):.1f}H{_RIGHT}", stroke=GREY, stroke_opacity=0.3 if level else 1)
        body += text(f"{100 * level:g}%", _LEFT - 4, y_at(level) + 4, "end", fill_opacity=0.75)
    banded = [(time, risk) for time, risk in sorted(risks.items()) if not math.isnan(risk.low)]
    if joined:
        edge = [(time, risk.high) for time, risk in banded] + [(time, risk.low) for time, risk in banded[::-1]]
        body += tag("path", d=through(edge), fill=EVENT, fill_opacity=0.18, class_="band")
        body += stroke(through([(time, risks[time].value) for time in sorted(risks)]), stroke=EVENT, stroke_width=2)
    else:
        bars = "".join(f"M{x_at(time):.1f} {y_at(risk.low):.1f}V{y_at(risk.high):.1f}" for time, risk in banded)
        body += stroke(bars, stroke=EVENT, stroke_opacity=0.3, stroke_width=6)
    times = {x_at(time): time for time in sorted(horizons, reverse=True)}
    body += "".join(tag("circle", cx=x, cy=y_at(risks[time].value), r=3.5, fill=EVENT) for x, time in times.items())
    for x, label in spaced([(x, percent(risks[time].value)) for x, time in times.items()], _WIDTH):
        body += text(label, centre_of(label, x, _WIDTH), y_at(risks[times[x]].value) - 8, font_weight=700)
    ticks = [(x, exact(time) + (" years" if time == last else "")) for x, time in times.items()]
    for x, label in spaced([*ticks, (_LEFT, "Now")], _WIDTH):
        body += stroke(f"M{x:.1f} {_BOTTOM}v4", stroke=GREY) + text(label, centre_of(label, x, _WIDTH), _BOTTOM + 17)
    return picture(body, _WIDTH, _HEIGHT, "The risk over time")
