"""Matching a file's columns, units and codes to a model's."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from diabcore.clinic.batch import Batch, Matched
from diabcore.clinic.levels import BLANK
from diabcore.clinic.matching import NOT_RECORDED, Matching
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile
from pages.shell.widgets import bound, literal

Keep = Callable[[Matching], None]

_MOST_CODES = 12


def show_matching(file: ModelFile, batch: Batch, matching: Matching, keep: Keep) -> None:
    """What is still to be said comes first, and stays in view once said. The rest folds away."""
    asked = {column for model in file.targets for column in model.columns}
    said = {*matching.columns, *matching.units, *matching.levels, *matching.everyone}
    columns = [each for name, each in batch.columns.items() if name in asked or each.gap]
    is_open = {each.variable.name for each in columns if each.gap or each.variable.name in said}
    if is_open:
        with st.container(border=True, horizontal=True, gap="medium"):
            for each in columns:
                if each.variable.name in is_open:
                    _column(each, batch, matching, keep)
    if others := [each for each in columns if each.variable.name not in is_open]:
        title = "How the other columns were matched" if is_open else "How the columns were matched"
        with st.expander(title), st.container(horizontal=True, gap="medium"):
            for each in others:
                _column(each, batch, matching, keep)


def show_questions(batch: Batch, columns: Iterable[str | None], matching: Matching, keep: Keep) -> None:
    for place, question in enumerate(each for each in batch.described.questions if each.column in columns):
        st.markdown(f"**{literal(question.column)}** · {literal(question.in_full)}")
        with st.container(horizontal=True):
            for answer, changes in question.answers.items():
                answered = matching.answered(question.column, changes)
                st.button(
                    literal(answer), key=f"answer {question.column} {place} {answer}", on_click=keep, args=(answered,)
                )


def _column(matched: Matched, batch: Batch, matching: Matching, keep: Keep) -> None:
    variable, name, units = matched.variable, matched.variable.name, Measure(matched.variable).units
    # An option is a column of the file, or else a level that everyone has.
    sources: dict[tuple[str | None, str | None], str] = {(NOT_RECORDED, None): "Not recorded"}
    sources |= {(None, level): f"{level}, for everyone" for level in variable.levels[:_MOST_CODES]}
    sources |= {(own, None): own for own in batch.table.frame}
    source = (matched.own or matching.columns.get(name), matching.everyone.get(name))
    place = st.container(gap="xsmall", width="content")  # so that a remark wraps with its column
    with place.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", width="content"):
        bound(
            st.selectbox,
            variable.label if len(units) > 1 else variable.title,
            source if source in sources else None,
            lambda chosen: keep(matching.with_source(name, *chosen or (None, None))),
            key=f"source of {name}",
            options=list(sources),
            format_func=sources.get,
            index=None,
            placeholder="Choose a column" if matched.gap else "None",
            width=230,
        )
        if matched.own and len(units) > 1:
            bound(
                st.segmented_control,
                "In the file's unit",
                matched.unit,
                lambda unit: keep(matching.replace(units={**matching.units, name: unit})),
                key=f"unit of {name}",
                options=units,
                format_func=literal,
                required=True,
            )
        # Those without a level come first, and an answer does not move them.
        said = matching.levels.get(name, {})
        codes = sorted(matched.levels, key=lambda code: matched.levels[code] is not None and code not in said)
        for code in codes[:_MOST_CODES]:
            bound(
                st.selectbox,
                f"“{code}” means",
                matched.levels[code],
                partial(_say_level, matching, keep, name, code),
                key=f"level of {name} {code}",
                options=[*variable.levels, BLANK],
                format_func=lambda level: level or "Not known",
                index=None,
                width=130,
            )
    if matched.gap and matched.gap.kind == "question":
        show_questions(batch, [matched.own], matching, keep)
    elif matched.gap and matched.gap.kind == "unit":
        place.caption(literal(matched.gap.text), width=360)


def _say_level(matching: Matching, keep: Keep, name: str, code: str, level: str | None) -> None:
    said = {each: meant for each, meant in matching.levels.get(name, {}).items() if each != code}
    keep(matching.replace(levels={**matching.levels, name: said if level is None else {**said, code: level}}))
