"""How soon the dashboard answers in Chromium, beside a bare Streamlit app with the same settings."""

import statistics
import tempfile
from pathlib import Path

from benchmarks import visits
from benchmarks.harness import against, row
from benchmarks.registry import write_registry
from diabcore.paths import DASHBOARD
from tests.browser import driver


def alone(work: str, taken: float) -> None:
    row(work, f"{taken:.2f} s", "", "", "", "")


def run() -> None:
    with tempfile.TemporaryDirectory() as name, driver.chromium() as browser:
        folder = Path(name)
        ours, theirs = (visits.first_paint(browser, app) for app in (DASHBOARD / "app.py", visits.bare_app(folder)))
        against("Launch to first paint", ours, "bare Streamlit", theirs)

        theirs = visits.bare_typing_time(browser, folder)
        with driver.serve() as (address, _):
            page = driver.new_page(browser, address)
            page.goto("/")
            page.wait_for_timeout(15_000)  # a first look at the Data page
            for name in ("Cohort", "Tree", "Models", "Fuzzy", "Report", "Learn", "Patient"):
                alone(f"Default sample: open {name}", visits.opening_time(page, name))
            against("Patient: typed value to answer", visits.typing_time(page), "bare Streamlit", theirs)
            driver.go(page, "Data")
            driver.on_sample(page, "Simulated", "Patient")
            against(
                "The same with nine targets", visits.typing_time(page, "Diabetes duration"), "bare Streamlit", theirs
            )

            visits.load(page, write_registry(1000, folder))
            alone("Models, 1,000 × 20", visits.opening_time(page, "Models"))

            visits.load(page, write_registry(5000, folder))
            driver.go(page, "Tree")
            alone("Tree, 5,000 × 20: click a node", visits.node_time(page))
            step_up = page.get_by_test_id("stNumberInputStepUp").nth(1).click
            changes = [visits.answer_time(page, step_up) for _ in range(7)]
            alone("Tree, 5,000 × 20: change a rule", statistics.median(changes))
