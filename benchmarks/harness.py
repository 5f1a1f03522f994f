"""Timing and reporting, shared by the benchmarks."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_r(code: str) -> str:
    """What R prints. Set RSCRIPT to choose the installation."""
    command = [os.environ.get("RSCRIPT", "Rscript"), "-"]
    return subprocess.run(command, input=code, capture_output=True, text=True, check=True).stdout


def row(*cells: object) -> None:
    """One line of a Markdown table."""
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def against(work: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    row(work, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{theirs / ours:.1f}×", note)


def memory(process: psutil.Process) -> float:
    """Gigabytes resident in a process and its workers."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_info().rss
    return total / 1e9


@dataclass
class Cost:
    seconds: float = 0
    gigabytes: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 1 else 1}f} s, {self.gigabytes:.1f} GB"


@contextmanager
def measured(pid: int) -> Iterator[Cost]:
    """The block's wall time, and the peak memory of a process and its workers meanwhile."""
    cost, process, finished = Cost(), psutil.Process(pid), threading.Event()

    def watch() -> None:
        while not cost.gigabytes or not finished.wait(0.1):
            cost.gigabytes = max(cost.gigabytes, memory(process), 1e-9)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - start
        finished.set()
        watcher.join()


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
