"""An outcome from the few words that name it on a command line."""

from collections.abc import Sequence
from dataclasses import dataclass

from diabcore.data.cohort.conditions import require_columns
from diabcore.data.cohort.outcomes import column_outcome, time_outcome
from diabcore.data.cohort.settings import DEFAULT_HORIZONS, Outcome, Population, Unanswered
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
        levels = (self.event, self.non_event, self.unknown)
        if self.time:
            unit, horizons = self.time_unit or _evident_unit(described, self.time), self.horizons or DEFAULT_HORIZONS
            return time_outcome(described, self.outcome, self.time, unit, *levels, self.competing, horizons)
        if self.time_unit or self.competing or self.horizons:
            raise Unanswered("A competing event, horizons and a unit of time need the follow-up time.", ("time",))
        outcome = column_outcome(described, self.outcome, *levels)
        suggested = suggested_fields(described, self.outcome, population)
        came_later = self.follow_up or suggested["kind"] != "column" or suggested.get("design") == "follow-up"
        return outcome.replace(design="follow-up" if came_later else "present")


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
