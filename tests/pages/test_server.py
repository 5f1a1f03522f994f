import asyncio
import logging
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.responses import PlainTextResponse

from diabcore.paths import DASHBOARD
from pages.shell.server import KeepLocal, without_values


def answers(kind, **headers):
    """What the guard sends, in front of a stand-in for Streamlit; no socket is opened."""
    sent = []

    async def send(message):
        sent.append(message)

    async def streamlit(scope, receive, send):
        await (PlainTextResponse("ok")(scope, receive, send) if kind == "http" else send({"type": "websocket.accept"}))

    scope = {"type": kind, "headers": [(name.encode(), value.encode()) for name, value in headers.items()]}
    with ThreadPoolExecutor(1) as thread:  # this one may be running Playwright's event loop
        thread.submit(asyncio.run, KeepLocal(streamlit)(scope, None, send)).result()
    return sent[0]


@pytest.mark.parametrize("origin", ["http://elsewhere.example", "http://localhost:9999", "null", "http://["])
def test_another_sites_page_is_refused_before_streamlit_sees_it(origin):
    assert answers("http", host="localhost:8501", origin=origin)["status"] == 403
    assert answers("websocket", host="localhost:8501", origin=origin)["type"] == "websocket.close"


def test_our_own_page_is_let_in_and_confined():
    own = {"host": "localhost:8501", "origin": "http://localhost:8501"}
    assert answers("websocket", **own)["type"] == "websocket.accept"
    assert dict(answers("http", **own)["headers"])[b"content-security-policy"].startswith(b"default-src 'self'")


def test_the_log_has_an_errors_place_but_not_its_values():
    cell = "Ada Lovelace"
    try:
        float(cell)
    except ValueError:
        record = without_values("any library", logging.ERROR, "", 0, "Uncaught", (), sys.exc_info())
    line = logging.Formatter().format(record)
    assert line.startswith("ValueError at test_server.py:")
    assert cell not in line


def test_the_defaults_keep_data_on_this_machine():
    config = tomllib.loads((DASHBOARD / ".streamlit/config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"] == {"gatherUsageStats": False, "serverAddress": "localhost"}
