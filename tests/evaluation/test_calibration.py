import numpy as np
import pytest
from scipy.special import expit, logit

from diabcore.evaluation.result import Round, Validation
from diabcore.views.comparison.figures import calibration_figure


def censored(rng, n, truth):
    """Those at higher risk leave more often."""
    risk = expit(rng.normal(-1, 1, n))
    stays = 1 - 0.7 * risk
    return Validation.of(rng.random(n) < truth(risk), risk, (rng.random(n) < stays) / stays)


def test_the_curve_finds_a_bend_that_the_slope_cannot_show():
    def truth(risk):
        return expit(logit(risk) + 0.25 * (logit(risk) + 1) ** 2)

    curve = censored(np.random.default_rng(0), 50_000, truth).calibration_curve
    assert curve.observed == pytest.approx(truth(curve.predicted), abs=0.02)


def test_the_band_covers_the_truth_about_95_times_in_100():
    rng = np.random.default_rng(0)
    curves = [censored(rng, 400, lambda risk: risk).calibration_curve for _ in range(100)]
    assert 0.92 < np.mean([(each.low < each.predicted) & (each.predicted < each.high) for each in curves]) < 0.98


def test_separated_outcomes_give_a_step_without_a_warning(recwarn):
    risk = np.linspace(0, 1, 200)
    curve = Validation.of(risk > 0.5, risk).calibration_curve
    assert curve.observed[10] < 0.01 and curve.observed[-10] > 0.99 and not recwarn


def test_a_model_with_two_risks_in_each_fold_has_groups_but_no_curve():
    rng, fold = np.random.default_rng(0), np.arange(600) % 10
    risk = rng.choice([0.1, 0.4], 600) + fold / 1000
    result = Validation((rng.random(600) < risk) * 1, np.ones(600), risk, (Round(risk, fold),), "", 0.25)
    assert result.calibration_curve is None
    (spread,) = calibration_figure({"Tree": result}).select_traces({"type": "bar"})
    assert sum(spread.y) == pytest.approx(1)
