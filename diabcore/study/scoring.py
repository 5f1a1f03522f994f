"""Scoring a whole file of patients with a model file."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.data.meaning import Described, VariableChoice, apply_meaning, yes_no
from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.table import Table, read_table
from diabcore.data.source import Source
from diabcore.data.variable import Variable
from diabcore.data.vocabulary import squeezed, words
from diabcore.errors import InputError
from diabcore.formatting import exact, listing, plural
from diabcore.study.assessment import cohort_range
from diabcore.study.measure import Measure
from diabcore.study.model_file import ModelFile, TargetModel


@dataclass(frozen=True)
class Batch:
    """A file's rows in the model's names, units and levels."""

    table: Table
    described: Described
    X: pd.DataFrame
    faults: dict[str, dict[str, np.ndarray]]  # by column and reason, the rows whose value cannot be used
    notes: list[str]  # how columns were matched and converted


@dataclass(frozen=True)
class Scored:
    frame: pd.DataFrame
    notes: list[str]


def read_batch(file: ModelFile, source: Source, options: ReadOptions | None = None) -> Batch:
    table = read_table(source, options)
    # An impossible value is to be refused with its reason, not blanked and then assumed.
    keep_all = dict.fromkeys(table.frame, VariableChoice(keep_implausible=True))
    described = apply_meaning(table, keep_all)
    found = {name: _find(variable, described) for name, variable in file.variables.items()}
    needed = dict.fromkeys(column for model in file.targets for column in model.equation.columns)
    if absent := [f"“{name}” ({file.variables[name].title})" for name in needed if not found[name]]:
        raise InputError(f"The model needs {listing(absent)}. Give the file's columns those names.")
    numeric = [own for name, own in found.items() if own and not file.variables[name].levels]
    if unsure := [own for own in numeric if own in table.unreadable or table.frame[own].dtype != float]:
        options = table.options
        for own in unsure:
            options = options.with_column(own, kind="number")
        table = read_table(source, options)
        described = apply_meaning(table, keep_all)
    for question in described.questions:
        if question.column in found.values():
            raise InputError(f"“{question.column}” is ambiguous. {question.text} Correct the file.")

    columns, faults, notes = {}, {}, []
    for name, variable in file.variables.items():
        own, unit = found[name], variable.unit
        if own is None:
            columns[name], faults[name] = pd.Series(np.nan, table.frame.index), {}
        elif variable.levels:
            columns[name], faults[name] = _levels(table.frame[own], variable)
        else:
            unit = _unit(table, described.variables[own], variable)
            columns[name], faults[name] = _numbers(table, own, Measure(variable, unit))
        if own and (own != name or unit != variable.unit):
            notes.append(f"{variable.title} was taken from “{own}”" + (f", in {unit}." if unit else "."))
    if lacking := [file.variables[c].label for c in file.variables if not found[c] and _is_asked(file, c)]:
        notes.append(f"The file has no {listing(lacking, 'or')}, so subgroups and FCP treat them as blank.")
    return Batch(table, described, pd.DataFrame(columns, table.frame.index), faults, notes)


def scores(file: ModelFile, model: TargetModel, batch: Batch) -> pd.DataFrame:
    """A row for each of the batch's. One that cannot be scored is blank, but for its `note`."""
    X, terms = batch.X, model.equation.terms
    reasons = {text: rows for column in model.equation.columns for text, rows in batch.faults[column].items()}
    if terms:
        blank = X[model.equation.columns].isna().all(axis=1).to_numpy()
        reasons["every value that the model uses is blank"] = blank & ~_any(reasons, len(X))
    remarks = {}
    for column in model.columns:
        label, ends = file.variables[column].label, cohort_range(model, column)
        if column in model.equation.columns:
            remarks[f"{label} assumed"] = X[column].isna().to_numpy()
        else:
            remarks |= {f"{text}, so taken as blank": rows for text, rows in batch.faults[column].items()}
        if ends:
            remarks[f"{label} extrapolated"] = ((X[column] < ends[0]) | (X[column] > ends[1])).to_numpy()

    result = model.equation.predict(X).rename(columns={"low": "risk_low", "high": "risk_high"})
    if not model.has_interval:
        result = result[["risk"]]
    if model.tree:
        leaves = pd.Series(model.tree.route(X), X.index)
        result["subgroup"] = leaves.map(
            {leaf.id: model.tree.rule(leaf.id, file.variables) for leaf in model.tree.leaves}
        )
        result["subgroup_rate"] = leaves.map({leaf.id: leaf.rate.value for leaf in model.tree.leaves})
    if model.fcp:
        result["fcp_index"] = model.fcp.index(X)
    refused = _any(reasons, len(X))
    result.loc[refused] = np.nan
    result["note"] = np.where(refused, "Not scored: " + _joined(reasons, len(X)), _joined(remarks, len(X)))
    return result


