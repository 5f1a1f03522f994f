import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn import metrics as theirs
from statsmodels.stats.proportion import proportion_confint

from diabcore.errors import InputError
from diabcore.estimate import Z95
from diabcore.evaluation.result import Validation


def sample(seed, n=200):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-1, 1, n))
    return (rng.random(n) < risk).astype(int), risk, rng.choice([0, 1, 3.5], n)


def measures(result):
    named = ("auc", "brier", "calibration_intercept", "calibration_slope")
    return result.at(0.3) | {name: getattr(result, name) for name in named}


@given(st.integers(0, 10_000))
def test_weighted_measures_equal_scikit_learns(seed):
    y, risk, weight = sample(seed)
    result, flagged, by = Validation.of(y, risk, weight), risk >= 0.3, {"sample_weight": weight}
    expected = {
        "accuracy": theirs.accuracy_score(y, flagged, **by),
        "sensitivity": theirs.recall_score(y, flagged, **by),
        "specificity": theirs.recall_score(y, flagged, pos_label=0, **by),
        "ppv": theirs.precision_score(y, flagged, **by),
        "npv": theirs.precision_score(y, flagged, pos_label=0, **by),
        "mcc": theirs.matthews_corrcoef(y, flagged, **by),
        "brier": theirs.brier_score_loss(y, risk, **by),
        "net_benefit": np.average(flagged * (y - (1 - y) * 0.3 / 0.7), weights=weight),
    }
    ours = measures(result)
    assert {name: ours[name].value for name in expected} == pytest.approx(expected)
    assert_allclose(result.confusion(0.3), theirs.confusion_matrix(y, flagged, normalize="all", **by))
    assert result.net_benefit(np.array([0.1, 0.3, 0.5]))[0][1] == pytest.approx(expected["net_benefit"])


def test_an_unweighted_share_has_wilsons_interval():
    y, risk, _ = sample(0)
    ours = Validation.of(y, risk).at(0.3)["sensitivity"]
    assert_allclose([ours.low, ours.high], proportion_confint(y @ (risk >= 0.3), y.sum(), method="wilson"))


def test_calibration_intercept_and_slope_equal_rs_glm(reference):
    r = reference("models")
    result = Validation.of(r["data"]["y"], r["calibration"]["risk"])
    for name in ("intercept", "slope"):
        ours = getattr(result, f"calibration_{name}")
        expected = [np.ravel(r["calibration"][name][part])[-1] for part in ("coefficients", "errors")]
        assert_allclose([ours.value, (ours.high - ours.value) / Z95], expected, rtol=1e-6)


def test_every_weighted_interval_covers_its_true_value_about_95_times_in_100():
    truth = measures(Validation.of(*sample(10**6, 500_000)[:2]))
    found = [measures(Validation.of(*sample(seed, 900))) for seed in range(800)]
    for name, true in truth.items():
        covered = np.mean([each[name].low < true.value < each[name].high for each in found])
        assert 0.925 < covered < 0.98, name


def test_a_model_that_never_flags_has_a_full_matrix_and_an_undefined_ppv():
    result = Validation.of([0, 0, 0, 1], [0.1, 0.2, 0.1, 0.3])
    at = result.at(0.9)
    assert result.confusion(0.9).tolist() == [[0.75, 0], [0.25, 0]]
    assert np.isnan([at["ppv"].value, at["mcc"].value]).all()
    assert (at["sensitivity"].value, at["specificity"].value) == (0, 1)


def test_the_thresholds_point_lies_on_the_curve():
    result = Validation.of(*sample(0))
    point = np.flatnonzero(result.roc.threshold >= 0.3)[-1]
    for name in ("sensitivity", "specificity"):
        assert getattr(result.roc, name)[point] == pytest.approx(result.at(0.3)[name].value)


def test_calibration_groups_keep_tied_risks_together():
    result = Validation.of(np.r_[[0] * 270, [1] * 30, [0, 1] * 50], np.repeat([0.1, 0.4], [300, 100]))
    found = [(group.predicted, group.observed.value, group.patients) for group in result.calibration]
    assert_allclose(found, [(0.1, 0.1, 300), (0.4, 0.5, 100)])


def test_scores_that_are_not_risks_are_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        Validation.of([0, 1], [12, 40])
