"""A file of new patients, brought into a model's names, units and levels."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diabcore.clinic.assessment import cohort_range
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile
from diabcore.data.meaning.described import Described, VariableChoice, apply_meaning, yes_no
from diabcore.data.meaning.variable import Variable
from diabcore.data.meaning.vocabulary import squeezed, words
from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import Table, read_table
from diabcore.errors import InputError
from diabcore.formatting import exact, listing

Flags = dict[str, np.ndarray]  # by what is said of them, a mask of rows

_MOST_LEVELS = 10_000


@dataclass(frozen=True)
class Batch:
    table: Table
    described: Described  # under the file's own names, but in the units of the model's rules and filters
    X: pd.DataFrame
    faults: dict[str, Flags]  # by column, the values that cannot be used
    notes: list[str]  # how columns were matched and converted


def read_batch(file: ModelFile, source: Source, options: ReadOptions | None = None) -> Batch:
    table, described, found = _read(file, source, options)
    faults: dict[str, Flags] = {}
    columns, notes = {}, []
    for name, own in found.items():
        variable = file.variables[name]
        if own is None:
            columns[name], faults[name] = pd.Series(np.nan, table.frame.index), {}
            continue
        unit = variable.unit
        if variable.levels:
            columns[name], faults[name] = _levels(table.frame[own], variable)
        else:
            unit = _unit(table, described.variables[own], variable)
            columns[name], faults[name] = _numbers(table, own, Measure(variable, unit))
            notes += _doubt_about_scale(file, columns[name], described.variables[own], variable)
        if own != name or unit != variable.unit:
            notes.append(f"{variable.title} was taken from “{own}”" + (f", in {unit}." if unit else "."))
    asked = {column for model in file.targets for column in model.columns}
    if lacking := [file.variables[name].label for name, own in found.items() if name in asked and not own]:
        notes.append(f"The file has no {listing(lacking, 'or')}, so subgroups and FCP treat them as blank.")

    converted = {
        name: Measure(variable, _unit(table, described.variables[name], variable)).stored(table.frame[name])
        for name, variable in file.compared.items()
        if name in table.frame and table.frame[name].dtype == float
    }
    described = replace(described, frame=described.frame.assign(**converted))
    return Batch(table, described, pd.DataFrame(columns, table.frame.index), faults, notes)


def _read(
    file: ModelFile, source: Source, options: ReadOptions | None
) -> tuple[Table, Described, dict[str, str | None]]:
    """Also the file's name for each of the models' columns."""
    table = read_table(source, options)
    # An impossible value is to be refused with its reason, not blanked and then assumed.
    keep_all = dict.fromkeys(table.frame, VariableChoice(keep_implausible=True))
    described = apply_meaning(table, keep_all)
    used = dict.fromkeys(column for model in file.targets for column in model.columns_with_surrogates)
    found = {name: _find(file.variables[name], described) for name in used}
    needed = dict.fromkeys(column for model in file.targets for column in model.equation.columns)
    if absent := [f"“{name}” ({file.variables[name].title})" for name in needed if not found[name]]:
        raise InputError(f"The model needs {listing(absent)}. Give the file's columns those names.")

    codings = {found.get(name) or name: coding for name, coding in file.codings.items()}
    options = table.options.replace(columns=codings)
    for name, own in found.items():
        if own and not file.variables[name].levels and (own in table.unreadable or table.frame[own].dtype != float):
            options = options.with_column(own, kind="number")
    if options != table.options:
        table = read_table(source, options)
        described = apply_meaning(table, keep_all)
    for question in described.questions:
        if question.column in found.values():
            raise InputError(f"“{question.column}” is ambiguous. {question.text} Correct the file.")
    return table, described, found


def _find(wanted: Variable, described: Described) -> str | None:
    """By name, or else the one column that the vocabulary takes for the same thing in a known unit."""
    if wanted.name in described.variables:
        return wanted.name
    own = described.variables.values()
    names = (squeezed(wanted.name), squeezed(wanted.title))
    matches = [each.name for each in own if squeezed(each.name) and squeezed(each.name) in names]
    if not matches and Measure(wanted).concept:
        matches = [each.name for each in own if each.concept == wanted.concept and Measure(each).concept]
    return matches[0] if len(matches) == 1 else None


def _levels(column: pd.Series, variable: Variable) -> tuple[pd.Series, Flags]:
    levels, answers = variable.levels, yes_no(pd.Series(variable.levels))
    place = {level.casefold(): i for i, level in enumerate(levels)} | {level: i for i, level in enumerate(levels)}

    def position(text: str) -> int:
        answer = yes_no(pd.Series([text]))
        same = np.flatnonzero(False if answers is None or answer is None else answers == answer[0])
        return place.get(text, place.get(text.casefold(), same[0] if len(same) == 1 else -1))

    codes, found = pd.factorize(column)
    positions = [position(exact(each) if isinstance(each, float) else str(each)) for each in found[:_MOST_LEVELS]]
    # Codes that gain one number and lack another are a different coding, in which a shared number may differ.
    if column.dtype == float and -1 in positions and len(set(positions)) <= len(levels):
        positions = []
    places = np.array([*positions, -1])[np.where(codes < len(positions), codes, -1)]
    unknown = {f"{variable.label} is not coded as {listing(levels[:8], 'or')}": (places < 0) & (codes >= 0)}
    return pd.Series(pd.Categorical.from_codes(places, levels), column.index), unknown


def _unit(table: Table, own: Variable, wanted: Variable) -> str:
    """The unit of a file's column. A few heavy patients must not be taken for a file in pounds."""
    concept = Measure(wanted).concept
    if not (own.unit and wanted.unit) or squeezed(own.unit) == squeezed(wanted.unit):
        return wanted.unit
    if concept is None or own.unit not in concept.units:
        raise InputError(f"The file has {wanted.label} in {own.unit}, but the model needs it in {wanted.unit}.")
    heading = words(f"{own.name} {table.labels.get(own.name, '')} {table.units.get(own.name, '')}")
    runs = ("".join(heading[i : i + length]) for i in range(len(heading)) for length in (1, 2))
    is_stated = any(concept.unit_named(run) == own.unit for run in runs)
    if is_stated or not table.frame[own.name].between(*concept.plausible(wanted.unit)).mean() > 0.1:
        return own.unit
    raise _which_unit(own, wanted)


