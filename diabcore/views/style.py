"""One palette and one plotly template. Text and grid colours suit a light or a dark page."""

import html
import textwrap
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from diabcore.views.direction import in_order
from diabcore.views.font import FONT

# Okabe and Ito's colour-blind-safe palette.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY = "#8A949E"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY)
EVENT, NO_EVENT = VERMILION, SKY
INK = "#1C2733"
GUIDE = {"mode": "lines", "line": {"color": GREY, "width": 1, "dash": "dot"}, "hoverinfo": "skip"}  # a line to judge by
CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtons": [["toImage", "resetScale2d"]]}

_AXIS = {
    "gridcolor": "rgba(138,148,158,0.2)",
    "linecolor": GREY,
    "tickcolor": GREY,
    "showline": True,
    "ticks": "outside",
    "zeroline": False,
    "automargin": True,
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 13, "color": INK},
        "colorway": PALETTE,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 10, "r": 15, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": BLUE},
        "hoverlabel": {"namelength": -1},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def figure(x: str = "", y: str = "", height: int = 400, **layout: Any) -> go.Figure:
    """An empty figure in the house style; `x` and `y` are the axis titles, taken literally."""
    axes = {"xaxis_title_text": plain(x), "yaxis_title_text": plain(y)}
    return go.Figure(layout={"template": _TEMPLATE, "height": height, **axes, **layout})


def plain(text: str) -> str:
    """Users' text, safe from plotly's tags, entities, templates and TeX."""
    return html.escape(in_order(text), quote=False).replace("%{", "%\u2060{").replace("$", "&#36;")


def wrapped(text: str, width: int) -> str:
    return "<br>".join(plain(line) for line in textwrap.wrap(text, width, max_lines=3, placeholder="…"))


def add_band(drawing: go.Figure, x: Any, low: Any, high: Any, colour: str, name: str = "", shade: float = 0.16) -> None:
    """A tinted band, which is in the legend if it has a name."""
    edge = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    tint = "rgba({}, {}, {}, {})".format(*hex_to_rgb(colour), shade)
    drawing.add_scatter(x=x, y=low, showlegend=False, **edge)
    drawing.add_scatter(x=x, y=high, fill="tonexty", fillcolor=tint, name=name, showlegend=bool(name), **edge)


def row_axis(labels: list[str], width: int = 30) -> dict[str, object]:
    """An axis of labelled rows from the top down. They are numbered, so that no label is read as a value."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [wrapped(label, width) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "showline": False,
        "ticks": "",
        "ticklabelstandoff": 6,
    }


def rows_height(labels: list[str], width: int = 30) -> int:
    """The pixels that `row_axis` needs, so that no two labels touch."""
    lines = max((wrapped(label, width).count("<br>") + 1 for label in labels), default=1)
    return len(labels) * (12 + 18 * lines)
