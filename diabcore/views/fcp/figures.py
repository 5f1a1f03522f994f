"""Pictures of an FCP model, of its ranking and of one patient's score."""

import textwrap

import graphviz
import numpy as np
import plotly.graph_objects as go

from diabcore.data.meaning.variable import Variables, label_of, title_of
from diabcore.formatting import number, percent
from diabcore.models.fcp.model import FcpAssessment
from diabcore.models.fcp.spec import Group, Member
from diabcore.models.kinds import KINDS
from diabcore.study.fuzzy import Ranked
from diabcore.views.style import BLUE, EVENT, GREY, INK, NO_EVENT, figure, plain

_FCP = KINDS["fcp"].colour
_INDEX = "FCP index (0 best, 1 worst)"
_MOST_MEMBERS, _MOST_SHARES = 40, 10


def hierarchy_dot(spec: Group, variables: Variables, chosen: Member | None = None) -> str:
    """Each member with its weight in the whole. Those with none are left out, unless `chosen`.

    A member's SVG id is `member-k`, where k is its place in `spec.everything()`.
    """
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "bgcolor": "transparent", "nodesep": "0.08", "ranksep": "0.3"}
        | {"splines": "polyline"},
        node_attr={"shape": "box", "style": "filled,rounded", "fontname": "Arial", "fontsize": "11"}
        | {"fontcolor": INK, "height": "0.3", "margin": "0.1,0.04"},
        edge_attr={"arrowhead": "none", "color": GREY, "tailport": "e", "headport": "w"},
    )
    members = [each for each in spec.walk() if each[2] or each[1] == chosen]
    least = sorted((weight for *_, weight in members), reverse=True)[:_MOST_MEMBERS][-1]
    places = {member.key: place for place, member in enumerate(spec.everything())}
    ids: dict[str, str] = {}

    def draw(member: Member, prefix: str) -> None:
        is_group = isinstance(member, Group)
        outline = {"color": BLUE, "penwidth": "3"} if member == chosen else {"color": GREY}
        label = _label(member, prefix, variables)
        look = {"fillcolor": "#CDEBE2"} if is_group else {"fillcolor": "#F4F6F8", "width": "2.2"}
        name = ids[member.key] = f"member-{places[member.key]}"
        graph.node(name, label, id=name, **look, **outline)

    draw(spec, "")
    for parent, member, weight in members:
        if (weight >= least or member == chosen) and parent.key in ids:
            draw(member, f"{percent(weight, 0)}  ")
            graph.edge(ids[parent.key], ids[member.key], penwidth=f"{0.7 + 6 * weight:.1f}")
    with graph.subgraph(graph_attr={"rank": "same"}) as last:  # one column of indicators keeps it narrow
        for indicator in spec.indicators():
            if indicator.key in ids:
                last.node(ids[indicator.key])
    return graph.source


def _label(member: Member, prefix: str, variables: Variables) -> str:
    if isinstance(member, Group):
        name, detail = member.name, f"p = {number(member.p)}"
    elif member.levels:
        name, ordered = (label_of(member.column, variables), sorted(member.levels, key=member.levels.__getitem__))
        detail = f"best {ordered[0]}, worst {ordered[-1]}"
    else:
        name, (best, worst) = title_of(member.column, variables), member.ends
        detail = f"best {number(best)}, worst {number(worst)}" + (f", ±{number(member.error)}" if member.error else "")
    width = 12 if isinstance(member, Group) else 34
    lines = [line for text in (prefix + name, detail) for line in textwrap.wrap(text, width, max_lines=3)]
    printable = ("".join(filter(str.isprintable, line)).replace("&", "&amp;") for line in lines)
    return graphviz.nohtml(r"\n".join(map(graphviz.escape, printable)))


def ranking_figure(ranked: Ranked) -> go.Figure:
    """A trapezoid is seen from above: a thick line for its most likely part, a thin one for the whole."""
    plot = figure("Rank in the cohort", _INDEX, height=380, yaxis_range=[-0.02, 1.02])
    a, b, c, d = ranked.trapezoids
    for name, low, high, width in (("Possible", a, d, 1), ("Most likely", b, c, 4)):
        if (wide := high > low).any():
            y = np.column_stack([low, high, np.full(len(low), np.nan)])[wide].ravel()
            line = {"color": GREY, "width": width}
            plot.add_scatter(x=ranked.rank[wide].repeat(3), y=y, mode="lines", line=line, name=name, hoverinfo="skip")
    styles = (("No event", NO_EVENT, "circle"), ("Not known", GREY, "circle-open"), ("Event", EVENT, "diamond"))
    for outcome, colour, symbol in styles:  # the events last, so that the others never hide them
        if (rows := ranked.outcome == outcome).any():
            plot.add_scatter(
                x=ranked.rank[rows],
                y=ranked.index[rows],
                customdata=ranked.row[rows],
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 8},
                name=outcome,
                hovertemplate="Row %{customdata:,}<br>Rank %{x:,}<br>Index %{y:.3f}<extra></extra>",
            )
    return plot


def trapezoid_axes() -> go.Figure:
    upright = {"range": [0, 1.2], "tickvals": [0, 1]}
    return figure(_INDEX, "Possibility", height=200, xaxis_range=[-0.02, 1.02], yaxis=upright)


def add_trapezoid(plot: go.Figure, score: FcpAssessment, colour: str, name: str) -> go.Figure:
    """A crisp score is an upright line. The marker above it points at the index."""
    shape = {"fill": "toself", "line": {"color": colour, "width": 3}, "opacity": 0.75, "hoverinfo": "skip"}
    plot.add_scatter(x=score.trapezoid, y=[0, 1, 1, 0], mode="lines", name=plain(name), **shape)
    return plot.add_scatter(
        x=[score.index],
        y=[1.1],
        mode="markers",
        marker={"color": colour, "size": 14, "symbol": "triangle-down"},
        hovertemplate="Index %{x:.4f}<extra></extra>",
        showlegend=False,
    )


def trapezoid_figure(assessment: FcpAssessment) -> go.Figure:
    return add_trapezoid(trapezoid_axes(), assessment, _FCP, "Patient").update_layout(showlegend=False)


def shares_figure(assessment: FcpAssessment, variables: Variables) -> go.Figure:
    """Each indicator's share of the index, the largest first. Those that were blank are grey."""
    ranked = sorted(assessment.shares.items(), key=lambda item: -item[1])
    bars = [(label_of(column, variables), share, column in assessment.assumed) for column, share in ranked]
    if len(bars) > _MOST_SHARES:
        rest = bars[_MOST_SHARES - 1 :]
        bars[_MOST_SHARES - 1 :] = [(f"{len(rest)} others", sum(share for _, share, _ in rest), False)]
    names = [plain(textwrap.fill(name, 40, max_lines=1)) + (" (blank)" if blank else "") for name, _, blank in bars]
    plot = figure(
        "Share of the index",
        height=100 + 26 * len(bars),
        xaxis={"tickformat": ".0%", "range": [0, 1.2 * max(share for _, share, _ in bars) or 1]},
        yaxis={"tickvals": list(range(len(bars))), "ticktext": names, "autorange": "reversed", "showgrid": False},
    )
    return plot.add_bar(
        x=[share for _, share, _ in bars],
        y=list(range(len(bars))),
        orientation="h",
        marker_color=[GREY if blank else _FCP for *_, blank in bars],
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
