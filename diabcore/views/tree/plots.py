"""Plots of the search behind a tree."""

import plotly.graph_objects as go

from diabcore.data.meaning.variable import Variables, title_of
from diabcore.models.cart.inspection import Profile
from diabcore.models.cart.pruning import PruningPath
from diabcore.models.cart.settings import Pruning
from diabcore.views.style import BLUE, EVENT, GREY, NO_EVENT, figure, plain

MOST_TICKS, LONGEST_TICK = 30, 30


def _upright(x: float) -> dict[str, object]:
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _ticks(names: list[str]) -> dict[str, object]:
    """Names at whole numbers, so that plotly never reads one as a number or a date."""
    every = len(names) // MOST_TICKS + 1
    text = [plain(name if len(name) <= LONGEST_TICK else name[:LONGEST_TICK] + "…") for name in names]
    return {"tickvals": list(range(len(names)))[::every], "ticktext": text[::every]}


def cutoff_figure(
    profile: Profile,
    variables: Variables,
    cutoff: float | None = None,
    classes: tuple[str, str] = ("No event", "Event"),
) -> go.Figure:
    """Improvement at every allowed cutoff, over the two classes' distributions; a line marks `cutoff`."""
    plot = figure(
        title_of(profile.column, variables),
        "Improvement",
        height=340,
        barmode="group",
        bargap=0.15,
        xaxis={"anchor": "y2", **(_ticks(profile.levels) if profile.levels else {})},
        yaxis={"domain": [0.48, 1], "rangemode": "tozero", "exponentformat": "none", "title_standoff": 10},
        yaxis2={"domain": [0, 0.42], "title_text": "Share", "tickformat": ".0%"},
        shapes=[] if cutoff is None else [_upright(cutoff)],
    )
    hover = ("" if profile.levels else "Cutoff %{x:.6~g}<br>") + "Improvement %{y:.4f}<extra></extra>"
    mode = "lines+markers" if len(profile.cutoffs) < MOST_TICKS else "lines"
    best = [profile.improvements.argmax()]
    plot.add_scatter(
        x=profile.cutoffs, y=profile.improvements, mode=mode, line_color=BLUE, hovertemplate=hover, showlegend=False
    )
    plot.add_scatter(
        x=profile.cutoffs[best],
        y=profile.improvements[best],
        mode="markers",
        marker={"color": BLUE, "size": 12},
        name="Best split",
        hovertemplate=hover,
    )
    for name, colour, shares in zip(classes, (NO_EVENT, EVENT), profile.shares, strict=True):
        plot.add_bar(
            x=profile.positions, y=shares, yaxis="y2", name=name, marker_color=colour, hovertemplate="%{y:.1%}"
        )
    return plot


def pruning_figure(path: PruningPath, rule: Pruning) -> go.Figure:
    plot = figure("Subgroups", "Brier score, relative to no split", 340, xaxis_dtick=path.leaves.max() // 15 + 1)
    errors = {"array": path.standard_error, "thickness": 1, "width": 3}
    hover = "%{x} subgroups: %{y:.3f}"
    plot.add_scatter(
        x=path.leaves,
        y=path.held_out_error,
        error_y=errors,
        name="Held-out patients, ± 1 SE",
        mode="lines+markers",
        line_color=BLUE,
        hovertemplate=hover,
    )
    plot.add_scatter(
        x=path.leaves,
        y=path.apparent_error,
        name="Training patients",
        mode="lines+markers",
        line_color=GREY,
        hovertemplate=hover,
    )
    plot.add_scatter(
        x=path.leaves[[0, -1]],
        y=[path.ceiling] * 2,
        name="Lowest + 1 SE",
        mode="lines",
        line={"color": GREY, "dash": "dot"},
        hoverinfo="skip",
    )
    chosen = [path.choice(rule)]
    ring = {"symbol": "circle-open", "size": 18, "color": EVENT, "line_width": 3}
    plot.add_scatter(
        x=path.leaves[chosen],
        y=path.held_out_error[chosen],
        name="Chosen",
        mode="markers",
        marker=ring,
        hoverinfo="skip",
    )
    return plot
