import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from diabcore.data.cohort import censoring
from diabcore.data.cohort.follow_up import FollowUp
from diabcore.data.cohort.horizon import at_horizon
from diabcore.errors import InputError
from tests.data.cohorts import cohort_of


@pytest.fixture
def data(reference):
    return pd.DataFrame(reference("cohort")["data"])


def leaving(n, rate, seed=0):
    rng = np.random.default_rng(seed)
    onset, leaves = rng.exponential(15, n), rng.exponential(1 / rate, n)
    return np.minimum(onset, leaves), (onset <= leaves).astype(int)


@pytest.mark.parametrize("case", ["competing", "single"])
def test_incidence_and_its_interval_equal_survfit(reference, data, case):
    status = data.status if case == "competing" else (data.status == 1).astype(int)
    for row in pd.DataFrame(reference("cohort")[case]).itertuples():
        ours = FollowUp(data.time.to_numpy(), status.to_numpy(), competing=2).at(row.time).incidence()
        assert_allclose([ours.value, ours.low, ours.high], [row.value, row.low, row.high], rtol=1e-8)


def test_censoring_weights_equal_coxph_with_ties_and_a_category(reference, data):
    rows = at_horizon(data.time, data.status, 5, competing=2, covariates=data[["x", "group"]])
    assert_allclose(rows.weight, reference("cohort")["weight"], rtol=2e-3)  # R's SD divides by n - 1


@given(st.integers(0, 10_000), st.sampled_from([1, 2, 100]))
def test_weights_without_covariates_reproduce_aalen_johansen(seed, visits_a_year):
    rng = np.random.default_rng(seed)
    time, status = np.ceil(rng.exponential(6, 120) * visits_a_year) / visits_a_year, rng.integers(0, 3, 120)
    rows = at_horizon(time, status, 4, competing=2)
    assert rows.weight.sum() == pytest.approx(120)
    assert np.average(rows.event, weights=rows.weight) == pytest.approx(
        FollowUp(time, status, competing=2).at(4).incidence().value
    )


def test_no_events_still_leaves_doubt():
    rate = FollowUp(np.full(20, 9.0), np.zeros(20, int), competing=2).at(5).incidence()
    assert (rate.value, rate.low, rate.high) == pytest.approx((0, 0, 0.1611), abs=1e-4)


def test_follow_up_that_ends_early_has_no_upper_limit():
    rate = FollowUp(np.array([1.0, 2, 3, 3]), np.array([1, 0, 0, 0]), competing=2).at(5).incidence()
    assert (rate.value, rate.high) == (0.25, 1)


@pytest.mark.parametrize("coding", ["text", "blank", "number"])
def test_unequal_follow_up_is_not_a_risk_factor(coding, monkeypatch):
    monkeypatch.setattr(censoring, "FIT_ROWS", 4000)
    rng = np.random.default_rng(1)
    late = rng.random(12_000) < 0.5
    time, status = leaving(12_000, np.where(late, 1 / 4, 1 / 30))
    noise = rng.normal(size=12_000)
    column = {"text": np.where(late, "new", None), "blank": np.where(late, np.nan, noise), "number": late * 1e6}
    covariates = pd.DataFrame({"era": column[coding], "twin": column[coding], "constant": 1, "empty": np.nan})
    rows = at_horizon(time, status, 5, covariates=covariates)
    risks = [np.average(rows.event[group], weights=rows.weight[group]) for group in (late, ~late)]
    assert_allclose(risks, 1 - np.exp(-5 / 15), atol=0.025)


def test_the_horizon_itself_counts_for_events_and_for_follow_up():
    rows = at_horizon(pd.Series([5, 5, 6, 2], index=list("abcd")), ["ill", "well", "ill", "dead"], 5, "ill", "dead")
    assert rows.to_dict("list") == {"event": [1, 0, 0, 0], "weight": [1, 1, 1, 1]}
    assert list(rows.index) == list("abcd")


@pytest.mark.parametrize("as_level", [True, False])
def test_a_group_that_nobody_was_followed_in_is_refused_by_name(as_level):
    time, status = leaving(2000, 0.02)
    recent = np.arange(2000) < 120
    status, time = np.where(recent & (time > 3), 0, status), np.where(recent, np.minimum(time, 3), time)
    site = np.where(recent, "new", "old") if as_level else np.arange(2000)
    with pytest.raises(InputError, match=f"nobody with {'“new”' if as_level else 'the lowest values'} in “site” was"):
        at_horizon(time, status, 5, covariates=pd.DataFrame({"site": site}))


@pytest.mark.parametrize(
    ("time", "status", "options", "message"),
    [
        ([1, 2], [1], {}, "a row for each patient"),
        ([1, -2], [1, 0], {}, "zero or more"),
        ([1, np.nan], [1, 0], {}, "zero or more"),
        ([1, 2], [1, None], {}, "needs a `status`"),
        (["a", "b"], [1, 0], {}, "must hold numbers"),
        ([1, 2], ["yes", "no"], {}, "No patient's `status` is 1"),
        ([1, 2], [1, 0], {"competing": 1}, "both"),
        ([1, 2], [1, 0], {"horizon": 0}, "above zero"),
        ([1, 2], [1, 0], {}, "cannot support a horizon of 5.*longest follow-up is 2"),
    ],
)
def test_bad_input_is_refused_with_its_cause(time, status, options, message):
    with pytest.raises(InputError, match=message):
        at_horizon(time, status, **{"horizon": 5, **options})


def test_the_event_rate_is_right_when_those_at_risk_leave_sooner():
    rng = np.random.default_rng(0)
    frail = rng.random(20_000) < 0.5
    onset, leaves = rng.exponential(np.where(frail, 6, 60)), rng.exponential(np.where(frail, 4, 40))
    frame = pd.DataFrame({"frail": frail, "years": np.minimum(onset, leaves), "ill": onset <= leaves}).round(4)
    outcome = {"kind": "time", "name": "Ill", "time": "years", "status": "ill", "event": ["True"], "horizons": [5]}
    assert cohort_of(frame, outcome).rate.value == pytest.approx(np.mean(onset <= 5), abs=0.008)


def staggered():
    """Recent patients are followed for 1 year to 7.6, and the others for about 7: not proportional hazards."""
    rng = np.random.default_rng(0)
    recent, frail = rng.random((2, 6000)) < 0.5
    onset = rng.exponential(np.where(frail, 12, 40))
    leaves = np.where(recent, rng.uniform(1, 7.6, 6000), rng.uniform(6.5, 7.1, 6000))
    return np.minimum(onset, leaves), onset <= leaves, pd.DataFrame({"recent": recent, "frail": frail})


def test_where_coxs_weights_do_not_add_up_each_group_gets_its_own_kaplan_meier_risk():
    time, status, covariates = staggered()
    cox = censoring.fit_censoring(time.clip(max=7), ~status & (time < 7), covariates).observed(time.clip(max=7))
    assert np.mean((status | (time >= 7)) / cox.clip(1 / 60)) > 2
    rows = at_horizon(time, status, 7, covariates=covariates)
    assert rows.weight.mean() == pytest.approx(1)
    for _, group in rows.groupby(covariates.recent):
        own = FollowUp(time[group.index], status[group.index]).at(7).incidence().value
        assert np.average(group.event, weights=group.weight) == pytest.approx(own, abs=0.01)
