"""The one way in which long work runs: as short tasks, here or on a pool of processes."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from diabcore.errors import Cancelled
from diabcore.workers import CORES, ONE_THREAD, Share

T = TypeVar("T")

_EVERYONE = Share()  # for work that belongs to no tab


def use_one_thread() -> None:
    """Call before NumPy loads. The pool has the other cores, and threads that compete for them only spin."""
    os.environ.update(ONE_THREAD)


@dataclass
class Work:
    """Where one job's tasks run, how far it has come, and whether it is still wanted."""

    pool: Callable[[], Executor] = lambda: _EVERYONE
    width: int = CORES  # tasks in flight: few, so that jobs take turns
    cancelled: threading.Event = field(default_factory=threading.Event)
    done: float = 0.0
    share: float = 1.0  # of the whole job, for the loop that is now running


_work: ContextVar[Work | None] = ContextVar("work", default=None)


@contextmanager
def parallel(work: Work | None = None) -> Iterator[Work]:
    """Inside this block, long work uses a pool of processes. The results are the same.

    Parameters
    ----------
    work : follows the progress, and can cancel. By default a new one, on the shared pool.

    Examples
    --------
    >>> import diabcore as dc
    >>> X, y = [[6], [7], [8], [9], [10], [11]] * 10, [0, 0, 1, 0, 1, 1] * 10
    >>> with dc.parallel():
    ...     result = dc.validate(dc.learner("bayes"), X, y, folds=2)
    >>> result.fits
    2
    """
    work = work or Work()
    token = _work.set(work)
    try:
        yield work
    finally:
        _work.reset(token)


def steps(items: Iterable[T]) -> Iterator[T]:
    """Loop over the parts of a job, giving each an equal share of its progress, until it is cancelled."""
    parts, work = list(items), _work.get() or Work()
    start, whole = work.done, work.share
    try:
        for position, part in enumerate(parts):
            if work.cancelled.is_set():
                raise Cancelled
            work.done, work.share = start + whole * position / len(parts), whole / len(parts)
            yield part
    finally:
        work.done, work.share = start + whole, whole


def run_tasks(function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> list[T]:
    """`function(*each)` for each tuple, in order. The function is module-level."""
    work = _work.get()
    if work is None:
        return [function(*each) for each in arguments]
    futures: list[Future[T]] = []
    running: set[Future[T]] = set()
    try:
        for each in steps(arguments):
            futures.append(work.pool().submit(function, *each))
            running = _wait_until_fewer(running | {futures[-1]}, work.width, work)
        _wait_until_fewer(running, 1, work)
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def run_task(function: Callable[..., T], *arguments: Any) -> T:
    return run_tasks(function, [arguments])[0]


def _wait_until_fewer(running: set[Future[T]], limit: int, work: Work) -> set[Future[T]]:
    while len(running) >= limit:
        if work.cancelled.is_set():
            raise Cancelled
        finished, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
        for future in finished:
            future.result()  # a failure stops the job at once
    return running
