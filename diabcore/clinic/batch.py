"""A file of new patients, brought into a model's names, units and levels."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from diabcore.clinic.assessment import cohort_range
from diabcore.clinic.checks import CHECKED_CONCEPTS, Fault, contradictions
from diabcore.clinic.levels import BLANK, usual_levels
from diabcore.clinic.matching import NOT_RECORDED, Matching, evident_unit_of, find_column
from diabcore.clinic.measure import Measure, variable_for
from diabcore.clinic.model_file import ModelFile
from diabcore.data.cohort.conditions import quoted, require_columns
from diabcore.data.meaning.described import Described, VariableChoice, apply_meaning
from diabcore.data.meaning.related import WORKED_OUT_FROM, columns_by_concept, completed
from diabcore.data.meaning.variable import OTHER, Variable
from diabcore.data.meaning.vocabulary import concepts
from diabcore.data.reading.cells import Cells
from diabcore.data.reading.codes import is_usual_number
from diabcore.data.reading.findings import Question
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import Table, read_cells, typed_table
from diabcore.errors import InputError
from diabcore.formatting import exact, listing


class Gap(NamedTuple):
    """What the user has yet to say about a column. All but unmatched codes stop the scoring."""

    kind: Literal["column", "unit", "question", "codes"]
    text: str  # a sentence, or for an absent column its name


@dataclass(frozen=True)
class Matched:
    """One of the model's columns, as the file has it."""

    variable: Variable
    values: pd.Series = field(repr=False)
    own: str | None = None  # the file's column
    unit: str | None = None  # in the file
    levels: dict[str, str | None] = field(default_factory=dict)  # for each of the file's codes, commonest first
    faults: tuple[Fault, ...] = ()  # values that cannot be used, and are blank
    unseen: np.ndarray | None = None  # the rows whose level the model never saw; they hold OTHER
    gap: Gap | None = None
    note: str = ""  # on anything but a plain match

    @property
    def origin(self) -> str:
        """Empty for a column of the model's own name and unit."""
        if self.own is None or (self.own == self.variable.name and self.unit in (None, self.variable.unit)):
            return ""
        return f"{self.variable.label} was taken from “{self.own}”{f', in {self.unit}' if self.unit else ''}."


@dataclass(frozen=True)
class Batch:
    cells: pd.DataFrame  # as the file has them
    table: Table
    described: Described  # under the file's own names, but in the units of the model's rules and filters
    columns: dict[str, Matched]  # those that the models use
    X: pd.DataFrame  # the same, with blanks worked out from their relatives
    contradictions: tuple[Fault, ...]

    @property
    def gaps(self) -> list[Gap]:
        return [each.gap for each in self.columns.values() if each.gap]

    @property
    def is_ready(self) -> bool:
        return all(gap.kind == "codes" for gap in self.gaps)

    @property
    def notes(self) -> list[str]:
        """How columns were matched and converted."""
        return [note for each in self.columns.values() if (note := each.note or each.origin)]

    @property
    def gaps_text(self) -> str:
        absent = listing(gap.text for gap in self.gaps if gap.kind == "column")
        others = [gap.text for gap in self.gaps if gap.kind != "column"]
        return " ".join([f"The model needs {absent}.", *others] if absent else others)

    def require_ready(self) -> None:
        if not self.is_ready:
            raise InputError(self.gaps_text)


def read_batch(file: ModelFile, source: Source, matching: Matching | None = None, outcome: str | None = None) -> Batch:
    """For all the model's outcomes, or the one named. What is left to be said about the columns is in `gaps`."""
    matching = matching or Matching()
    matching.check(file.variables)
    if outcome is not None:
        file = file.replace(models=file.models_of(outcome))
    used = dict.fromkeys(column for model in file.targets for column in model.columns_with_surrogates)
    wanted = {name: variable for name, variable in file.variables.items() if name in used}
    cells = read_cells(source, matching.reading)
    table, described, found = _read(file, wanted, cells, source, matching)
    columns = {name: _match(file, wanted[name], own, table, described, matching) for name, own in found.items()}

    relatives = _relatives(file, columns, table, described)
    variables = {name: each.variable for name, each in (columns | relatives).items()}
    given = pd.DataFrame(
        {name: each.values for name, each in (columns | relatives).items()}, table.frame.index, copy=False
    )
    X = completed(given, variables)[list(columns)]
    for name, each in columns.items():
        if not each.own and name not in matching.everyone:
            columns[name] = _without_column(file, each, X[name], said_so=name in matching.columns)

    for variable in file.compared.values():
        described = _in_unit_of(variable, table, described, matching)
    return Batch(
        cells.frame.reset_index(drop=True), table, described, columns, X, tuple(contradictions(given, variables))
    )


