"""Treatment goals and alert levels, from `assets/goals.json`, and what a clinic or a clinician changes in them.

Every figure is in its concept's base unit.
"""

import json
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, Self

from pydantic import Field, model_validator

from diabcore.data.meaning.vocabulary import concepts
from diabcore.errors import InputError
from diabcore.formatting import listing, number
from diabcore.paths import ASSETS
from diabcore.record import Record
from diabcore.study.saved import open_saved

LevelTest = Literal["below", "above", "from"]

# What the priorities need, whether or not a model uses it, in the form's order.
ASKED = (
    *("age", "sex", "insulin_use", "tablets", "vascular_history", "smoking", "hba1c", "glucose", "glucose_any"),
    *("sbp", "dbp", "ldl", "hdl", "triglycerides", "creatinine", "egfr", "uacr", "albuminuria", "bmi", "waist"),
)


class GoalLimit(Record):
    """One end of a goal."""

    concept: str
    label: str
    usual: float
    allowed: tuple[float, float]  # to a clinic or a clinician who changes it
    source: str


class GoalProfile(Record):
    label: str
    from_age: float | None = None  # at which it is suggested
    overtreated_below: float  # an HbA1c
    waist_from_bmi: float | None = None
    aim: str = ""  # in place of a number
    limits: dict[str, dict[str, float | None]] = Field(default_factory=dict)  # the unusual ones, by source


class AlertRule(Record):
    when: Literal["today", "soon"]
    concepts: tuple[str, ...]
    test: LevelTest
    level: float | None = None  # or else the profile's level of overtreatment
    only: Literal["treated", "older"] | None = None
    advice: str


class WellOff(Record):
    test: LevelTest
    over_goal: float = 0
    level: float | None = None


class FactorRules(Record):
    places: dict[str, tuple[int, int]] = Field(default_factory=dict)  # by unit: a goal's decimals, and a result's
    limit_factors: dict[str, float] = Field(default_factory=dict)  # where guidelines convert by a rule of thumb
    well_off: WellOff | None = None
    advice: str = ""
    advice_if_low: str = ""
    advice_if_held: str = ""  # keeps a value that is well off goal on the list, though one of its kin is low


class GoalLevels(Record):
    choose_from_age: float
    ldl_at_risk_from_age: float
    obese_from_bmi: float
    low_dbp_below: float


class Guidelines(Record):
    sources: dict[str, str]
    limits: dict[str, GoalLimit]
    profiles: dict[str, GoalProfile]  # from the strictest to the gentlest
    levels: GoalLevels
    alerts: tuple[AlertRule, ...]  # in their order of priority
    factors: dict[str, FactorRules]  # in the order that holds where no model gives one

    def limits_for(self, profile: str) -> dict[str, tuple[float | None, str]]:
        """Each limit, which is None where the profile has no number, and its source."""
        limits: dict[str, tuple[float | None, str]] = {
            name: (limit.usual, self.sources[limit.source]) for name, limit in self.limits.items()
        }
        for source, unusual in self.profiles[profile].limits.items():
            limits |= {name: (value, self.sources[source]) for name, value in unusual.items()}
        return limits

    def profile_at(self, age: float) -> str | None:
        """None for a child."""
        reached = [key for key, profile in self.profiles.items() if profile.from_age and age >= profile.from_age]
        return reached[-1] if reached else None


@cache
def guidelines() -> Guidelines:
    return Guidelines.parse(json.loads((ASSETS / "goals.json").read_bytes()))


def limit_in(unit: str, concept: str, level: float) -> float:
    """A level in another unit, as guidelines print it: 7% is 53 mmol/mol, and 30 mg/g is 3 mg/mmol."""
    rules, base = guidelines().factors[concept], concepts()[concept].units[0]
    if unit == base:
        return round(level, rules.places[unit][1])
    factor = rules.limit_factors.get(unit)
    return float(
        round(level * factor if factor else concepts()[concept].convert(level, base, unit), rules.places[unit][0])
    )


def limit_from(unit: str, name: str, typed: float) -> float:
    """The reverse of `limit_in`, for a limit that someone has typed."""
    limit = guidelines().limits[name]
    low, high = (limit_in(unit, limit.concept, end) for end in limit.allowed)
    if not low <= typed <= high:
        raise InputError(f"The goal “{limit.label}” must be from {number(low)} to {number(high)} {unit}.")
    concept, factor = concepts()[limit.concept], guidelines().factors[limit.concept].limit_factors.get(unit)
    level = typed / factor if factor else concept.convert(typed, unit, concept.units[0])
    return float(min(max(round(level, 3), limit.allowed[0]), limit.allowed[1]))


class GoalsFile(Record):
    """Departures from the guidelines: a clinic's, which it keeps as a file, or a clinician's for one patient."""

    format: Literal["diabcore-goals"] = "diabcore-goals"
    version: Literal[1] = 1
    contact: str = Field("", max_length=120)  # whom a patient should call
    asian_limits: bool = False
    changes: dict[str, dict[str, float]] = Field(default_factory=dict)  # by profile, then by limit

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        known = guidelines()
        for profile, changed in self.changes.items():
            if profile not in known.profiles:
                raise InputError(f"A profile must be {listing(known.profiles, 'or')}.")
            for name, value in changed.items():
                if name not in known.limits:
                    raise InputError(f"There is no goal called “{name[:40]}”.")
                limit_from(concepts()[known.limits[name].concept].units[0], name, value)
            limits, floor = self.limits_for(profile), known.profiles[profile].overtreated_below
            if limits["hba1c"] is not None and round(limits["hba1c"], 1) <= floor:
                raise InputError(
                    f"For “{known.profiles[profile].label}” the HbA1c goal must be above {number(floor)}% "
                    f"({number(limit_in('mmol/mol', 'hba1c', floor))} mmol/mol), below which treatment may be too much."
                )
            if (limits["glucose_least"] or 0) >= (limits["glucose"] or 0):
                raise InputError("The goal for fasting glucose must start below where it ends.")
        return self

    def limits_for(self, profile: str) -> dict[str, float | None]:
        usual = {name: value for name, (value, _) in guidelines().limits_for(profile).items()}
        return {**usual, **self.changes.get(profile, {})}

    def with_changes(self, changes: dict[str, dict[str, float]]) -> Self:
        profiles = {**self.changes, **changes}
        return self.replace(changes={key: self.changes.get(key, {}) | changes.get(key, {}) for key in profiles})

    def to_json(self) -> str:
        return self.model_dump_json(indent=1)


def open_goals(content: bytes) -> GoalsFile:
    return open_saved(GoalsFile, content, {})


@dataclass
class PatientChoices:
    """What the clinician has decided for one patient."""

    profile: str | None = None
    suggested_then: str | None = None  # the profile that the age suggested when `profile` was chosen
    asian_limits: bool | None = None  # None follows the clinic
    pregnant: bool = False
    changes: dict[str, dict[str, float]] = field(default_factory=dict)  # as in a GoalsFile
    left_off: set[str] = field(default_factory=set)  # columns kept off the handout
    show_risk: bool | None = None  # None leaves it to the priorities
    added_outcomes: set[str] = field(default_factory=set)  # those that a handout omits unless asked

    def chosen_profile(self, suggested: str | None) -> str | None:
        """A choice lapses if the age then changes to one that suggests gentler goals."""
        order = list(guidelines().profiles)
        if self.profile and suggested and suggested != self.suggested_then:
            return self.profile if order.index(self.profile) >= order.index(suggested) else None
        return self.profile
