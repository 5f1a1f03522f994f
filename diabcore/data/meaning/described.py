"""What each column means: its label, unit and place in the vocabulary, and which values cannot be real."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import field_validator

from diabcore.data.meaning.identifiers import is_identifier
from diabcore.data.meaning.names import with_names
from diabcore.data.meaning.nominal import are_codes
from diabcore.data.meaning.strays import strays
from diabcore.data.meaning.units import evident_unit, in_one_unit, thinned
from diabcore.data.meaning.variable import Variable
from diabcore.data.meaning.vocabulary import Concept, concepts, words
from diabcore.data.reading.findings import Changes, Findings, Note, Question, Topic, found
from diabcore.data.reading.options import Kind
from diabcore.data.reading.spelling import UNIT
from diabcore.data.reading.table import Table
from diabcore.errors import InputError
from diabcore.formatting import exact, number, plural
from diabcore.record import Record

_FILLERS = frozenset(
    {"baseline", "bl", "patient", "current", "latest", "last", "most", "recent", "lab", "measured", "measurement"}
    | {"level", "value", "reading", "result", "results", "wert", "valeur", "valor", "resultat", "resultado"}
)
_UNIT_AT_END = re.compile(rf"(.+?)\s*(?:[(\[]\s*({UNIT})\s*[)\]]|,\s*({UNIT}))", re.IGNORECASE)
_STRAY_SHARE = 0.05  # more impossible values than this suggest a wrong unit or a wrong match
_KEEP: dict[str, Changes] = {"Keep": {"keep_implausible": True}}
_BLANK_OR_KEEP: dict[str, Changes] = {
    "Leave them blank": {"keep_implausible": False},
    "Keep them": {"keep_implausible": True},
}


class VariableChoice(Record):
    """What the user says about a column. None means "as suggested"."""

    label: str | None = None
    unit: str | None = None
    concept: str | None = None  # "" for no match
    keep_implausible: bool | None = None
    convert: bool | None = None  # values in a second unit

    @field_validator("concept")
    @classmethod
    def _in_vocabulary(cls, key: str | None) -> str | None:
        if key and key not in concepts():
            raise InputError(f"“{key}” is not in the clinical vocabulary.")
        return key


Choices = Mapping[str, VariableChoice]


@dataclass(frozen=True)
class Described:
    """A table ready for analysis. Its notes and questions include those from reading the file."""

    frame: pd.DataFrame = field(repr=False)
    variables: dict[str, Variable]
    notes: tuple[Note, ...]
    questions: tuple[Question, ...]


def describe_variables(table: Table, choices: Choices) -> dict[str, Variable]:
    variables = {name: _describe(table, name, choices.get(name, VariableChoice())) for name in table.frame}
    uses = Counter(variable.label for variable in variables.values())
    return {
        name: variable.replace(label=f"{variable.label} ({name})") if uses[variable.label] > 1 else variable
        for name, variable in variables.items()
    }


def suitable_concepts(table: Table, name: str) -> list[Concept]:
    """Those that a column of this type could be matched with, by label."""
    column, typed_number = table.frame[name], table.options.column(name).kind == "number"
    fitting = (concept for concept in concepts().values() if _suits(concept, column, typed_number))
    return sorted(fitting, key=lambda concept: concept.label)


def apply_meaning(table: Table, choices: Choices) -> Described:
    """Turns coded columns into categories, converts a second unit, and blanks the values that no patient can have."""
    variables = describe_variables(table, choices)
    doubts: dict[str, set[Topic]] = {name: set() for name in variables}
    for question in table.questions:
        doubts[question.column].add(question.topic)
    columns, notes, questions = {}, list[Note](), list[Question]()
    settled: set[tuple[str | None, Topic]] = set()
    for name, variable in variables.items():
        column, findings = table.frame[name], Findings(name)
        choice = choices.get(name, VariableChoice())
        if variable.kind == "number" and "" not in doubts[name]:
            column, variable, topics = _as_measured(table, variable, choice, doubts[name], findings)
            settled |= {(name, topic) for topic in topics}
            is_open = not (variable.concept or variable.unit or table.options.column(name).kind)
            is_read = doubts[name] <= topics and not findings.questions
            if is_open and is_read and are_codes(table.labels.get(name, name), column, findings):
                variable = variable.replace(kind="category", levels=_codes_in(column))
            elif is_read and not (variable.concept or findings.questions or table.options.column(name).keep_codes):
                column = _without_strays(name, column, choice, findings)
        if column.dtype == float and variable.kind == "category":
            codes = [0, 1] if variable.levels == ("No", "Yes") else np.unique(column.dropna())
            places = np.where(column.isna(), -1, np.searchsorted(codes, column))
            column = pd.Series(pd.Categorical.from_codes(places, variable.levels))
        columns[name], variables[name] = with_names(column, variable, table.options.column(name))
        notes += findings.notes
        questions += findings.questions
    return Described(
        pd.DataFrame(columns, copy=False),
        variables,
        (*notes, *(note for note in table.notes if (note.column, note.topic) not in settled)),
        (*(question for question in table.questions if (question.column, question.topic) not in settled), *questions),
    )


def _as_measured(
    table: Table, variable: Variable, choice: VariableChoice, doubts: set[Topic], findings: Findings
) -> tuple[pd.Series, Variable, set[Topic]]:
    """A column of numbers in one unit and a plausible range, and the reader's doubts that this has settled."""
    column, settled = table.frame[variable.name], set[Topic]()
    may_convert = choice.convert is not False and choice.concept != ""
    if may_convert and (converted := in_one_unit(table, variable, findings)):
        column, variable = converted[0], variable.replace(unit=converted[1])
        settled.add("units")
    if findings.questions:  # what it measures comes first
        return column, variable, {"units"}
    concept = concepts().get(variable.concept or "")
    if concept is None or (variable.unit and variable.unit not in concept.units):
        return column, variable, settled
    low, high = concept.plausible(variable.unit)
    codes = table.codes.get(variable.name, ())
    if not any(low <= code <= high for code in codes):
        settled.add("codes")
    if doubts <= settled and not choice.keep_implausible:
        column = _without_implausible(column, variable, choice.keep_implausible is None, codes, findings)
    return column, variable, settled


