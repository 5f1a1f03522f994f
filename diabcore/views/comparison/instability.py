"""How far the clinic's model's risks move over bootstrap refits. All of it describes groups of patients."""

from functools import partial

import plotly.graph_objects as go

from diabcore.evaluation.instability import Instability
from diabcore.formatting import percent
from diabcore.views.style import BLUE, GREY, add_band, figure


def instability_sentence(found: Instability) -> str:
    whole = partial(percent, places=0 if found.given[-1] > 0.2 else 1)
    typical, highest = (
        f"{whole(found.given[at])} could have been given {whole(found.percentiles[0, at])} to "
        f"{whole(found.percentiles[-1, at])}"
        for at in (len(found.given) // 2, -1)
    )
    sentence = (
        f"When the model is made afresh from each of {found.fits} bootstrap samples, a patient's risk moves by "
        f"{100 * found.mean_move:.1f} percentage points on average. A typical patient who is given {typical}"
    )
    return f"{sentence}." if typical == highest else f"{sentence}; one near the top who is given {highest}."


def instability_figure(found: Instability) -> go.Figure:
    drawing = figure("Risk from the model", "Risk from a refit", 400, showlegend=True, hovermode="x")
    lowest, low, high, highest = found.percentiles
    add_band(drawing, found.given, lowest, highest, BLUE, "95% of refits")
    add_band(drawing, found.given, low, high, BLUE, "Half of refits", shade=0.35)
    drawing.add_scatter(
        x=found.given,
        y=found.given,
        customdata=found.percentiles.T,
        name="No change",
        mode="lines",
        line={"color": GREY, "width": 1, "dash": "dot"},
        hovertemplate="%{customdata[0]:.1%} to %{customdata[3]:.1%}<extra></extra>",
    )
    axis = {"tickformat": ".1~%", "rangemode": "tozero"}
    return drawing.update_layout(xaxis=axis, yaxis=axis, legend_traceorder="normal")