def _which_unit(own: Variable, wanted: Variable) -> InputError:
    measure = Measure(wanted)
    label = measure.concept.label if measure.concept else wanted.label
    return InputError(
        f"“{own.name}” could be in {listing(measure.units, 'or in')}. "
        f"Put its unit in its name, such as “{label} ({wanted.unit})”."
    )


def _doubt_about_scale(file: ModelFile, values: pd.Series, own: Variable, wanted: Variable) -> list[str]:
    """A column of unstated unit whose middle lies outside the cohort's whole range is likely on another scale."""
    ranges = [ends for model in file.targets if (ends := cohort_range(model, wanted.name))]
    middle = values.median() if values.count() else None
    if own.unit or middle is None or not ranges or any(low <= middle <= high for low, high in ranges):
        return []
    if len(Measure(wanted).units) > 1:
        raise _which_unit(own, wanted)
    return [f"Most values of “{own.name}” lie outside the model's range. Check that it is on the same scale."]


def _numbers(table: Table, own: str, measure: Measure) -> tuple[pd.Series, Flags]:
    label, values, (low, high) = measure.variable.label, table.frame[own], measure.possible
    impossible = ((values < low) | (values > high)).to_numpy()
    faults = {
        f"{label} is not a number": values.index.isin(table.unreadable.get(own, [])),
        f"{label} is outside {exact(low)} to {exact(high)} {measure.unit}".strip(): impossible,
    }
    return measure.stored(values.mask(impossible)), faults
