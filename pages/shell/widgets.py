"""Widgets that every page uses."""

import html
import logging
import re
import secrets
from collections.abc import Callable, Iterable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.views.direction import in_order
from diabcore.views.markup import render
from diabcore.views.sheet import Sheet
from diabcore.views.spreadsheet import csv_bytes
from diabcore.views.style import CONFIG
from diabcore.workers import WorkerLost
from pages.shell.components import component

# Streamlit makes arrows, dashes, links and emoji of these even when escaped; a word joiner stops it.
_LIGATURES = re.compile(r"(?<=[<>~-])(?=[=>-])|(?<=www)(?=\.)|(?<=[:@])(?=\S)", re.IGNORECASE)
# A screen reader speaks a label's backslashes, so the marks that Markdown never acts on go without.
_PUNCTUATION = re.compile(r"(?![,/%?;'])[!-/:-@\[-`{-~]")
_LONGEST_HTML_TABLE = 300
_NO_CHOICE = "\u2060"


def literal(text: str) -> str:
    """Text that Markdown shows as it is. Needed for labels, captions, alerts, tabs and radio options."""
    return _PUNCTUATION.sub(r"\\\g<0>", _LIGATURES.sub("\u2060", in_order(" ".join(text.split()))))


def lead(sentence: str) -> None:
    """The page's answer in plain words."""
    st.html(f'<p class="lead">{html.escape(in_order(sentence))}</p>')


def attempt(action: Callable[..., object], *arguments: Any, key: str) -> None:
    """For callbacks: keep an InputError for `show_refusal(key)` to show beside the widget."""
    try:
        action(*arguments)
    except InputError as error:
        st.session_state[f"{key} refusal"] = str(error)


def show_refusal(key: str) -> None:
    if refusal := st.session_state.pop(f"{key} refusal", None):
        st.error(literal(refusal))


def explanation(error: Exception) -> str:
    """Markdown. Only our own messages are fit to show."""
    fault = (
        f"diabcore met a fault of its own ({type(error).__name__}). Your data and settings are still loaded. "
        "The console shows where it happened, without any values."
    )
    return literal(str(error) if isinstance(error, InputError | WorkerLost) else fault)


def show_error(error: Exception) -> None:
    """For a failure that the rest of the page can survive."""
    if not isinstance(error, InputError):
        logging.error("", exc_info=error)  # the server's log leaves out the message
    st.error(explanation(error))


def bound(
    widget: Callable[..., Any], label: str, value: Any, apply: Callable[[Any], object], *, key: str, **options: Any
) -> Any:
    """A widget that shows `value` and hands a new one to `apply`, so it cannot drift from what it edits."""

    def changed() -> None:
        new = st.session_state[key]
        if widget == st.selectbox and new not in options["options"] and not options.get("accept_new_options"):
            return  # left in the browser from an earlier list of options
        st.session_state[f"{key} fresh"] = True
        attempt(apply, None if new == _NO_CHOICE else new, key=key)

    shown = value
    if widget == st.selectbox and (value is None or "index" in options):
        options, shown = _with_no_choice(options), _NO_CHOICE if value is None else value
    # The browser forgets a widget that an interrupted run left out, so the value is sent every time, except
    # straight after the user has set it, when an echo could undo their next click.
    if not st.session_state.pop(f"{key} fresh", False) or st.session_state.get(key) != shown:
        st.session_state[key] = shown
    widget(literal(label), key=key, on_change=changed, **options)
    show_refusal(key)
    return value


def _with_no_choice(options: dict[str, Any]) -> dict[str, Any]:
    """Escape empties a dropdown that may be empty, so none may be: having no choice is an option like the others."""
    choices, name = list(options["options"]), options.get("format_func", str)
    no_choice = name(None) if None in choices else options.get("placeholder", "Choose")
    return {
        **options,
        "index": 0,
        "options": [_NO_CHOICE, *(choice for choice in choices if choice is not None)],
        "format_func": lambda choice: no_choice if choice == _NO_CHOICE else name(choice),
    }


def tabs(names: Iterable[str], of: str) -> str:
    """The open tab's name. `st.tabs` would be redrawn whenever anything runs, which is a third of a click's time."""
    options = list(names)
    opened = st.segmented_control(
        "View", options, default=options[0], required=True, key=f"{of} view", label_visibility="collapsed"
    )
    return opened or options[0]


def upload(label: str, take: Callable[[Source], object], *, key: str, **options: Any) -> None:
    """Hands a new file to `take`, and keeps any InputError for `show_refusal(key)`."""

    def changed() -> None:
        if file := st.session_state[key]:
            attempt(take, Source(file.name, file.getvalue()), key=key)

    st.file_uploader(label, key=key, on_change=changed, **options)


def download(label: str, make: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """The file is made on the click and sent over the tab's own connection, so it never has an address."""
    options = {"key": f"download {file_name}", "icon": ":material/download:", "type": "tertiary", **options}
    state, wanted = st.session_state, f"{options['key']} wanted"
    st.button(label, on_click=state.__setitem__, args=(wanted, None), **options)
    if wanted not in state:
        return
    try:
        if state[wanted] is None:
            content = make()
            heading = f"{secrets.token_hex(8)}/{file_name}\n".encode()
            state[wanted] = heading + (content.encode() if isinstance(content, str) else content)
    except Exception as error:
        del state[wanted]
        show_error(error)
    else:  # sent in every run until the browser has it, since a run can be cut short
        key = f"unseen {file_stem(options['key'])}"
        component("saver", "save")(data=state[wanted], key=key, on_saved_change=lambda: state.pop(wanted, None))


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def show_figure(figure: go.Figure, name: str, **options: Any) -> None:
    """`name` is unique on the page, and names the SVG file, which is sized for a journal's column."""
    saved = {"format": "svg", "filename": file_stem(name), "width": 520, "height": figure.layout.height}
    config = {**CONFIG, "displayModeBar": True, "toImageButtonOptions": saved}
    st.plotly_chart(figure, theme=None, config=config, key=f"figure {name}", alt=name, **options)


def show_sheet(sheet: Sheet, *, downloadable: bool = True) -> None:
    """The sheet's title is unique on the page."""
    if len(sheet.frame) <= _LONGEST_HTML_TABLE:
        st.html(render("sheet.html", sheet=sheet))
    else:
        st.dataframe(sheet.shown(), hide_index=True)
        st.caption(literal(sheet.note))
    if downloadable:
        name = f"{file_stem(sheet.title)}.csv"
        download("CSV", lambda: csv_bytes(sheet.numbers()), name, key=f"download {sheet.title}")
