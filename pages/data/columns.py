"""The Data page: questions about the file, what was changed in reading it, and each column's settings."""

import re
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any

import streamlit as st

from diabcore.data.cohort.conditions import levels_of
from diabcore.data.meaning.described import Described, VariableChoice, suitable_concepts
from diabcore.data.meaning.variable import Variable
from diabcore.data.meaning.vocabulary import concepts, squeezed
from diabcore.data.reading.findings import Changes, Note
from diabcore.data.reading.options import ColumnOptions
from diabcore.errors import InputError
from diabcore.formatting import listing, number, plural
from diabcore.study.analysis import Analysis, open_sample
from diabcore.study.study import Study
from diabcore.views.reading import KIND_NAMES, alike, changes_sheet, columns_sheet, preview_sheet
from pages.data.file import change_reading
from pages.shell.state import Tab
from pages.shell.widgets import attempt, bound, literal, show_refusal, show_sheet, tabs

_MOST_QUESTIONS = 5
_MOST_NOTES = 10
_UNDO = ":material/undo:"


def _changed(draft: Analysis, column: str, changes: Changes) -> Analysis:
    """Each change goes to the column's reading or to its meaning, whichever has that field."""
    study = draft.study
    reading = {name: value for name, value in changes.items() if name in ColumnOptions.model_fields}
    meaning = {name: value for name, value in changes.items() if name not in reading}
    choice = study.variables.get(column, VariableChoice()).replace(**meaning)
    return draft.changed(
        reading=study.reading.with_column(column, **reading) if reading else study.reading,
        variables={**study.variables, column: choice},
    )


def _apply(tab: Tab, columns: Sequence[str], changes: Changes) -> None:
    """With no columns, the changes are to the reading of the whole file."""
    if not columns:
        return change_reading(tab, **changes)
    draft = reduce(lambda draft, column: _changed(draft, column, changes), columns, tab.draft)
    draft.described.get()  # a refusal belongs beside the widget, with the file still on show
    return tab.propose(draft)


def _buttons(tab: Tab, columns: Sequence[str], ways: Mapping[str, Changes], key: str, **options: Any) -> None:
    for label, changes in ways.items():
        on_click = partial(attempt, _apply, tab, columns, changes, key=key)
        st.button(literal(label), key=f"{key} {label}", on_click=on_click, **options)
    show_refusal(key)


def show_questions(tab: Tab) -> None:
    described = tab.draft.described.get()
    if not described.questions:
        return
    st.header(f"{plural(len(described.questions), 'question')} about the file", anchor=False)
    st.caption("A column is not used until its question is answered.")
    for i, question in enumerate(described.questions[:_MOST_QUESTIONS]):
        with st.container(border=True):
            label = described.variables[question.column].label
            st.markdown(f"**{literal(label)}** · {literal(question.in_full)}")
            with st.container(horizontal=True):
                _buttons(tab, [question.column], question.answers, f"question {i} {question.column}")
            same = [each.column for each in described.questions if each.answers == question.answers]
            if len(same) > 2 and same[0] == question.column:
                _answer_together(tab, described, same, question.answers, f"questions {i} {question.column}")


def _answer_together(
    tab: Tab, described: Described, columns: list[str], answers: Mapping[str, Changes], key: str
) -> None:
    """A survey may use one code in a hundred columns."""
    with st.expander(f"Answer for all {len(columns):,} columns with this question"):
        st.caption(literal(listing(described.variables[name].label for name in columns)))
        with st.container(horizontal=True):
            _buttons(tab, columns, {f"All: {label}": changes for label, changes in answers.items()}, key)


def reading_section(tab: Tab) -> None:
    draft, described = tab.draft, tab.draft.described.get()
    st.header("How the file was read", anchor=False)
    if not described.notes:
        st.caption("No value had to be changed.")
    groups = alike(described.notes)
    # A note on the whole file can be overruled nowhere else.
    shown = [group for place, group in enumerate(groups) if place < _MOST_NOTES or group[0].column is None]
    _show_notes(tab, described, shown, "note")
    if len(groups) > len(shown):
        with st.expander(f"All {len(groups):,} changes"):
            st.caption("To overrule one, pick its column under “Change a column”.")
            show_sheet(changes_sheet(described, quote_cells=True))
    with st.container(border=True):
        _column_editor(tab, described)
    if tabs(["Columns", "First rows"], of="file") == "Columns":
        with st.container(key="columns-sheet"):
            show_sheet(draft.stage(columns_sheet, draft.described).get())
    else:
        st.dataframe(draft.stage(preview_sheet, draft.described).get().frame, hide_index=True)


def _show_notes(tab: Tab, described: Described, groups: list[list[Note]], key: str) -> None:
    """Notes that say the same share a line. A column's editor shows its own."""
    with st.container(gap="xxsmall"):
        for i, (note, *others) in enumerate(groups):
            about = described.variables[note.column].label if note.column else "File"
            about += f" and {plural(len(others), 'other column')}" if others else ""
            text, buttons = st.columns([5, 2], vertical_alignment="center")
            text.markdown(f"**{literal(about)}** · {literal(note.in_full)}")
            with buttons.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
                columns = [each.column for each in (note, *others) if each.column]
                _buttons(tab, columns, note.alternatives, f"{key} {i} {note.column}", type="tertiary", icon=_UNDO)


