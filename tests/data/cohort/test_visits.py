import numpy as np
import pandas as pd
import pytest

from diabcore.data.cohort.patients import about_rows
from diabcore.data.cohort.settings import Unanswered
from diabcore.data.cohort.suggestions import suggested_fields
from diabcore.errors import InputError
from tests.data.cohort.test_outcomes import fates
from tests.data.cohorts import ILL, clinic, cohort_of, study_of


def visits(seed=0, patients=70):
    """Three visits each, the earliest on top. The dose rises by 1 at each."""
    rng = np.random.default_rng(seed)
    once = {
        "Akte": rng.choice(90_000, patients, replace=False) + 10_000,
        "age": rng.integers(35, 80, patients),
        "sex": rng.choice(["F", "M"], patients),
        "dose": rng.normal(20, 4, patients).round(2),
        "seen": pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 900, patients), "D"),
        "ill": rng.choice(["Yes", "No"], patients),
    }
    frame = pd.DataFrame(once).loc[np.arange(patients).repeat(3)].reset_index(drop=True)
    step = np.tile([0, 1, 2], patients)
    return frame.assign(
        age=frame.age + step, dose=frame.dose + step, seen=frame.seen + pd.to_timedelta(365 * step, "D")
    )


def said_of(frame):
    return " ".join(about_rows(study_of(frame).described.get()))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "disguise",
    [
        lambda frame: frame,
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.assign(Akte=pd.factorize(frame.Akte)[0] + 1),
        lambda frame: frame.assign(Akte="K-" + frame.Akte.astype(str)),
        lambda frame: frame.rename(columns={"age": "나이", "sex": "성별"}),
        lambda frame: frame.assign(Akte=frame.Akte.mask(frame.Akte.duplicated())),
    ],
)
def test_an_identifier_is_recognised_by_its_values(seed, disguise):
    with pytest.raises(Unanswered, match="“Akte” shows 70 patients"):
        cohort_of(disguise(visits(seed)), ILL)


def test_a_few_patients_seen_twice_are_noticed():
    frame = visits(patients=300)
    assert "“Akte” shows 12 patients" in said_of(pd.concat([frame[::3], frame[1:36:3]]))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("age", ["age", "나이"])
def test_measurements_and_clinics_are_not_taken_for_identifiers(seed, age):
    rng = np.random.default_rng(seed)
    years, pressure, clinic = rng.integers(35, 80, 600), rng.integers(100, 190, 600), rng.integers(100, 125, 600)
    columns = {age: years, "born": 2020 - years, "druck": pressure, "high": (pressure > 140) * 1, "unit": clinic}
    assert not said_of(pd.DataFrame(columns).assign(region=clinic % 3, lab=rng.integers(50, 900, 600)))


def test_the_groups_of_a_file_that_is_sorted_by_age_are_not_taken_for_patients():
    rng = np.random.default_rng(0)
    chapter = rng.choice(list("abcdefghijklmnop"), 3000, p=(odds := 0.7 ** np.arange(16)) / odds.sum())
    assert not said_of(pd.DataFrame({"age": np.sort(rng.integers(50, 95, 3000)), "chapter": chapter}))


def test_a_repeating_number_does_not_predict_even_if_the_rows_are_different_patients():
    assert "identifier" in cohort_of(visits(), ILL, population={"rows_are_patients": True}).left_out["Akte"]


def first_doses(frame, **population):
    return sorted(cohort_of(frame, ILL, population={"patient": "Akte", **population}).X.dose)


def test_the_first_visit_is_the_earliest_when_the_newest_is_on_top():
    frame = visits().assign(sampled=lambda frame: frame.seen - pd.Timedelta(days=7))
    assert first_doses(frame[::-1]) == pytest.approx(sorted(frame.dose[::3]))
    assert first_doses(frame[::-1], in_file_order=True) == pytest.approx(sorted(frame.dose[::3]))


def test_dates_that_disagree_on_the_order_are_asked_about():
    frame = visits().assign(typed=lambda frame: frame.seen[::-1].to_numpy())
    with pytest.raises(Unanswered, match="“Seen” or “Typed”"):
        first_doses(frame)
    assert first_doses(frame, visit_order="seen") == pytest.approx(sorted(frame.dose[::3]))


def test_with_no_date_the_files_order_is_not_assumed():
    frame = visits().drop(columns="seen")
    with pytest.raises(Unanswered, match="No date shows"):
        first_doses(frame)
    assert first_doses(frame, in_file_order=True) == pytest.approx(sorted(frame.dose[::3]))


