import pytest

from diabcore.study.comparison import comparison
from pages.shell import server, warm_up
from tests.cohorts import analysis_of, clinic


@pytest.fixture
def started(app, monkeypatch):
    """The comparison's stage, and the job that the Data page starts for it."""
    monkeypatch.setattr(server.warmed_up, "is_set", lambda: True)

    def open_data_page(analysis):
        tab = app("data", analysis).session_state.tab
        stage = comparison(tab.analysis, tab.target)
        return stage, tab.jobs.find(stage, warm_up.VALIDATING)

    return open_data_page


def with_one_model(analysis, **settings):
    return analysis.changed(comparison={"models": ["additive"], **settings})


def test_a_small_cohorts_models_are_validated_before_they_are_asked_for(started):
    stage, job = started(with_one_model(analysis_of(clinic(300))))
    job.thread.join()
    assert stage.ready


def test_long_work_waits_until_it_is_asked_for(started, monkeypatch):
    analysis = analysis_of(clinic(300))
    assert started(with_one_model(analysis, resampling={"scheme": "bootstrap"}))[1] is None
    monkeypatch.setattr(warm_up, "_FEW_CELLS", 100)
    assert started(with_one_model(analysis))[1] is None
