"""`python make.py run`, or `test`, `lint` or `bench`. Each first sets up `.venv`, and needs only Python.

Any further arguments go to the task's last command.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "run": ["diabcore"],
    "test": ["pytest -q -n auto --maxprocesses 4"],
    "lint": ["ruff check .", "ruff format --check .", "mypy"],
    "bench": ["benchmarks"],
}
TESTING = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}


def set_up(with_tools: bool) -> None:
    """Again whenever the requirements have changed."""
    stamp = VENV / (".dev" if with_tools else ".installed")
    changed = max((ROOT / name).stat().st_mtime for name in ("requirements.txt", "pyproject.toml"))
    if stamp.exists() and stamp.stat().st_mtime >= changed:
        return
    print(f"Installing diabcore's libraries in {VENV}. This takes a few minutes, once.", flush=True)
    subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-e", ".[dev]" if with_tools else "."], cwd=ROOT, check=True)
    (VENV / ".installed").touch()
    stamp.touch()


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("diabcore needs Python 3.11 or later.")
    if task not in TASKS:
        sys.exit(__doc__)
    set_up(with_tools=task != "run")
    commands = [command.split() for command in TASKS[task]]
    commands[-1] += arguments
    environment = {**os.environ, **(TESTING if task == "test" else {})}
    for command in commands:
        subprocess.run([PYTHON, "-m", *command], cwd=ROOT, env=environment, check=True)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