def scored_file(file: ModelFile, batch: Batch) -> Scored:
    """The file's own columns, untouched, then the scores. With several targets, each name ends in its own."""
    output, notes = batch.table.untouched(), []
    for model in file.targets:
        result = scores(file, model, batch)
        ending = "_" + re.sub(r"\W+", "_", model.target.title.lower()) if len(file.targets) > 1 else ""
        added = result.add_suffix(ending)
        while added.columns.isin(output.columns).any():
            added = added.add_prefix("new_")
        output = pd.concat([output, added], axis=1)
        done = f"{result['risk'].count():,} of {plural(len(result), 'row')}"
        notes.append(f"{model.target.title}: {done} scored, in the column “{added.columns[0]}”.")
    return Scored(output, notes)


def _is_asked(file: ModelFile, column: str) -> bool:
    return any(column in model.columns for model in file.targets)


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


def _levels(column: pd.Series, variable: Variable) -> tuple[pd.Series, dict[str, np.ndarray]]:
    place = {level.casefold(): i for i, level in enumerate(variable.levels)}
    place |= {level: i for i, level in enumerate(variable.levels)}
    answers = yes_no(pd.Series(variable.levels))
    codes, found = pd.factorize(column)

    def position(level: object) -> int:
        text = exact(level) if isinstance(level, float) else str(level)
        answer = yes_no(pd.Series([level]))
        same = [] if answers is None or answer is None else np.flatnonzero(answers == answer[0])
        return place.get(text, place.get(text.casefold(), same[0] if len(same) == 1 else -1))

    # In a coding of 1 and 2, a 1 need not mean yes.
    is_other_coding = answers is not None and column.dtype == float and yes_no(column) is None
    positions = [-1 if is_other_coding else position(level) for level in found[:10_000]]
    places = np.array([*positions, -1])[np.where(codes < len(positions), codes, -1)]
    unknown = {f"{variable.label} is not {listing(variable.levels[:8], 'or')}": (places < 0) & (codes >= 0)}
    return pd.Series(pd.Categorical.from_codes(places, variable.levels), column.index), unknown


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
    raise InputError(
        f"“{own.name}” could be in {wanted.unit} or in {own.unit}. Put its unit in its name, "
        f"such as “{concept.label} ({wanted.unit})”."
    )


def _numbers(table: Table, own: str, measure: Measure) -> tuple[pd.Series, dict[str, np.ndarray]]:
    variable, values = measure.variable, table.frame[own]
    low, high = measure.possible
    impossible = ((values < low) | (values > high)).to_numpy()
    faults = {
        f"{variable.label} is not a number": values.index.isin(table.unreadable.get(own, [])),
        f"{variable.label} is outside {exact(low)} to {exact(high)} {measure.unit}".strip(): impossible,
    }
    return measure.stored(values.mask(impossible)), faults


def _any(flags: dict[str, np.ndarray], rows: int) -> np.ndarray:
    return np.any([np.zeros(rows, bool), *flags.values()], axis=0)


def _joined(flags: dict[str, np.ndarray], rows: int) -> np.ndarray:
    """For each row, the texts whose flag it has."""
    texts = np.full(rows, "", object)
    for text, flagged in flags.items():
        texts[flagged] += np.where(texts[flagged] == "", text, f"; {text}").astype(object)
    return texts
