"""The server: its own files, its start, and its side of privacy (headers, foreign pages, the log, closed tabs)."""

import asyncio
import logging
import os
import threading
import time
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import delta_generator

from diabcore.errors import whereabouts
from diabcore.executor import use_one_thread
from diabcore.views import font
from diabcore.workers import load

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' blob: data:; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
}
ROUTES = [
    Mount("/fonts", StaticFiles(directory=font.FOLDER)),
    Route("/fonts.css", lambda _: Response(font.embedded_faces(), media_type="text/css")),
    Mount("/plotly", StaticFiles(packages=[("plotly", "package_data")])),
]
first_page_shown, warmed_up = threading.Event(), threading.Event()


class KeepLocal:
    """Forbids our pages to reach any other site, and refuses requests that another site's page makes."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and _is_foreign(Headers(scope=scope)):
            # Streamlit would refuse too, but only after looking up this machine's outside address.
            app = PlainTextResponse("Forbidden", 403) if scope["type"] == "http" else WebSocketClose(1008)
        await app(scope, receive, send_with_headers)


def _is_foreign(headers: Headers) -> bool:
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def without_values(*arguments: Any, **options: Any) -> logging.LogRecord:
    """Makes every library's log records, with an error's type and place but not its message."""
    record = logging.LogRecord(*arguments, **options)
    if record.exc_info and (error := record.exc_info[1]):
        record.msg, record.args, record.exc_info = whereabouts(error), (), None
    return record


def on_script_error(error: Exception) -> bool:
    from pages.shell.widgets import explanation

    st.error(explanation(error))
    return True


def _warm_up() -> None:
    """Have the default sample's results ready before they are asked for, without delaying the first page."""
    load("pages.shell.frame")
    import_module("diabcore.study.analysis").open_sample().first_usable()
    first_page_shown.wait()
    time.sleep(0.5)
    import_module("pages.shell.warm_up").warm_up()
    warmed_up.set()


async def _sweep() -> None:
    while not first_page_shown.is_set():  # until then there is no tab, and its modules may be half loaded
        await asyncio.sleep(1)
    await import_module("pages.shell.sessions").sweep_forever()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    use_one_thread()
    # A library's warning may quote a patient's value. The variable reaches the processes that we start.
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"
    logging.setLogRecordFactory(without_values)
    threading.excepthook = lambda fault: logging.error("", exc_info=fault.exc_value)
    # Before its first element, Streamlit would search every loaded module to learn if it runs at a prompt.
    delta_generator._use_warning_has_been_displayed = True
    threading.Thread(target=_warm_up, daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()
