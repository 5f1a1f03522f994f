import json
import math
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from diabcore.clinic.model_building import model_file
from diabcore.paths import DASHBOARD
from tests import cohorts

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """R's answers, as `tests/reference/make_answers.R` froze them."""
    return lambda part: json.loads((Path(__file__).parent / "reference" / f"{part}.json").read_text())


def _one_page(path):
    import streamlit as st

    from pages.shell import frame

    frame.show(st.navigation([st.Page(path)]))


@pytest.fixture
def app(monkeypatch):
    """Runs a page: `app("tree")` on the default sample, `app("tree", analysis)`, or `app("tree", like=earlier_run)`.

    Background jobs finish before the page goes on. The tab is `at.session_state.tab`.
    """
    from streamlit.testing.v1 import AppTest

    from diabcore import executor
    from pages.shell import background, jobs
    from pages.shell.state import Tab

    monkeypatch.setattr(jobs, "PATIENCE", 300)
    monkeypatch.setattr(background, "Work", lambda _: executor.Work(pool=_InProcess, width=math.inf))

    def run(page, analysis=None, like=None):
        at = AppTest.from_function(_one_page, args=(DASHBOARD / "pages" / page / "page.py",), default_timeout=300)
        if like:
            at.session_state.tab = like.session_state.tab
        elif analysis:
            at.session_state.tab = Tab(analysis, analysis, analysis.first_usable())
        return at.run()

    return run


class _InProcess:
    """Spares each test run the start of a pool."""

    def submit(self, function, *arguments):
        from concurrent.futures import Future
        from contextvars import Context

        future = Future()
        future.set_result(Context().run(function, *arguments))
        return future


@pytest.fixture(scope="session")
def clinic_analysis():
    return cohorts.analysis_of(cohorts.clinic())


@pytest.fixture(scope="session")
def clinic_model(clinic_analysis):
    return model_file(clinic_analysis).get()


@pytest.fixture(autouse=True)
def _own_main_module(monkeypatch):
    """Streamlit leaves its script as `__main__`, which any process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
