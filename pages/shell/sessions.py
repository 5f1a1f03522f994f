"""Noticing closed tabs. Streamlit itself keeps a closed tab's data until some other tab happens to close."""

import asyncio
import ctypes
import gc
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState

_SECONDS_TO_STOP = 5  # by when cancelled jobs have let go of their data


@dataclass
class _Session:
    rest: Callable[[], None]
    state: SafeSessionState
    last_seen: float = field(default_factory=time.monotonic)
    has_rested: bool = False


_sessions: dict[str, _Session] = {}


def on_leaving(rest: Callable[[], None]) -> None:
    """Call `rest` whenever the current tab's browser disconnects."""
    if context := get_script_run_ctx():
        _sessions[context.session_id] = _Session(rest, context.session_state)


async def sweep_forever() -> None:
    """Runs on the server's event loop. A tab may reconnect, after a network blip, until its time is up."""
    while True:
        await asyncio.sleep(1)
        let_go = [_sweep(*entry) for entry in list(_sessions.items())]
        if any(let_go):
            await asyncio.sleep(0.5)  # a session shuts down on later turns of the loop
            _return_memory()


def _return_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which otherwise keeps freed memory for itself
        ctypes.CDLL(None).malloc_trim(0)


def _sweep(session_id: str, session: _Session) -> bool:
    """Whether anything was let go."""
    runtime = get_instance()
    if runtime.is_active_session(session_id):
        session.last_seen, session.has_rested = time.monotonic(), False
        return False
    session.rest()  # every time, since a run that was under way may have started more work
    away = time.monotonic() - session.last_seen
    # Just before Streamlit forgets the session, after which its uploads could no longer be removed.
    if away > st.get_option("server.disconnectedSessionTTL") - _SECONDS_TO_STOP:
        runtime.close_session(session_id)
        # Streamlit's own loop goes on holding the latest session, whose widgets hold the tab.
        vars(session.state["tab"]).clear()
        for key in session.state.filtered_state:
            del session.state[key]
        del _sessions[session_id]
        return True
    had_rested, session.has_rested = session.has_rested, away > _SECONDS_TO_STOP
    return session.has_rested and not had_rested
