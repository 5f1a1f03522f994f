"""The forest plot of odds ratios, and the scenario grid's heat map."""

import math
import textwrap

import numpy as np
import plotly.graph_objects as go

from diabcore.formatting import decimals, exact, interval
from diabcore.study.grid import Grid, aucs
from diabcore.views.equation.tables import OddsRatio
from diabcore.views.style import GREY, INK, MODEL_COLOURS, SKY, figure, plain

_WIDEST_RATIO = 1000.0


def odds_ratio_figure(ratios: list[OddsRatio]) -> go.Figure:
    ratios = [each for each in ratios if not math.isnan(each.ratio.value)]
    value, low, high = np.array([(r.ratio.value, r.ratio.low, r.ratio.high) for r in ratios]).reshape(-1, 3).T
    labels = [_wrapped(f"{each.predictor}, {each.contrast}", 32) for each in ratios]
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    drawing = figure("Odds ratio, with 95% interval", height=110 + len(ratios) * (14 + 17 * lines))
    drawing.add_scatter(
        x=value,
        y=list(range(len(ratios))),
        error_x={"array": high - value, "arrayminus": value - low, "width": 0},
        mode="markers",
        marker={"symbol": "square", "size": 10, "color": MODEL_COLOURS["logistic"]},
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


def heat_map(grid: Grid) -> go.Figure:
    """Each scenario's AUC by model, on one fixed scale from chance upwards."""
    cells = aucs(grid)
    varied = any(row.blanks == "Complete rows" for row in grid.scenarios)
    rows = [row.target.title + f" ({row.blanks})" * (varied and bool(row.blanks)) for row in grid.scenarios]
    labels = [_wrapped(row, 28) for row in rows]
    lines = max(label.count("<br>") + 1 for label in labels)
    drawing = figure(height=150 + len(rows) * (16 + 15 * lines), font_size=12)
    drawing.add_heatmap(
        z=[[cell.value if cell else None for cell in row] for row in cells],
        hovertext=[[interval(cell, decimals(3)) if cell else "skipped" for cell in row] for row in cells],
        hoverinfo="text",
        texttemplate="%{z:.2f}",
        textfont={"color": INK},
        colorscale=[(0, "#F7FBFF"), (0.6, SKY), (1, "#2B8CC9")],
        zmin=0.5,
        zmax=1,
        xgap=2,
        ygap=2,
        colorbar={"title": "AUC", "thickness": 12},
    )
    bare = {"showgrid": False, "showline": False, "ticks": ""}
    columns = [_wrapped(str(entry), 11) for entry in grid.entries]
    return drawing.update_layout(
        xaxis={"tickvals": list(range(len(columns))), "ticktext": columns, "side": "top", **bare},
        yaxis={"tickvals": list(range(len(rows))), "ticktext": labels, "autorange": "reversed", **bare},
    )


def _decades(steps: tuple[int, ...]) -> list[float]:
    return [step * 10.0**power for power in range(-3, 4) for step in steps]


def _wrapped(text: str, width: int) -> str:
    return "<br>".join(plain(line) for line in textwrap.wrap(text, width, max_lines=3, placeholder="…"))