def _codes_in(column: pd.Series) -> tuple[str, ...]:
    return tuple(exact(code) for code in np.unique(column.dropna()))


def _describe(table: Table, name: str, choice: VariableChoice) -> Variable:
    column = table.frame[name]
    heading, stated = table.labels.get(name, name), table.units.get(name, "")
    if split := _UNIT_AT_END.fullmatch(heading):
        heading, stated = split[1], stated or split[2] or split[3]
    typed_number = table.options.column(name).kind == "number"

    concept = None
    if choice.concept is None:
        concept, stated = _match([heading, name, table.subheadings.get(name, "")], stated, column, typed_number)
    elif choice.concept and _suits(concepts()[choice.concept], column, typed_number):
        concept = concepts()[choice.concept]
        stated = stated or _unit_in_name(concept, name) or ""
    kind, levels = _kind(column, concept, typed_number)

    unit = stated if choice.unit is None else choice.unit.strip()
    if concept and concept.kind == "number":
        unit = concept.unit_named(unit) or unit
        if not unit and choice.unit is None:
            unit = evident_unit(concept, _median(column))
    # "Current smoker" says what Yes means, and a file's own label may say more than the name does.
    is_renamed = concept and concept.key != "smoking" and name not in table.labels
    suggested = concept.label if concept and is_renamed else _readable(heading)
    return Variable(
        name=name,
        label=(choice.label or "").strip() or suggested,
        kind=kind,
        unit=unit if kind == "number" else "",
        levels=levels,
        concept=concept.key if concept else None,
    )


def _readable(heading: str) -> str:
    text = " ".join(heading.replace("_", " ").split()) or heading
    return text[:1].upper() + text[1:] if text.split(" ")[0].islower() else text


