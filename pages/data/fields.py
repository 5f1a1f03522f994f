"""Widgets that fill in a dictionary of fields, which outlives a change of page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.cohort.conditions import as_listed, codes_of, matching, quoted
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL
from diabcore.data.cohort.roles import evident_event, level_counts, roles
from diabcore.data.cohort.settings import BLANK_CELL, SIGNS, Condition, Role
from diabcore.data.cohort.suggestions import columns_of
from diabcore.data.meaning.described import Described
from diabcore.errors import InputError
from diabcore.formatting import plural
from pages.shell.widgets import bound

ROLES = {"non_event": "No event", "unknown": "Unknown: leave out"}
NO_ROLES = {"non_event": (), "unknown": (), "rare_levels": None, "others_are_non_events": False}
_MOST_ASKED = 12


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
        codes: list[str] = []
        if column:
            variable = self.described.variables[column]
            codes, options["format_func"] = codes_of(self.described.frame[column], variable), variable.name_of
            self.values[field] = as_listed(tuple(self.values.get(field) or ()), variable)
        self.values[field] = matching(codes, self.values[field]) if codes else []
        self.ask(st.multiselect, label, field, [], options=codes, disabled=not column, **options)

    def other_levels(self, column: str | None, event: Sequence[str], competing: Sequence[str] = ()) -> None:
        """What each level means that is not the event, unless there is only one."""
        if not (column and event):
            return
        values, variable = self.values, self.described.variables[column]
        for role in ROLES:
            values[role] = tuple(code for code in values.get(role, ()) if code not in (*event, *competing))
        counts = level_counts(self.described.frame[column], variable)
        said = Condition.parse(
            {"column": column, "levels": event, **{name: values[name] for name in NO_ROLES if name in values}}
        )
        found = roles(said, counts, variable, tuple(competing))
        blanks = int(self.described.frame[column].isna().sum())
        is_ticked = blanks > sum(counts[code] for code in found) or BLANK_CELL in values["non_event"]
        if list(found.values()) == ["non_event"] and not is_ticked:
            return

        def give(codes: list[str], role: Role) -> None:
            for each in ROLES:
                values[each] = tuple(code for code in values[each] if code not in codes)
            if codes == rare:
                values["rare_levels"] = role
            else:
                values[role] += tuple(codes)

        # Rare levels are answered together, so that the study need not spell them out.
        unaided = roles(said.replace(rare_levels=None, others_are_non_events=False), counts, variable, tuple(competing))
        rare = [code for code in found if counts[code] < FEWEST_IN_A_LEVEL and unaided[code] is None]
        common = sorted((code for code in found if code not in rare), key=counts.__getitem__, reverse=True)
        choices = {"options": list(ROLES), "format_func": ROLES.get, "required": True}
        if None in found.values() or is_ticked:
            st.write("What does each of the other levels mean?" if found else "What does a blank mean?")
        with st.container(horizontal=True):
            for codes in [[code] for code in common[:_MOST_ASKED]] + ([rare] if rare else []):
                names, rows = [variable.name_of(code) for code in codes], sum(counts[code] for code in codes)
                label, key = f"{quoted(names)}, {plural(rows, 'row')}", f"{self.key} role {codes[0]}"
                bound(st.segmented_control, label, found[codes[0]], partial(give, codes), key=key, **choices)
            if is_ticked:
                role = "non_event" if BLANK_CELL in values["non_event"] else "unknown"
                label, key = f"Blank, {plural(blanks, 'row')}", f"{self.key} blanks"
                bound(st.segmented_control, label, role, partial(give, [BLANK_CELL]), key=key, **choices)
        if len(common) > _MOST_ASKED or said.others_are_non_events:
            self.ask(st.checkbox, "Any other level is no event", "others_are_non_events", False)

    def condition(self, label: str, of_outcome: bool = False) -> None:
        """A column, and beside it the levels or the comparison that it must meet."""
        frame, variables = self.described.frame, self.described.variables

        def reset(name: str) -> None:
            comparison = ">=" if variables[name].kind == "number" else "is"
            levels = evident_event(frame[name], variables[name])
            self.values.update(NO_ROLES, comparison=comparison, levels=levels, value=None)

        left, right = st.columns(2)
        with left:
            name = self.column(label, "column", columns_of(self.described, "number", "category", "ordinal"), reset)
        if name is None or self.values.get("comparison", "is") == "is":
            with right:
                self.levels("Is any of", "levels", name)
            if of_outcome:
                self.other_levels(name, self.values["levels"])
            return
        with right, st.container(horizontal=True, wrap=False):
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
