"""The training patients with each predictor coded once, and their tallies by code.

All searching works on tallies, so its cost follows the number of distinct values in a node. A node's
tallies come from counting the smaller child; the other child's are what remains.
"""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.follow_up import FollowUpAt
from diabcore.errors import InputError
from diabcore.estimate import Estimate, proportion
from diabcore.models.cart.split import ColumnValues, Split
from diabcore.models.inputs import training_data

# A tally's rows come in pairs, non-events then events: patients, and with weights their sums and squares.
PATIENTS, WEIGHTS, SQUARES = slice(0, 2), slice(2, 4), slice(4, 6)
SHORT_CUTOFF, LEAST_DIGITS = 5, 4


@dataclass(frozen=True)
class Tally:
    """For each code present, in rising order, a column of sums."""

    codes: np.ndarray
    sums: np.ndarray

    def without_empty(self) -> "Tally":
        present = np.flatnonzero(self.sums[0] + self.sums[1] > 0)
        return Tally(self.codes.take(present), self.sums.take(present, axis=1))


def weights_of(sums: np.ndarray) -> np.ndarray:
    """The weight of the non-events and of the events."""
    return sums[WEIGHTS] if len(sums) > 2 else sums


def _ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values in order, and each value's place among them. Blanks come after all."""
    filled = np.fmin(values, np.inf)  # infinity sorts last like NaN, but far faster
    # Where values repeat, as rounded ones do, hashing them first leaves little to sort.
    repeats = len(np.unique(filled[:5000])) < 2500
    seen, filled = pd.factorize(filled) if repeats else (slice(None), filled)
    distinct, ranks = np.unique(filled, return_inverse=True)
    return distinct[distinct < np.inf], ranks.astype(np.min_scalar_type(len(distinct)))[seen]


class CodedPredictor:
    """Codes rank the distinct values or levels. A blank has the last code of all."""

    def __init__(self, name: str, column: pd.Series) -> None:
        self.name = name
        self.values: ColumnValues
        if isinstance(column.dtype, pd.CategoricalDtype):
            self.values = column.array
            self.levels = column.cat.categories.tolist()
            self.nominal, self.blank = not column.cat.ordered, len(self.levels)
            codes = np.where(column.isna(), self.blank, column.cat.codes.to_numpy(np.intp))
        else:
            self.values, self.levels, self.nominal = np.ascontiguousarray(column, float), [], False
            self.distinct, codes = _ranked(self.values)
            self.blank = len(self.distinct)
        self.codes = codes.astype(np.min_scalar_type(self.blank))

    @property
    def is_number(self) -> bool:
        return isinstance(self.values, np.ndarray)

    def measured(self, tally: Tally) -> int:
        """How many of a tally's codes are not the blank."""
        return len(tally.codes) - int(tally.codes[-1] == self.blank)

    def decoded(self, codes: np.ndarray) -> ColumnValues:
        if self.is_number:
            return np.append(self.distinct, np.nan)[codes]
        return pd.Categorical.from_codes(np.where(codes == self.blank, -1, codes), self.levels)

    def split(self, left: np.ndarray, right: np.ndarray) -> Split:
        """The split that parts these codes. One that keeps an order falls midway between the two groups."""
        if self.is_number:
            return self._cut(float(self.distinct[left[-1]]), float(self.distinct[right[0]]))
        if not self.nominal:
            left, right = np.split(np.arange(self.blank), [(left[-1] + right[0]) // 2 + 1])
        named = [tuple(self.levels[code] for code in np.sort(side)) for side in (left, right)]
        return Split(column=self.name, left=named[0], right=named[1])

    def _cut(self, below: float, above: float) -> Split:
        middle = below / 2 + above / 2
        cutoff = next(each for each in (float(f"{middle:.13g}"), middle, below) if below <= each < above)
        if float(f"{cutoff:.{SHORT_CUTOFF}g}") == cutoff:
            return Split(column=self.name, cutoff=cutoff)
        # Rounding down keeps the printed rule true for new values with no more digits than it has.
        nearest = self.distinct[np.searchsorted(self.distinct, cutoff, "right") - 1]
        floors = (Context(digits, ROUND_FLOOR).create_decimal(repr(cutoff)) for digits in range(LEAST_DIGITS, 18))
        return Split(column=self.name, cutoff=cutoff, printed=next(f for f in map(float, floors) if f >= nearest))


class CodedCohort:
    """Patients with weight 0 follow the splits and count in the nodes, but do not choose the splits."""

    def __init__(self, X: Any, y: Any, weight: Any = None, follow_up: FollowUpAt | None = None) -> None:
        self.X, y, weight = training_data(X, y, weight)
        if follow_up is not None and len(follow_up) != len(y):
            raise InputError("The follow-up must have one time for each patient.")
        self.predictors = [CodedPredictor(name, column) for name, column in self.X.items()]
        self.columns = {predictor.name: predictor.values for predictor in self.predictors}
        self.y, self.follow_up = y.astype(np.int8), follow_up
        self.known = weight > 0
        self.weight = weight / weight.max()
        self.total_weight = float(self.weight.sum())
        self.weighted = bool((self.weight[self.known] < 1).any())
        self._class = np.where(self.known, self.y, np.int8(2))

    @cached_property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.y))

    def position(self, column: str) -> int:
        return list(self.columns).index(column)

    def rate(self, rows: np.ndarray) -> Estimate:
        if self.follow_up is not None:
            return self.follow_up[rows].incidence()
        return proportion(self.y[rows], self.weight[rows])

    def tallies(self, rows: np.ndarray) -> list[Tally]:
        groups, tallies = self.by_class(rows), []
        for predictor in self.predictors:
            every = np.arange(predictor.blank + 1)
            tallies.append(Tally(every, self.count(predictor, groups, every)).without_empty())
        return tallies

    def class_sizes(self, rows: np.ndarray) -> list[int]:
        classes = self._class.take(rows)
        return [int(np.count_nonzero(classes == outcome)) for outcome in (0, 1)]

    def by_class(self, rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray | None]]:
        """The non-events' rows and the events' rows, each with their weights if those differ."""
        classes = self._class.take(rows)
        groups = [rows.compress(classes == outcome) for outcome in (0, 1)]
        return [(group, self.weight.take(group) if self.weighted else None) for group in groups]

    def count(
        self, predictor: CodedPredictor, groups: list[tuple[np.ndarray, np.ndarray | None]], codes: np.ndarray
    ) -> np.ndarray:
        """The sums for each of `codes`, among which is the code of every row in the groups."""
        # Count over all the predictor's codes, unless the node has so few of them that renumbering pays.
        renumber = predictor.blank > 3 * len(codes) + 1000
        size = len(codes) if renumber else predictor.blank + 1
        if renumber:
            slot = np.empty(predictor.blank + 1, np.int32)
            slot[codes] = np.arange(size, dtype=np.int32)
        sums = np.empty((6, size)) if self.weighted else np.empty((2, size), np.int32)
        for outcome, (rows, weight) in enumerate(groups):
            bins = predictor.codes.take(rows)
            bins = slot.take(bins) if renumber else bins
            sums[outcome] = np.bincount(bins, minlength=size)
            if weight is not None:
                sums[2 + outcome] = np.bincount(bins, weight, size)
                sums[4 + outcome] = np.bincount(bins, weight**2, size)
        return sums if size == len(codes) else sums.take(codes, axis=1)
