"""The split kernel beside scikit-learn and rpart, and how soon the tree page answers."""

import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import against, row, run_r, seconds
from diabcore import CartClassifier
from diabcore.paths import DASHBOARD
from tests.browser import driver

ROWS, COLUMNS, DEPTH = 200_000, 20, 6
_RPART = """
d <- read.csv("{path}", colClasses = "numeric"); d$y <- factor(d$y)
control <- rpart::rpart.control(maxdepth = {depth}, minsplit = 20, minbucket = 7, cp = -1, xval = 0)
cat(min(replicate(2, system.time(rpart::rpart(y ~ ., d, control = control))[["elapsed"]])))
"""
PAGE_ROWS = 5_000
_PAGE = """
import streamlit as st
from diabcore.data.source import Source
from diabcore.paths import DASHBOARD
from diabcore.study.study import Study
from diabcore.ui import shell, state

if "tab" not in st.session_state:
    source = Source("cohort.csv", open({data!r}, "rb").read())
    state.current().open(source, Study.parse({{"outcomes": [{outcome!r}]}}))
st.set_page_config(layout="wide")
shell.show(st.navigation([st.Page(DASHBOARD / "pages" / "tree.py")]))
"""
_STOPWATCH = """() => {
  const app = document.querySelector("[data-test-script-state]");
  let start;
  addEventListener("pointerup", () => (start = performance.now()), { once: true, capture: true });
  window.taken = new Promise((done) => new MutationObserver(() => {
    if (app.dataset.testScriptState === "notRunning") done(performance.now() - start);
  }).observe(app, { attributeFilter: ["data-test-script-state"] }));
}"""


def cohort(rows: int, rounded: bool) -> tuple[pd.DataFrame, np.ndarray]:
    """Correlated measurements, half of them bearing on the outcome; rounded ones take 100 to 1,000 values."""
    random = np.random.default_rng(0)
    z = 0.9 * random.normal(size=(rows, COLUMNS)) + 0.45 * random.normal(size=(rows, 1))
    y = z[:, ::2] @ np.linspace(0.8, 0.1, COLUMNS // 2) + random.logistic(size=rows) > 1.5
    X = pd.DataFrame(100 + 12 * z).add_prefix("x")
    return X.round({name: position % 3 // 2 for position, name in enumerate(X)}) if rounded else X, y.astype(
        int
    )


def kernel(rounded: bool) -> None:
    X, y = cohort(ROWS, rounded)
    work = f"Tree, {ROWS:,} × {COLUMNS}, depth {DEPTH}, {'rounded' if rounded else 'all-distinct'} values"
    ours = CartClassifier(max_depth=DEPTH, alpha=None)
    theirs = DecisionTreeClassifier(max_depth=DEPTH, min_samples_split=20, min_samples_leaf=7)
    taken = seconds(lambda: ours.fit(X, y))
    against(
        work, taken, "scikit-learn", seconds(lambda: theirs.fit(X, y)), "no surrogates or tests in theirs"
    )
    assert len(ours.tree_.nodes) == theirs.tree_.node_count
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        X.assign(y=y).to_csv(path, index=False)
        against(
            work, taken, "rpart", float(run_r(_RPART.format(path=path, depth=DEPTH))), "no tests in theirs"
        )


def redraw() -> None:
    """From the click to the end of the page's run, in Chromium; no result is cached beforehand."""
    X, y = cohort(PAGE_ROWS, rounded=True)
    outcome = {"kind": "column", "name": "Event", "column": "event", "event": ["Yes"]}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "cohort.csv")
        X.assign(event=y).to_csv(data, index=False)
        script = Path(folder, "page.py")
        script.write_text(_PAGE.format(data=str(data), outcome=outcome))
        shutil.copytree(DASHBOARD / ".streamlit", Path(folder, ".streamlit"))
        with driver.serve(script=script) as (address, _), driver.chromium() as browser:
            page = driver.new_page(browser, address)
            page.goto("/")
            page.locator("#node-1").wait_for()
            driver.settle(page)

            def median(actions: list[Callable[[], object]]) -> str:
                times = []
                for action in actions:
                    page.evaluate(_STOPWATCH)
                    action()
                    times.append(page.evaluate("window.taken") / 1000)
                    driver.settle(page)
                return f"{statistics.median(times):.2f} s"

            more = page.get_by_test_id("stNumberInputStepUp").nth(1)
            clicks = [page.locator(f"#node-{node}").click for node in range(2, 9)]
            row(f"Tree page, {PAGE_ROWS:,} × {COLUMNS}: click a node", median(clicks), "", "", "", "")
            row(
                f"Tree page, {PAGE_ROWS:,} × {COLUMNS}: change a rule",
                median([more.click] * 7),
                "",
                "",
                "",
                "",
            )


def run() -> None:
    kernel(rounded=True)
    kernel(rounded=False)
    redraw()


if __name__ == "__main__":
    run()
