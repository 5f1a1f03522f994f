import time

import pytest
import streamlit as st

from pages.shell.keeper import Keeper
from pages.shell.sessions import minutes_kept
from pages.shell.state import on_the_sample
from tests.cohorts import as_source, clinic

HOUR = 3600


def with_a_file():
    tab = on_the_sample()
    tab.open(as_source(clinic(100)))
    return tab


def test_a_token_works_once_and_does_not_take_a_connected_tabs_work():
    keeper, tab = Keeper(), with_a_file()
    keeper.keep("first", tab)
    assert keeper.take(["first"], even_if_connected=False) is None
    keeper.leave("first")
    assert keeper.take(["unknown", "first"], even_if_connected=False) is tab
    assert keeper.take(["first"], even_if_connected=True) is None


def test_only_time_without_a_connection_counts(monkeypatch):
    keeper, away, start = Keeper(), with_a_file(), time.time()
    for token, tab in {"away": away, "back": with_a_file(), "stayed": with_a_file()}.items():
        keeper.keep(token, tab)
    keeper.leave("away")
    keeper.leave("back")
    monkeypatch.setattr(time, "time", lambda: start + 11 * HOUR)
    assert not keeper.sweep(12 * HOUR)
    keeper.attend("back")
    monkeypatch.setattr(time, "time", lambda: start + 13 * HOUR)
    assert keeper.sweep(12 * HOUR)
    assert [token in keeper for token in ("away", "back", "stayed")] == [False, True, True]
    assert away.draft.sample


def test_past_the_bound_on_memory_results_go_first_and_then_the_oldest_tab():
    keeper, old, new = Keeper(), with_a_file(), with_a_file()
    for token, tab in {"old": old, "new": new}.items():
        keeper.keep(token, tab)
        keeper.leave(token)
    keeper.sweep(HOUR, old.size + new.size - 1)
    assert ("old" in keeper, old.draft.table.ready, new.draft.table.ready) == (True, False, True)
    keeper.sweep(HOUR, new.size)
    assert ("old" in keeper, "new" in keeper) == (False, True)


@pytest.mark.parametrize(
    ("address", "names", "minutes"),
    [("127.0.0.1", ["localhost"], 720), ("0.0.0.0", ["*"], 30), ("127.0.0.1", ["diabcore.example.org"], 30)],
)
def test_a_shared_server_keeps_work_for_less_time(monkeypatch, address, names, minutes):
    monkeypatch.setattr(st, "get_option", {"server.address": address, "server.allowedHosts": names}.get)
    assert minutes_kept() == minutes


def test_jobs_outlast_a_reload_but_not_a_closed_tab(monkeypatch):
    keeper, tab, stopped = Keeper(), on_the_sample(), []
    monkeypatch.setattr(tab.jobs, "cancel_all", lambda: stopped.append(True))
    keeper.keep("tab", tab)
    keeper.leave("tab")
    keeper.sweep(3600)
    assert not stopped
    monkeypatch.setattr("pages.shell.keeper.RELOAD_SECONDS", -1)
    keeper.sweep(3600)
    assert stopped
