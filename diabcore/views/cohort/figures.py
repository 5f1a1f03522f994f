"""Pictures of a cohort: its flow, its incidence, its values and its gaps."""

import pandas as pd
import plotly.graph_objects as go

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.profile import Gaps, OutcomeProfile
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.formatting import count, exact, percent
from diabcore.views.style import (
    BLUE,
    EVENT,
    GREY,
    NO_EVENT,
    ORANGE,
    PALETTE,
    add_band,
    figure,
    plain,
    row_axis,
    rows_height,
    wrapped,
)

GROUPS = ((0, "Without", NO_EVENT), (1, "With the outcome", EVENT))


def flow_figure(cohort: CohortAt) -> go.Figure:
    """A bar for the file, one for each exclusion where it cuts the bar, and one for the analysis."""
    flow = cohort.flow if len(cohort.flow) > 1 else ()  # with no exclusion, the file's bar is the analysis's
    labels = [*(step.reason for step in flow), "Patients analysed"]
    drawing = figure(
        height=90 + max(52 * len(labels), rows_height(labels)),
        barmode="overlay",
        xaxis={"visible": False, "range": [0, cohort.flow[0].remaining * 1.25]},
        yaxis=row_axis(labels),
        legend={"y": 0, "yanchor": "top"},
        margin={"t": 25},
    )
    bar = {"orientation": "h", "width": 0.6, "hoverinfo": "skip"}
    rows, remaining = list(range(len(flow))), [step.remaining for step in flow]
    drawing.add_bar(x=remaining, y=rows, marker_color=GREY, opacity=0.3, showlegend=False, **bar)
    removed = [step.removed for step in flow]
    drawing.add_bar(x=removed, base=remaining, y=rows, marker_color=ORANGE, showlegend=False, **bar)
    sizes = [f" −{count(step.removed)}" if row else f" {count(step.remaining)}" for row, step in enumerate(flow)]
    drawing.add_scatter(
        x=[*remaining[:1], *remaining[:-1], len(cohort.y)],
        y=[*rows, len(rows)],
        text=[*sizes, f" {count(len(cohort.y))}"],
        mode="text",
        textposition="middle right",
        showlegend=False,
        hoverinfo="skip",
    )
    start = 0
    for name, size, colour in (
        ("With the outcome", cohort.events, EVENT),
        ("Without", len(cohort.y) - cohort.events - cohort.censored, NO_EVENT),
        ("Followed for less time", cohort.censored, GREY),
    ):
        if size:
            name = f"{name}: {count(size)}"
            drawing.add_bar(x=[size], base=[start], y=[len(rows)], name=name, marker_color=colour, **bar)
        start += size
    return drawing


def incidence_figure(outcomes: list[OutcomeProfile], chosen: str) -> go.Figure:
    """Every timed outcome's curve, with the 95% band and the numbers at risk of the chosen one."""
    drawing = figure("Years from the first visit", "Cumulative incidence", 380, hovermode="x", showlegend=True)
    timed = [(profile.name, profile.timing.curve) for profile in outcomes if profile.timing]
    for place, (name, curve) in enumerate(timed):
        colour = PALETTE[place % len(PALETTE)]
        if name == chosen:
            add_band(drawing, curve.time, curve.low, curve.high, colour)
            ticks = curve[curve.is_round]
            whose = f" of {name}" if len(timed) > 1 else ""
            drawing.update_xaxes(
                title_text="Years from the first visit<br>" + wrapped(f"(patients at risk{whose})", 45),
                title_standoff=12,
                tickvals=ticks.time,
                ticktext=[f"{exact(row.time)}<br>({count(row.at_risk)})" for row in ticks.itertuples()],
                tickangle=0,
            )
        drawing.add_scatter(
            x=curve.time,
            y=curve.risk,
            name=plain(name),
            mode="lines",
            line={"color": colour, "width": 3 if name == chosen else 1.5},
            customdata=curve.at_risk,
            hovertemplate="%{y:.1%}, %{customdata:,} at risk",
        )
    return drawing.update_yaxes(tickformat=".1~%", rangemode="tozero").update_xaxes(hoverformat=".1f")


def distribution_figure(shares: pd.DataFrame, variable: Variable) -> go.Figure:
    if variable.kind == "number":
        drawing = figure(variable.title, "Share of the group", 300, bargap=0.15)
        for group, name, colour in GROUPS:
            drawing.add_bar(x=shares.index, y=shares[group], name=name, marker_color=colour)
        return drawing.update_yaxes(tickformat=".0%", hoverformat=".1%")
    height = max(300, 100 + rows_height(list(shares.index), 20))
    drawing = figure(f"{variable.label}: share of the group", "", height, yaxis=row_axis(list(shares.index), 20))
    for group, name, colour in GROUPS:
        drawing.add_bar(x=shares[group], orientation="h", name=name, marker_color=colour, hoverinfo="x+name")
    return drawing.update_xaxes(tickformat=".0%", hoverformat=".1%")


def missing_figure(gaps: Gaps, variables: Variables) -> go.Figure:
    """The share missing from each column and, beside it, the commonest combinations of gaps."""
    labels = [variables[name].label for name in gaps.shares.index]
    drawing = figure(height=110 + rows_height(labels, 36), yaxis=row_axis(labels, 36), showlegend=False)
    drawing.add_bar(
        x=gaps.shares,
        orientation="h",
        text=[percent(share) for share in gaps.shares],
        textposition="outside",
        marker_color=BLUE,
        hoverinfo="skip",
    )
    for place, (_, blank) in enumerate(gaps.patterns.iterrows()):
        rows = [row for row, missing in enumerate(blank) if missing]
        dots = {"mode": "lines+markers", "marker": {"size": 11, "color": ORANGE}, "hoverinfo": "skip"}
        drawing.add_scatter(x=[place] * len(rows), y=rows, xaxis="x2", **dots)
    sizes = [count(size) for size in gaps.patterns.index]
    return drawing.update_layout(
        xaxis={"domain": [0, 0.5], "title": "Missing", "tickformat": ".1~%", "range": [0, gaps.shares.max() * 1.3]},
        xaxis2={
            "domain": [0.56, 1],
            "title": "Patients with these gaps",
            "tickvals": list(range(len(sizes))),
            "ticktext": sizes,
            "range": [-0.5, len(sizes) - 0.5],
        },
    )
