"""The form that defines one outcome."""

from typing import Any

import streamlit as st

from diabcore.data.cohort.outcomes import PER_YEAR
from diabcore.data.cohort.roles import evident_event
from diabcore.data.cohort.settings import (
    DEFAULT_HORIZONS,
    ColumnOutcome,
    DatesOutcome,
    Outcome,
    RuleOutcome,
    TimeOutcome,
)
from diabcore.data.cohort.suggestions import coded_columns, columns_of, outcome_name, time_unit_of
from diabcore.errors import InputError
from diabcore.formatting import exact
from pages.data.fields import NO_ROLES, Fields, as_condition

KINDS = {"column": "Yes/no column", "rule": "Rule", "time": "Time and status", "dates": "Dates"}
HORIZONS = (0.25, 0.5, *map(float, range(1, 16)), 20.0, 25.0, 30.0)
_RECORDS: dict[str, Any] = {"column": ColumnOutcome, "rule": RuleOutcome, "time": TimeOutcome, "dates": DatesOutcome}
_NEEDED = {
    "column": "the column",
    "time": "the time",
    "time_unit": "the unit of the time, or the date on which it began",
    "status": "the status",
    "first_visit": "the date of first visit",
    "last_contact": "the date of last contact",
}


def values_of(outcome: Outcome) -> dict[str, Any]:
    """The form's fields. A competing date is kept apart from competing levels, as `death`."""
    values = outcome.model_dump(mode="json")
    if isinstance(outcome, DatesOutcome):
        values["death"] = values.pop("competing")
    return values


def outcome_from(values: dict[str, Any]) -> Outcome:
    record = _RECORDS[values["kind"]]
    if record is TimeOutcome and values.get("start"):
        values = {**values, "time_unit": "years"}
    fields = {name: values[name] for name in record.model_fields if name in values}
    for name, description in _NEEDED.items():
        if name in record.model_fields and not fields.get(name):
            raise InputError(f"Choose {description}.")
    if record is RuleOutcome:
        fields["conditions"] = [as_condition(part) for part in values["conditions"] if part.get("column")]
    if record is DatesOutcome:
        recorded = values.get("recorded") or {}
        fields["recorded"] = as_condition(recorded) if recorded.get("column") else None
        fields["competing"] = values.get("death")
    return record.parse({"name": "", **fields})


def outcome_form(form: Fields, has_visits: bool) -> None:
    choices = {"options": list(KINDS), "format_func": KINDS.get, "required": True}
    kind = form.ask(st.segmented_control, "Defined by", "kind", "column", **choices)
    if kind == "dates":
        _dates(form, has_visits)
    else:
        {"column": _column, "rule": _rule, "time": _time}[kind](form)
    if kind == "rule" or (kind == "dates" and not form.values.get("onset")):
        if has_visits or form.values.get("confirmed"):
            help = "As for albuminuria, which needs two samples. A single finding at the last visit stays unknown."
            form.ask(st.checkbox, "It must be confirmed at a second visit", "confirmed", False, help=help)
    else:
        form.values["confirmed"] = False
    left, right = st.columns(2)
    with left:
        form.ask(st.text_input, "Name", "name", "", max_chars=80, placeholder="Retinopathy")
    if kind in ("time", "dates"):
        with right:
            offered = sorted({*HORIZONS, *form.values.get("horizons", ())})
            form.ask(
                st.multiselect,
                "Horizons, years",
                "horizons",
                list(DEFAULT_HORIZONS),
                options=offered,
                format_func=exact,
            )


def _coded(form: Fields, label: str, field: str) -> str | None:
    """A column and its event. A new column brings its own evident event, and its label as the name."""
    described = form.described

    def reset(name: str) -> None:
        form.values.update(
            NO_ROLES, event=evident_event(described.frame[name], described.variables[name]), competing=()
        )
        if form.values.get("name", "") in ("", *(v.label for v in described.variables.values())):
            form.values["name"] = described.variables[name].label

    left, right = st.columns(2)
    with left:
        column = form.column(label, field, list(coded_columns(described)), reset)
    with right:
        form.levels("The event is", "event", column, placeholder="Choose the level")
    return column


def _column(form: Fields) -> None:
    form.other_levels(_coded(form, "Column", "column"), form.values["event"])


def _rule(form: Fields) -> None:
    joins = {"any": "Any condition holds", "all": "All conditions hold"}
    form.ask(
        st.radio,
        "The outcome is present if",
        "combine",
        "any",
        options=list(joins),
        format_func=joins.get,
        horizontal=True,
    )
    parts = form.values.setdefault("conditions", [])
    if not parts or parts[-1].get("column"):
        parts.append({})  # there is always an empty row to fill; emptying one removes its condition
    for place, part in enumerate(parts, 1):
        Fields(part, form.described, f"{form.key} condition {place}").condition(f"Condition {place}", of_outcome=True)
    st.caption("A blank is unknown. A patient is left out only if a blank could change the answer.")


def _time(form: Fields) -> None:
    def reset(name: str) -> None:
        form.values["time_unit"] = time_unit_of(form.described, name)

    left, right = st.columns(2)
    with left:
        times = columns_of(form.described, "number", "date")
        time = form.column("Length of follow-up, or the date on which it ended", "time", times, reset)
    with right:
        if time in (dates := columns_of(form.described, "date")):
            form.values["time_unit"] = None
            form.column("Date on which it began", "start", [name for name in dates if name != time])
        else:
            form.values["start"] = None
            form.ask(st.segmented_control, "Measured in", "time_unit", None, options=list(PER_YEAR))
    status = _coded(form, "Status", "status")
    form.levels("Competing event, such as death", "competing", status, placeholder="None")
    form.other_levels(status, form.values["event"], form.values["competing"])


def _dates(form: Fields, has_visits: bool) -> None:
    dates = columns_of(form.described, "date")
    if not dates:
        st.info("No column was read as dates.")

    def name_it(name: str) -> None:
        form.values["name"] = form.values.get("name") or outcome_name(form.described.variables[name])

    left, right = st.columns(2)
    with left:
        form.column("Date of first visit", "first_visit", dates)
        form.column("Date of last contact", "last_contact", dates)
    with right:
        form.column("Date of onset", "onset", dates, name_it)
        form.column("Date of a competing event, such as death", "death", dates, placeholder="None")
    form.values["recorded"] = form.values.get("recorded") or {}
    recorded = Fields(form.values["recorded"], form.described, f"{form.key} recorded")
    recorded.condition("Also recorded in (to find undated onsets)", of_outcome=True)
    if has_visits and not form.values.get("onset"):
        st.caption("With no date of onset, choose the visit's date as both first visit and last contact.")
    form.ask(
        st.checkbox,
        "Keep only patients followed beyond the horizon, as Dagliati et al. do",
        "exclude_short_follow_up",
        False,
        help="In place of censoring weights. It misstates the risk if those who die or leave early differ.",
    )
