"""An outcome from the few words that name it on a command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from diabcore.data.cohort.conditions import codes_of, matching, quoted, require_columns
from diabcore.data.cohort.roles import check_levels, evident_event
from diabcore.data.cohort.settings import (
    BLANK_CELL,
    DEFAULT_HORIZONS,
    ColumnOutcome,
    Outcome,
    Population,
    TimeOutcome,
    Unanswered,
)
from diabcore.data.cohort.suggestions import suggested_fields, time_unit_of
from diabcore.data.meaning.described import Described
from diabcore.errors import InputError
from diabcore.formatting import number

_MOST_YEARS = 20  # times that go further are as likely to be months


@dataclass(frozen=True)
class NamedOutcome:
    outcome: str
    event: Sequence[str] = ()
    non_event: Sequence[str] = ()
    unknown: Sequence[str] = ()
    follow_up: bool = False
    time: str | None = None
    time_unit: str | None = None
    competing: Sequence[str] = ()
    horizons: Sequence[float] = ()

    def within(self, described: Described, population: Population) -> Outcome:
        """Raises Unanswered rather than guess what a level means, or a time's unit."""
        if not self.time and (self.time_unit or self.competing or self.horizons):
            raise Unanswered("A competing event, horizons and a unit of time need the follow-up time.", ("time",))
        require_columns([self.outcome], described.variables)
        outcome = self._timed(described, self.time) if self.time else self._untimed(described, population)
        check_levels(outcome, described)
        return outcome

    def _timed(self, described: Described, time: str) -> Outcome:
        unit, horizons = self.time_unit or _evident_unit(described, time), self.horizons or DEFAULT_HORIZONS
        fields = self._meanings(described, "non_event", "unknown", "competing")
        return TimeOutcome.parse(
            {"status": self.outcome, "time": time, "time_unit": unit, "horizons": horizons, **fields}
        )

    def _untimed(self, described: Described, population: Population) -> Outcome:
        fields = self._meanings(described, "non_event", "unknown")
        suggested = suggested_fields(described, self.outcome, population)
        came_later = self.follow_up or suggested["kind"] != "column" or suggested.get("design") == "follow-up"
        return ColumnOutcome.parse(
            {"column": self.outcome, "design": "follow-up" if came_later else "present", **fields}
        )

    def _meanings(self, described: Described, *roles: str) -> dict[str, Any]:
        """The outcome's name, and the levels of its event and of these roles, as the column spells them."""
        column, variable = described.frame[self.outcome], described.variables[self.outcome]
        label, codes = variable.label, codes_of(column, variable)
        if not codes:
            raise InputError(f"“{label}” is not a yes/no column: it is blank, or has too many different values.")

        def spelled(levels: Sequence[str]) -> tuple[str, ...]:
            found: list[str] = []
            for level in levels:
                alike = matching([*codes, BLANK_CELL], (level,)) or matching(codes, (variable.code_of(level),))
                if not alike:
                    raise InputError(f"“{label}” has no level “{level}”. It has {quoted(codes)}.")
                found += alike
            return tuple(found)

        others = {role: spelled(getattr(self, role)) for role in roles}
        event = spelled(self.event) or evident_event(column, variable, sum(others.values(), ()))
        if not event and len(codes) == 1:
            raise InputError(f"“{label}” has only one level, {quoted(codes)}, so there is nothing to predict.")
        if not event:
            levels = quoted(codes, "or")
            raise Unanswered(f"It is not evident which level of “{label}” is the event: {levels}.", ("event",))
        return {"name": label, "event": event, **others}


def _evident_unit(described: Described, time: str) -> str:
    require_columns([time], described.variables)
    if described.variables[time].kind != "number":
        raise InputError(f"“{time}” does not hold numbers, so it cannot be a time.")
    if unit := time_unit_of(described, time):
        return unit
    longest = described.frame[time].max()
    if not longest > _MOST_YEARS:
        return "years"
    raise Unanswered(f"“{time}” runs to {number(longest)}, and its unit is not evident.", ("time_unit",))
