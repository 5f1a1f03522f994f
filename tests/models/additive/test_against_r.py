"""With curves, shrinkage and selection off, the model is plain regression."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import diabcore as dc
from diabcore.models.additive import likelihood

PLAIN = {"curves": False, "shrink": False, "select": False}


@pytest.fixture
def case(reference):
    answer = reference("additive")
    data = pd.DataFrame(answer["data"])
    return data[["age", "hba1c", "site"]], data, answer


def test_a_yes_or_no_fit_and_its_intervals_equal_glm(case):
    X, data, answer = case
    model = dc.AdditiveModel(**PLAIN).fit(X, data.status == 1)
    assert_allclose(model.predict_interval(X.head(6)), answer["logistic"], atol=1e-5)


def test_a_timed_fit_and_its_intervals_equal_coxph_and_survfit(case):
    X, data, answer = case
    model = dc.AdditiveModel(**PLAIN).fit(X, dc.FollowUp(data.time, data.status))
    assert_allclose(model.predict_interval(X.head(6), 5), answer["cox"], atol=1e-5)


def test_with_a_competing_event_risks_equal_crr(case, monkeypatch):
    monkeypatch.setattr(likelihood, "_PATIENTS_AT_ONCE", 37)
    X, data, answer = case
    model = dc.AdditiveModel(**PLAIN).fit(X, dc.FollowUp(data.time, data.status, competing=2))
    assert_allclose(model.risk(X.head(6), 5), answer["fine_gray"], atol=1e-6)


def test_a_weighted_timed_fit_has_coxphs_robust_error(case):
    X, data, answer = case
    model = dc.AdditiveModel(**PLAIN).fit(X, dc.FollowUp(data.time, data.status), data.weight)
    assert_allclose(np.ravel(model.equation_at([5]).effect("hba1c", [8], 7)), answer["weighted"], rtol=1e-4)


def test_a_weighted_yes_or_no_fit_has_statsmodels_coefficients_and_the_stepwise_models_sandwich(case):
    X, data, _ = case
    X, y = X[["age", "hba1c"]], data.status == 1
    theirs = sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), var_weights=data.weight).fit()
    ours = dc.AdditiveModel(**PLAIN).fit(X, y, data.weight * 40).equation_
    assert_allclose(
        ours.covariance, dc.StepwiseLogistic(select=False).fit(X, y, data.weight).equation_.covariance, rtol=1e-4
    )
    assert ours.intercept == pytest.approx(theirs.params["const"], rel=1e-5)
