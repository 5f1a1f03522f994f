"""Results named by everything that they depend on, so that a stale one cannot be asked for."""

import hashlib
import json
import threading
import weakref
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache
from pydantic import BaseModel

from diabcore.errors import InputError

T = TypeVar("T")


class Store:
    """Recent results, up to a total size. A refusal is remembered like any other result."""

    def __init__(self, max_bytes: int = 1_500_000_000) -> None:
        # No single result counts for more than a fifth, so a huge table and its cohort fit together.
        self._results: LRUCache[str, Any] = LRUCache(max_bytes, lambda it: min(_bytes(it), max_bytes // 5))
        self._computing: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
        self._lock = threading.Lock()

    def __contains__(self, key: str) -> bool:
        with self._lock:
            return key in self._results

    @property
    def size(self) -> int:
        return int(self._results.currsize)

    def recall(self, key: str, compute: Callable[[], T]) -> T:
        """The result for `key`, computed once even when several threads ask together."""
        with self._lock:
            turn = self._computing.setdefault(key, threading.Lock())
        with turn:
            with self._lock:
                result = self._results.get(key, self)
            if result is self:
                try:
                    result = compute()
                except InputError as refusal:
                    result = copy(refusal)  # without its traceback, which holds the data
                with self._lock:
                    self._results[key] = result
        if isinstance(result, InputError):
            raise copy(result)
        return result

    def clear(self) -> None:
        with self._lock:
            self._results.clear()


class Stage(Generic[T]):
    """A call to a pure, module-level function, made on demand. Stages among its arguments come first."""

    def __init__(self, store: Store, function: Callable[..., T], *arguments: Any) -> None:
        self._store, self._function, self._arguments = store, function, arguments
        self.key = self.downstream_key = key_of(function, *arguments)

    def known_downstream_as(self, *parts: Any) -> "Stage[T]":
        """For a result that carries labels. The stages that take it are keyed by `parts`, and so outlive a renaming."""
        stage = copy(self)
        stage.downstream_key = key_of(*parts)
        return stage

    def with_labels(self) -> "Stage[T]":
        """For a stage that does read those labels."""
        return self.known_downstream_as(self.key)

    @property
    def ready(self) -> bool:
        return self.key in self._store

    def get(self) -> T:
        return self._store.recall(self.key, lambda: self._function(*_resolved(self._arguments)))


class View(Stage[T]):
    """Picks parts of other results at no cost. It is not kept, since its size would be counted twice."""

    def get(self) -> T:
        return self._function(*_resolved(self._arguments))


def key_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=_identity).encode()).hexdigest()


def _identity(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return [type(value).__name__, value.model_dump_json()]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Stage):
        return value.downstream_key
    if not isinstance(value, type) and hasattr(value, "key"):  # a Source or an Analysis
        return value.key
    if hasattr(type(value), "get_params"):  # an unfitted estimator
        return [type(value), value.get_params(deep=False)]
    if "<" not in getattr(value, "__qualname__", "<") and not hasattr(value, "__self__"):
        return f"{value.__module__}.{value.__qualname__}"
    raise TypeError(f"A {type(value).__name__} cannot be part of a stage's key.")


def _resolved(value: Any) -> Any:
    if isinstance(value, Stage):
        return value.get()
    if type(value) in (tuple, list):
        return type(value)(_resolved(item) for item in value)
    if type(value) is dict:
        return {name: _resolved(item) for name, item in value.items()}
    return value


def _bytes(value: Any, depth: int = 5) -> int:
    """Roughly: only arrays and tables are large."""
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if isinstance(value, np.ndarray | pd.Series):
        return value.nbytes
    if isinstance(value, bytes | str):
        return len(value)
    parts = getattr(value, "__dict__", value)
    parts = list(parts.values()) if isinstance(parts, Mapping) else parts
    if depth and isinstance(parts, list | tuple):
        return 100 + sum(_bytes(part, depth - 1) for part in parts)
    return 100
