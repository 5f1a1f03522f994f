"""Brings a column that was typed in two units into one."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd

from diabcore.data.meaning.variable import Variable
from diabcore.data.meaning.vocabulary import Concept, concepts, words
from diabcore.data.reading.findings import Findings
from diabcore.data.reading.table import Table
from diabcore.formatting import plural

_APART = 1.5  # the usual values in two units must differ by this factor: pounds overlap kilograms
_VALLEY = 1.35  # within this factor of the cut, a value could be in either unit
_UNDO = {"Do not convert": {"convert": False}}


@dataclass(frozen=True)
class _UnitPair:
    """Two units of one measurement, with a cut between their usual values."""

    concept: Concept
    low: str  # the unit that gives the smaller numbers
    high: str
    cut: float

    def mismatch(self, ordered: np.ndarray) -> float:
        """The ratio of the two clusters' medians once in one unit, or infinity if there are not two such clusters."""
        place = ordered.searchsorted(self.cut)
        sides = {self.low: ordered[:place], self.high: ordered[place:]}
        fewer = min(sides.values(), key=len)
        # A few slips, such as 72 for 7.2, are no cluster.
        if len(fewer) < max(3, min(5, 0.1 * len(ordered)), 0.02 * len(ordered)) or len(np.unique(fewer)) < 3:
            return np.inf
        medians = []
        for unit, values in sides.items():
            least, most = self.concept.scales[unit].medians or (0, 0)
            if not least <= (median := values[len(values) // 2]) <= most:
                return np.inf
            medians.append(self.concept.convert(median, unit, self.low))
        return float(max(medians) / min(medians))

    def has_valley(self, ordered: np.ndarray) -> bool:
        start, cut, end = ordered.searchsorted([self.cut / _VALLEY, self.cut, self.cut * _VALLEY])
        fewer = min(cut, len(ordered) - cut)
        return bool(fewer >= 10 and end - start <= fewer / 20)


@cache
def _pairs() -> tuple[_UnitPair, ...]:
    return tuple(
        _UnitPair(concept, low, high, float(np.sqrt(below[1] * above[0])))
        for concept in concepts().values()
        for low, high in permutations(concept.units, 2)
        if (below := concept.scales[low].medians) and (above := concept.scales[high].medians)
        if above[0] >= _APART * below[1]
    )


def in_one_unit(table: Table, variable: Variable, findings: Findings) -> tuple[pd.Series, str] | None:
    """The column and its unit, if some cells name another unit or form a second cluster."""
    name = variable.name
    column, typed = table.frame[name], table.other_units.get(name, {})
    is_bare = np.ones(len(column), bool)
    for values in typed.values():
        is_bare[values.index] = False
    if name in table.codes:
        is_bare &= ~column.isin(table.codes[name])
    ordered = _sample(column.to_numpy(), is_bare)
    is_spread = len(ordered) > 0 and ordered[-1] >= 2 * _APART * ordered[0]
    if not (typed or is_spread):
        return None

    for concept in [concepts()[variable.concept]] if variable.concept else _named_in(variable, table):
        pair = next((pair for pair in _pairs() if pair.concept is concept and pair.mismatch(ordered) < 2), None)
        unit = concept.unit_named(variable.unit) if variable.unit else _commonest_unit(concept, pair, ordered)
        if not unit or not (pair or typed) or not all(map(concept.unit_named, typed)):
            continue
        column = _merged_clusters(column, is_bare, pair, unit, findings) if pair else column.copy()
        for spelling, values in typed.items():
            other = str(concept.unit_named(spelling))
            column[values.index] = _converted(values, concept, other, unit, findings)
        return column, unit
    if not variable.concept:
        _ask_what_it_is(ordered, typed, findings)
    return None


def evident_unit(concept: Concept, median: float) -> str:
    for unit, scale in concept.scales.items():
        if scale.medians and scale.medians[0] <= median <= scale.medians[1]:
            return unit
    return ""


def thinned(values: np.ndarray) -> np.ndarray:
    """A unit shows in a few thousand rows. The step is odd, since rows may come in pairs."""
    return values[:: (len(values) // 5000) | 1]


def _sample(values: np.ndarray, is_bare: np.ndarray) -> np.ndarray:
    """Sorted, and without zeros, which are the same in any unit."""
    values = thinned(values)[thinned(is_bare)]
    return np.sort(values[values > 0])


def _named_in(variable: Variable, table: Table) -> list[Concept]:
    """A heading such as "HbA1c at 12 months" is not simply HbA1c, but it has HbA1c's units."""
    parts = re.findall("[a-z0-9]+", " ".join(words(f"{variable.name} {table.labels.get(variable.name, '')}")))
    runs = {"".join(parts[start : start + length]) for start in range(len(parts)) for length in (1, 2, 3)}
    return [concept for concept in concepts().values() if len(concept.scales) > 1 and runs & set(concept.names)]


def _commonest_unit(concept: Concept, pair: _UnitPair | None, ordered: np.ndarray) -> str:
    median = ordered[len(ordered) // 2] if len(ordered) else np.nan
    if pair:
        return pair.low if median < pair.cut else pair.high
    return evident_unit(concept, median)


def _merged_clusters(
    column: pd.Series, is_bare: np.ndarray, pair: _UnitPair, unit: str, findings: Findings
) -> pd.Series:
    concept, merged = pair.concept, column.copy()
    fits = {each: column.between(*concept.plausible(each)) & is_bare for each in (pair.low, pair.high)}
    doubtful = fits[pair.low] & fits[pair.high] & column.between(pair.cut / _VALLEY, pair.cut * _VALLEY)
    for other, side in ((pair.low, column < pair.cut), (pair.high, column >= pair.cut)):
        chosen = side & fits[other] & ~doubtful
        merged[chosen] = _converted(column[chosen], concept, other, unit, findings)
    if doubtful.any():
        findings.note(f"{plural(doubtful.sum(), 'value')} that could be in either unit left blank.", _UNDO)
    return merged.mask(doubtful)


def _converted(values: pd.Series, concept: Concept, other: str, unit: str, findings: Findings) -> pd.Series:
    if other == unit:
        return values
    findings.note(f"{plural(len(values), 'value')} in {other} converted to {unit}.", _UNDO)
    converted = concept.convert(values, other, unit)
    return converted.round(1 if converted.median() >= 20 else 2)


def _ask_what_it_is(ordered: np.ndarray, typed: dict[str, pd.Series], findings: Findings) -> None:
    """With no name to go by, the two sets of values must be well apart, and agree closely once converted."""
    pairs = _pairs()
    if typed:
        pairs = tuple(pair for pair in pairs if all(map(pair.concept.unit_named, typed)))
        ordered = np.sort(np.concatenate([ordered, *typed.values()]))
    mismatches = [(pair.mismatch(ordered), pair) for pair in pairs if typed or pair.has_valley(ordered)]
    fitting = [pair for mismatch, pair in sorted(mismatches, key=lambda each: each[0]) if mismatch < 1.25]
    if fitting:
        ways = {
            f"Convert: {pair.concept.label}, {pair.low} and {pair.high}": {"concept": pair.concept.key}
            for pair in fitting[:4]
        }
        findings.ask("Its values seem to be in two units. What does it measure?", ways | _UNDO)
