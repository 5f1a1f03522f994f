"""A variable in the unit that the clinician has chosen, and what they type for it."""

import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from diabcore.data.meaning.variable import Variable, Variables
from diabcore.data.meaning.vocabulary import Concept, concepts
from diabcore.errors import InputError
from diabcore.formatting import listing, number, with_unit

Value = float | str | tuple[float, float]  # a number, a level or a range, in the variable's own unit

# A laboratory's units, by system. One that reports a value in a system nearly always reports the rest in it too.
SYSTEMS = {"mmol/L": "molar", "µmol/L": "molar", "mg/mmol": "molar", "mg/dL": "mass", "mg/g": "mass"}

_GLUCOSES = ("glucose", "glucose_any", "glucose_2h")
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?"
_ENTRY = re.compile(rf"({_NUMBER})(?:\s*(?:-|–|to)\s*({_NUMBER}))?", re.IGNORECASE)
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Measure:
    variable: Variable
    chosen_unit: str | None = None

    @property
    def concept(self) -> Concept | None:
        """Only if its figures apply: a number of unknown unit cannot be held against them."""
        concept = concepts().get(self.variable.concept or "")
        if concept is None or (concept.kind == "number") == bool(self.variable.levels):
            return None
        return concept if self.variable.levels or self.variable.unit in concept.units else None

    @property
    def units(self) -> tuple[str, ...]:
        return tuple(self.concept.units) if self.concept and not self.variable.levels else (self.variable.unit,)

    @property
    def unit(self) -> str:
        return self.chosen_unit if self.chosen_unit and self.chosen_unit in self.units else self.variable.unit

    @property
    def by_system(self) -> dict[str, str]:
        """Its unit in each system, if it has one in both."""
        units = {SYSTEMS[unit]: unit for unit in self.units if unit in SYSTEMS}
        return units if len(units) > 1 else {}

    @property
    def sets_system(self) -> bool:
        """Albumin in urine is often in mg/g where all else is molar, so its unit says nothing of the rest."""
        return bool(self.by_system) and self.variable.concept != "uacr"

    @property
    def title(self) -> str:
        return self.variable.model_copy(update={"unit": self.unit}).title

    @property
    def possible(self) -> tuple[float, float]:
        """In the chosen unit."""
        return self.concept.plausible(self.unit) if self.concept else (-math.inf, math.inf)

    @property
    def doubted_below(self) -> float | None:
        """A glucose under this is as likely to be meant in mmol/L, and the advice for a low would then do harm."""
        return 40 if self.variable.concept in _GLUCOSES and self.unit == "mg/dL" else None

    def doubt(self, typed: str) -> str:
        return (
            f"{self.variable.label} of {typed} needs attention today: it is too low in mg/dL, and too high in mmol/L. "
            f"Choose mmol/L beside it, or type “{typed} mg/dL”."
        )

    def shown(self, value: Any) -> Any:
        return self._convert(value, self.variable.unit, self.unit)

    def stored(self, value: Any) -> Any:
        return self._convert(value, self.unit, self.variable.unit)

    def entry(self, value: Value, digits: int = 4) -> str:
        """A value as it would be typed."""
        if isinstance(value, tuple):
            return " to ".join(self.entry(end, digits) for end in value)
        return value if isinstance(value, str) else number(self.shown(value), digits).replace(",", "")

    def text(self, value: Value, digits: int = 4) -> str:
        return value if isinstance(value, str) else with_unit(self.entry(value, digits), self.unit)

    def read(self, entry: str) -> Value:
        """A level, a number with either decimal mark, or a range such as `130-150`."""
        label, levels = self.variable.label, self.variable.levels
        if levels:
            if entry not in levels:
                raise InputError(f"{label} must be {listing(levels, 'or')}.")
            return entry
        typed = unicodedata.normalize("NFKC", entry).replace("−", "-").strip().removesuffix(self.unit).strip()
        match = _ENTRY.fullmatch(typed)
        if not match or len(typed) > 60:
            raise InputError(f"{label} must be a number, or a range such as 130-150.")
        ends = sorted(self._number(end) for end in match.groups() if end)
        return (ends[0], ends[-1]) if ends[0] < ends[-1] else ends[0]

    def _number(self, typed: str) -> float:
        label, (low, high) = self.variable.label, self.possible
        if _THOUSANDS_OR_DECIMAL.fullmatch(typed):
            either = listing((typed.replace(",", ""), typed.replace(",", ".")), "or")
            raise InputError(f"{label} of {typed} could mean {either}. Type one of those.")
        value = float(typed.replace(",", "."))
        if not low <= value <= high:
            raise InputError(
                f"{label} cannot be {typed}: the possible range is {number(low)} to {number(high)} {self.unit}".strip()
                + (". Check the unit." if len(self.units) > 1 else ".")
            )
        return float(self.stored(value))

    def _convert(self, value: Any, source: str, wanted: str) -> Any:
        return self.concept.convert(value, source, wanted) if self.concept and source != wanted else value


def measures_of(variables: Variables) -> dict[str, Measure]:
    """Each in its own unit."""
    return {name: Measure(variable) for name, variable in variables.items()}


def variable_for(key: str, preferred_units: Collection[str] = ()) -> Variable:
    """For a concept that a model file has no column for."""
    concept = concepts()[key]
    units = [unit for unit in concept.units if unit in preferred_units] or concept.units
    return Variable(
        name=f"+{key}",
        label=concept.label,
        kind=concept.kind,
        unit=next(iter(units), ""),
        levels=("Female", "Male") if key == "sex" else tuple(grade.capitalize() for grade in concept.grades),
        concept=key,
    )


def midpoint(value: Value) -> float | str:
    return sum(value) / 2 if isinstance(value, tuple) else value
