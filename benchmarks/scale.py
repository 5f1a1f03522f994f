"""Each feature through the API, the command line and the page, from 1,000 to 1,000,000 patients."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import diabcore as dc
from benchmarks.harness import heading, measured, row
from benchmarks.registry import write_registry
from tests.browser import driver

SIZES = tuple(int(size) for size in os.environ.get("SIZES", "1000 10000 100000 1000000").split())

Results = list[tuple[str, str]]


def through_api(path: Path) -> Results:
    for name in dc.__all__:
        getattr(dc, name)  # imports are not the work
    results = []

    def timed(name: str, work: Callable[[], object]) -> object:
        with measured(os.getpid()) as cost:
            result = work()
        results.append((f"API: {name}", str(cost)))
        return result

    X = timed("read", lambda: dc.read_table(path)).frame
    y = X.pop("complication").astype(int)
    timed("tree", lambda: dc.CartClassifier().fit(X, y))
    model = timed("stepwise logistic", lambda: dc.StepwiseLogistic().fit(X, y))
    held_out = timed("the same, 10-fold", lambda: dc.validate(dc.StepwiseLogistic(), X, y))
    timed("ROC, AUC and metrics", lambda: (held_out.roc, held_out.auc, held_out.at()))
    timed("nomogram points", lambda: dc.Nomogram(model).points(X))
    timed("risks with intervals", lambda: model.predict_interval(X))
    timed("FCP", lambda: dc.FcpClassifier().fit(X, y).index(X))
    timed("missForest", lambda: dc.MissForestImputer(random_state=0).fit_transform(X))
    return results


def through_command_line(path: Path) -> Iterator[tuple[str, str]]:
    out = path.with_suffix("")
    for arguments in (
        ["describe", path],
        ["run", path, "--outcome", "complication", "--out", out],
        ["score", out / "model.json", path, "--out", out / "scored.csv"],
    ):
        process = subprocess.Popen([sys.executable, "-m", "diabcore", *arguments], stdout=subprocess.DEVNULL)
        with measured(process.pid) as cost:
            failed = process.wait()
        yield f"Command: {arguments[0]}", "failed" if failed else str(cost)


def through_pages(path: Path) -> Iterator[tuple[str, str]]:
    """In the order of a visit, so that each page reuses what the earlier ones computed."""
    with driver.serve() as (address, server), driver.chromium() as browser:
        page, sent = driver.new_page(browser, address), []
        page.set_default_timeout(1_800_000)
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sent.append(len(frame))))
        page.goto("/models")
        driver.settle(page)
        driver.go(page, "Data")

        def click(name: str) -> Callable[[], None]:
            return page.get_by_role("button", name=name).or_(page.get_by_role("radio", name=name)).first.click

        def upload(then: str) -> None:
            page.locator('input[type="file"]').last.set_input_files(path)
            page.get_by_text(then).first.wait_for()

        largest = 0
        for name, action in {
            "upload": lambda: upload("Now say what to predict"),
            "choose the outcome": click("Complication"),
            **{name: driver.link(page, name).click for name in ("Cohort", "Tree", "Patient")},
            "": click("A whole file"),
            "score the file and validate on it": lambda: upload("External validation"),
            **{name: driver.link(page, name).click for name in ("Models", "Fuzzy", "Report")},
        }.items():
            sent.clear()
            with measured(server.pid) as cost:
                action()
                driver.settle(page, patience=1800)
            cost.seconds -= driver.CALM
            largest = max(largest, *sent)
            failed = page.get_by_test_id("stAlertContentError").count()
            if name:
                yield f"Page: {name}", "failed" if failed else str(cost)
        yield "Largest message to the browser", f"{largest / 1000:.0f} kB"


def run() -> None:
    table = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            path = write_registry(size, Path(folder))
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                results = fresh.submit(through_api, path).result()
            for interface in (results, through_command_line(path), through_pages(path)):
                for name, cost in interface:
                    print(f"{size:,}", name, cost, file=sys.stderr, flush=True)
                    table[name].append(cost)
    heading("Patients", *(f"{size:,}" for size in SIZES))
    for name, costs in table.items():
        row(name, *costs)
