"""Where users wait: this tree beside a checkout of release 0.1.0, by the wall clock.

A study that 0.1.0 saved keeps its ten models here, which shows how much of a gain comes from comparing fewer.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from benchmarks import visits
from benchmarks.harness import heading, measured, row, seconds
from benchmarks.registry import write_registry
from diabcore.paths import DASHBOARD
from tests.browser import driver

LIMIT = float(os.environ.get("LIMIT", 120))  # seconds, after which a command or a cancelled task is given up
_READING = 10  # seconds spent on the first page

registry = cache(write_registry)


@contextmanager
def inside(tree: Path) -> Iterator[None]:
    """Processes that start in this block run that tree's code."""
    with chdir(tree), patch.dict(os.environ, PYTHONPATH=str(tree)):
        yield


def command_time(tree: Path, data: Path, *options: Any) -> float:
    """Of `diabcore run`, which writes beside the data. Infinite if it passes the limit."""
    out = data.with_suffix("") / ("now" if tree == DASHBOARD else "before")
    options = options or ("--outcome", "complication")
    command = [sys.executable, "-m", "diabcore", "run", data, *options, "--out", out]
    with inside(tree), suppress(subprocess.TimeoutExpired):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return seconds(lambda: subprocess.run(command, check=True, timeout=LIMIT, **quiet), repeats=1)
    return float("inf")


def shown(taken: float) -> str:
    return f"over {LIMIT:g} s" if taken == float("inf") else f"{taken:.3g} s"


def report(work: str, before: float, now: float, note: str = "") -> None:
    gain = (
        "" if now == float("inf") else f"over {LIMIT / now:.1f}×" if before == float("inf") else f"{before / now:.1f}×"
    )
    row(work, shown(before), shown(now), gain, note)


def from_fewer_models(before: float, with_ten: float, now: float) -> str:
    gains = f"{before / with_ten:.1f}× from the code, {with_ten / now:.1f}× from comparing fewer"
    return f"{shown(with_ten)} with 0.1.0's ten models: {gains}"


