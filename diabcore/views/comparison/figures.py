"""ROC, calibration and decision curves. `results` are keyed by an Entry, or by a plain label."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from diabcore.evaluation.result import Validation
from diabcore.formatting import percent
from diabcore.study.models import Entry
from diabcore.views.style import GREY, GUIDE, PALETTE, add_band, figure, plain

_LEGEND = {"orientation": "v", "font": {"size": 12}, "bgcolor": "rgba(0,0,0,0)", "tracegroupgap": 0}


def roc_figure(results: Mapping[Any, Validation], focus: Any = None, threshold: float | None = None) -> go.Figure:
    """The model in `focus` is drawn bold, with its point at the threshold (by default the event rate)."""
    axis = {"range": [-0.01, 1.01], "tickformat": ".0%"}
    legend = {**_LEGEND, "x": 1, "y": 0.01, "xanchor": "right", "yanchor": "bottom"}
    drawing = figure("1 − specificity", "Sensitivity", 480, legend=legend, uirevision="kept")
    drawing.update_layout(xaxis=axis, yaxis=axis)
    drawing.add_scatter(x=[0, 1], y=[0, 1], showlegend=False, **GUIDE)
    for key, result, style in _lines(results, focus):
        curve = result.roc
        drawing.add_scatter(
            x=1 - curve.specificity,
            y=curve.sensitivity,
            customdata=np.column_stack([curve.threshold.clip(max=1), curve.specificity]),
            name=f"{plain(str(key))}: AUC {result.auc.value:.2f}",
            hovertemplate="Threshold %{customdata[0]:.1%}<br>Sensitivity %{y:.0%}<br>Specificity %{customdata[1]:.0%}",
            **style,
        )
        if key == focus:
            at = result.at(threshold)
            drawing.add_scatter(
                x=[1 - at["specificity"].value],
                y=[at["sensitivity"].value],
                mode="markers",
                marker={"size": 14, "color": style["line"]["color"], "line": {"color": "white", "width": 2}},
                name=f"Threshold of {percent(result.threshold(threshold))}",
                hoverinfo="name",
                cliponaxis=False,
            )
    return drawing


def calibration_figure(results: Mapping[Any, Validation]) -> go.Figure:
    """Observed against predicted risk, as groups and as a smooth curve, over the spread of the risks.

    Clearest with one or two models.
    """
    drawing, top = figure("Predicted probability", "Observed share", 480, showlegend=True, barmode="overlay"), 0.0
    for key, result, style in _lines(results):
        groups, colour = result.calibration, style["line"]["color"]
        observed, low, high = np.array([(g.observed.value, g.observed.low, g.observed.high) for g in groups]).T
        top = max(top, high.max(), groups[-1].predicted)
        if curve := result.calibration_curve:
            top = max(top, curve.predicted[-1])
            add_band(drawing, curve.predicted, curve.low, curve.high, colour)
            hover = "Predicted %{x:.1%}<br>Observed %{y:.1%}"
            drawing.add_scatter(
                x=curve.predicted, y=curve.observed, name="Smoothed", hovertemplate=hover, showlegend=False, **style
            )
        drawing.add_scatter(
            x=[group.predicted for group in groups],
            y=observed,
            error_y={"array": high - observed, "arrayminus": observed - low, "width": 0, "thickness": 1},
            customdata=[group.patients for group in groups],
            name=plain(str(key)),
            mode="markers",
            marker={"size": 8, "color": colour},
            hovertemplate="Predicted %{x:.1%}<br>Observed %{y:.1%}<br>%{customdata:,} patients",
        )
    top = min(1.05 * top, 1.01)
    drawing.add_scatter(x=[0, top], y=[0, top], name="Perfect", **GUIDE)
    for _, result, style in _lines(results):
        _add_spread(drawing, result, top, style["line"]["color"])
    axis = {"range": [0, top], "tickformat": ".1~%"}
    return drawing.update_layout(
        xaxis={**axis, "anchor": "y2"},
        yaxis={**axis, "domain": [0.2, 1]},
        yaxis2={"domain": [0, 0.15], "title": "Patients", "showticklabels": False, "ticks": "", "showgrid": False},
    )


def _add_spread(drawing: go.Figure, result: Validation, top: float, colour: str) -> None:
    """The risks of all patients, censored or not. The last bar takes in those beyond the axis."""
    risk = result.rounds[0].risk[result.tested]
    counts, edges = np.histogram(risk.clip(max=top), min(max(len(risk) // 15, 8), 40), (0, top))
    drawing.add_bar(
        x=(edges[:-1] + edges[1:]) / 2,
        y=counts / len(risk),
        yaxis="y2",
        marker={"color": colour, "opacity": 0.5},
        name="",
        hovertemplate="%{y:.0%} of patients",
        showlegend=False,
    )


def decision_figure(results: Mapping[Any, Validation], focus: Any = None) -> go.Figure:
    """Net benefit over the thresholds at which acting on a model could matter."""
    first = next(iter(results.values()))
    thresholds = np.linspace(0, min(3 * first.event_rate, (1 + first.event_rate) / 2), 100)
    legend = {**_LEGEND, "x": 1, "y": 1, "xanchor": "right", "yanchor": "top"}
    drawing = figure("Threshold probability", "Net benefit", 420, legend=legend)
    hover = "Threshold %{x:.1%}<br>Net benefit %{y:.3f}"
    for key, result, style in _lines(results, focus):
        benefit, _ = result.net_benefit(thresholds)
        drawing.add_scatter(x=thresholds, y=benefit, name=plain(str(key)), hovertemplate=hover, **style)
    everyone = first.net_benefit(thresholds)[1]
    drawing.add_scatter(x=thresholds, y=everyone, name="Act for everyone", **GUIDE)
    drawing.add_scatter(
        x=thresholds[[0, -1]], y=[0, 0], name="Act for no one", mode="lines", line={"color": GREY, "width": 1}
    )
    return drawing.update_layout(xaxis_tickformat=".1~%", yaxis_range=everyone[0] * np.array([-0.15, 1.1]))


def _lines(results: Mapping[Any, Validation], focus: Any = None) -> Iterator[tuple[Any, Validation, dict]]:
    plain_colours = (GREY,) if any(isinstance(key, Entry) for key in results) else PALETTE  # none of a model's own
    # The focus comes last, and so on top. plotly's own zorder can leave a stale trace after a redraw.
    for position, (key, result) in sorted(enumerate(results.items()), key=lambda item: item[1][0] == focus):
        line = {
            "color": key.kind.colour if isinstance(key, Entry) else plain_colours[position % len(plain_colours)],
            "dash": "4px,3px" if getattr(key, "balance", False) else "solid",
            "width": 2.5 if focus is None else 3.5 if key == focus else 1.3,
        }
        yield key, result, {"mode": "lines", "line": line, "legendrank": position}