def _read(
    file: ModelFile, wanted: dict[str, Variable], cells: Cells, source: Source, matching: Matching
) -> tuple[Table, Described, dict[str, str | None]]:
    """Also the file's name for each of the models' columns."""
    table = typed_table(cells, source, matching.reading)
    # An impossible value is to be refused with its reason, not blanked and then assumed.
    meanings = {
        name: matching.meanings.get(name, VariableChoice()).replace(keep_implausible=True) for name in table.frame
    }
    described = apply_meaning(table, meanings)
    require_columns(sorted(set(matching.columns.values()) - {NOT_RECORDED}), list(table.frame))
    found = {
        name: None
        if name in matching.everyone
        else matching.columns.get(name, find_column(variable, described)) or None
        for name, variable in wanted.items()
    }

    codings = {found.get(name) or name: coding for name, coding in file.codings.items()}
    options, first_meanings = table.options.replace(columns=codings | table.options.columns), dict(meanings)
    for name, own in found.items():
        if own and not wanted[name].levels:
            if own in table.unreadable or table.frame[own].dtype != float or described.variables[own].kind != "number":
                options = options.with_column(own, kind="number")
            if Measure(wanted[name]).concept and described.variables[own].concept != wanted[name].concept:
                meanings[own] = meanings[own].replace(concept=wanted[name].concept)
    if options != table.options or meanings != first_meanings:
        table = table if options == table.options else typed_table(cells, source, options)
        described = apply_meaning(table, meanings)
    return table, described, found


def _match(
    file: ModelFile, variable: Variable, own: str | None, table: Table, described: Described, matching: Matching
) -> Matched:
    name, index = variable.name, table.frame.index
    if own is None:
        level = matching.everyone.get(name) or None
        note = f"{variable.label} was taken as {level} for everyone." if level else ""
        blank = pd.Series(level, index, pd.CategoricalDtype(variable.levels)) if variable.levels else np.nan
        return Matched(variable, pd.Series(blank, index), note=note)
    if variable.levels:
        names = (file.codings[name].names if name in file.codings else {}) | variable.names
        matched = _levels(variable.replace(names=names), table.frame[own], matching)
    else:
        ranges = [ends for model in file.targets if (ends := cohort_range(model, name))]
        matched = _numbers(variable, own, table, described, matching, ranges)
    return matched


def _levels(variable: Variable, column: pd.Series, matching: Matching) -> Matched:
    own, (rows, values) = str(column.name), pd.factorize(column)
    named = matching.reading.column(own).names
    codes = [
        named.get(code, code) for code in (exact(each) if isinstance(each, float) else str(each) for each in values)
    ]
    sizes = pd.Series(np.bincount(rows[rows >= 0], minlength=len(codes)), codes, int)
    counts = {str(code): size for code, size in sizes.groupby(level=0).sum().sort_values(ascending=False).items()}
    known = usual_levels(counts, variable, own) | matching.levels.get(variable.name, {})
    unmatched = [code for code in counts if code not in known]

    levels = tuple(dict.fromkeys([*variable.levels, OTHER]))
    # One strange code may be a rare level. A column with nothing but strange codes is coded in another way.
    is_other_coding = len(counts) > 1 and not any(known.get(code) for code in counts)
    place = {level: position for position, level in enumerate(levels)} | {BLANK: -1}
    places = [place[known.get(code, BLANK if is_other_coding else OTHER)] for code in codes]
    strange = np.array([*(code not in known for code in codes), False])[rows]
    gap = None
    if unmatched and (is_other_coding or OTHER not in variable.levels):
        knows = f"the model knows {variable.label} only as {listing(variable.levels[:8], 'or')}"
        gap = Gap("codes", f"“{own}” holds {quoted(unmatched)}, and {knows}.")
    return Matched(
        variable,
        pd.Series(pd.Categorical.from_codes(np.array([*places, -1])[rows], levels), column.index),
        own,
        levels={code: known.get(code) for code in counts},
        faults=(miscoded(variable, strange),) if is_other_coding else (),
        unseen=None if is_other_coding else strange,
        gap=gap,
    )


def miscoded(variable: Variable, rows: np.ndarray) -> Fault:
    return Fault(variable.name, f"{variable.label} is not coded as {listing(variable.levels[:8], 'or')}", rows)