@dataclass
class Contest:
    trees: tuple[Path, Path]  # the release, and then this one
    folder: Path
    browser: Any

    def on_pages(self, measure: Callable[[Any], Any]) -> list[Any]:
        return [self._visit(tree, measure) for tree in self.trees]

    def _visit(self, tree: Path, measure: Callable[[Any], Any]) -> Any:
        """In a new tab of a new server."""
        with inside(tree), driver.serve(script=tree / "app.py") as (address, server):
            page = driver.new_page(self.browser, address)
            page.set_default_timeout(600_000)
            page.server = psutil.Process(server.pid)
            page.goto("/")
            driver.settle(page)
            result = measure(page)
            assert not page.get_by_test_id("stAlertContentError").count(), f"A page of {tree} shows an error."
            page.context.close()
        return result

    def old_study(self, data: Path) -> Path:
        study = data.with_suffix("") / "before" / "study.json"
        if not study.exists():
            command_time(self.trees[0], data)
        return study

    def paint(self) -> None:
        times = []
        for tree in self.trees:
            with inside(tree):
                times.append(visits.first_paint(self.browser, tree / "app.py"))
        report("Launch to first paint", *times)

    def run(self) -> None:
        data = registry(1000, self.folder)
        before, now = (command_time(tree, data) for tree in self.trees)
        with_ten = command_time(DASHBOARD, data, "--study", self.old_study(data))
        report("`diabcore run`, 1,000 × 20", before, now, from_fewer_models(before, with_ten, now))

    def models(self) -> None:
        data = registry(1000, self.folder)
        study = self.old_study(data)

        def measure(page: Any, with_ten: bool = False) -> tuple[float, float]:
            warmed(page)
            visits.load(page, data)
            if with_ten:
                driver.upload(page, study)
            return visits.opening_time(page, "Models"), visits.time_after_a_change(page)

        before, now = self.on_pages(measure)
        with_ten = self._visit(DASHBOARD, lambda page: measure(page, with_ten=True))
        for at, work in enumerate(
            ("Models page complete, 1,000 × 20", "The same with no head start: a change to 11 folds")
        ):
            report(work, before[at], now[at], from_fewer_models(before[at], with_ten[at], now[at]))

    def clicks(self) -> None:
        """The first chart, a typed value and a tree node, in one visit."""

        def measure(page: Any) -> tuple[float, ...]:
            page.wait_for_timeout(1000 * _READING)
            chart = visits.opening_time(page, "Cohort")
            warmed(page)
            driver.go(page, "Patient")
            typed = visits.typing_time(page)
            visits.load(page, registry(5000, self.folder))
            driver.go(page, "Tree")
            node = visits.node_time(page)
            if (cutoffs := page.get_by_role("radio", name="Cutoffs and edits")).count():  # 0.1.0 always shows them
                cutoffs.click()
                driver.settle(page)
            return chart, typed, node, visits.node_time(page)

        chart, typed, node, with_chart = zip(*self.on_pages(measure), strict=True)
        bare = visits.bare_typing_time(self.browser, self.folder)
        report("The first page with a chart", *chart, f"after {_READING} s on the Data page")
        report(
            "Typed value to answer",
            *typed,
            f"{typed[0] / bare:.1f}× and {typed[1] / bare:.1f}× a bare page's {shown(bare)}",
        )
        report("A click on a tree node, 5,000 × 20", *node)
        report("The same, with its chart of cutoffs open", *with_chart)

    def cancel(self) -> None:
        def measure(page: Any) -> float:
            warmed(page)
            visits.load(page, registry(5000, self.folder, columns=200))
            driver.link(page, "Models").click()
            page.wait_for_timeout(4000)
            busy = still_busy(page.server.children(recursive=True))
            assert busy, "There was nothing to cancel."
            page.get_by_role("button", name="Cancel").first.click()
            start = time.perf_counter()
            while (taken := time.perf_counter() - start) < LIMIT:
                if not still_busy(busy):
                    return taken
            return float("inf")

        report("From Cancel until the workers are free, 5,000 × 200", *self.on_pages(measure))

    def million(self) -> None:
        def measure(page: Any) -> tuple[float, float]:
            visits.load(page, registry(10**6, self.folder))
            with measured(page.server.pid) as cost:
                driver.link(page, "Patient").click()
                page.locator(".st-key-answer .root > *").first.wait_for()
            return cost.seconds, cost.gigabytes

        times, peaks = zip(*self.on_pages(measure), strict=True)
        report("Patient page, first opened, a million patients", *times, "{:.1f} GB and {:.1f} GB".format(*peaks))

    def wide(self) -> None:
        for shape, narrow in (("columns", 20), ("sites", 35)):  # at 400 levels, some models would refuse
            files = [registry(5000, self.folder, **{shape: size}) for size in (narrow, 10 * narrow)]
            small, large = ([command_time(tree, data) for tree in self.trees] for data in files)
            growth = (
                f"over {LIMIT / first:.1f}×" if second == float("inf") else f"{second / first:.1f}×"
                for first, second in zip(small, large, strict=True)
            )
            report(f"`diabcore run`, 5,000 patients, {narrow} {shape}", *small)
            report(f"The same with {10 * narrow}", *large, f"{' and '.join(growth)} the time")

    def untidy(self) -> None:
        data = registry(5000, self.folder, blanks=0.25)
        report("`diabcore run`, 5,000 × 20, a quarter blank", *(command_time(tree, data) for tree in self.trees))
        options = ("--outcome", "complication", "--time", "years", "--competing", "Died", "--horizons", "3,5,7")
        for columns in (20, 100):  # 0.1.0's command has no such options
            taken = command_time(DASHBOARD, registry(5000, self.folder, columns=columns, timed=True), *options)
            row(f"The same, 5,000 × {columns}, at three horizons", "", shown(taken), "", "")


def warmed(page: Any) -> None:
    """Wait until the server has finished the work that it does ahead."""
    while still_busy([page.server, *page.server.children(recursive=True)], interval=1):
        pass


def still_busy(processes: list[psutil.Process], interval: float = 0.2) -> list[psutil.Process]:
    def used(process: psutil.Process) -> float:
        with suppress(psutil.Error):
            return sum(process.cpu_times()[:2])
        return 0

    before = [used(process) for process in processes]
    time.sleep(interval)
    return [process for process, was in zip(processes, before, strict=True) if used(process) - was > 0.1 * interval]


ROWS = ("paint", "run", "models", "clicks", "cancel", "million", "wide", "untidy")


def run(arguments: Sequence[str]) -> None:
    if not arguments or not Path(arguments[0], "app.py").exists() or set(arguments[1:]) - set(ROWS):
        sys.exit(f"Usage: python -m benchmarks release CHECKOUT_OF_0.1.0 [{' | '.join(ROWS)} ...]")
    trees = (Path(arguments[0]).resolve(), DASHBOARD)
    for tree in trees:
        for package in ("diabcore", "pages"):
            compileall.compile_dir(tree / package, quiet=1)  # as an installation does
    heading("With default settings", "0.1.0", "Now", "Gain", "Note")
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        for name in arguments[1:] or ROWS:
            getattr(Contest(trees, Path(folder), browser), name)()
