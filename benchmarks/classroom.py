"""Twenty browsers on one server: samples, uploads and grids at once, and then an empty room."""

import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.harness import heading, measured, memory, row
from benchmarks.registry import write_registry
from benchmarks.visits import load, typing_time
from tests.browser import driver

ON_SAMPLES, WITH_UPLOADS, RUNNING_GRIDS = 10, 10, 4
_RECONNECT_SECONDS = 20  # in place of the usual two minutes for which a closed tab may come back


def busy_share(server: psutil.Process) -> float:
    """Of one core, over two seconds."""
    processes = [server, *server.children(recursive=True)]
    before = sum(sum(each.cpu_times()[:2]) for each in processes)
    time.sleep(2)
    return (sum(sum(each.cpu_times()[:2]) for each in processes) - before) / 2


def held(server: psutil.Process) -> str:
    own = server.memory_info().rss / 1e9
    return f"{own:.2f} GB in the server, {memory(server) - own:.2f} GB in its workers"


def run() -> None:
    heading("Classroom", "Result")
    with (
        tempfile.TemporaryDirectory() as folder,
        driver.serve(f"--server.disconnectedSessionTTL={_RECONNECT_SECONDS}") as (address, process),
        driver.chromium() as browser,
    ):
        server, pages, sizes = psutil.Process(process.pid), [], []
        teacher = driver.new_page(browser, address)
        teacher.goto("/report")
        driver.settle(teacher)
        driver.go(teacher, "Patient")
        row("Typed value to answer, alone", f"{typing_time(teacher):.2f} s")
        row("Memory before", held(server))

        with measured(process.pid) as cost:
            for seat in range(ON_SAMPLES - 1 + WITH_UPLOADS):
                page = driver.new_page(browser, address)
                page.goto("/" if seat < WITH_UPLOADS else ("/tree", "/patient", "/models")[seat % 3])
                driver.settle(page)
                pages.append(page)
                sizes.append(50_000 + seat if seat < WITH_UPLOADS else 978)
                if seat < WITH_UPLOADS:
                    path = write_registry(sizes[-1], Path(folder), seed=seat)
                    load(page, path.rename(path.with_name("clinic.csv")))  # one name for all
                    driver.go(page, "Tree")
            for page in pages[:RUNNING_GRIDS]:
                driver.link(page, "Models").click()
                page.get_by_role("radio", name="Scenario grid").click()
                page.get_by_role("button", name="Run the grid").click()
            row("The same during the grids", f"{typing_time(teacher):.2f} s")
            running = sum(page.get_by_test_id("stProgress").count() > 0 for page in pages)
        row("Grids still running by then", running)
        row("Worker processes", sum("LokyProcess" in " ".join(each.cmdline()) for each in server.children()))
        row("Pages with an error", sum(page.get_by_test_id("stAlertContentError").count() for page in pages))
        shown = [page.get_by_test_id("stMetricValue").first.inner_text() for page in pages]
        row(
            "Tabs that show another's cohort", sum(text != f"{size:,}" for text, size in zip(shown, sizes, strict=True))
        )
        row("Memory with the room full", held(server))
        row("Peak memory, in all", f"{cost.gigabytes:.2f} GB")

        for page in pages:
            page.context.close()
        time.sleep(_RECONNECT_SECONDS + 3)
        row("Processor use once the tabs have closed", f"{busy_share(server):.0%} of a core")
        row("Memory afterwards", held(server))
