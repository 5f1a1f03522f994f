"""Each promise of docs/privacy.md, from outside a real server. `open_page` also fails on any outside request."""

import http.client
import json
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import choose, go, save, settle, upload
from tests.browser.patient import field, fill, risk
from tests.browser.test_journey import PATIENT, load
from tests.cohorts import clinic

GONE = "This tab's work is gone"
# Lets a test cut the page's connection, and keep it cut, as closing a laptop does.
CABLE = """window.WebSocket = class extends WebSocket {
  constructor(url, ...rest) { super(window.unplugged ? url + "-cut" : url, ...rest); window.socket = this; }
}"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    log, scratch = tmp_path_factory.mktemp("log") / "log.txt", tmp_path_factory.mktemp("scratch")
    script = Path(__file__).with_name("probe_app.py")
    with log.open("w") as output, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(scratch))
        # Streamlit's own session ends with the connection, so whatever comes back was kept by diabcore.
        with driver.serve("--server.disconnectedSessionTTL=5", script=script, output=output) as (address, process):
            patch.undo()
            yield SimpleNamespace(address=address, pid=process.pid, log=log, scratch=scratch)


@pytest.fixture
def address(server):
    return server.address


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def reconnect(page):
    page.evaluate("window.unplugged = true; socket.close()")
    page.wait_for_timeout(2_000)
    page.evaluate("window.unplugged = false")


def stored(page):
    return json.loads(page.evaluate("sessionStorage.diabcore"))


def files_held(page):
    click(page, "List files")
    return page.get_by_text("Held:").inner_text()


def test_it_listens_on_loopback_and_refuses_other_names_and_other_sites_pages(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}

    def get(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", urlsplit(server.address).port)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        connection.close()
        return response

    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    assert get("/").headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert get("/_stcore/stream", **upgrade).status == 101
    assert get("/_stcore/stream", **upgrade, Host="elsewhere.example").status == 403
    assert get("/", Origin="http://elsewhere.example").status == 403


def test_a_tab_and_only_that_tab_keeps_its_work_until_it_is_cleared(server, open_page, tmp_path):
    page = open_page()
    page.add_init_script(CABLE)
    load(page, clinic(200), tmp_path)
    go(page, "Patient")
    fill(page, **PATIENT)
    typed, first_token = risk(page), stored(page)["tokens"][0]

    page.reload()
    settle(page)
    assert risk(page) == typed
    second_token = stored(page)["tokens"][0]
    reconnect(page)
    page.wait_for_function("token => JSON.parse(sessionStorage.diabcore).tokens[0] !== token", arg=second_token)
    settle(page)
    assert risk(page) == typed
    expect(field(page, "Age")).to_have_value("64")
    assert page.url == f"{server.address}/patient"

    with page.expect_popup() as opening:  # which copies the tab's storage, as duplicating it does
        page.evaluate("open(location.href)")
    copy = opening.value
    expect(copy.get_by_text(GONE)).to_be_visible()
    click(copy, "Start again")
    expect(copy.get_by_test_id("stSidebar")).to_contain_text("Sample cohort")

    stranger = open_page("/probe")
    expect(stranger.get_by_test_id("stSidebar")).to_contain_text("Sample cohort")
    stranger.add_init_script(f"sessionStorage.diabcore = '{json.dumps({'tokens': [first_token], 'left': True})}'")
    stranger.reload()
    expect(stranger.get_by_text(GONE)).to_be_visible()

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with page.expect_download() as saving:
        assert b"diabcore-model" in save(page, "Save the model file", tmp_path).read_bytes()
    assert saving.value.url.startswith("blob:")
    assert [url for url in requested if "/static/" not in url and not url.startswith("blob:")] == []
    assert [path for path in server.scratch.rglob("*") if path.is_file()] == []

    go(copy, "Probe")
    assert "clinic.csv" in files_held(copy)
    click(page, "Clear")
    page.get_by_role("button", name="Clear everything").click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Sample cohort")
    eventually(lambda: "clinic.csv" not in files_held(copy))


def test_an_error_is_shown_and_logged_without_its_message(server, open_page):
    page = open_page("/probe")
    for button in ("Faulty download", "Faulty callback"):
        click(page, button)
        expect(page.get_by_role("alert")).to_contain_text("ValueError")
        assert "Lovelace" not in page.content()
    assert server.log.read_text().count("ValueError at probe_app.py") == 2
    assert "Lovelace" not in server.log.read_text()


@pytest.mark.parametrize("way", ["cancel", "close"])
def test_cancelling_or_closing_the_tab_stops_its_worker(server, open_page, tmp_path, way):
    page, pid_file = open_page("/probe"), tmp_path / "pid"
    page.goto(f"/probe?spin={pid_file}")
    page.get_by_role("button", name="Cancel").wait_for()
    eventually(lambda: pid_file.exists() and pid_file.read_text())
    if way == "cancel":
        page.get_by_role("button", name="Cancel").click()
    else:
        page.close()
    eventually(lambda: not psutil.pid_exists(int(pid_file.read_text())))


def test_escape_keeps_a_dropdowns_choice(open_page):
    page = open_page()
    page.get_by_text("Encoding, separator and header row").click()
    settle(page)
    box = page.get_by_role("combobox", name="Encoding")
    choose(page, "Encoding", "Greek")
    box.click()
    for _ in range(2):
        box.press("Escape")
    settle(page)
    expect(box).to_have_value("Greek")
    click(page, "Undo")
    expect(box).to_have_value("Automatic")


def test_work_that_has_expired_leaves_memory_and_the_tab_says_so(open_page, tmp_path):
    """Last, since it changes the server."""
    page = open_page("/probe")
    page.add_init_script(CABLE)
    page.goto("/")
    settle(page)
    (tmp_path / "expiring.csv").write_text("a,b\n1,2\n")
    upload(page, tmp_path / "expiring.csv")
    watcher = open_page("/probe")
    click(watcher, "Expire at once")
    reconnect(page)
    expect(page.get_by_text(GONE)).to_be_visible()
    expect(page.locator(".lead")).to_have_count(0)
    eventually(lambda: "expiring.csv" not in files_held(watcher))
