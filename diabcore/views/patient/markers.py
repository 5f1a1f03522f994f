"""What `markers.js` takes: a nomogram's drawings and tables, and one patient's reading of them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from diabcore.clinic.assessment import Values, point_of, risk_of
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import TargetModel
from diabcore.data.meaning.related import BODY_SIZE, KIDNEY, WORKED_OUT_FROM, columns_by_concept
from diabcore.data.meaning.variable import Variables
from diabcore.models.nomogram import Nomogram
from diabcore.views.patient.axes import NARROW, WIDE
from diabcore.views.patient.lookup import equation_tables
from diabcore.views.patient.nomogram import draw_nomogram


def live_nomogram(
    model: TargetModel, measures: Mapping[str, Measure], movable: Collection[str], every_unit: bool = False
) -> dict[str, Any]:
    """The same for every patient."""
    layouts = {"wide": WIDE, "narrow": NARROW}
    return {
        "equation": equation_tables(model, measures, movable, every_unit),
        "drawings": {name: asdict(draw_nomogram(model, measures, each, every_unit)) for name, each in layouts.items()},
    }


def reading_of(
    model: TargetModel, nomogram: Nomogram, measures: Mapping[str, Measure], values: Values, refused: Collection[str]
) -> dict[str, Any]:
    """A blank has a mark if the model assumes a value for it."""
    point, marks = point_of(values), list[dict[str, Any] | None]()
    assumed = model.equation.assumed(point)
    for column, points in nomogram.points_of(point).items():
        value = assumed[column] if column in assumed else point[column]
        if value is None or math.isnan(points) or column in refused:
            marks.append(None)
        else:
            text = measures[column].entry(value)
            marks.append({"text": text, "value": value, "points": points, "assumed": column in assumed})
    total = risks = None
    if not refused and risk_of(model, values):
        total = sum(mark["points"] for mark in marks if mark)
        risks = [float(nomogram.risk(total, at.horizon)) for at in model.whole.horizons]
    units = [measures[column].unit for column in model.equation.columns]
    return {"marks": marks, "units": units, "total": total, "risks": risks}


def linked_columns(columns: Collection[str], variables: Variables, worked_out: Collection[str] = ()) -> set[str]:
    """Of an equation's columns, those that cannot move without moving another of them."""
    held = columns_by_concept(variables, variables)
    used = {key for key, column in held.items() if column in columns}
    linked = {key for keys in (BODY_SIZE, KIDNEY) if len(used & set(keys)) > 1 for key in keys}
    linked |= {need for key in used if held[key] in worked_out for need in WORKED_OUT_FROM.get(key, ())}
    return {held[key] for key in linked & used}