def test_a_number_orders_the_visits_unasked_only_if_it_counts_them_and_says_so():
    frame, step = visits().drop(columns="seen"), np.tile([1, 2, 3], 70)
    assert first_doses(frame.assign(visit=step)[::-1]) == pytest.approx(sorted(frame.dose[::3]))
    with pytest.raises(Unanswered, match="orders them: “Nr”"):
        first_doses(frame.assign(nr=4 - step))
    with pytest.raises(Unanswered, match="No date shows"):
        first_doses(frame.assign(visit_cost=np.random.default_rng(0).integers(20, 900, 210)))


def test_a_date_under_which_patients_grow_younger_is_asked_about():
    with pytest.raises(Unanswered, match="came first"):
        first_doses(visits().assign(seen=lambda frame: frame.seen[::-1].to_numpy()))


def test_an_identifier_written_once_for_each_patient_keeps_the_later_visits():
    text = "id,n,ill\na,1,No\n,2,Yes\nb,1,No\n,2,No\n,3,No\n"
    assert fates(text, {**ILL, "design": "follow-up"}, population={"patient": "id", "visit_order": "n"}) == [1, 0]


SAMPLES = {"a": "-++", "b": "-+-", "c": "--+", "d": "+-+", "e": "+--", "f": "-+-+", "g": "-+?"}
URINE = "id,seen,ratio\n" + "".join(
    f"{patient},{2010 + year}-01-01,{ {'+': 45.5, '-': 12.5, '?': ''}[sign] }\n"
    for patient, signs in SAMPLES.items()
    for year, sign in reversed(list(enumerate(signs)))
)
RAISED = {"column": "ratio", "comparison": ">", "value": 30}
TWICE = {"kind": "rule", "name": "Kidney", "design": "follow-up", "conditions": [RAISED], "confirmed": True}
BY_DATE = {"patient": "id", "visit_order": "seen"}


def test_a_confirmed_rule_needs_two_visits_and_leaves_a_last_lone_finding_unknown():
    lone, before = "Found once, with no later visit to confirm it", "Already present at the first visit"
    assert fates(URINE, TWICE, population=BY_DATE) == [1, 0, lone, before, 0, 1, lone]


def test_a_confirmed_onset_is_the_first_of_the_two_visits():
    dated = {"kind": "dates", "name": "Kidney", "first_visit": "seen", "last_contact": "seen", "recorded": RAISED}
    found = fates(URINE, {**dated, "confirmed": True}, population=BY_DATE)
    assert found == [(1, 1), (0, 2), (0, 1), "Already present at the first visit", (0, 2), (1, 1), (0, 0)]


def test_a_visit_entered_twice_confirms_nothing():
    text = "id,seen,ratio\na,2010-01-01,9\na,2011-01-01,50\na,2011-01-01,50\na,2012-01-01,9\n"
    assert fates(text, TWICE, population=BY_DATE) == [0]


def test_confirmation_is_refused_without_visits():
    with pytest.raises(InputError, match="each patient has one row"):
        fates("x,ratio\n1,50\n2,9\n", TWICE)


def _twice(first, second):
    patients = clinic(200).assign(age=np.arange(200) * 7 % 45 + 35, sex=["F", "M"] * 100)
    return patients, pd.concat(
        [patients.assign(id=second, seen="2016-03-20", marker=9.0), patients.assign(id=first, seen="2015-03-20")]
    )


@pytest.mark.parametrize(("first", "second"), [("ab{}", "AB{}"), ("{:05}", "{}")])
def test_an_identifier_in_two_spellings_is_one_patient(first, second):
    patients, rows = _twice(*([spelling.format(n) for n in range(1, 201)] for spelling in (first, second)))
    with pytest.raises(InputError, match="200 patients on more than one row"):
        cohort_of(rows, ILL)
    cohort = cohort_of(rows, ILL, population={"patient": "id"}, reading={"columns": {"marker": {"keep_codes": True}}})
    assert cohort.X.marker.tolist() == patients.marker.tolist()


def test_a_number_that_each_centre_counts_from_one_is_refused_as_the_identifier():
    numbers = np.arange(200) % 67
    with pytest.raises(InputError, match="does not tell patients apart"):
        cohort_of(_twice(numbers, numbers)[1], ILL, population={"patient": "id", "visit_order": "seen"})


def test_a_visit_with_an_unknown_outcome_does_not_make_the_others_prevalent():
    patients, rows = _twice(range(200), range(200))
    rows = rows.assign(marker=np.tile(patients.marker, 2), ill=rows.ill.mask(np.arange(400) > 360, "Unknown"))
    analysis = study_of(rows, {**ILL, "design": "follow-up"}, population={"patient": "id"})
    assert analysis.cohort(analysis.targets[0]).get().y.tolist() == (patients.ill == "Yes").tolist()
    assert suggested_fields(analysis.described.get(), "ill", analysis.patients.get().population)["kind"] == "column"