def _numbers(
    variable: Variable,
    own: str,
    table: Table,
    described: Described,
    matching: Matching,
    ranges: list[tuple[float, float]],
) -> Matched:
    """`ranges` are those of the models' cohorts."""
    name, label, units = variable.name, variable.label, Measure(variable).units
    found = described.variables[own]
    unit = _stated_unit(name, found, matching)
    unsettled = Matched(variable, pd.Series(np.nan, table.frame.index), own)
    for question in described.questions:
        if question.column == own and question.topic != "codes":
            return replace(unsettled, gap=Gap("question", f"“{own}” is ambiguous. {question.in_full}"))

    def is_in_range(value: float) -> bool:
        return not ranges or any(low <= value <= high for low, high in ranges)

    values, note = described.frame[own], ""
    if unit is None:
        unit = evident_unit_of(table, found, variable)
        # With no unit stated, a column whose middle lies outside the cohort's whole range is likely on another scale.
        if not found.unit and values.count() and not is_in_range(values.median()):
            unit = unit if len(units) == 1 else None
            note = f"Most values of “{own}” lie outside the model's range. Check that it is on the same scale."
    if unit is None:
        return replace(unsettled, gap=Gap("unit", f"“{own}” could be in {listing(units, 'or in')}."))
    if unit not in units:
        needs = f"The file has {label} in {unit}, but the model needs it in {listing(units, 'or')}."
        return replace(unsettled, gap=Gap("unit", needs))

    measure = Measure(variable, unit)
    low, high = measure.possible
    impossible = ((values < low) | (values > high)).to_numpy()
    # A long tail reaches past 999, so the cohort's range vouches only for a value that nobody picks as a code.
    codes = [
        code for code in table.codes.get(own, ()) if is_usual_number(code) or not is_in_range(measure.stored(code))
    ]
    is_code = values.isin(codes).to_numpy()
    unreadable = np.zeros(len(values), bool)
    unreadable[table.unreadable.get(own, [])] = True
    faults = (
        Fault(name, f"{label} is not a number", unreadable),
        Fault(name, f"{label} is outside {exact(low)} to {exact(high)} {unit}".strip(), impossible),
        Fault(name, f"{label} seems to be a code for missing", is_code & ~impossible),
    )
    usable = values.mask(impossible | is_code) if (impossible | is_code).any() else values
    return Matched(variable, measure.stored(usable), own, unit, faults=faults, note=note)


def _stated_unit(name: str, own: Variable, matching: Matching) -> str | None:
    return matching.units.get(name, own.unit if matching.meanings.get(own.name, VariableChoice()).unit else None)


def _relatives(file: ModelFile, columns: dict[str, Matched], table: Table, described: Described) -> dict[str, Matched]:
    """The file's other columns by which the models' own can be checked or worked out. A doubtful one is passed over."""
    taken = {each.own for each in columns.values()}
    held = {each.variable.concept for each in columns.values()}
    known = columns_by_concept(file.variables, file.variables)
    relatives = {}
    for key in CHECKED_CONCEPTS:
        variable = file.variables[known[key]] if key in known else variable_for(key)
        own = None if key in held else find_column(variable, described)
        if own is None or own in taken or not (variable.levels or described.frame[own].dtype == float):
            continue
        if (matched := _match(file, variable, own, table, described, Matching())).gap is None:
            relatives[variable.name] = matched
    return relatives


def _without_column(file: ModelFile, matched: Matched, values: pd.Series, said_so: bool) -> Matched:
    variable = matched.variable
    if values.notna().any():
        sources = (concepts()[key].label for key in WORKED_OUT_FROM[str(variable.concept)])
        return replace(matched, note=f"{variable.label} was worked out from {listing(sources)}.")
    if not said_so and any(variable.name in model.equation.columns for model in file.models):
        return replace(matched, gap=Gap("column", f"“{variable.name}” ({variable.title})"))
    if any(variable.name in model.columns for model in file.targets):
        return replace(matched, note=f"The file has no {variable.label}, so it is blank for everyone.")
    return matched


def _in_unit_of(variable: Variable, table: Table, described: Described, matching: Matching) -> Described:
    """With a column that a filter or a rule compares with a number: in that number's unit, and blank if impossible."""
    name, units = variable.name, Measure(variable).units
    if name not in described.frame or described.frame[name].dtype != float:
        return described
    own = described.variables[name]
    unit = _stated_unit(name, own, matching) or evident_unit_of(table, own, variable)
    if unit not in units:
        question = Question(name, "Which unit is it in?", {each: {"unit": each} for each in units})
        return replace(described, questions=(*described.questions, question))
    measure, values = Measure(variable, unit), described.frame[name]
    frame = described.frame.assign(**{name: measure.stored(values.where(values.between(*measure.possible)))})
    return replace(described, frame=frame, variables=described.variables | {name: own.replace(unit=variable.unit)})
