"""Widgets that fill in a dictionary of fields, which outlives a change of page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.cohort.conditions import levels_of
from diabcore.data.cohort.outcomes import evident_event
from diabcore.data.cohort.settings import SIGNS, Condition
from diabcore.data.cohort.suggestions import columns_of
from diabcore.data.meaning.described import Described
from diabcore.errors import InputError
from pages.shell.widgets import bound


class Fields:
    def __init__(self, values: dict[str, Any], described: Described, key: str) -> None:
        self.values, self.described, self.key = values, described, key

    def ask(self, widget: Callable[..., Any], label: str, field: str, default: Any, **options: Any) -> Any:
        value = self.values.setdefault(field, default)
        apply = partial(self.values.__setitem__, field)
        return bound(widget, label, value, apply, key=f"{self.key} {field}", **options)

    def column(
        self, label: str, field: str, names: Sequence[str], then: Callable[[str], object] | None = None, **options: Any
    ) -> str | None:
        """`then` resets the fields that depend on the column."""

        def choose(name: str | None) -> None:
            self.values[field] = name
            if name and then:
                then(name)

        if self.values.get(field) not in names:
            self.values[field] = None
        value, key = self.values[field], f"{self.key} {field}"
        return pick_column(label, value, choose, self.described, names, key=key, **options)

    def levels(self, label: str, field: str, column: str | None, **options: Any) -> None:
        levels = levels_of(self.described.frame[column]) if column else []
        self.values[field] = [level for level in self.values.get(field) or () if level in levels]
        self.ask(st.multiselect, label, field, [], options=levels, disabled=not column, **options)

    def condition(self, label: str) -> None:
        """A column, and beside it the levels or the comparison that it must meet."""
        frame, variables = self.described.frame, self.described.variables

        def reset(name: str) -> None:
            comparison = ">=" if variables[name].kind == "number" else "is"
            self.values.update(comparison=comparison, levels=evident_event(frame[name]), value=None)

        left, right = st.columns(2)
        with left:
            name = self.column(label, "column", columns_of(self.described, "number", "category", "ordinal"), reset)
        with right, st.container(horizontal=True, wrap=False):
            if name is None or self.values.get("comparison", "is") == "is":
                self.levels("Is any of", "levels", name)
                return
            signs = [sign for sign in SIGNS if sign != "is"]
            self.ask(st.selectbox, "Is", "comparison", ">=", options=signs, format_func=SIGNS.get, width=90)
            unit = variables[name].unit
            self.ask(st.number_input, f"Value, {unit}" if unit else "Value", "value", None, format="%g", step=1.0)


def pick_column(
    label: str,
    value: str | None,
    apply: Callable[[Any], object],
    described: Described,
    names: Sequence[str],
    **options: Any,
) -> str | None:
    options = {"placeholder": "Choose a column", "index": None, "options": names, **options}
    value = value if value in names else None
    return bound(st.selectbox, label, value, apply, format_func=lambda name: described.variables[name].title, **options)


def as_condition(values: dict[str, Any]) -> Condition:
    if not values.get("column"):
        raise InputError("Choose a column for the condition.")
    return Condition.parse(values if values.get("comparison", "is") == "is" else {**values, "levels": ()})
