"""Every tab's work, in memory only, under a token that only its browser tab knows."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass

from pages.shell.state import Tab

MOST_BYTES = 2_000_000_000  # for all the tabs that have no connection
RELOAD_SECONDS = 5  # for which a tab's jobs go on without a connection, so that a reload does not stop them


@dataclass
class _Kept:
    tab: Tab
    away_since: float | None = None  # by the calendar, which runs on while a laptop sleeps


class Keeper:
    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._lock = threading.RLock()

    def keep(self, token: str, tab: Tab) -> None:
        with self._lock:
            self._kept[token] = _Kept(tab)

    def attend(self, token: str) -> Tab | None:
        """The tab has a connection. Returns its work, if that is still here."""
        with self._lock:
            if kept := self._kept.get(token):
                kept.away_since = None
            return kept.tab if kept else None

    def leave(self, token: str) -> None:
        with self._lock:
            if kept := self._kept.get(token):
                kept.away_since = time.time()

    def take(self, tokens: Iterable[str], even_if_connected: bool) -> Tab | None:
        """The tab that one of the tokens names, after which that token is worthless."""
        with self._lock:
            for token in tokens:
                if token in self._kept and (even_if_connected or self._kept[token].away_since is not None):
                    return self._kept.pop(token).tab
            return None

    def erase(self, token: str) -> None:
        if tab := self.take([token], even_if_connected=True):
            tab.erase()

    def __contains__(self, token: str) -> bool:
        return token in self._kept

    def sweep(self, seconds: float, most_bytes: int = MOST_BYTES) -> bool:
        """Let go of tabs that have been away too long or hold too much. Whether anything went."""
        with self._lock:
            since = {token: kept.away_since for token, kept in self._kept.items() if kept.away_since is not None}
            away = {token: self._kept[token].tab for token in sorted(since, key=since.__getitem__)}
            before = size = sum(tab.size for tab in away.values())
            for token, tab in away.items():
                if time.time() - since[token] > RELOAD_SECONDS:
                    tab.jobs.cancel_all()  # every time, since a run that was under way may have started more
                if size > most_bytes:  # results go first, since they can be computed again
                    size -= tab.size
                    tab.forget_results()
                    size += tab.size
            for token, tab in away.items():
                if size > most_bytes or time.time() - since[token] > seconds:
                    size -= tab.size
                    self.erase(token)
            return size < before
