"""Clinical knowledge about the usual variables, from `assets/vocabulary.json`."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

from pydantic import Field

from diabcore.data.reading.spelling import PLAIN_NO, YES
from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.paths import ASSETS
from diabcore.record import Record


def words(text: str) -> list[str]:
    """The words and numbers of a name, without case, accents or punctuation."""
    plain = unicodedata.normalize("NFKD", text).casefold().replace("μ", "u").replace("%", " pct ")
    return re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))


def squeezed(text: str) -> str:
    return "".join(words(text))


class Scale(Record):
    """A unit. A value in it is `value * factor + offset` in the concept's base unit."""

    factor: float = 1
    offset: float = 0
    spellings: tuple[str, ...] = ()
    medians: tuple[float, float] | None = None  # a cohort's median in this range can be in no other unit
    least: float = -math.inf  # anything lower was far more likely meant in another unit


class Concept(Record):
    """Ranges are stored in the base unit, which is the first."""

    key: str
    label: str
    kind: Literal["number", "category"] = "number"
    names: tuple[str, ...]
    scales: dict[str, Scale] = Field(default_factory=dict)
    possible: tuple[float, float] = (0, 0)
    healthy: Literal["lower", "higher"] | None = None  # of a number, or of a category's grades
    grades: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # a category's, lowest first, with spellings
    group: Literal["glucose", "pressure", "lipids", "body size", "kidney", "history"] | None = None

    @property
    def units(self) -> tuple[str, ...]:
        return tuple(self.scales)

    def unit_named(self, text: str) -> str | None:
        """The unit that `text` spells, such as mg/dL for `mgdl`."""
        for unit, scale in self.scales.items():
            if squeezed(text) in (squeezed(unit), *scale.spellings):
                return unit
        return None

    def convert(self, value: Any, from_unit: str, to_unit: str) -> Any:
        """Of a number or an array."""
        if from_unit == to_unit:
            return value
        for unit in (from_unit, to_unit):
            if unit not in self.scales:
                known = listing(self.units, "or")
                raise InputError(f"{self.label} must be in {known}, but its unit is {unit or 'not known'}.")
        old, new = self.scales[from_unit], self.scales[to_unit]
        return (value * old.factor + old.offset - new.offset) / new.factor

    def plausible(self, unit: str) -> tuple[float, float]:
        """What a living patient can have; in any of the concept's units, if `unit` is not one of them."""
        units = [unit] if unit in self.scales else self.units
        ends = [self.convert(end, self.units[0], each) for each in units for end in self.possible]
        least = self.scales[unit].least if unit in self.scales else -math.inf
        return max(float(f"{min(ends):.3g}"), least), float(f"{max(ends):.3g}")

    def grade_of(self, level: str) -> str | None:
        """The grade that a level spells, such as `former` for Ex-smoker, or None if its wording does not say."""
        # A bare 1 may as well be "never" in a coding of 1, 2 and 3.
        if not self.grades or level.strip().isdigit():
            return None
        if level.casefold() in PLAIN_NO:
            return next(iter(self.grades))
        word = "yes" if level.casefold() in YES else squeezed(level)
        return next((grade for grade, spellings in self.grades.items() if word in (grade, *spellings)), None)

    def ends_of(self, levels: Iterable[str]) -> tuple[str, str] | None:
        """The healthiest and the riskiest of a column's levels, if their wording tells them apart."""
        places = {level: list(self.grades).index(grade) for level in levels if (grade := self.grade_of(level))}
        if self.healthy is None or len(set(places.values())) < 2:
            return None
        return min(places, key=places.__getitem__), max(places, key=places.__getitem__)


@cache
def concepts() -> dict[str, Concept]:
    entries = json.loads((ASSETS / "vocabulary.json").read_bytes())
    return {key: Concept.parse({"key": key, **entry}) for key, entry in entries.items()}
