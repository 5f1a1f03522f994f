"""The machine's worker processes. Each can be stopped alone, and users take turns at them."""

import gc
import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError, wait
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

T = TypeVar("T")

CORES = min(os.cpu_count() or 1, 8)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
WORKER_ENVIRONMENT = {**ONE_THREAD, "PYTHONWARNINGS": "ignore"}  # a warning may quote a patient's value
_GRACE = 0.7  # seconds in which a cancelled task may end by itself, since a new worker is slow to start
_PATIENCE = 0.5  # seconds to wait for a busy worker before starting a spare one


class WorkerLost(RuntimeError):
    """A task's process died, and so did the one that tried again. It is no result, so it is never stored."""

    def __str__(self) -> str:
        return "The computer stopped this work twice, most likely for lack of memory."


class _ThisProcess(Executor):
    """Its tasks cannot be stopped, but do not keep the process from ending."""

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:  # type: ignore[override]
        result: Future[T] = Future()
        threading.Thread(target=_settle, args=(result, function, *arguments), daemon=True).start()
        return result

    def shutdown(self, *_: object, **__: object) -> None:
        pass


def _settle(result: Future[T], function: Callable[..., T], *arguments: Any) -> None:
    with suppress(InvalidStateError):  # cancelled at the last moment
        try:
            result.set_result(function(*arguments))
        except BaseException as error:
            result.set_exception(error)


class Pool:
    """One user may fill every core. A user with nothing running then gets a spare worker, so nobody is blocked."""

    def __init__(self, cores: int = CORES, spares: int = 2) -> None:
        self._cores, self._most = cores, cores + spares
        self._idle: list[Any] = []  # the latest used is last
        self._running: Counter[Share] = Counter()
        self._waiting: list[tuple[Share, Future[Any]]] = []
        self._changed = threading.Condition()
        self._ready_with: str | None = None

    def warm(self, module: str, with_this_process: bool = False) -> None:
        """Start the workers now. They, and any that replace them, import `module` before it is needed.

        A command has no pages to answer, so it can be a worker itself, which spares one loading of the libraries.
        """
        with self._changed:
            self._ready_with = module
            if with_this_process and not self._idle:
                self._idle.append(_ThisProcess())
            missing = self._cores - self._running.total() - len(self._idle)
            self._idle[:0] = [self._new_worker(module) for _ in range(missing)]

    def serve(self, user: "Share", result: Future[T], call: tuple[Any, ...]) -> None:
        """Runs in the task's own thread. `result` stays pending until the end, so it can always be cancelled."""
        result.add_done_callback(self._wake)
        with self._changed:
            self._waiting.append(turn := (user, result))
            asked = time.monotonic()
            while not (result.cancelled() or self._may_start(turn, time.monotonic() - asked)):
                self._changed.wait(_PATIENCE)
            self._waiting.remove(turn)
            self._changed.notify_all()
            if result.cancelled():
                return
            self._running[user] += 1
            worker = self._idle.pop() if self._idle else None
        _settle(result, self._run, worker, result, call, user)

    def _run(self, worker: Any, result: Future[T], call: tuple[Any, ...], user: "Share") -> Any:
        try:
            for _ in range(2):
                worker = worker or self._new_worker()
                try:
                    task = worker.submit(*call)
                    while not (wait([task], 0.1).done or result.cancelled()):
                        pass
                    if wait([task], _GRACE).done:
                        return task.result()
                except BrokenExecutor:
                    worker = None
                else:
                    worker.shutdown(kill_workers=True)
                    worker = self._new_worker(self._ready_with)
                    return None
            raise WorkerLost
        finally:
            with self._changed:
                self._running -= Counter([user])
                if worker:
                    self._idle.append(worker)
                self._changed.notify_all()

    def _may_start(self, turn: tuple["Share", Future[Any]], waited: float) -> bool:
        """Next is the oldest task of the user with the fewest running."""
        may_have_spare = not self._running[turn[0]] and (self._idle or waited >= _PATIENCE)
        has_room = self._running.total() < (self._most if may_have_spare else self._cores)
        return has_room and turn is min(self._waiting, key=lambda each: self._running[each[0]])

    def _wake(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()

    def _new_worker(self, module: str | None = None) -> Any:
        """An executor of one process, because the death of a process breaks its whole executor."""
        from joblib.externals.loky import ProcessPoolExecutor

        worker = ProcessPoolExecutor(
            1, timeout=3600, initializer=_start_worker, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
        )
        if module:
            worker.submit(load, module)
        return worker


POOL = Pool()


class Share(Executor):
    """One user's way into the pool. Cancelling one of its futures stops the task, even in mid-run."""

    def __init__(self, pool: Pool = POOL) -> None:
        self._pool = pool

    def submit(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:  # type: ignore[override]
        result: Future[T] = Future()
        threading.Thread(target=self._pool.serve, args=(self, result, (function, *arguments)), daemon=True).start()
        return result


def load(module: str) -> None:
    """For a process that holds no data yet. Searching the libraries for garbage takes a sixth of their loading time."""
    gc.disable()
    try:
        import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def _start_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    if os.name == "posix":
        os.nice(10)  # pages come first
        threading.Thread(target=leave_with_parent, daemon=True).start()
