"""The Data page: what is loaded, the choice of a sample or an upload, and how the file is opened."""

from typing import Any

import streamlit as st

from diabcore.clinic.model_file import open_model
from diabcore.clinic.published import built_in
from diabcore.data.cohort.settings import years
from diabcore.data.reading.delimited import SEPARATORS
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import FORMATS, Table
from diabcore.formatting import count, plural
from diabcore.paths import DASHBOARD
from diabcore.study.analysis import open_sample
from diabcore.study.samples import samples
from diabcore.study.saved import format_of
from diabcore.study.study_file import open_study
from diabcore.views.style import EVENT, GREY, NO_EVENT, ORANGE
from pages.shell.state import Tab
from pages.shell.widgets import attempt, bound, lead, literal, show_refusal

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac-roman": "Western European (old Mac)",
}
_ABOUT_RECODE = "Published ten-year risks of six complications of type 2 diabetes. It needs no cohort."
_MODEL_OPENED = "model opened"
_OWN = "own file"


def show_loaded(tab: Tab, table: Table | None) -> None:
    """One sentence, and a bar of what became of the file's patients."""
    draft = tab.draft
    if table is None:
        return lead(f"{draft.source.name} could not be read. The other pages still show {tab.analysis.name}.")
    rows, columns = table.frame.shape
    if tab.problem:
        step = "See below what it still needs" if draft.study.outcomes else "Now say what to predict"
        return lead(f"{draft.source.name} has {plural(rows, 'row')} and {plural(columns, 'column')}. {step}.")
    cohort = draft.cohort(tab.target).get()
    patients = len(cohort.y)
    within = f" within {years(tab.target.horizon)}" if tab.target.horizon else ""
    lead(f"{draft.name}: {plural(patients, 'patient')}, {count(cohort.events)} with the outcome{within}.")
    unknown = int((~cohort.known).sum())
    left_out = sum(step.removed for step in cohort.flow if step.is_exclusion)
    return _bar(
        ("with the outcome", cohort.events, EVENT),
        ("without it", patients - cohort.events - unknown, NO_EVENT),
        ("followed for less time", unknown, GREY),
        ("left out", left_out, ORANGE),
    )


def _bar(*parts: tuple[str, int, str]) -> None:
    shown = [part for part in parts if part[1]]
    blocks = "".join(f'<div style="flex:{n};min-width:3px;background:{fill}"></div>' for _, n, fill in shown)
    keys = "".join(f'<span><span style="color:{fill}">●</span> {count(n)} {label}</span>' for label, n, fill in shown)
    st.html(
        f'<div style="display:flex;gap:2px;height:14px;border-radius:7px;overflow:hidden">{blocks}</div>'
        f'<div style="display:flex;flex-wrap:wrap;gap:0 1.2em;margin-top:0.4em;font-size:0.9em">{keys}</div>'
    )


def choose_file(tab: Tab, table: Table | None = None) -> None:
    left, right = st.columns(2, border=True)
    with left:
        _choose_cohort(tab)
        if table and len(table.sheets) > 1:
            _setting(tab, st.selectbox, "Sheet", "sheet", table.sheet, options=table.sheets)
        if sample := tab.draft.sample:
            st.caption(literal(sample.description))
            with st.popover("Source and licence", type="tertiary"):
                st.write(literal(sample.credit))
        elif table:
            st.caption(literal(f"{table.format}. You can switch to a sample and back."))
        if tab.analysis.sample is None and tab.analysis.source is not tab.draft.source:
            back = literal(f"Go back to {tab.analysis.source.name}")
            st.button(back, icon=":material/undo:", type="tertiary", on_click=tab.propose, args=(tab.analysis,))
    with right:
        st.file_uploader(
            "Or open your own file, just as it was exported",
            [*(suffix for suffixes in FORMATS.values() for suffix in suffixes), "json"],
            key=_uploader_key(),
            on_change=lambda: attempt(_upload, tab, key="upload"),
        )
        st.caption(
            f"CSV, Excel, SPSS, Stata, SAS or Parquet, up to {st.get_option('server.maxUploadSize')} MB; "
            "or a saved study or model file. It goes only to the computer that runs diabcore."
        )
        label = "No file? Assess a patient with RECODe"
        if tab.draft.sample and st.button(label, icon=":material/stethoscope:", help=_ABOUT_RECODE):
            tab.open_model(built_in("recode").replace(example={}))  # on an empty form
            st.session_state[_MODEL_OPENED] = True
    show_refusal("upload")
    if tab.study_waits:
        _show_waiting_study(tab)
    if tab.draft.changes:
        listed = "".join(f"\n- {literal(change)}" for change in tab.draft.changes)
        st.warning(f"This file differs from the one on which the study was set up.{listed}")
    if st.session_state.pop(_MODEL_OPENED, False):
        st.switch_page(DASHBOARD / "pages" / "patient" / "page.py")


