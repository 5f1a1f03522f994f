"""Long work in a terminal: where it runs, its progress, and nothing else on the screen."""

import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from pathlib import Path

from diabcore.errors import InputError
from diabcore.executor import Work, parallel
from diabcore.workers import Pool, Share


@contextmanager
def libraries_silenced() -> Iterator[None]:
    """A library's warning may quote a patient's value. C libraries, such as Fontconfig, write past Python."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        sys.stderr.flush()
        ours = stack.enter_context(os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace"))
        if sys.stderr is sys.__stderr__:
            stack.enter_context(redirect_stderr(ours))
        stack.callback(os.dup2, ours.fileno(), 2)
        os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield


@contextmanager
def working(pool: Pool, dask_address: str | None = None) -> Iterator[None]:
    """On this machine's cores or on a Dask cluster, with a progress bar if there is a terminal to show it."""
    share = Share(pool)
    with _cluster(dask_address) if dask_address else parallel(Work(lambda: share)) as work, _progress_bar(work):
        yield


@contextmanager
def _cluster(address: str) -> Iterator[Work]:

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--dask needs Dask: pip install distributed") from None
    with Client(address, timeout=10, set_as_default=False) as client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"The Dask cluster at {address} has no workers.")
        with parallel(Work(lambda: client.get_executor(pure=False), 2 * threads)) as work:
            yield work


@contextmanager
def _progress_bar(work: Work) -> Iterator[None]:
    """Shown only on a terminal."""
    from tqdm import tqdm

    finished = threading.Event()

    def follow() -> None:
        with tqdm(total=100, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:
            while not finished.wait(0.2):
                bar.n = min(100 * work.done, 100)
                bar.refresh()

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
