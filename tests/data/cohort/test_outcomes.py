import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from diabcore.data.cohort.outcomes import history
from diabcore.data.simulation import simulated_clinic
from diabcore.errors import InputError
from tests.data.cohorts import ILL, clinic, cohort_of, exclusions, named_outcome, study_of

DATES = {"kind": "dates", "name": "Eye", "first_visit": "start", "onset": "onset", "last_contact": "end"}
VISITS = {"patient": "id", "visit_order": "seen"}


def fates(frame, outcome, **settings):
    """For each patient: why they were excluded, or else their status and time."""
    analysis = study_of(frame, outcome, **settings)
    past = history(analysis.patients.get(), analysis.study.outcomes[0])
    return [
        next((reason for reason, rows in past.excluded.items() if rows[row]), None)
        or (status if past.time is None else (status, round(past.time[row], 2)))
        for row, status in enumerate(past.status)
    ]


@pytest.mark.parametrize(
    ("combine", "expected"),
    [("any", [1, 1, 1, 1, 0, None, 1, None, None]), ("all", [1, 0, None, 0, 0, 0, None, 0, None])],
)
def test_a_rule_is_unknown_only_where_a_blank_could_change_it(combine, expected):
    frame = pd.DataFrame(itertools.product(["Yes", "No", None], [31, 30, None]), columns=["eye", "ratio"])
    conditions = [{"column": "eye", "levels": ["Yes"]}, {"column": "ratio", "comparison": ">", "value": 30}]
    rule = {"kind": "rule", "name": "Micro", "combine": combine, "conditions": conditions}
    assert fates(frame.assign(x=1), rule) == ["Outcome unknown" if e is None else e for e in expected]


def test_dates_give_each_patient_a_status_and_a_time_or_a_reason():
    text = """start,onset,end,death,eye
2010-01-01,2012-01-01,2018-01-01,,Yes
2010-01-01,,2015-01-01,,No
2010-01-01,,2013-01-01,2013-01-01,No
2010-01-01,2011-01-01,2013-01-01,2013-01-01,Yes
2010-01-01,2010-01-01,2018-01-01,,Yes
2010-01-01,,2018-01-01,,Yes
,2012-01-01,2018-01-01,,Yes
2010-01-01,,2009-01-01,,No
2010-01-01,,,,No
"""
    outcome = {**DATES, "competing": "death", "recorded": {"column": "eye", "levels": ["Yes"]}}
    assert fates(text, outcome) == [
        (1, 2),
        (0, 5),
        (2, 3),
        (1, 1),
        "Already present at the first visit",
        "Onset has no date",
        "No date of first visit",
        "Dates out of order",
        "No date of last contact",
    ]


def test_a_time_is_converted_to_years_and_a_non_event_is_censored():
    outcome = {"kind": "time", "name": "Eye", "time": "t", "time_unit": "months", "status": "s", "non_event": ["3"]}
    assert fates("t,s\n18,1\n24,2\n6,3\n0,1\n,1\n-1,0\n12,\n", {**outcome, "event": ["1"], "competing": ["2"]}) == [
        (1, 1.5),
        (2, 2),
        (0, 0.5),
        "Already present at the first visit",
        "Onset has no date",
        "Follow-up time is blank or negative",
        "Outcome unknown",
    ]


VISIT_ROWS = """id,seen,marker,ill
a,2012-01-01,9,Yes
b,2010-01-01,2,Yes
a,2010-01-01,,No
c,2010-01-01,3,No
a,2014-01-01,9,No
c,2013-01-01,9,No
b,2011-01-01,9,Yes
d,2010-01-01,4,No
c,2016-01-01,9,
"""


def test_predictors_come_from_the_first_visit_even_where_it_is_blank():
    patients = study_of(VISIT_ROWS, ILL, population=VISITS).patients.get()
    assert_allclose(patients.frame.marker, [np.nan, 2, 3, 4])
    assert exclusions(patients.flow) == {"Later visits of the same patients": 5}


def test_an_outcome_that_appears_at_a_later_visit_was_not_already_there():
    with pytest.raises(InputError, match="appears only after the first visit in 1 patient"):
        fates(VISIT_ROWS, ILL, population=VISITS)


def test_a_death_long_after_the_last_contact_does_not_count_as_follow_up():
    text = "start,onset,end,death\n2010-01-01,,2011-01-01,2011-07-02\n2010-01-01,,2011-01-01,2019-01-01\n"
    assert fates(text, {**DATES, "competing": "death"}) == [(2, 1.5), (0, 1)]


def test_only_those_free_of_it_and_seen_again_can_develop_an_outcome():
    assert fates(VISIT_ROWS, {**ILL, "design": "follow-up"}, population=VISITS) == [
        1,
        "Already present at the first visit",
        0,
        "No later visit",
    ]


def test_a_code_that_no_first_visit_has_is_still_the_event():
    outcome = {**ILL, "event": ["2"], "design": "follow-up"}
    assert fates("id,seen,ill\na,1,1\na,2,2\nb,1,1\nb,2,1\n", outcome, population=VISITS) == [1, 0]


def test_the_onset_can_be_the_first_visit_that_records_it():
    outcome = {**DATES, "first_visit": "seen", "last_contact": "seen", "onset": None}
    outcome["recorded"] = {"column": "ill", "levels": ["Yes"]}
    expected = [(1, 2), "Already present at the first visit", (0, 3), (0, 0)]
    assert fates(VISIT_ROWS, outcome, population=VISITS) == expected


