"""Joining a Streamlit session, which a reload ends, to the tab's work, which outlives it."""

import asyncio
import ctypes
import gc
import os
import platform
import secrets
import time
from dataclasses import dataclass, field
from typing import Literal

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from diabcore.paths import DASHBOARD
from pages.shell.components import component
from pages.shell.keeper import Keeper
from pages.shell.state import current, on_the_sample

_COOKIE = "diabcore_seen"  # holds nothing; it says that a tab of this browser may have work to come back to
_LOCAL = {"127.0.0.1", "localhost"}
_keeper = Keeper()


@dataclass
class _Link:
    """A session's token, and how far it has come in asking the browser for the tokens of earlier sessions."""

    token: str = field(default_factory=secrets.token_urlsafe)
    step: Literal["new", "asked", "answered", "cleared"] = "new"


@dataclass(frozen=True)
class _Connection:
    token: str
    context: ScriptRunContext | None


_ended: dict[str, tuple[_Connection, float]] = {}  # by token, with the time


def minutes_kept() -> float:
    """For how long a tab's work waits without a connection."""
    is_local = st.get_option("server.address") in _LOCAL and set(st.get_option("server.allowedHosts")) <= _LOCAL
    return float(os.environ.get("DIABCORE_KEEP_MINUTES") or (12 * 60 if is_local else 30))


def resume() -> bool:
    """Find the tab's work. False if no page may be shown: the browser has yet to answer, or the work is gone."""
    # A newer run can cut this one short wherever it touches Streamlit, so each step changes `link` in one go.
    link: _Link = st.session_state.setdefault("link", _Link())
    _connect(link.token)
    # A browser's first visit has nothing to come back to, so its page does not wait for the answer.
    may_have_work = st.context.cookies.get(_COOKIE) == "1"
    if link.step == "new":
        if not may_have_work:
            _keeper.keep(link.token, current())
        link.step = "asked"
    with st.container(key="unseen keeper"):
        data = {"token": link.token, "cookie": _COOKIE, "must_answer": may_have_work, "cleared": link.step == "cleared"}
        keeper = component("keeper", "save", "frame")
        answer = keeper(data=data, key="keeper", on_answer_change=lambda: None).get("answer")
        _run_again_on_reconnecting()
    if link.step == "asked" and answer and answer["to"] == link.token:
        link.step = "answered"
        _keeper.erase(link.token)
        if answer["is_new"]:
            _keeper.keep(link.token, on_the_sample())
        elif found := _keeper.take(answer["tokens"], even_if_connected=answer["has_left"]):
            _keeper.keep(link.token, found)
    if tab := _keeper.attend(link.token):
        st.session_state.tab = tab
    elif link.step == "answered" or (link.step == "asked" and not may_have_work):
        _say_gone(link.token)
    return tab is not None


def clear() -> None:
    """Forget all that this tab holds. The browser then loads the first page afresh."""
    link = st.session_state["link"]
    _keeper.erase(link.token)
    link.step = "cleared"


def _say_gone(token: str) -> None:
    minutes = minutes_kept()
    limit = f"{minutes / 60:g} hours" if minutes > 60 else f"{minutes:g} minutes"
    st.sidebar.caption("Nothing is loaded")
    st.title("This tab's work is gone", anchor=False)
    st.markdown(
        "Any file, study, model or patient that you had open here must be opened again. diabcore keeps them in memory "
        f"only, until it is restarted or the tab has had no connection for {limit}. "
        "A copy of a tab starts without them."
    )
    if st.button("Start again", type="primary"):
        _keeper.keep(token, on_the_sample())
        st.switch_page(DASHBOARD / "pages" / "data" / "page.py")


@st.fragment(run_every="1h")
def _run_again_on_reconnecting() -> None:
    """The browser reruns a page that has a timer as soon as it reconnects, and others only at the next click."""


def _disconnected(connection: _Connection) -> None:
    _keeper.leave(connection.token)
    _ended[connection.token] = connection, time.monotonic()


@st.cache_resource(scope="session", on_release=_disconnected, show_spinner=False)
def _connect(token: str) -> _Connection:
    return _Connection(token, get_script_run_ctx())


async def sweep_forever() -> None:
    """Runs on the server's event loop."""
    while True:
        await asyncio.sleep(1)
        if any([_keeper.sweep(minutes_kept() * 60), *map(_close_if_over, list(_ended))]):
            await asyncio.sleep(0.5)  # a session shuts down on later turns of the loop
            _return_memory()


def _close_if_over(token: str) -> bool:
    """Streamlit has no public way to drop a session's uploads, and holds them for ever once it forgets the session."""
    connection, ended = _ended[token]
    if token in _keeper and time.monotonic() - ended < st.get_option("server.disconnectedSessionTTL") - 5:
        return False
    del _ended[token]
    context, runtime = connection.context, get_instance()
    if context is None or runtime.is_active_session(context.session_id):
        return False
    runtime.close_session(context.session_id)
    for key in context.session_state.filtered_state:  # Streamlit's own loop goes on holding the latest session
        del context.session_state[key]
    return True


def _return_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which otherwise keeps freed memory for itself
        ctypes.CDLL(None).malloc_trim(0)
