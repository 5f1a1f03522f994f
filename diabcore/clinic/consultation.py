"""One patient in front of one model file: the form, and everything typed or decided for that patient."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from uuid import uuid4

import pandas as pd

from diabcore.clinic.assessment import point_of
from diabcore.clinic.checks import contradictions
from diabcore.clinic.goals import ASKED, PatientChoices, guidelines
from diabcore.clinic.measure import SYSTEMS, Measure, Value, midpoint, variable_for
from diabcore.clinic.model_file import ModelFile
from diabcore.data.meaning.related import moved_with, names_both_sexes, worked_out
from diabcore.data.meaning.variable import Variable
from diabcore.errors import InputError

_LABELS = {"glucose_any": "Glucose, not fasting"}


class TypedValue(NamedTuple):
    text: str
    unit: str  # so that showing a loaded value in another unit rounds nothing
    is_loaded: bool = False  # from a file, whose unit is known


@dataclass(frozen=True)
class Form:
    """Columns by why they are asked for."""

    variables: dict[str, Variable]
    for_risk: list[str]
    for_other_models: list[str]
    for_priorities: list[str]
    stand_ins: list[str]  # the tree's surrogates


def form_of(file: ModelFile) -> Form:
    variables = dict(file.variables)
    judged = {variable.concept for variable in variables.values() if _can_be_judged(variable)}
    local_units = {variable.unit for variable in variables.values()}
    molar = {unit for unit, system in SYSTEMS.items() if system == "molar"}
    if local_units & molar:
        local_units |= molar
    for key in ASKED:
        if key not in judged:
            added = variable_for(key, local_units)
            label = _LABELS.get(key, added.label)
            if any(variable.label == label for variable in variables.values()):
                label += " (for the goals)"
            variables[added.name] = added.model_copy(update={"label": label})
    for_risk = {column for model in file.targets for column in model.equation.columns}
    for_models = {column for model in file.targets for column in model.columns}
    rest = [name for name in variables if name not in for_models]
    return Form(
        variables,
        for_risk=[name for name in variables if name in for_risk],
        for_other_models=[name for name in variables if name in for_models and name not in for_risk],
        for_priorities=[name for name in rest if serves_priorities(variables[name])],
        stand_ins=[name for name in rest if not serves_priorities(variables[name])],
    )


def serves_priorities(variable: Variable) -> bool:
    return variable.concept in (*ASKED, *guidelines().factors, "height", "weight")


def _can_be_judged(variable: Variable) -> bool:
    concept = Measure(variable).concept
    if concept is None:
        return False
    if concept.key == "sex":
        return names_both_sexes(variable.levels)
    return all(concept.grade_of(level) for level in variable.levels)


@dataclass
class Consultation:
    """A new patient is a new Consultation, so that nothing is carried from one person to the next."""

    form: Form
    units: dict[str, str] = field(default_factory=dict)
    whose: Literal["own", "example"] = "own"
    loaded_as: str = ""  # the identifier or the row of a patient from the cohort
    entries: dict[str, TypedValue] = field(default_factory=dict)
    today: dict[str, TypedValue] | None = None  # the real values, while others are being tried
    units_chosen: set[str] = field(default_factory=set)  # the columns whose unit was chosen, and did not just follow
    choices: PatientChoices = field(default_factory=PatientChoices)
    identity: str = field(default_factory=lambda: uuid4().hex)  # so that a late keystroke cannot reach the next

    @property
    def measured(self) -> dict[str, TypedValue]:
        """The real entries, whether or not others are being tried."""
        return self.entries if self.today is None else self.today

    @property
    def measures(self) -> dict[str, Measure]:
        return {column: self.measure(column) for column in self.form.variables}

    def measure(self, column: str) -> Measure:
        return Measure(self.form.variables[column], self.units.get(column))

    def next_patient(self) -> "Consultation":
        return Consultation(self.form, self.units, units_chosen=self.units_chosen)

    def enter(self, column: str, text: str | None) -> None:
        if text and text.strip():
            self.entries[column] = TypedValue(text, self.measure(column).unit)
            if self.today is not None:
                self._move_relatives(column)
        else:
            self.entries.pop(column, None)

    def load(self, values: Mapping[Any, Any]) -> None:
        for column, variable in self.form.variables.items():
            if column in values and pd.notna(values[column]):
                text = Measure(variable).entry(values[column], digits=12)
                self.entries[column] = TypedValue(text, variable.unit, is_loaded=True)

    def choose_unit(self, column: str, unit: str) -> None:
        """The other laboratory values follow, since 28 mmol/L of glucose left in mg/dL would read as too low."""
        for each, its_unit in {**self._followers(column, unit), column: unit}.items():
            self._set_unit(each, its_unit)
        self.units_chosen.add(column)

    def _followers(self, column: str, unit: str) -> dict[str, str]:
        """Their new units. There are none where an earlier choice or a typed value shows that systems are mixed."""
        if not self.measure(column).sets_system:
            return {}
        others = {name: each for name, each in self.measures.items() if each.by_system and name != column}
        units = {name: each.by_system[SYSTEMS[unit]] for name, each in others.items()}
        units = {name: its_unit for name, its_unit in units.items() if its_unit != others[name].unit}
        sound = self._typed(real=True)[0]
        for name, its_unit in units.items():
            if name in self.units_chosen and others[name].sets_system:
                return {}
            if name in sound and not self._is_settled(name):
                try:
                    self._value(name, TypedValue(self.measured[name].text, its_unit))
                except InputError:
                    return {}
        return {name: its_unit for name, its_unit in units.items() if name not in self.units_chosen}

    def _set_unit(self, column: str, unit: str) -> None:
        """A typed number keeps its digits, since people give the unit after it. A settled one is converted."""
        self.units[column] = unit
        if not self._is_settled(column):
            for entries in (self.today or {}, self.entries):
                if column in entries:
                    entries[column] = TypedValue(entries[column].text, unit)
        elif self.entries.get(column) != self.measured[column] and column in self._typed()[1]:
            self.enter(column, self.entries[column].text)  # a tried value that was waiting for its unit
        if self.today is not None and self.entries.get(column) != self.today.get(column):
            self._move_relatives(column)

    def _is_settled(self, column: str) -> bool:
        """A measurement from a file, or one that a what-if has set aside: the new unit is for the value tried."""
        if column in self.measured and self.measured[column].is_loaded:
            return True
        return self.today is not None and column not in self.form.for_priorities and column in self._typed(True)[0]

    def shown(self, column: str) -> str:
        entry, measure = self.entries.get(column), self.measure(column)
        if entry is None or entry.unit == measure.unit:
            return entry.text if entry else ""
        try:
            return measure.entry(self._value(column, entry))
        except InputError:
            return entry.text

    def try_others(self, trying: bool) -> None:
        """Keep today's values aside, or bring them back."""
        if trying:
            self.today = dict(self.entries)
        elif self.today is not None:
            self.entries, self.today = self.today, None

    def read(self, real: bool = False) -> tuple[dict[str, Value], dict[str, str]]:
        """The values, typed or worked out, and the reason for each refusal. `real` sets aside what is being tried."""
        values, refusals = self._typed(real)
        for fault in contradictions(point_of(values), self.form.variables):
            if fault.rows:
                refusals.setdefault(fault.column, f"{fault.text}.")
        values = {column: value for column, value in values.items() if column not in refusals}
        for column, value in worked_out(point_of(values), self.form.variables).items():
            if column not in values and column not in refusals and pd.notna(value):
                values[column] = float(value)
        return values, refusals

    def _typed(self, real: bool = False) -> tuple[dict[str, Value], dict[str, str]]:
        values, refusals = {}, {}
        for column, entry in (self.measured if real else self.entries).items():
            if column in self.form.variables:
                try:
                    values[column] = self._value(column, entry)
                except InputError as error:
                    refusals[column] = str(error)
        return values, refusals

    def _move_relatives(self, column: str) -> None:
        """In a what-if, a lower BMI means a lower weight too. A blank relative needs no moving: it is worked out."""
        today, tried = point_of(self.read(real=True)[0]), point_of(self._typed()[0])
        for relative, value in moved_with(column, today, tried, self.form.variables).items():
            if relative in self.entries:
                measure = self.measure(relative)
                self.entries[relative] = TypedValue(measure.entry(value), measure.unit)

    def _value(self, column: str, entry: TypedValue) -> Value:
        measure = Measure(self.form.variables[column], entry.unit)
        if measure.unit != entry.unit:
            raise InputError(f"The unit of {measure.variable.label} has changed. Type it again.")
        value = measure.read(entry.text)
        is_stated = entry.is_loaded or entry.unit in entry.text or column in self.units_chosen
        if not is_stated and measure.doubted_below and measure.shown(midpoint(value)) < measure.doubted_below:
            raise InputError(measure.doubt(entry.text))
        return value
