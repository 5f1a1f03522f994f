"""How soon the dashboard answers in Chromium, beside a bare Streamlit app with the same settings."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import against, row
from benchmarks.registry import write_registry
from diabcore.paths import DASHBOARD
from tests.browser import driver
from tests.browser.patient import field

_BARE = """
import streamlit as st
st.sidebar.title("Bare")
st.title("Data")
age = st.text_input("Age")
st.container(key="typed").write(f"Typed: {age}")
"""
# From the key or click to the first frame in which the watched text has changed, or a run was seen, and none is on.
_STOPWATCH = """(watched) => {
  const app = document.querySelector("[data-test-script-state]"), before = watched.textContent;
  let start, ran;
  for (const type of ["keydown", "pointerup"])
    addEventListener(type, () => (start = performance.now()), { once: true, capture: true });
  window.taken = new Promise((done, fail) => {
    setTimeout(() => fail(new Error("The page did not answer.")), 30000);
    (function look() {
      const running = app.dataset.testScriptState !== "notRunning";
      ran ||= start && (running || watched.textContent !== before);
      ran && !running ? done(performance.now() - start) : requestAnimationFrame(look);
    })();
  });
}"""


def answer_time(page: Any, action: Any) -> float:
    page.locator('.st-key-answer .root, .st-key-typed, [data-testid="stMain"]').last.evaluate(_STOPWATCH)
    action()
    taken = page.evaluate("window.taken") / 1000
    driver.settle(page)
    return taken


def typing_time(page: Any, box: Any, repeats: int = 15) -> float:
    times = []
    for age in range(30, 30 + repeats):
        box.fill(str(age))
        times.append(answer_time(page, lambda: box.press("Enter")))
    return statistics.median(times)


def first_paint(browser: Any, script: Path) -> float:
    """From starting the process to the page's title."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        with driver.serve(script=script) as (address, _):
            page = driver.new_page(browser, address)
            page.goto("/")
            page.get_by_role("heading", name="Data", exact=True).wait_for()
            times.append(time.perf_counter() - start)
            page.context.close()
    return statistics.median(times)


def load(page: Any, registry: Path) -> None:
    driver.upload(page, registry)
    page.get_by_role("button", name="Complication").click()
    driver.settle(page)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        bare = Path(folder, "bare.py")
        bare.write_text(_BARE)
        shutil.copytree(DASHBOARD / ".streamlit", Path(folder, ".streamlit"))
        ours = first_paint(browser, DASHBOARD / "app.py")
        against("Launch to first paint", ours, "bare Streamlit", first_paint(browser, bare))

        with driver.serve(script=bare) as (address, _):
            page = driver.new_page(browser, address)
            page.goto("/")
            driver.settle(page)
            theirs = typing_time(page, page.get_by_role("textbox"))
        with driver.serve() as (address, _):
            page = driver.new_page(browser, address)
            page.goto("/")
            page.wait_for_timeout(15_000)  # a first look at the Data page
            for name in ("Cohort", "Tree", "Models", "Fuzzy", "Report", "Learn", "Patient"):
                taken = driver.go(page, name)
                row(f"Default sample: open {name}", f"{taken:.2f} s", "", "", "", "")
            against("Patient: typed value to answer", typing_time(page, field(page, "Age")), "bare Streamlit", theirs)
            driver.go(page, "Data")
            driver.choose(page, "Cohort", "Simulated")
            driver.go(page, "Patient")
            against(
                "The same with nine targets",
                typing_time(page, field(page, "Diabetes duration")),
                "bare Streamlit",
                theirs,
            )

            driver.go(page, "Data")
            load(page, write_registry(1000, Path(folder)))
            start = time.perf_counter()
            driver.link(page, "Models").click()
            page.locator(".scatterlayer .js-line").first.wait_for(state="attached")
            first = time.perf_counter() - start
            driver.settle(page)
            whole = time.perf_counter() - start - driver.CALM
            row("Models, 1,000 × 20: first curves, then all ten", f"{first:.2f} s, {whole:.1f} s", "", "", "", "")

            driver.go(page, "Data")
            load(page, write_registry(5000, Path(folder)))
            driver.go(page, "Tree")
            clicks = {
                "click a node": [page.locator(f"#node-{node}").click for node in range(2, 8)],
                "change a rule": [page.get_by_test_id("stNumberInputStepUp").nth(1).click] * 7,
            }
            for name, actions in clicks.items():
                taken = statistics.median(answer_time(page, action) for action in actions)
                row(f"Tree, 5,000 × 20: {name}", f"{taken:.2f} s", "", "", "", "")
