"""Timed actions in Chromium. They work on release 0.1.0 too."""

import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from diabcore.paths import DASHBOARD
from tests.browser import driver

_BARE = """
import streamlit as st
st.sidebar.title("Bare")
st.title("Data")
age = st.text_input("Age")
st.container(key="typed").write(f"Typed: {age}")
"""
# From the key or click to the first frame of a lasting rest: no run, no job, and every chart drawn.
_STOPWATCH = """(watched, calm) => {
  const before = watched.textContent;
  const busy = `[data-test-script-state]:not([data-test-script-state="notRunning"]), [data-testid="stProgress"],
    [data-testid="stSkeleton"], [data-testid="stPlotlyChart"]:not(:has(.main-svg))`;
  let start, ran, rested;
  for (const type of ["keydown", "pointerup"])
    addEventListener(type, () => (start = performance.now()), { once: true, capture: true });
  window.taken = new Promise((done, fail) => {
    setTimeout(() => fail(new Error("The page did not answer.")), 300000);
    (function look() {
      const isBusy = document.querySelector(busy), now = performance.now();
      ran ||= start && (isBusy || watched.textContent !== before);
      rested = ran && !isBusy ? (rested ?? now) : undefined;
      if (now - rested > calm) done(rested - start);
      else if (now - start > 1000) setTimeout(() => requestAnimationFrame(look), 30); // spares the cores
      else requestAnimationFrame(look);
    })();
  });
}"""


def answer_time(page: Any, action: Callable[[], object]) -> float:
    watched = page.locator('.st-key-answer .root, .st-key-typed, [data-testid="stMain"]').last
    watched.evaluate(_STOPWATCH, 1000 * driver.CALM)
    action()
    return page.evaluate("window.taken") / 1000


def opening_time(page: Any, name: str) -> float:
    return answer_time(page, driver.link(page, name).click)


def typing_time(page: Any, label: str = "Age", repeats: int = 41) -> float:
    box, times = page.get_by_role("textbox", name=label, exact=True).first, []
    for age in range(30, 30 + repeats):
        box.fill(str(age))
        times.append(answer_time(page, lambda: box.press("Enter")))
    return statistics.median(times)


def time_after_a_change(page: Any) -> float:
    """On the Models page: all the models are validated again, and none of it can have begun ahead."""
    page.get_by_role("button", name="More settings").click()
    (box := page.get_by_role("spinbutton", name="Folds")).fill("11")
    return answer_time(page, lambda: box.press("Enter"))


def node_time(page: Any) -> float:
    return statistics.median(answer_time(page, page.locator(f"#node-{node}").click) for node in range(2, 8))


def first_paint(browser: Any, script: Path, repeats: int = 3) -> float:
    """From starting the process to the page's title."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        with driver.serve(script=script) as (address, _):
            page = driver.new_page(browser, address)
            page.goto("/")
            page.get_by_role("heading", name="Data", exact=True).wait_for()
            times.append(time.perf_counter() - start)
            page.context.close()
    return statistics.median(times)


def bare_app(folder: Path) -> Path:
    """One text box, with the dashboard's settings."""
    shutil.copytree(DASHBOARD / ".streamlit", folder / ".streamlit", dirs_exist_ok=True)
    (script := folder / "bare.py").write_text(_BARE)
    return script


def bare_typing_time(browser: Any, folder: Path) -> float:
    with driver.serve(script=bare_app(folder)) as (address, _):
        page = driver.new_page(browser, address)
        page.goto("/")
        driver.settle(page)
        taken = typing_time(page)
        page.context.close()
    return taken


def load(page: Any, registry: Path) -> None:
    driver.go(page, "Data")
    driver.upload(page, registry)
    page.get_by_role("button", name="Complication", exact=True).click()
    driver.settle(page)
