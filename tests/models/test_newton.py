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


def calibration_lines(y, log_odds, weight, **options):
    """Our intercept and slope, each beside that of statsmodels."""
    for measure, design, offset in [
        (metrics.calibration_intercept, np.ones(len(y)), log_odds),
        (metrics.calibration_slope, np.c_[np.ones(len(y)), log_odds], None),
    ]:
        fit = GLM(y, design, Binomial(), offset=offset, var_weights=weight).fit(tol=1e-12, **options)
        found = measure(y, expit(log_odds), weight)
        yield [found.value, found.low, found.high], [fit.params[-1], *fit.conf_int()[-1]]


@pytest.mark.parametrize("shift", [0, -7, 7])
@pytest.mark.parametrize("unevenness", [0, 1e-7])
def test_the_calibration_line_is_that_of_statsmodels_even_if_a_weight_differs_slightly(shift, unevenness):
    weight = 1 + unevenness * (np.arange(len(Y)) < 2)
    for ours, theirs in calibration_lines(Y, X["hba1c"].to_numpy() - 8 + shift, weight):
        assert ours == pytest.approx(theirs, abs=1e-6)


def test_in_a_large_sample_the_weighted_variance_is_the_plain_sandwich():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 1, 20_000)
    y = (rng.logistic(size=20_000) < log_odds).astype(int)
    weight = rng.uniform(1, 2 + 6 * (log_odds > 0)) * (1 + 2 * y)
    for ours, theirs in calibration_lines(y, log_odds + np.log(3), weight, cov_type="HC0"):
        assert ours[0] == pytest.approx(theirs[0]) and np.ptp(ours) == pytest.approx(np.ptp(theirs), rel=0.02)


@pytest.mark.parametrize(("leaving", "balance"), [(0.003, False), (0.7, False), (0.2, True)])
def test_with_few_events_a_weighted_test_errs_about_5_times_in_100(leaving, balance):
    rng, wrong, n = np.random.default_rng(0), [], 400
    for _ in range(400):
        Z, y = np.vstack([np.ones(n), rng.gamma(2, size=(2, n)), rng.normal(size=(2, n))]), rng.random(n) < 0.05
        exposure = leaving * np.exp(0.3 * Z[-1]) * np.where(y, rng.random(n), 1)
        seen = rng.exponential(size=n) > exposure
        weight = (np.exp(exposure) * np.where(y & balance, 19, 1))[seen]
        beta, covariance, _ = newton.fit(Z[:, seen], y[seen].astype(int), weight / weight.mean(), np.zeros(5))
        wrong += list(abs(beta / np.sqrt(covariance.diagonal()))[1:] > 1.96)
    assert 0.03 < np.mean(wrong) < 0.065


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
