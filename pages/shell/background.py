"""Stages computed in threads, which outlive a click or a change of page and never call Streamlit."""

import threading
import time
from typing import Any

from diabcore.errors import Cancelled, InputError
from diabcore.executor import Work, parallel
from diabcore.stage import Stage
from diabcore.workers import Share


class Job:
    def __init__(self, stage: Stage[Any], share: Share) -> None:
        self.key, self.began = stage.key, time.monotonic()
        self.work = Work(lambda: share)
        self.error: Exception | None = None
        self.thread = threading.Thread(target=self._run, args=(stage,), daemon=True)
        self.thread.start()

    def _run(self, stage: Stage[Any]) -> None:
        try:
            with parallel(self.work):
                stage.get()
        except (Cancelled, InputError):
            pass  # the store remembers a refusal
        except Exception as error:
            self.error = error


class Jobs:
    """One tab's jobs, one for each label: asking for a newer result stops work on the older one."""

    def __init__(self) -> None:
        self._by_label: dict[str, Job] = {}
        self._share = Share()
        self._lock = threading.RLock()  # a tab's runs can overlap

    def find(self, stage: Stage[Any], label: str) -> Job | None:
        with self._lock:
            job = self._by_label.get(label)
            if job and job.key != stage.key:
                self._by_label.pop(label).work.cancelled.set()
                return None
            return job

    def start(self, stage: Stage[Any], label: str) -> None:
        """Unless it is under way: one click can arrive twice, and a job that was replaced could not be stopped."""
        with self._lock:
            job = self.find(stage, label)
            if job is None or job.work.cancelled.is_set() or not job.thread.is_alive():
                self._by_label[label] = Job(stage, self._share)

    def cancel_all(self) -> None:
        with self._lock:
            while self._by_label:
                self._by_label.popitem()[1].work.cancelled.set()
