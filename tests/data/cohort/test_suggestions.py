import numpy as np
import pandas as pd

from diabcore.data.cohort.settings import Population
from diabcore.data.cohort.suggestions import likely_outcomes, suggested_fields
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
