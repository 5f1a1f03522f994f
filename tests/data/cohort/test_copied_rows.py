import numpy as np
import pandas as pd
import pytest

from diabcore.study.comparison import Entry, validation
from diabcore.views.reading import describe
from tests.data.cohorts import ILL, clinic, cohort_of, study_of


def symptoms(seed, rows, signs, together=0.0):
    rng = np.random.default_rng(seed)
    strength = together * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, signs))
    frame = pd.DataFrame(np.where(strength > 0, "Yes", "No")).add_prefix("sign ")
    return frame.assign(age=rng.integers(30, 70, rows), ill=rng.choice(["Yes", "No"], rows))


def test_copies_under_new_numbers_are_counted_and_grouped():
    frame = symptoms(0, 120, 12)
    frame = pd.concat([frame, frame.head(45)]).assign(number=np.arange(165) + 1)
    groups = cohort_of(frame, ILL).groups
    assert (groups[120:] == groups[:45]).all()
    assert len(set(groups)) == 120
    assert "- The file has 45 duplicates" in describe(study_of(frame).source)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("rows", "signs", "together"), [(500, 2, 0), (3000, 8, 0), (500, 14, 2), (3000, 25, 3)])
def test_patients_who_agree_by_chance_are_not_copies(seed, rows, signs, together):
    frame = symptoms(seed, rows, signs, together)
    assert cohort_of(frame.assign(born=2020 - frame.age), ILL).groups is None


def test_copies_do_not_turn_noise_into_a_model():
    frame = symptoms(1, 150, 12)
    analysis = study_of(pd.concat([frame] * 3), ILL, comparison={"resampling": {"folds": 3}})
    assert validation(analysis, analysis.targets[0], Entry("forest")).get().auc.value < 0.62


def test_columns_that_follow_from_two_others_are_no_evidence_of_copies():
    rng = np.random.default_rng(0)
    a, b = rng.integers(1, 200, 1500) / 10, rng.integers(1, 200, 1500) / 2
    frame = pd.DataFrame({"a": a, "a_si": a * 8.84, "b": b, "b_si": b * 1.1, "ratio": (a / b).round(3)})
    assert "duplicate" not in describe(study_of(frame).source)


def test_copies_can_be_counted_once():
    patients = clinic().assign(age=np.arange(400) * 7 % 45 + 35)
    rows = pd.concat([patients, patients[:90]]).assign(line=range(490))
    cohort = cohort_of(rows, ILL, population={"without_copies": True})
    assert cohort.rows.tolist() == list(range(400)) and cohort.groups is None
    assert cohort.events == (patients.ill == "Yes").sum()
