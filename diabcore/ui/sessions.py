"""Noticing closed tabs. Streamlit itself keeps a closed tab's data until some other tab happens to close."""

import asyncio
import gc
import time
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx


@dataclass
class _Session:
    rest: Callable[[], None]
    left_at: float | None = None


_sessions: dict[str, _Session] = {}


def on_leaving(rest: Callable[[], None]) -> None:
    """Call `rest` whenever the current tab's browser disconnects."""
    if context := get_script_run_ctx():
        _sessions[context.session_id] = _Session(rest)


async def sweep_forever() -> None:
    """Runs on the server's event loop. A tab may reconnect, after a network blip, until its time is up."""
    while True:
        await asyncio.sleep(1)
        let_go = [_sweep(*entry) for entry in list(_sessions.items())]
        if any(let_go):
            _return_memory()


def _return_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()


def _sweep(session_id: str, session: _Session) -> bool:
    """Whether anything was let go."""
    runtime = get_instance()
    if runtime.is_active_session(session_id):
        session.left_at = None
    elif session.left_at is None:
        session.left_at = time.monotonic()
        session.rest()
        return True
    elif time.monotonic() - session.left_at > st.get_option("server.disconnectedSessionTTL") - 2:
        runtime.close_session(session_id)
        del _sessions[session_id]
        return True
    return False
