"""Starting the dashboard and driving it in Chromium: for the tests, the benchmarks and the screenshots."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from diabcore.paths import DASHBOARD

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_BUSY = (
    '[data-test-script-state]:not([data-test-script-state="notRunning"]),'
    '[data-testid="stProgress"], [data-testid="stSkeleton"]'
)
CALM = 0.4  # seconds without activity, after which a page is at rest
expect.set_options(timeout=60_000)


@contextmanager
def serve(*options, script=DASHBOARD / "app.py", output=None):
    """Yields the server's address and process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(script),
        f"--server.port={port}",
        "--logger.level=warning",
        *options,
    ]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=output)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield f"http://localhost:{port}", process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


def new_page(browser, address, width=1440, height=900, **options):
    """A fresh browser's tab. Requests that try to leave the server are stopped, and kept in `.outside`."""
    context = browser.new_context(base_url=address, viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.outside = []

    def stop(route):
        page.outside.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith((f"{address}/", "blob:", "data:", "file:")), stop)
    return page


def settle(page, patience=300):
    """Wait until the script has run and no job is in progress."""
    page.get_by_test_id("stSidebar").wait_for(state="attached")
    calm = 0
    deadline = time.monotonic() + patience
    while calm < CALM / 0.1:
        assert time.monotonic() < deadline, "the page never came to rest"
        page.wait_for_timeout(100)
        calm = 0 if page.locator(_BUSY).count() else calm + 1


def link(page, name):
    return page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first


def go(page, name):
    """Change page as a user does, which keeps the tab's data. Returns the seconds until it was at rest."""
    start = time.perf_counter()
    link(page, name).click()
    settle(page)
    return time.perf_counter() - start - CALM


def upload(page, path, position=0):
    page.locator('input[type="file"]').nth(position).set_input_files(path)
    page.wait_for_timeout(500)
    settle(page)


def choose(page, label, option):
    """Pick from a select box."""
    box = page.get_by_test_id("stMain").get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def enter(page, label, value):
    box = page.get_by_role("textbox", name=label).or_(page.get_by_role("spinbutton", name=label)).first
    box.fill(str(value))
    box.press("Enter")
    settle(page)


def save(page, label, folder):
    """Click a download button; returns the file's path."""
    with page.expect_download() as waiting:
        page.get_by_role("button", name=label).first.click()
    path = folder / waiting.value.suggested_filename
    waiting.value.save_as(path)
    return path


def on_sample(page, title, screen):
    """From the Data page, switch to a sample and go to a screen."""
    choose(page, "Cohort", title)
    go(page, screen)
    return page
