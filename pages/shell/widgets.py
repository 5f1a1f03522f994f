"""Widgets that every page uses."""

import html
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from diabcore.errors import InputError
from diabcore.views.markup import render
from diabcore.views.sheet import Sheet
from diabcore.views.spreadsheet import csv_bytes

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Streamlit makes arrows, dashes, links and emoji of these even when escaped; a word joiner stops it.
_LIGATURES = re.compile(r"(?<=[<>~-])(?=[=>-])|(?<=www)(?=\.)|(?<=[:@])(?=\S)", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_LONGEST_HTML_TABLE = 300


def literal(text: str) -> str:
    """Text that Markdown shows as it is. Needed for labels, captions, alerts, tabs and radio options."""
    return _PUNCTUATION.sub(r"\\\g<0>", _LIGATURES.sub("\u2060", " ".join(text.split())))


def lead(sentence: str) -> None:
    """The page's answer in plain words."""
    st.html(f'<p class="lead">{html.escape(sentence)}</p>')


def attempt(action: Callable[..., object], *arguments: Any, key: str) -> None:
    """For callbacks: keep an InputError for `show_refusal(key)` to show beside the widget."""
    try:
        action(*arguments)
    except InputError as error:
        st.session_state[f"{key} refusal"] = str(error)


def show_refusal(key: str) -> None:
    if refusal := st.session_state.pop(f"{key} refusal", None):
        st.error(literal(refusal))


def bound(
    widget: Callable[..., Any], label: str, value: Any, apply: Callable[[Any], object], *, key: str, **options: Any
) -> Any:
    """A widget that shows `value` and hands a new one to `apply`, so it cannot drift from what it edits."""

    def changed() -> None:
        st.session_state[f"{key} fresh"] = True
        attempt(apply, st.session_state[key], key=key)

    # The browser forgets a widget that an interrupted run left out, so the value is sent every time, except
    # straight after the user has set it, when an echo could undo their next click.
    if not st.session_state.pop(f"{key} fresh", False) or st.session_state.get(key) != value:
        st.session_state[key] = value
    widget(literal(label), key=key, on_change=changed, **options)
    show_refusal(key)
    return value


def download(label: str, make: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """The file is made on the click, so no link to it outlives the tab. `make` cannot see session state."""
    options = {"key": f"download {file_name}", "icon": ":material/download:", "type": "tertiary", **options}
    st.download_button(label, make, file_name, on_click="ignore", **options)


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def show_figure(figure: "go.Figure", name: str, **options: Any) -> Any:
    """`name` is unique on the page, and names the SVG file, which is sized for a journal's column."""
    from diabcore.views.style import CONFIG

    saved = {"format": "svg", "filename": file_stem(name), "width": 520, "height": figure.layout.height}
    config = {**CONFIG, "displayModeBar": True, "toImageButtonOptions": saved}
    return st.plotly_chart(figure, theme=None, config=config, key=f"figure {name}", alt=name, **options)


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