def test_a_filter_tests_the_first_visit_and_keeps_each_patients_later_ones():
    population = {**VISITS, "filters": [{"column": "marker", "comparison": "<=", "value": 3}]}
    assert fates(VISIT_ROWS, ILL, population=population) == [1, 0]
    flow = exclusions(study_of(VISIT_ROWS, ILL, population=population).patients.get().flow)
    assert flow["Marker is not recorded"] == flow["Outside the filter “Marker ≤ 3”"] == 1


def test_repeated_patients_are_refused_until_the_user_says_what_the_rows_are():
    frame = clinic().assign(PatientID=np.arange(400) // 2, ill=clinic(200).ill.repeat(2).to_numpy())
    with pytest.raises(InputError, match="“PatientID” shows 200 patients on more than one row"):
        cohort_of(frame, ILL)
    assert len(cohort_of(frame, ILL, population={"patient": "PatientID", "in_file_order": True}).y) == 200
    assert list(cohort_of(frame, ILL, population={"rows_are_patients": True}).X) == ["marker", "ward"]


def test_copied_rows_are_named_even_without_an_identifier():
    frame = clinic().assign(**dict(zip("abc", np.random.default_rng(1).random((3, 400)), strict=True)))
    assert "3 duplicates" in cohort_of(pd.concat([frame, frame.head(3)]), ILL).notes[0]


@pytest.mark.parametrize(
    ("cells", "event", "expected"),
    [
        (["0", "1", "1"], None, [0, 1, 1]),
        (["0", "1", "1"], ["0"], [1, 0, 0]),
        (["Yes", "no", "Y "], None, [1, 0, 1]),
        (["1", "2", "2"], ["2"], [0, 1, 1]),
        (["none", "mild", "severe"], ["mild", "Severe"], [0, 1, 1]),
    ],
)
def test_a_column_outcome_takes_the_evident_or_the_named_event(cells, event, expected):
    frame = pd.DataFrame({"x": [1, 2, 3], "ill": cells})
    assert fates(frame, named_outcome(study_of(frame).described.get(), "ill", event or ())) == expected


@pytest.mark.parametrize(
    ("column", "event", "message"),
    [
        ("coded", None, "not evident which level of “Coded” is the event: “1” or “2”"),
        ("ward", ["east"], "no level “east”"),
        ("marker", None, "not a yes/no column"),
        ("same", None, "only one level"),
        ("absent", None, "no column “absent”"),
    ],
)
def test_an_event_is_never_guessed(column, event, message):
    described = study_of(clinic().assign(coded=[1, 2] * 200, same="a")).described.get()
    with pytest.raises(InputError, match=message):
        named_outcome(described, column, event or ())


@pytest.mark.parametrize(
    ("ill", "settings", "message"),
    [
        (["No"] * 400, {}, "only one level: 0 events"),
        (["Yes", None] * 200, {}, "A blank is read as unknown"),
        (["Yes"] * 9 + ["No"] * 391, {}, "9 events and 391 non-events. At least 10"),
        ([1, 2] * 200, {}, "no level “Yes”"),
        (["a", "b"] * 200, {}, "no level “Yes”"),
        (
            ["Yes", "No"] * 200,
            {"predictors": {"exclude": ["marker", "ward"]}},
            "No column is left.* Not chosen: 2 columns",
        ),
        (["Yes", "No"] * 200, {"population": {"patient": "gone"}}, "“gone”, which is not in the file"),
    ],
)
def test_a_cohort_that_cannot_be_analysed_says_why(ill, settings, message):
    with pytest.raises(InputError, match=message):
        cohort_of(clinic().assign(ill=ill), ILL, **settings)


EYE = {
    **DATES,
    "first_visit": "first_visit",
    "onset": "retinopathy_date",
    "last_contact": "last_contact",
    "competing": "death_date",
    "horizons": [7, 40],
}


def test_weighted_risks_recover_the_simulated_truth_in_each_group():
    truth = simulated_clinic(20_000)
    cohort = cohort_of(truth.frame, EYE)
    risk = truth.true_risk("retinopathy", 7)[cohort.frame.patient_id.str[4:].astype(int) - 1]
    assert cohort.rate.low < risk.mean() * 0.97 < cohort.rate.high  # 3% of onsets have no date
    for group in (cohort.X.age < 55, cohort.X.duration > 15, cohort.X.smoking == "Current"):
        ours = np.average(cohort.y[group], weights=cohort.weight[group])
        assert ours == pytest.approx(risk[group].mean(), rel=0.15)


def test_a_horizon_beyond_follow_up_does_not_sink_the_others():
    analysis = study_of(simulated_clinic().frame, EYE)
    near, far = (analysis.refusal(target) for target in analysis.targets)
    assert near is None
    assert "cannot support a horizon of 40 years" in far


def test_the_papers_rule_keeps_only_those_followed_beyond_the_horizon():
    frame = simulated_clinic().frame
    cohort = cohort_of(frame, {**EYE, "exclude_short_follow_up": True})
    seventh = frame.first_visit + pd.DateOffset(years=7)
    kept = (frame.last_contact > seventh) & ~(frame.retinopathy_date <= frame.first_visit)
    assert (len(cohort.y), cohort.events) == (kept.sum(), (kept & (frame.retinopathy_date <= seventh)).sum())
    assert (cohort.weight == 1).all()


def test_complete_rows_only_is_counted_in_the_flow():
    frame = clinic()
    frame.loc[:29, "marker"] = np.nan
    cohort = cohort_of(frame, ILL, imputation={"method": "complete"})
    assert exclusions(cohort.flow) == {"A predictor is missing": 30}
    assert len(cohort.X) == 370
