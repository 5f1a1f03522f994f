"""The Patient page's nomogram."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from diabcore.clinic.assessment import Values
from diabcore.clinic.model_file import ModelFile, OutcomeModel
from diabcore.models.nomogram import Nomogram
from diabcore.views.direction import in_order
from diabcore.views.markup import render
from diabcore.views.patient.markers import linked_columns, live_nomogram, reading_of
from diabcore.views.patient.text import NO_WHAT_IF, contrary_axes, provenance, unseen_values
from pages.patient.edits import show_editor
from pages.patient.source import Screen


@dataclass(frozen=True)
class _Drawn:
    """What no typed value changes, kept so that a keystroke draws nothing."""

    file: ModelFile
    whole: OutcomeModel
    choices: tuple[object, ...]
    nomogram: Nomogram
    json: str


def show_nomogram(screen: Screen, values: Values, refusals: Mapping[str, str], answer: str) -> None:
    """`answer` is what the page says above it, which is printed with it."""
    model, consultation, measures = screen.model, screen.consultation, screen.consultation.measures
    drawn = _drawn(screen)
    reading = reading_of(model, drawn.nomogram, measures, values, refusals)
    if consultation.today is not None:
        reading["measured"] = reading_of(model, drawn.nomogram, measures, *consultation.read(real=True))
    # Tables give the risk only if moving one marker moves no other, as it would an assumed or a related value.
    is_whole = reading["risks"] and not any(mark["assumed"] for mark in reading["marks"])
    columns = model.equation.columns
    worked_out = [column for column in columns if column in values and column not in consultation.entries]
    linked = linked_columns(columns, consultation.form.variables, worked_out)
    adds_up = [column for column in columns if is_whole and column not in linked]

    def try_value(edit: Mapping[str, Any]) -> None:
        if consultation.today is None:
            consultation.try_others(True)
        consultation.enter(edit["column"], edit["text"])

    to_print = {"said": answer, "unseen": in_order(unseen_values(model, consultation, values))}
    data = {"nomogram": drawn.json, "reading": reading, "adds_up": adds_up, "is_draft": screen.is_draft, **to_print}
    show_editor("nomogram", ("lookup", "markers", "print"), consultation, data, try_value)


def _drawn(screen: Screen) -> _Drawn:
    file, model, measures = screen.file, screen.model, screen.consultation.measures
    choices = (model.at.horizon, *(measures[column].unit for column in model.equation.columns))
    drawn: _Drawn | None = st.session_state.get("drawn nomogram")
    if drawn and drawn.file is file and drawn.whole is model.whole and drawn.choices == choices:
        return drawn
    contrary = contrary_axes(model, measures)
    hints = [
        "Drag a marker to try another value." if file.allows_what_if else "",
        "" if file.allows_what_if else NO_WHAT_IF,
        "Shading shows where the cohort's patients lie." if any(s.shares for s in model.whole.spreads.values()) else "",
        contrary,
    ]
    hint = in_order(" ".join(filter(None, hints)))
    page = render("nomogram.html", title=model.target.title, notes=" ".join(hints[1:]), source=provenance(file, model))
    live = live_nomogram(model, measures, model.equation.columns if file.allows_what_if else ())
    drawn = _Drawn(
        file, model.whole, choices, Nomogram(model.equation), json.dumps({**live, "hint": hint, "page": page})
    )
    st.session_state["drawn nomogram"] = drawn
    return drawn