def _column_editor(tab: Tab, described: Described) -> None:
    name = st.selectbox(
        "Change a column",
        list(described.variables),
        index=None,
        format_func=lambda name: _label_and_name(described.variables[name]),
        placeholder="Its label, type, unit, clinical meaning, order of levels or codes for missing",
        key=f"column of {tab.draft.source.name}",
    )
    if name is None:
        return
    variable, options = described.variables[name], tab.draft.study.reading.column(name)

    def edit(widget: Any, label: str, field: str, value: Any, **settings: Any) -> None:
        def apply(new: Any) -> None:
            _apply(tab, [name], {field: new})

        bound(widget, label, value, apply, key=f"column {field} {name}", width=230, **settings)

    concept = concepts().get(variable.concept or "")
    with st.container(horizontal=True):
        edit(st.text_input, "Label", "label", variable.label)
        edit(st.selectbox, "Type", "kind", variable.kind, options=list(KIND_NAMES), format_func=KIND_NAMES.get)
        if variable.kind not in ("date", "text"):
            fitting = suitable_concepts(tab.draft.table.get(), name)
            labels = {"": "None", **{each.key: each.label for each in fitting}}
            choices = {"options": list(labels), "format_func": labels.get}
            edit(st.selectbox, "Clinical meaning", "concept", variable.concept or "", **choices)
        if variable.kind == "number" and concept and any(concept.units):
            units = list(dict.fromkeys([*concept.units, variable.unit, ""]))
            edit(st.selectbox, "Unit", "unit", variable.unit, options=units, format_func=lambda u: u or "Not known")
        elif variable.kind == "number":
            edit(st.text_input, "Unit", "unit", variable.unit)
        typed = {"options": list(options.missing), "accept_new_options": True, "placeholder": "Such as 999"}
        edit(st.multiselect, "Codes for missing", "missing", list(options.missing), **typed)
    if options.names or levels_of(tab.draft.table.get().frame[name]):
        _code_names(tab, name)
    if variable.levels and tab.draft.table.get().frame[name].dtype == "category":
        _level_order(tab, variable)
    if meaning := _meaning(variable):
        st.caption(literal(meaning))
    _show_notes(tab, described, [[note] for note in described.notes if note.column == name], "column note")
    start = open_sample(tab.draft.sample.key).study if tab.draft.sample else Study()
    if (fresh := _settings_of(start, name)) != _settings_of(tab.draft.study, name):
        _buttons(tab, [name], {"Undo my changes to this column": fresh}, "column reset", icon=_UNDO)


def _label_and_name(variable: Variable) -> str:
    same = squeezed(variable.label) == squeezed(variable.name)
    return variable.label if same else f"{variable.label} ({variable.name})"


def _settings_of(study: Study, column: str) -> Changes:
    return dict(study.reading.column(column)) | dict(study.variables.get(column, VariableChoice()))


def _code_names(tab: Tab, column: str) -> None:
    def apply(text: str) -> None:
        pairs = [[side.strip() for side in part.split("=", 1)] for part in re.split("[,;]", text) if part.strip()]
        if not all(len(pair) == 2 and all(pair) for pair in pairs):
            raise InputError("Write each code and its name, such as: 0 = Female, 1 = Male")
        _apply(tab, [column], {"names": dict(pairs)})

    named = ", ".join(f"{code} = {name}" for code, name in tab.draft.study.reading.column(column).names.items())
    bound(
        st.text_input,
        "Names for its codes",
        named,
        apply,
        key=f"column names {column}",
        placeholder="0 = Female, 1 = Male",
    )


def _level_order(tab: Tab, variable: Variable) -> None:
    first = tab.draft.study.reading.column(variable.name).levels
    codes = [variable.code_of(level) for level in variable.levels]
    bound(
        st.multiselect,
        "Order of levels",
        [level for level in first if level in codes],
        lambda levels: _apply(tab, [variable.name], {"levels": levels}),
        key=f"column levels {variable.name}",
        options=sorted(codes),
        format_func=variable.name_of,
        placeholder="Pick them in order; the rest follow",
    )
    st.caption(literal(f"Now: {', '.join(variable.levels[:30])}{(' …' if len(variable.levels) > 30 else '')}"))


def _meaning(variable: Variable) -> str:
    """What the match with the vocabulary does to this column."""
    concept = concepts().get(variable.concept or "")
    if concept is None or concept.kind != "number":
        return ""
    if variable.unit not in concept.units:
        return f"Say whether it is in {listing(concept.units, 'or')}: until then it has no clinical target."
    low, high = concept.plausible(variable.unit)
    text = f"Plausible from {number(low)} to {number(high)} {variable.unit}".strip() + "."
    return text + " Choosing a unit says what the values are in; it does not convert them."
