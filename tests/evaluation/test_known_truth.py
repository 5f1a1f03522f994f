"""The simulated clinic, with its censoring and competing deaths, against its true risks."""

import numpy as np
import pytest

from diabcore.data.cohort.horizon import at_horizon
from diabcore.data.simulation import simulated_clinic
from diabcore.evaluation.validation import validate
from diabcore.models.stepwise.logistic import StepwiseLogistic

HORIZON = 5
PREDICTORS = ["age", "sex", "duration", "bmi", "hba1c", "hypertension", "smoking"]


def clinic(n, seed):
    """Complete rows, less undated onsets; their outcome, weights and true risk of retinopathy."""
    simulated = simulated_clinic(n, seed)
    frame = simulated.frame.assign(truth=simulated.true_risk("retinopathy", HORIZON)).dropna(subset=PREDICTORS)
    onset = frame["retinopathy_date"]
    frame = frame[(frame["retinopathy"] == "No") | (onset > frame["first_visit"])].reset_index()
    time = (frame["retinopathy_date"].fillna(frame["last_contact"]) - frame["first_visit"]).dt.days / 365.25
    status = np.where(frame["retinopathy"] == "Yes", 1, 2 * frame["death_date"].notna())
    rows = at_horizon(time, status, HORIZON, competing=2, covariates=frame[PREDICTORS])
    assert (rows["weight"] == 0).mean() > 0.1
    return frame[PREDICTORS], rows["event"].to_numpy(), rows["weight"].to_numpy(), frame["truth"].to_numpy()


@pytest.mark.parametrize("balance", [False, True])
def test_held_out_risks_are_calibrated_in_every_fifth_of_true_risk(balance):
    X, y, weight, truth = clinic(60_000, 0)
    result = validate(StepwiseLogistic(balance), X, y, sample_weight=weight, folds=3)
    for fifth in np.array_split(np.argsort(truth), 5):
        assert result.risk[fifth].mean() == pytest.approx(truth[fifth].mean(), rel=0.08, abs=0.004)
    assert result.calibration_slope.low < 1 < result.calibration_slope.high
    assert result.calibration_intercept.low < 0 < result.calibration_intercept.high


def test_intervals_cover_the_true_risk_about_95_times_in_100():
    allowing, fixed = [], []
    for seed in range(40):
        X, y, weight, truth = clinic(4_000, seed)
        for covered, model in ((allowing, StepwiseLogistic()), (fixed, StepwiseLogistic(select=False))):
            interval = model.fit(X, y, weight).predict_interval(X)
            covered.append(np.mean((interval["low"] < truth) & (truth < interval["high"])))
    assert 0.92 < np.mean(fixed) < 0.975
    assert 0.93 < np.mean(allowing) < 0.99
