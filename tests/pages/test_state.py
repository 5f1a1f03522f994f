import threading
from dataclasses import replace

import pytest

from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.executor import steps
from diabcore.study.analysis import open_sample
from diabcore.study.study_file import open_study, study_json
from pages.shell.state import Tab
from tests.cohorts import OUTCOME, analysis_of, as_source, clinic

started = threading.Event()


def endless(*_):
    while True:
        for _ in steps([0]):
            started.set()


@pytest.fixture
def tab():
    sample = open_sample()
    return Tab(sample, sample, sample.first_usable())


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (Source("empty.csv", b""), "empty"),
        (as_source(clinic(100).assign(retinopathy="Yes")), "only one level"),
        (as_source(clinic(15)), "too few"),
    ],
)
def test_what_was_loaded_stays_when_the_next_file_cannot_be_used(tab, source, problem):
    before = tab.analysis
    tab.open(source)
    tab.propose(tab.draft.changed(outcomes=[OUTCOME]))
    assert problem in tab.problem
    assert tab.analysis is before


def test_a_change_that_leaves_no_cohort_is_refused(tab):
    before = tab.study
    with pytest.raises(InputError, match="No patient is left"):
        tab.change(population={"filters": [{"column": "age", "comparison": ">", "value": 200}]})
    assert tab.study == before


@pytest.mark.parametrize("study_first", [True, False])
def test_a_study_and_its_data_restore_the_analysis_in_either_order(tab, clinic_analysis, study_first):
    saved = open_study(study_json(clinic_analysis).encode())
    moves = [lambda: tab.open(clinic_analysis.source), lambda: tab.open_study(saved)]
    for move in reversed(moves) if study_first else moves:
        move()
    assert tab.analysis.key == clinic_analysis.key


def test_a_samples_study_finds_its_sample(tab):
    tuned = open_sample("retinopathy").changed(seed=3)
    tab.open_study(open_study(study_json(tuned).encode()))
    assert tab.analysis.key == tuned.key


def test_a_study_leaves_another_files_set_up_alone_and_waits_for_its_own_data(tab, clinic_analysis):
    other = analysis_of(clinic(200, seed=5)).changed(seed=9)
    other = replace(other, source=Source("other.csv", other.source.content))
    tab.propose(other)
    tab.open_study(open_study(study_json(clinic_analysis).encode()))
    assert tab.analysis.key == other.key
    tab.open(Source("unrelated.csv", b"a,b\n1,2\n3,4\n"))
    assert tab.study_waits
    tab.open(clinic_analysis.source)
    assert tab.analysis.key == clinic_analysis.key


def test_a_study_tried_on_next_years_export_still_meets_its_own_data(tab, clinic_analysis):
    tab.open(Source("next year.csv", as_source(clinic(200, seed=5)).content))
    tab.open_study(open_study(study_json(clinic_analysis).encode()))
    assert (tab.analysis.source.name, tab.study.outcomes) == ("next year.csv", clinic_analysis.study.outcomes)
    tab.open(clinic_analysis.source)
    assert tab.analysis.key == clinic_analysis.key


def test_a_samples_study_sets_the_users_file_aside_and_restores_the_outcome_and_horizon(tab, clinic_analysis):
    sample = open_sample("simulated")
    tab.propose(clinic_analysis)
    tab.open_study(open_study(study_json(sample, sample.targets[-1]).encode()))
    assert tab.target == sample.targets[-1] != sample.targets[0]
    assert tab.set_aside.key == clinic_analysis.key


def test_undo_retraces_the_changes_from_every_page(tab, clinic_analysis):
    tab.change(seed=1)  # of another file, so beyond reach
    tab.propose(clinic_analysis)
    moves = [
        lambda: tab.change(seed=2),
        lambda: tab.propose(tab.draft.changed(outcomes=[])),
        lambda: tab.change(tree=tab.study.tree.replace(max_depth=2)),
        lambda: tab.open_study(open_study(study_json(clinic_analysis).encode())),
    ]
    states = []
    for move in moves:
        states.append((tab.analysis.key, tab.draft.key, tab.problem))
        move()
        tab.change(seed=tab.draft.study.seed)  # changes nothing, so it is no step
    for state in reversed(states):
        assert tab.undo()
        assert (tab.analysis.key, tab.draft.key, tab.problem) == state
    assert tab.undo() == []


def test_an_upload_never_enters_the_store_that_tabs_share(tab):
    tab.open(as_source(clinic(100)))
    assert tab.draft.table.ready
    assert tab.draft.table.key not in open_sample().store


@pytest.mark.parametrize("event", ["newer result wanted", "other data", "tab cleared"])
def test_work_that_nobody_wants_stops(tab, clinic_analysis, event):
    started.clear()
    tab.jobs.start(stage := tab.analysis.stage(endless, 1), "Work")
    job = tab.jobs.find(stage, "Work")
    started.wait()
    tab.jobs.start(stage, "Work")  # a second click
    if event == "newer result wanted":
        assert tab.jobs.find(tab.analysis.stage(endless, 2), "Work") is None
    elif event == "other data":
        tab.propose(clinic_analysis)
    else:
        tab.erase()
    job.thread.join(30)
    assert not job.thread.is_alive()
