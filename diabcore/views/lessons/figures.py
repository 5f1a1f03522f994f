"""The pictures of the Learn page, in type large enough for a projector."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from diabcore.data.meaning.variable import Variable
from diabcore.evaluation.result import Validation
from diabcore.models.cart.inspection import Profile
from diabcore.models.fcp.model import FcpAssessment
from diabcore.models.kinds import KINDS
from diabcore.views.comparison.figures import calibration_figure, roc_figure
from diabcore.views.fcp.figures import add_trapezoid, trapezoid_axes
from diabcore.views.lessons.results import SCREENED, Screening, SmallClinic
from diabcore.views.style import BLUE, EVENT, GREY, NO_EVENT, ORANGE, PURPLE, figure
from diabcore.views.tree.plots import cutoff_figure


def _large(plot: go.Figure) -> go.Figure:
    title = {"font_size": 16, "standoff": 12}
    plot.update_xaxes(title=title).update_yaxes(title=title)
    return plot.update_layout(height=410, font_size=16, legend_font_size=15)


def gini_figure(profile: Profile, variable: Variable, position: int) -> go.Figure:
    plot = cutoff_figure(profile, {variable.name: variable}, profile.cutoffs[position], ("No diabetes", "Diabetes"))
    here = {"x": [profile.cutoffs[position]], "y": [profile.improvements[position]]}
    plot.add_scatter(**here, mode="markers", marker={"color": ORANGE, "size": 20}, name="Your cutoff")
    return _large(plot.update_traces(showlegend=False, selector={"name": "Best split"}))


def noise_figure(subgroups: np.ndarray) -> go.Figure:
    """A tile for each cohort, with the number of subgroups that its tree found."""
    tiles = subgroups.reshape(10, -1)
    plot = figure(xaxis_visible=False, yaxis_visible=False)
    plot.add_heatmap(
        z=(tiles > 1).astype(int),
        zmin=0,
        zmax=1,
        colorscale=[GREY, EVENT],
        showscale=False,
        text=np.where(tiles > 1, tiles.astype(str), "").tolist(),
        texttemplate="%{text}",
        textfont={"color": "white", "size": 16},
        xgap=4,
        ygap=4,
        hoverinfo="skip",
    )
    return _large(plot)


def threshold_figure(result: Screening, threshold: float) -> go.Figure:
    name = "Logistic regression"
    return _large(roc_figure({name: result.held_out}, name, threshold))


def screened_figure(result: Screening) -> go.Figure:
    plot = figure(y=f"People, of {SCREENED:,} screened", yaxis_range=[0, 1.08 * SCREENED])
    for name, colour, (passed, flagged) in zip(
        ("Diabetes", "No diabetes"), (EVENT, NO_EVENT), result.people[::-1], strict=True
    ):
        plot.add_bar(
            x=["Flagged", "Not flagged"],
            y=[flagged, passed],
            name=name,
            marker_color=colour,
            texttemplate="%{y:.0f}",
            textposition="outside",
            hoverinfo="skip",
        )
    return _large(plot)


def noise_roc_figure(result: Validation) -> go.Figure:
    plot = roc_figure({KINDS["forest"].label: result})
    return _large(plot.update_traces(line={"color": KINDS["forest"].colour, "width": 4}, selector=-1))


def overshoot_figure(result: Validation, event_rate: float) -> go.Figure:
    plot = figure(y="Risk", yaxis={"range": [0, 0.7], "tickformat": ".0%"})
    plot.add_bar(
        x=["Truth", "Forest's average"],
        y=[event_rate, result.risk.mean()],
        marker_color=[GREY, KINDS["forest"].colour],
        texttemplate="%{y:.0%}",
        textposition="outside",
        hoverinfo="skip",
    )
    return _large(plot)


def flattery_figure(clinic: SmallClinic) -> go.Figure:
    plot = figure(y="AUC", yaxis_range=[0.5, 1.05])
    plot.add_bar(
        x=["Its own patients", "New patients"],
        y=[clinic.seen.auc.value, clinic.unseen.auc.value],
        marker_color=[GREY, BLUE],
        texttemplate="%{y:.2f}",
        textposition="outside",
        hoverinfo="skip",
    )
    return _large(plot)


def overconfidence_figure(clinic: SmallClinic) -> go.Figure:
    axis = {"range": [0, 1], "tickformat": ".0%"}
    return _large(calibration_figure({"New patients": clinic.unseen}).update_layout(xaxis=axis, yaxis=axis))


def balance_figure(scores: Mapping[str, FcpAssessment]) -> go.Figure:
    plot = trapezoid_axes()
    for (name, score), colour in zip(scores.items(), (BLUE, EVENT, PURPLE), strict=True):
        add_trapezoid(plot, score, colour, f"{name}: {score.index:.2f}")
    return _large(plot.update_layout(legend_orientation="v"))


def sampling_figure(aucs: Mapping[str, np.ndarray]) -> go.Figure:
    """A point for each sample. Above the diagonal, FCP wins."""
    ends = [0.5, 1]
    plot = figure("Logistic regression's AUC", "FCP's AUC", xaxis_range=ends, yaxis_range=ends)
    plot.add_scatter(x=ends, y=ends, mode="lines", line={"color": GREY, "dash": "dot"}, name="A tie")
    wins = aucs["fcp"] > aucs["logistic"]
    for model, samples in (("fcp", wins), ("logistic", aucs["fcp"] < aucs["logistic"])):
        plot.add_scatter(
            x=aucs["logistic"][samples],
            y=aucs["fcp"][samples],
            mode="markers",
            marker={"color": KINDS[model].colour, "size": 8, "opacity": 0.7},
            name="FCP wins" if model == "fcp" else "Logistic wins",
        )
    return _large(plot)
