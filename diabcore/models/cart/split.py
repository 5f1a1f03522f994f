"""One question about one predictor, which sends a patient left or right."""

import math
from collections.abc import Iterable, Mapping
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from diabcore.data.meaning.variable import Variables, label_of
from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.record import Record

LEFT, RIGHT, UNKNOWN = 0, 1, -1
ColumnValues: TypeAlias = np.ndarray | pd.Categorical
CodedColumns = Mapping[str, ColumnValues]


class Split(Record):
    """A number goes left if it is at most `cutoff`. A level goes to the side that lists it."""

    column: str
    cutoff: float | None = None
    printed: float | None = None  # fewer digits than the cutoff, yet the same side for every training patient
    left: tuple[str, ...] = ()
    right: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if self.cutoff is None:
            sound = self.left and self.right and set(self.left).isdisjoint(self.right)
        else:
            near = self.printed is None or math.isclose(self.printed, self.cutoff, rel_tol=0.01)
            sound = near and not (self.left or self.right)
        if not sound:
            raise InputError(f"The split on {self.column} needs a cutoff, or two separate groups of levels.")
        return self

    @property
    def shown_cutoff(self) -> float | None:
        return self.cutoff if self.printed is None else self.printed

    def sides(self, values: ColumnValues) -> np.ndarray:
        """LEFT or RIGHT for each value; UNKNOWN for a blank, or for a level that neither side lists."""
        if isinstance(values, pd.Categorical):
            side_of = dict.fromkeys(self.left, LEFT) | dict.fromkeys(self.right, RIGHT)
            sides = [side_of.get(level, UNKNOWN) for level in values.categories.tolist()]
            return np.array([*sides, UNKNOWN], np.int8)[values.codes]
        return (values > self.cutoff).view(np.int8) - np.isnan(values).view(np.int8)

    def branch(self, side: int, variables: Variables) -> str:
        """`≤ 140 mmHg`, or `former or current`."""
        return _allowed([(self, side)], variables)

    def condition(self, side: int, variables: Variables) -> str:
        return conditions([(self, side)], variables)[0]


class Surrogate(Record):
    """A split that stands in for another when that one's predictor is blank."""

    split: Split
    flipped: bool = False  # its left side is the other split's right
    agreement: float = Field(ge=0, le=1)  # the share of patients whom both send the same way
    adjusted: float = Field(ge=0, le=1)  # how much of the way that is, from always taking the larger side to 1


def digits(value: float) -> str:
    """Every digit that the value needs to be read back."""
    return np.format_float_positional(value + 0.0, trim="-")


def conditions(turns: Iterable[tuple[Split, int]], variables: Variables) -> list[str]:
    """What a patient who took these turns is like, in one phrase for each predictor."""
    by_column: dict[str, list[tuple[Split, int]]] = {}
    for split, side in turns:
        by_column.setdefault(split.column, []).append((split, side))
    return [
        label_of(column, variables) + (" is " if taken[0][0].left else " ") + _allowed(taken, variables)
        for column, taken in by_column.items()
    ]


def _allowed(turns: list[tuple[Split, int]], variables: Variables) -> str:
    last = turns[-1][0]
    if last.cutoff is None:
        groups = [(split.left, split.right)[side] for split, side in turns]
        return listing((level for level in groups[-1] if all(level in group for group in groups)), "or")
    bounds = {side: split.shown_cutoff for split, side in turns}  # a later cutoff is the narrower one
    signs = ((RIGHT, ">"), (LEFT, "≤"))
    limits = [f"{sign} {digits(bound)}" for side, sign in signs if (bound := bounds.get(side)) is not None]
    unit = variables[last.column].unit if last.column in variables else ""
    return " and ".join(limits) + (unit if unit in ("", "%") else f" {unit}")