def _kind(column: pd.Series, concept: Concept | None, typed_number: bool) -> tuple[Kind, tuple[str, ...]]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordinal" if column.cat.ordered else "category", tuple(column.cat.categories)
    if column.dtype != float:
        return "date" if column.dtype.kind == "M" else "text", ()
    if typed_number or (concept and concept.kind == "number"):
        return "number", ()
    if _is_flag(column) and not (concept and concept.key == "sex"):
        return "category", ("No", "Yes")
    if concept:
        return "category", _codes_in(column)
    return "number", ()


def _suits(concept: Concept, column: pd.Series, typed_number: bool) -> bool:
    if concept.kind == "number":
        return column.dtype == float
    if column.dtype == float and not typed_number:
        codes = column.dropna().unique()
        return 0 < len(codes) <= 4 and bool(np.isin(codes, range(10)).all())
    return column.dtype == "category"


def _match(headings: list[str], stated: str, column: pd.Series, typed: bool) -> tuple[Concept | None, str]:
    """A match needs a usual name in full, with nothing after it but a unit, and values that fit."""
    for heading in filter(None, headings):
        parts = [word for word in words(heading) if word not in _FILLERS]
        splits = [("".join(parts[:i]), "".join(parts[i:])) for i in range(len(parts), 0, -1)]
        for concept in concepts().values():
            for stem, rest in splits:
                if stem not in concept.names or not _suits(concept, column, typed):
                    continue
                if concept.kind == "category":
                    if not rest:
                        return concept, ""
                elif not (rest or stated):
                    if _could_be(concept, column):
                        return concept, ""
                elif unit := concept.unit_named(rest or stated):
                    return concept, unit
    return None, stated


def _unit_in_name(concept: Concept, name: str) -> str | None:
    parts = words(name)
    return next(filter(None, (concept.unit_named("".join(parts[i:])) for i in range(1, len(parts)))), None)


def _median(column: pd.Series) -> float:
    """Without zeros, which often stand for "not measured"."""
    values = column.to_numpy()
    values = values[np.abs(values) > 0]
    return float(np.median(thinned(values))) if len(values) else np.nan


def _could_be(concept: Concept, column: pd.Series) -> bool:
    low, high = concept.plausible("")
    return low <= _median(column) <= high and (concept.key == "pregnancies" or not _is_flag(column))


def _is_flag(column: pd.Series) -> bool:
    """Whether its numbers are all 0 or 1."""
    values = column.to_numpy()
    return bool(0 < np.count_nonzero((values == 0) | (values == 1)) == column.count())


def _without_implausible(
    column: pd.Series, variable: Variable, may_ask: bool, codes: tuple[float, ...], findings: Findings
) -> pd.Series:
    concept = concepts()[str(variable.concept)]
    low, high = concept.plausible(variable.unit)
    impossible = (column < low) | (column > high)
    if not impossible.any():
        return column
    ends = f"{number(low)} to {number(high)} {variable.unit}".strip()
    fault = f"{plural(impossible.sum(), 'value')} outside the plausible {ends}"
    example = found(map(exact, column[impossible].unique()))
    unexplained = (~column[impossible].isin([0, *codes])).sum()
    if may_ask and unexplained > max(2, _STRAY_SHARE * column.count()):
        answers = _BLANK_OR_KEEP | {f"This is not {concept.label}": {"concept": ""}}
        findings.ask(f"It has {fault}. What should be done?", answers, example)
        return column
    findings.note(f"{fault} left blank.", _KEEP, example)
    return column.mask(impossible)


def _without_strays(name: str, column: pd.Series, choice: VariableChoice, findings: Findings) -> pd.Series:
    is_vouched_for = choice.keep_implausible or choice.convert is False or choice.concept == ""
    if is_vouched_for or not (far := strays(column)).any() or is_identifier(name, column):
        return column
    fault, example = f"{plural(far.sum(), 'value')} far from the rest", found(map(exact, column[far].unique()))
    if choice.keep_implausible is None:
        question = f"It has {fault}, as a slip or another unit would be. What should be done?"
        findings.ask(question, _BLANK_OR_KEEP, example)
        return column
    findings.note(f"{fault} left blank.", _KEEP, example)
    return column.mask(far)
