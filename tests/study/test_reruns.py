"""A saved study on another export, and one that version 1 saved."""

import json
from pathlib import Path

import numpy as np
import pytest

from diabcore.clinic.model_file import open_model
from diabcore.data.cohort.settings import Unanswered
from diabcore.study import trees
from diabcore.study.study_file import open_study, reopen, study_json
from tests.data.cohorts import ILL, clinic, study_of

FRAME = clinic()


def rerun(frame):
    return reopen(open_study(study_json(study_of(FRAME, ILL)).encode()), study_of(frame).source)


def test_a_new_level_of_the_outcome_stops_a_rerun_and_is_named():
    with pytest.raises(Unanswered, match="also holds “Pending”"):
        rerun(FRAME.assign(ill=FRAME.ill.mask(FRAME.index < 2, "Pending"))).first_usable()


def test_a_new_question_on_a_predictor_is_named():
    analysis = rerun(FRAME.assign(marker=FRAME.marker.mask(FRAME.index < 30, 999)))
    assert [question.column for question in analysis.questions] == ["marker"]
    assert analysis.changes[0].startswith("“marker” has a new question")


def from_version_1(frame, study, levels):
    outlines = {
        name: {"kind": "category" if name in levels else "number", "levels": levels.get(name, [])} for name in frame
    }
    file = {"format": "diabcore-study", "version": 1, "data_digest": "", "columns": outlines, "study": study}
    return reopen(open_study(json.dumps(file).encode()), study_of(frame).source)


def test_version_1_keeps_its_non_events_but_not_those_that_are_unknown():
    frame = FRAME.assign(ill=["Yes", "No", "Mild", "Unknown", "Pending"] * 80)
    analysis = from_version_1(frame, {"outcomes": [ILL]}, {"ill": ["Yes", "No", "Mild", "Unknown"]})
    assert analysis.cohort(analysis.targets[0]).get().rate.value == 0.25
    assert "“ill” holds “Pending”, which “Ill” counts as no event." in analysis.changes


@pytest.mark.parametrize("spelling", ["{}", "{}.0"])
def test_version_1_settings_that_hold_names_come_to_hold_codes(spelling):
    rng = np.random.default_rng(0)
    frame = FRAME.assign(ill=rng.integers(1, 3, 400), ward=rng.integers(0, 3, 400))
    names = {"ill": {"1": "0", "2": "1"}, "ward": {"2": "East", "0": "West"}}
    study = {
        "reading": {"columns": {column: {"names": each} for column, each in names.items()}},
        "outcomes": [{**ILL, "event": ["1"]}],
        "tree_edits": {"Ill": [{"action": "split", "node": 1, "column": "ward", "levels": ["West", "1"]}]},
    }
    written = frame.assign(ill=frame.ill.map(spelling.format), ward=frame.ward.map(spelling.format))
    analysis = from_version_1(written, study, {"ill": ["0", "1"], "ward": ["East", "West", "1"]})
    target = analysis.targets[0]
    cohort = analysis.cohort(target).get()
    assert cohort.events == (frame.ill == 2).sum()
    assert list(cohort.X.ward.cat.categories) == ["East", "West", "1"]
    assert trees.fitted_tree(analysis, target).get().tree_.edited


def test_a_version_1_model_finds_its_outcome_by_code():
    file = json.loads((Path(__file__).parent / "released" / "model-1.json").read_bytes())
    file["codings"]["eye"] = {"names": {"2": "Damaged"}}
    file["targets"][0]["outcome"] = {"kind": "column", "name": "Eye", "column": "eye", "event": ["Damaged"]}
    outcome = open_model(json.dumps(file).encode()).models[0].outcome
    assert (outcome.event, outcome.others_are_non_events) == (("2",), True)
