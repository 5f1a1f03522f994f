"""The solvers agree with statsmodels, and neither a failure nor a bug passes as a result."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from statsmodels.duration.survfunc import CumIncidenceRight
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

import diabcore as dc
from diabcore.data.cohort import censoring
from diabcore.errors import CannotFit
from diabcore.evaluation import metrics
from diabcore.models import newton
from diabcore.models.fcp import classifier
from tests.cohorts import clinic

DATA = clinic(300)
X, Y = DATA[["age", "hba1c"]], (DATA["retinopathy"] == "Yes").to_numpy(int)


@pytest.mark.parametrize("shift", [0, -7, 7])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_calibration_line_is_that_of_statsmodels(shift, weighted):
    log_odds, ones = X["hba1c"].to_numpy() - 8 + shift, np.ones(len(Y))
    weight = np.random.default_rng(0).uniform(1, 4, len(Y)) if weighted else ones
    for measure, design, offset in [
        (metrics.calibration_intercept, ones, log_odds),
        (metrics.calibration_slope, np.c_[ones, log_odds], None),
    ]:
        model = GLM(Y, design, Binomial(), offset=offset, var_weights=weight)
        fit = model.fit(cov_type="HC0" if weighted else "nonrobust", tol=1e-12)
        found = measure(Y, expit(log_odds), weight)
        assert [found.value, found.low, found.high] == pytest.approx([fit.params[-1], *fit.conf_int()[-1]], abs=1e-6)


@pytest.mark.parametrize("risk", [0.0, 1.0])
def test_the_calibration_intercept_is_found_for_risks_that_are_wholly_wrong(risk):
    found = metrics.calibration_intercept(Y, np.full(len(Y), risk), np.ones(len(Y)))
    assert expit(found.value + (2 * risk - 1) * np.log(999_999)) == pytest.approx(Y.mean())


def test_the_incidence_is_that_of_statsmodels():
    rng = np.random.default_rng(0)
    time, status = np.r_[rng.exponential(5, 300).round(), 99], np.r_[rng.integers(0, 3, 300), 0]
    theirs = CumIncidenceRight(time, status)
    ours = dc.FollowUp(time, status, competing=2).curve(theirs.times)
    assert [each.value for each in ours] == pytest.approx(theirs.cinc[0])


def test_a_logistic_fit_that_runs_out_of_steps_is_no_result(monkeypatch):
    monkeypatch.setattr(newton, "_MAX_STEPS", 1)
    with pytest.raises(CannotFit, match="did not converge"):
        dc.StepwiseLogistic().fit(X, Y)
    with pytest.raises(CannotFit, match="did not converge"):
        newton.firth(np.array([np.ones(len(Y)), Y]), Y, np.ones(len(Y)))
    assert np.isnan(metrics.calibration_slope(Y, expit(X["hba1c"].to_numpy() - 8), np.ones(len(Y))).value)


def test_a_model_of_censoring_that_runs_out_of_steps_is_no_result(monkeypatch):
    monkeypatch.setattr(censoring, "_MAX_STEPS", 1)
    for covariates in (X, X[[]]):
        with pytest.raises(CannotFit, match="did not converge"):
            censoring.fit_censoring(X["age"].to_numpy(float), Y == 1, covariates)


def test_fcp_weights_that_run_out_of_steps_are_no_result(monkeypatch):
    hurried = partial(minimize, options={"maxiter": 1})
    monkeypatch.setattr(classifier, "minimize", lambda *given, options, **named: hurried(*given, **named))
    with pytest.raises(CannotFit, match="did not converge"):
        dc.FcpClassifier().fit(X, Y)


def failing_in_three_folds(fail):
    fits = iter(range(10))

    class Faulty(dc.StepwiseLogistic):
        def fit(self, X, y):
            if next(fits) in (2, 5, 7):
                fail()
            return super().fit(X, y)

    return Faulty()


def test_a_bug_in_three_folds_is_raised_but_a_fit_that_cannot_be_made_is_counted():
    with pytest.raises(ValueError, match="broadcast"):
        dc.validate(failing_in_three_folds(lambda: np.ones(2) + np.ones(3)), X, Y)
    result = dc.validate(failing_in_three_folds(lambda: dc.StepwiseLogistic().fit(X, 0 * Y)), X, Y)
    assert (result.fits, result.failed, result.scored.sum()) == (10, 3, 210)
