import numpy as np
import pandas as pd
import pytest

from diabcore.data.cohort.settings import Population
from diabcore.data.cohort.suggestions import likely_outcomes, status_times, suggested_fields
from tests.data.cohorts import study_of

RNG = np.random.default_rng(0)


def test_dates_of_onset_are_offered_with_their_follow_up_and_a_plain_name():
    first = pd.Series(pd.date_range("2010-01-13", periods=200, freq="9D"))

    def after(days, share):
        return (first + pd.Timedelta(days=days)).where(RNG.random(200) < share)

    dates = {"Diagnosis date": after(-900, 0.8), "Retinopathy date": after(400, 0.3), "Date of death": after(900, 0.2)}
    others = {"Last seen": after(900, 1), "Clinic": RNG.choice(["Hull", "York"], 200)}
    described = study_of(pd.DataFrame({"First visit": first, **dates, **others})).described.get()
    offers = [suggested_fields(described, column, Population()) for column in likely_outcomes(described)]
    assert [(each["name"], each["kind"], each["onset"], each["death"]) for each in offers] == [
        ("Retinopathy", "dates", "Retinopathy date", "Date of death"),
        ("Death", "dates", "Date of death", None),
    ]


def test_each_status_takes_the_time_that_is_named_after_it():
    names = ["sleep_time", "sleep_apnoea", "protime", "ascites", "rtime", "recur", "dtime", "death"]
    columns = {name: RNG.integers(0, 4000 if "time" in name else 2, 200) for name in names}
    described = study_of(pd.DataFrame(columns)).described.get()
    times = {name: suggested_fields(described, name, Population()).get("time") for name in likely_outcomes(described)}
    assert times == {"death": "dtime", "recur": "rtime", "ascites": None, "sleep_apnoea": None}


@pytest.mark.parametrize("heading", ["Time to {}", "{} time (years)", "{}_days", "Follow-up for {}", "months_to_{}"])
def test_a_time_after_its_status_is_not_given_to_the_next_status(heading):
    columns = {}
    for name in ("nephropathy", "stroke"):
        columns |= {name: RNG.integers(0, 2, 200), heading.format(name): RNG.uniform(1, 12, 200)}
    described = study_of(pd.DataFrame(columns | {"ulcer": RNG.integers(0, 2, 200)})).described.get()
    times = {name: suggested_fields(described, name, Population()).get("time") for name in likely_outcomes(described)}
    assert times == {"nephropathy": heading.format("nephropathy"), "stroke": heading.format("stroke"), "ulcer": None}


def test_the_years_for_which_a_condition_has_lasted_are_not_its_follow_up():
    has_it = RNG.integers(0, 2, 200)
    frame = pd.DataFrame({"Neuropathy years": has_it * RNG.uniform(1, 12, 200), "Neuropathy": has_it})
    assert suggested_fields(study_of(frame).described.get(), "Neuropathy", Population())["kind"] == "column"


def test_a_grade_and_its_years_are_not_a_later_event():
    frame = pd.DataFrame({"Education": RNG.integers(0, 4, 200), "Education years": RNG.integers(6, 20, 200)})
    assert status_times(study_of(frame).described.get()) == {}
