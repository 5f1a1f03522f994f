"""Validation by period or by centre: its sentence, table and forest plot. `label` is that of the column."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from diabcore.clinic.model_file import Performance
from diabcore.estimate import Estimate, proportion
from diabcore.evaluation.result import Validation
from diabcore.evaluation.transport import FEWEST_TESTED, Transport
from diabcore.formatting import count, decimals, interval, listing, percent, plural
from diabcore.study.models import Entry
from diabcore.views.comparison.tables import FORMATS
from diabcore.views.sheet import Sheet
from diabcore.views.style import GUIDE, figure, row_axis, rows_height
from diabcore.views.worth import face_value_sentence

# Each measure's heading, the value that it is judged against, and the most of its scale that is drawn.
_MEASURES = {
    "auc": ("AUC", 0.5, (0, 1)),
    "calibration_intercept": ("Calibration intercept", 0, (-3, 3)),
    "calibration_slope": ("Calibration slope", 1, (-1, 3)),
}
_LABEL_WIDTH = 24
_TALLEST_ROWS = 780  # pixels, on a page of A4
_MARGINS = 90
_TWO = decimals(2)
_NOTABLE_LEVEL = 0.2  # in log-odds; in a large centre, any error is significant


def transport_sentence(found: Transport, entry: Entry, label: str) -> str:
    name = entry.kind.in_a_sentence
    if later := found.later:
        predicted, observed = _predicted(later), proportion(later.truth, later.weights)
        return (
            f"Fitted on the {plural(found.earlier, 'patient')} with {label} before “{found.first_period}”, and tested "
            f"on {count(len(later.truth))} from then on, {name} has an AUC of {interval(later.auc, _TWO)}. "
            f"It predicts {percent(predicted)} for them, where {interval(observed, percent)} is observed. "
            + face_value_sentence(Performance.of(later))
        )
    assert found.pooled
    auc, slope = found.pooled["auc"], found.pooled["calibration_slope"].mean
    untested = len(found.few_events) + len(found.short_follow_up)
    out_of = f" (out of {len(found.tested) + untested})" if untested else ""
    sentence = (
        f"Tested on each of {len(found.tested)} centres{out_of} after fitting on the others, {name} has a pooled "
        f"AUC of {interval(auc.mean, _TWO)}"
    )
    sentence += "." if np.isnan(slope.value) else f" and calibration slope of {interval(slope, _TWO)}."
    if not np.isnan(auc.new_centre.value):
        sentence += f" In a new centre, expect an AUC from {_TWO(auc.new_centre.low)} to {_TWO(auc.new_centre.high)}."
    return sentence + _levels_sentence(found)


def _levels_sentence(found: Transport) -> str:
    """Errors of level in opposite directions cancel in the pooled figures, so they are counted centre by centre."""
    sides = [side for result in found.tested.values() if (side := _level_error(result, len(found.tested)))]
    if not sides:
        return ""
    errors = listing(f"too {side} in {plural(sides.count(side), 'centre')}" for side in sorted(set(sides)))
    return f" Its risks are clearly {errors}, so check their level in any centre before using them there."


def _level_error(result: Validation, centres: int) -> str:
    """Whether the risks are too "low" or too "high", by more than chance would give in any of so many centres."""
    level, normal = result.calibration_intercept, NormalDist()
    error = (level.high - level.value) / normal.inv_cdf(0.975)
    if not abs(level.value) > max(_NOTABLE_LEVEL, error * normal.inv_cdf(1 - 0.025 / centres)):
        return ""
    return "low" if level.value > 0 else "high"


def transport_sheet(found: Transport, label: str) -> Sheet:
    part = "period" if found.later else "centre"
    notes = [
        f"{label} is no predictor here, and blanks are filled from the patients fitted on. 95% intervals in brackets."
    ]
    if found.pooled:
        notes.append("Centres are pooled by random effects. For a new centre, the interval is one of prediction.")
    if found.few_events:
        too_few = f"fewer than {FEWEST_TESTED} patients with or without the outcome"
        notes.append(f"Not tested: {plural(len(found.few_events), part)} with {too_few}.")
    if found.short_follow_up:
        notes.append(
            f"Not tested: {plural(len(found.short_follow_up), part)} with too little follow-up at the horizon."
        )
    if found.unplaced:
        notes.append(f"Left out: {plural(found.unplaced, 'patient')} with no {part}.")
    formats = {**FORMATS, "Patients": count, "Events": count}
    return Sheet(f"Validation by {part}", _frame(found), formats, " ".join(notes))


def transport_figure(found: Transport, entry: Entry) -> go.Figure:
    """A row for each period or centre, then the summaries as diamonds. Its height follows its rows."""
    frame = _frame(found)
    labels = frame.iloc[:, 0].tolist()
    is_summary = np.arange(len(labels)) >= len(found.tested)
    height = _MARGINS + rows_height(labels, _LABEL_WIDTH)
    drawing = figure(height=height, yaxis=row_axis(labels, _LABEL_WIDTH), showlegend=False)
    for place, (heading, ideal, (least, most)) in enumerate(_MEASURES.values()):
        value, low, high = np.array([(each.value, each.low, each.high) for each in frame[heading]]).T
        axis = str(place + 1) if place else ""
        drawing.add_scatter(x=[ideal] * 2, y=[-0.5, len(labels) - 0.5], xaxis=f"x{axis}", **GUIDE)
        drawing.add_scatter(
            x=value,
            y=list(range(len(labels))),
            xaxis=f"x{axis}",
            error_x={"array": high - value, "arrayminus": value - low, "width": 0, "thickness": 1.5},
            mode="markers",
            marker={"color": entry.kind.colour, "symbol": np.where(is_summary, "diamond", "square"), "size": 9},
            hovertext=[interval(each, _TWO) for each in frame[heading]],
            hoverinfo="text",
        )
        # One small centre's interval may run off the axis, but no estimate does.
        shown = np.r_[ideal, value, low.clip(min=least), high.clip(max=most)]
        ends = np.array([np.nanmin(shown), np.nanmax(shown)]) + np.array([-1, 1]) * 0.04 * (most - least) / 2
        domain = [place * 0.35, place * 0.35 + 0.3]
        layout = {"domain": domain, "range": ends, "nticks": 5, "tickangle": 0, "anchor": "y"}
        drawing.update_layout({f"xaxis{axis}": {**layout, "title": {"text": heading, "font": {"size": 13}}}})
    return drawing


def transport_pages(found: Transport, entry: Entry) -> list[go.Figure]:
    """The same plot, cut between rows into as many figures as it takes to fit on A4."""
    whole = transport_figure(found, entry)
    rows, height = len(whole.layout.yaxis.tickvals), whole.layout.height - _MARGINS
    pages = -(-rows // (_TALLEST_ROWS * rows // height))
    return [
        go.Figure(whole).update_layout(
            height=_MARGINS + height * len(part) // rows, yaxis_range=[part[-1] + 0.5, part[0] - 0.5]
        )
        for part in np.array_split(np.arange(rows), pages)
    ]


def _frame(found: Transport) -> pd.DataFrame:
    part = "Period" if found.later else "Centre"
    results = [*found.tested.items()]
    if found.later and len(results) > 1:
        results.append(("All later patients", found.later))
    rows = [
        {
            part: name,
            "Patients": len(result.truth),
            "Events": int(result.truth.sum()),
            "Observed": proportion(result.truth, result.weights),
            "Predicted": _predicted(result),
            **{heading: getattr(result, measure) for measure, (heading, *_) in _MEASURES.items()},
        }
        for name, result in results
    ]
    if pooled := found.pooled:
        for name, field in (("Pooled", "mean"), ("A new centre", "new_centre")):
            cells: dict[str, Estimate] = {_MEASURES[key][0]: getattr(each, field) for key, each in pooled.items()}
            if not np.isnan(cells["AUC"].value):
                rows.append({part: name, **cells})
    return pd.DataFrame(rows)


def _predicted(result: Validation) -> float:
    return float(np.average(result.risk, weights=result.weights))
