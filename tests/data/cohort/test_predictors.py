import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diabcore.data.cohort.leakage import gives_away
from diabcore.data.simulation import simulated_clinic
from tests.data.cohorts import ILL, clinic, cohort_of, study_of

RNG = np.random.default_rng(3)
FRAME = clinic()
SICK, COIN = (FRAME.ill == "Yes").to_numpy(), RNG.random(400) < 0.4
NOISE = np.random.default_rng(4).normal(5, 1, 400).round(1)
SUSPECTS = {
    "copy": (np.where(SICK, "case", "control"), "Gives away “Ill”"),
    "part": (np.where(SICK & COIN, "Yes", "No"), "every patient with “Yes” has it"),
    "ratio": (np.where(SICK & COIN, RNG.uniform(31, 300, 400), RNG.integers(20, 31, 400)), "above 30 has it"),
    "score": (SICK + RNG.normal(0, 0.3, 400), "Gives away “Ill”"),
    "age_when": (np.where(SICK, RNG.integers(40, 80, 400), np.nan), "recorded only for patients who have it"),
    "untested": (np.where(SICK, np.nan, NOISE), "recorded only for patients who are free of it"),
    "lost": (np.where(SICK & COIN, np.nan, NOISE), "blank only for patients who have it"),
    "nearly_untested": (np.where(SICK ^ (np.arange(400) % 40 == 0), np.nan, NOISE), "blank for nearly all"),
    "Complete?": (np.resize(["Complete", "Incomplete", "Unverified"], 400), "form was filled in"),
    "labs_complete": (np.resize([2, 2, 0], 400), "form was filled in"),
    "followup_years": (RNG.random(400), "suggests follow-up"),
    "record_no": (RNG.permutation(400) * 7, "identifier"),
    "serial": (RNG.permutation(400) + 1000, "identifier"),
    "sparse": (np.where(COIN, np.nan, RNG.random(400)), "missing, above 30%"),
}


@pytest.mark.parametrize("name", SUSPECTS)
def test_a_suspect_column_is_left_out_with_its_reason_and_can_be_put_back(name):
    values, reason = SUSPECTS[name]
    frame = FRAME.assign(**{name: values})
    cohort = cohort_of(frame, ILL)
    assert list(cohort.X) == ["marker", "ward"]
    assert reason in cohort.left_out[name]
    assert name in cohort_of(frame, ILL, predictors={"include": [name]}).X


def test_a_plain_outcome_beside_a_follow_up_time_is_pointed_out():
    assert "by time and status" in cohort_of(FRAME.assign(fu_years=RNG.random(400)), ILL).notes[-1]


TIMED = {"kind": "time", "name": "Ill", "time": "years", "status": "ill", "event": ["1"], "horizons": [2, 5]}


def followed(leaves):
    rng = np.random.default_rng(0)
    onset = rng.exponential(10, len(leaves))
    columns = {"years": np.minimum(onset, leaves), "ill": 1 * (onset <= leaves), "marker": rng.normal(size=len(leaves))}
    return pd.DataFrame(columns)


def test_another_event_and_its_time_are_no_predictors():
    leaves = np.random.default_rng(1).uniform(3, 12, 600)
    other = {"rtime": np.resize(NOISE, 600), "recur": np.resize(COIN * 1, 600)}
    cohort = cohort_of(followed(leaves).assign(span=(leaves * 365).round(), **other), TIMED)
    assert list(cohort.X) == ["marker"]


def test_the_year_of_entry_does_not_cost_the_horizon():
    rng = np.random.default_rng(1)
    year = rng.integers(2010, 2020, 900)
    analysis = study_of(followed(np.minimum(2020.5 - year, rng.exponential(15, 900))).assign(entered=year), TIMED)
    assert "was followed for 5 years" in analysis.cohort(analysis.targets[1]).get().left_out["entered"]


@pytest.mark.parametrize(("late", "include", "is_dropped"), [(100, [], True), (100, ["site"], False), (400, [], False)])
def test_a_small_centre_that_came_late_costs_its_column_and_a_large_one_the_horizon(late, include, is_dropped):
    is_late = np.arange(1000) < late
    frame = followed(np.where(is_late, 3, 8)).assign(site=np.where(is_late, "new", "old"))
    analysis = study_of(frame, TIMED, predictors={"include": include})
    short, long = analysis.targets
    assert ("site" in analysis.cohort(short).get().left_out) == is_dropped
    if is_dropped:
        assert analysis.cohort(long).get().rate.value == pytest.approx(1 - np.exp(-5 / 10), abs=0.03)
    else:
        assert "nobody with “new” in “Site”" in str(analysis.refusal(long))


def test_another_outcomes_column_stays_out_even_if_asked_for():
    other = {**ILL, "name": "Other", "column": "other"}
    cohort = cohort_of(FRAME.assign(other=COIN * 1), ILL, other, predictors={"include": ["other", "ill"]})
    assert cohort.left_out == {"ill": "Defines “Ill”", "other": "Defines “Other”"}


def test_what_happened_during_follow_up_does_not_predict():
    frame = simulated_clinic().frame
    end = frame.retinopathy_date.fillna(frame.last_contact)
    frame = frame.assign(span=(end - frame.first_visit).dt.days, gone=frame.death_date.notna() * 1)
    dates = {"first_visit": "first_visit", "onset": "retinopathy_date", "last_contact": "last_contact"}
    cohort = cohort_of(frame, {"kind": "dates", "name": "Eye", "competing": "death_date", **dates})
    assert list(cohort.X) == ["sex", "age", "duration", "bmi", "hba1c", "hypertension", "smoking"]
    assert "follow-up time" in cohort.left_out["span"]
    assert "Goes with “Neuropathy date”" in cohort.left_out["neuropathy"]


@given(st.integers(0, 10_000), st.sampled_from([60, 300, 3000]), st.sampled_from([0.0, -2.0]))
def test_a_strong_honest_risk_factor_is_not_taken_for_a_leak(seed, n, intercept):
    rng = np.random.default_rng(seed)
    marker = rng.normal(size=n)
    event = rng.logistic(size=n) < intercept + 1.5 * marker
    assert gives_away(pd.Series(marker), event) is None
    assert gives_away(pd.Series(np.where(marker > 0, "high", "low"), dtype="category"), event) is None


@pytest.mark.parametrize(("raised", "heading"), [(1.7, "probe"), (1.0, "Albumin im Urin")])
def test_a_near_miss_is_pointed_out_until_the_user_settles_it(raised, heading):
    values = np.exp(raised * SICK + np.random.default_rng(5).normal(size=400)).round(2)
    frame, kidney = (
        FRAME.assign(**{heading: values}).rename(columns={"ill": "Nephropathie"}),
        {"column": "Nephropathie"},
    )
    cohort = cohort_of(frame, ILL | kidney)
    assert heading in cohort.X
    assert [note for note in cohort.notes if "nearly gives away" in note and heading.lower() in note.lower()]
    for choice in ("include", "exclude"):
        assert not cohort_of(frame, ILL | kidney, predictors={choice: [heading]}).notes


def test_blanks_that_mostly_follow_the_outcome_are_pointed_out():
    blank = np.random.default_rng(0).random(400) < np.where(SICK, 0.6, 0.05)
    assert "whether it is blank" in cohort_of(FRAME.assign(probe=np.where(blank, np.nan, NOISE)), ILL).notes[0]
