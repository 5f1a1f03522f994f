"""The forest plot of odds ratios."""

import math

import numpy as np
import plotly.graph_objects as go

from diabcore.formatting import exact, interval
from diabcore.models.kinds import KINDS
from diabcore.views.equation.tables import OddsRatio
from diabcore.views.style import GREY, figure, wrapped

_WIDEST_RATIO = 1000.0


def odds_ratio_figure(ratios: list[OddsRatio]) -> go.Figure:
    ratios = [each for each in ratios if not math.isnan(each.ratio.value)]
    value, low, high = np.array([(r.ratio.value, r.ratio.low, r.ratio.high) for r in ratios]).reshape(-1, 3).T
    labels = [wrapped(f"{each.predictor}, {each.contrast}", 32) for each in ratios]
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    drawing = figure("Odds ratio, with 95% interval", height=110 + len(ratios) * (14 + 17 * lines))
    drawing.add_scatter(
        x=value,
        y=list(range(len(ratios))),
        error_x={"array": high - value, "arrayminus": value - low, "width": 0},
        mode="markers",
        marker={"symbol": "square", "size": 10, "color": KINDS["logistic"].colour},
        hovertext=[interval(each.ratio) for each in ratios],
        hoverinfo="text",
    )
    drawing.add_vline(1, line={"color": GREY, "width": 1, "dash": "dot"})
    ends = np.clip([low.min(initial=1) / 1.15, high.max(initial=1) * 1.15], 1 / _WIDEST_RATIO, _WIDEST_RATIO)
    span = ends[1] / ends[0]
    ticks = [0.25, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 4, 6] if span < 8 else _decades((1, 2, 5) if span < 200 else (1,))
    return drawing.update_layout(
        xaxis={"type": "log", "range": np.log10(ends), "tickvals": ticks, "ticktext": list(map(exact, ticks))},
        yaxis={"tickvals": list(range(len(ratios))), "ticktext": labels, "range": [len(ratios) - 0.5, -0.5]},
    )


def _decades(steps: tuple[int, ...]) -> list[float]:
    return [step * 10.0**power for power in range(-3, 4) for step in steps]