def _show_waiting_study(tab: Tab) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info("The study is open. Now open its data, in the same place.")
        if tab.draft.sample is None:
            label = literal(f"Apply it to {tab.draft.source.name} instead")
            st.button(label, on_click=lambda: attempt(tab.apply_study, key="upload"))


def _choose_cohort(tab: Tab) -> None:
    own = tab.set_aside if tab.draft.sample else tab.draft
    titles = {key: f"Sample: {sample.title}" for key, sample in samples().items()}
    if own:
        titles = {_OWN: own.source.name, **titles}

    def switch(key: str) -> None:
        tab.show_instead(own if own and key == _OWN else open_sample(key))

    chosen = tab.draft.sample.key if tab.draft.sample else _OWN
    bound(st.selectbox, "Cohort", chosen, switch, key="cohort", options=list(titles), format_func=titles.get)


def _uploader_key() -> str:
    return f"upload {st.session_state.get('uploads', 0)}"


def _upload(tab: Tab) -> None:
    file = st.session_state[_uploader_key()]
    if file is None:
        return
    # A fresh uploader cannot go on naming a file that is no longer on show.
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    source = Source(file.name, file.getvalue())
    if not source.name.lower().endswith(".json"):
        tab.open(source)
    elif format_of(source.content) == "diabcore-model":
        tab.open_model(open_model(source.content))
        st.session_state[_MODEL_OPENED] = True
    else:
        tab.open_study(open_study(source.content))


def reading_settings(tab: Tab, table: Table | None) -> None:
    """Open when the file could not be read, since these may be the cure."""
    options = tab.draft.study.reading
    with st.expander("Encoding, separator and header row", expanded=table is None):
        encoding, separator, header = st.columns(3)
        automatic = {"index": None, "placeholder": "Automatic"}
        with encoding:
            known = list(dict.fromkeys([*ENCODINGS, options.encoding or "utf-8"]))
            names = {"options": known, "format_func": lambda key: ENCODINGS.get(key, key)}
            _setting(tab, st.selectbox, "Encoding", "encoding", options.encoding, **names, **automatic)
        if table is None or table.header_row is not None:
            with separator:
                names = {"options": list(SEPARATORS), "format_func": lambda key: SEPARATORS[key].capitalize()}
                _setting(tab, st.selectbox, "Separator", "separator", options.separator, **names, **automatic)
            with header:
                row = {"min_value": 0, "step": 1, "placeholder": "Automatic", "help": "0 if there is none."}
                _setting(tab, _number, "Row of column names", "header_row", options.header_row, **row)
            label = "Keep empty rows, totals and footnotes"
            _setting(tab, st.checkbox, label, "keep_all_rows", options.keep_all_rows)
        if table is None and options.sheet:
            st.button("Go back to the largest sheet", on_click=lambda: change_reading(tab, sheet=None))


def _number(label: str, **options: Any) -> None:
    st.number_input(label, value=None, **options)


def change_reading(tab: Tab, **changes: Any) -> None:
    tab.propose(tab.draft.changed(reading=tab.draft.study.reading.replace(**changes)))


def _setting(tab: Tab, widget: Any, label: str, field: str, value: Any, **options: Any) -> None:
    bound(widget, label, value, lambda new: change_reading(tab, **{field: new}), key=field, **options)
