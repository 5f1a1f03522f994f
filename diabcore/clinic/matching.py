"""Which of a file's columns holds each of a model's, and in what unit."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from diabcore.clinic.levels import BLANK, sex_in_heading
from diabcore.clinic.measure import Measure
from diabcore.data.cohort.conditions import quoted
from diabcore.data.meaning.described import Described, VariableChoice
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.data.meaning.vocabulary import squeezed, words
from diabcore.data.reading.options import ColumnOptions, ReadOptions
from diabcore.data.reading.table import Table
from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.study.study import Matches

NOT_RECORDED = ""  # in place of a file's column


class Matching(Matches):
    """What the user says about a file."""

    reading: ReadOptions = ReadOptions()
    meanings: dict[str, VariableChoice] = Field(default_factory=dict)

    def check(self, wanted: Variables) -> None:
        if stray := sorted({*self.columns, *self.units, *self.levels, *self.everyone} - set(wanted)):
            raise InputError(
                f"The model has no {quoted(stray, 'or')}. It has {listing(f'“{name}”' for name in wanted)}."
            )
        said = [
            *self.everyone.items(),
            *((name, each) for name, codes in self.levels.items() for each in codes.values()),
        ]
        for name, level in said:
            if level not in (*wanted[name].levels, BLANK) or not wanted[name].levels:
                levels = quoted(wanted[name].levels, "or") or "a number"
                raise InputError(f"{wanted[name].label} cannot be “{level}”: it is {levels}.")

    def answered(self, column: str, changes: Mapping[str, Any]) -> Self:
        """With the answer to a question about one of the file's columns."""
        if set(changes) <= set(ColumnOptions.model_fields):
            return self.replace(reading=self.reading.with_column(column, **changes))
        if set(changes) <= set(VariableChoice.model_fields):
            meaning = self.meanings.get(column, VariableChoice()).replace(**changes)
            return self.replace(meanings={**self.meanings, column: meaning})
        return self.replace(reading=self.reading.replace(**changes))

    def with_source(self, name: str, column: str | None, level: str | None = None) -> Self:
        """A model's column taken from the file's, or with one level for everyone. Its codes start afresh."""
        kept: dict[str, dict[str, Any]] = {
            field: {key: value for key, value in getattr(self, field).items() if key != name}
            for field in Matches.model_fields
        }
        if column is not None:
            kept["columns"][name] = column
        elif level is not None:
            kept["everyone"][name] = level
        return self.replace(**kept)


def find_column(wanted: Variable, described: Described) -> str | None:
    """By name, or else the one column that the vocabulary takes for the same thing."""
    if wanted.name in described.variables:
        return wanted.name
    own = described.variables.values()
    names = (squeezed(wanted.name), squeezed(wanted.title))
    matches = [each.name for each in own if squeezed(each.name) and squeezed(each.name) in names]
    if not matches and Measure(wanted).concept:
        matches = [each.name for each in own if each.concept == wanted.concept]
    if not matches and wanted.concept == "sex":
        matches = [each.name for each in own if sex_in_heading(each.name) is not None]
    return matches[0] if len(matches) == 1 else None


def evident_unit_of(table: Table, own: Variable, wanted: Variable) -> str | None:
    """None where it must be asked: a few heavy patients must not be taken for a file in pounds."""
    measure = Measure(wanted)
    if not own.unit:  # the model's own name for a column vouches for the model's unit
        return wanted.unit if len(measure.units) == 1 or squeezed(own.name) == squeezed(wanted.name) else None
    if not wanted.unit or squeezed(own.unit) == squeezed(wanted.unit):
        return wanted.unit
    if measure.concept is None or own.unit not in measure.units:
        return own.unit
    heading = words(f"{own.name} {table.labels.get(own.name, '')} {table.units.get(own.name, '')}")
    runs = ("".join(heading[i : i + length]) for i in range(len(heading)) for length in (1, 2))
    is_stated = any(measure.concept.unit_named(run) == own.unit for run in runs)
    fits_the_models = table.frame[own.name].between(*measure.possible).mean() > 0.1
    return own.unit if is_stated or not fits_the_models else None
