"""Timing and reporting, shared by the benchmarks."""

import os
import subprocess
import time
from collections.abc import Callable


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
