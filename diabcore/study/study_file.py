"""The study file: every setting, and enough about the columns to notice when an export has changed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from diabcore import __version__
from diabcore.data.cohort.rare import with_pooled_levels
from diabcore.data.cohort.roles import discreetly, level_counts, roles
from diabcore.data.cohort.settings import Target, TimeOutcome
from diabcore.data.meaning.variable import OTHER, Variable
from diabcore.data.reading.options import Kind
from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.formatting import listing, number
from diabcore.record import Record
from diabcore.study.analysis import Analysis
from diabcore.study.migration import study_file_2
from diabcore.study.saved import open_saved
from diabcore.study.study import Study

_WORDS = {"number": "numbers", "category": "categories", "ordinal": "ordered categories", "date": "dates"}
_OTHER_SCALE = 2  # a median that doubles or halves suggests a new unit


class ColumnOutline(Record):
    """Medians and common levels, and only of the columns in use, so that it describes nobody."""

    kind: Kind
    unit: str = ""
    is_predictor: bool = False
    levels: tuple[str, ...] = ()
    median: float | None = None


class StudyFile(Record):
    format: Literal["diabcore-study"] = "diabcore-study"
    version: Literal[2] = 2
    made_with: str = __version__
    data_digest: str
    columns: dict[str, ColumnOutline]
    study: Study
    chosen: Target | None = None  # the outcome and horizon on show, which change no result


def study_json(analysis: Analysis, chosen: Target | None = None) -> str:
    digest = analysis.source.digest
    saved = StudyFile(data_digest=digest, columns=_outlines(analysis), study=analysis.study, chosen=chosen)
    return saved.model_dump_json(indent=1)


def open_study(content: bytes) -> StudyFile:
    return open_saved(StudyFile, content, {1: study_file_2})


def suits(saved: StudyFile, analysis: Analysis) -> bool:
    """Whether the analysis's file has the columns of the study's outcomes, as another export of its data would."""
    try:
        columns = analysis.changed(reading=saved.study.reading).table.get().frame.columns
    except InputError:
        return False
    return all(column in columns for outcome in saved.study.outcomes for column in outcome.columns)


def reopen(saved: StudyFile, source: Source) -> Analysis:
    """The saved study on `source`. Its `changes` name each column that differs from the study's own file."""
    used = tuple(name for name, outline in saved.columns.items() if outline.is_predictor)
    analysis = Analysis(source, saved.study, used_before=used)
    asked = {
        each.column: f"“{each.column}” has a new question, and is left out until it is answered. {each.text}"
        for each in analysis.questions
    }
    if source.digest == saved.data_digest:
        return replace(analysis, changes=tuple(asked.values()))
    # A column that the study never saw could be anything, even the outcome again.
    new = [name for name in analysis.described.get().variables if name not in saved.columns]
    choice = saved.study.predictors
    analysis = analysis.changed(predictors=choice.replace(exclude=(*choice.exclude, *new)))
    now = _outlines(analysis)
    _refuse_new_units(saved, now)
    changes = [f"“{name}” is new, and is left out." for name in new]
    variables = analysis.described.get().variables
    for name, before in saved.columns.items():
        if name in asked:
            changes.append(asked[name])
        elif change := _change(before, now[name], variables[name]) if name in now else "is no longer in the file":
            changes.append(f"“{name}” {change}.")
    return replace(analysis, changes=(*changes, *_taken_as_non_events(saved, analysis)))


def _taken_as_non_events(saved: StudyFile, analysis: Analysis) -> Iterator[str]:
    """A study that takes any other level as no event meets a new one without a question."""
    described = analysis.described.get()
    for outcome in saved.study.outcomes:
        competing = outcome.competing if isinstance(outcome, TimeOutcome) else ()
        for condition in outcome.conditions:
            name = condition.column
            if not (condition.others_are_non_events and name in saved.columns and name in described.variables):
                continue
            variable = described.variables[name]
            seen = {variable.code_of(level) for level in saved.columns[name].levels}
            counts = level_counts(described.frame[name], variable)
            found = roles(condition.replace(others_are_non_events=False), counts, variable, competing)
            if new := {code: counts[code] for code, role in found.items() if role is None and code not in seen}:
                yield f"“{name}” holds {discreetly(new, variable)}, which “{outcome.name}” counts as no event."


def _refuse_new_units(saved: StudyFile, now: dict[str, ColumnOutline]) -> None:
    """A cutoff of 7.5 that was meant in % must not be applied to mmol/mol."""
    study = saved.study
    with_numbers = [
        *study.compared_columns,
        *(indicator.column for indicator in (study.fcp.weighted() if study.fcp else ())),
        *(edit.column for edits in study.tree_edits.values() for edit in edits if edit.cutoff is not None),
    ]
    for name, before in saved.columns.items():
        if name in with_numbers and name in now and before.unit and now[name].unit not in ("", before.unit):
            raise InputError(
                f"“{name}” is now in {now[name].unit}, but the study holds numbers for it in {before.unit}, in a "
                f"filter, an outcome, a tree edit or the FCP model. Convert the column to {before.unit}."
            )


def _outlines(analysis: Analysis) -> dict[str, ColumnOutline]:
    described = analysis.described.get()
    predictors, in_use = analysis.predictors(), analysis.columns_in_use()
    outlines = {}
    for name, variable in described.variables.items():
        has_median = name in in_use and variable.kind == "number" and described.frame[name].notna().any()
        outlines[name] = ColumnOutline(
            kind=variable.kind,
            unit=variable.unit,
            is_predictor=name in predictors,
            levels=with_pooled_levels(variable, described.frame[name]).levels if name in in_use else (),
            median=float(f"{described.frame[name].median():.2g}") if has_median else None,
        )
    return outlines


def _change(before: ColumnOutline, now: ColumnOutline, variable: Variable) -> str | None:
    if before.kind != now.kind:
        return f"held {_WORDS.get(before.kind, 'text')}, and now holds {_WORDS.get(now.kind, 'text')}"
    if before.unit != now.unit:
        return f"was in {before.unit or 'no stated unit'}, and is now in {now.unit or 'no stated unit'}"
    if before.is_predictor != now.is_predictor:
        return "is now a predictor" if now.is_predictor else "is no longer a predictor"
    gained = [level for level in now.levels if level not in (*before.levels, OTHER)]
    lost = [level for level in before.levels if level not in (*variable.levels, OTHER)]
    if gained or lost:
        parts = (
            f"{verb} the level {listing(levels)}" for verb, levels in (("gained", gained), ("lost", lost)) if levels
        )
        return f"has {listing(parts)}"
    if before.median and now.median and not 1 / _OTHER_SCALE < now.median / before.median < _OTHER_SCALE:
        return f"had a median of {number(before.median)}, and now of {number(now.median)}: check its unit or coding"
    return None
