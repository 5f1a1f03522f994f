import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from diabcore.errors import CannotFit, InputError
from diabcore.evaluation.roc import auc
from diabcore.evaluation.validation import validate
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.kinds import learner
from diabcore.models.stepwise.logistic import StepwiseLogistic


def cohort(n=200, seed=0, slope=1.0, columns=4):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, columns))).add_prefix("x")
    return X, (rng.random(n) < expit(slope * X["x0"] - 1.3)).to_numpy(int)


def test_a_pipelines_held_out_risks_equal_scikit_learns():
    X, y = cohort(60)
    model, weight = make_pipeline(StandardScaler(), LogisticRegression()), np.linspace(1, 3, 60)
    for scheme in ("kfold", "loo"):
        result = validate(model, X, y, scheme, weight)
        splits = LeaveOneOut() if scheme == "loo" else PredefinedSplit(result.rounds[0].fold)
        params = {"logisticregression__sample_weight": weight}
        expected = cross_val_predict(model, X, y, cv=splits, method="predict_proba", params=params)
        assert_allclose(result.risk, expected[:, 1])


@pytest.mark.parametrize("name", ["logistic", "bayes", "forest"])
def test_a_patients_own_outcome_has_no_bearing_on_their_leave_one_out_risk(name):
    X, y = cohort(100)
    flipped = np.r_[1 - y[0], y[1:]]
    first, second = (validate(learner(name, True), X, each, "loo").risk for each in (y, flipped))
    assert first[0] == pytest.approx(second[0], abs=1e-6)
    assert not np.allclose(first, second)


def test_nor_has_it_on_the_svms():
    X, y = cohort(100, slope=2)
    tenth, model = np.arange(100) < 10, learner("svm", balance=True)
    for row in range(10):
        flipped = np.where(np.arange(100) == row, 1 - y, y)
        first, second = (model._leave_out_each(X, each, np.ones(100), tenth)[row] for each in (y, flipped))
        assert first == pytest.approx(second, abs=2e-3)
    assert validate(model, X, y, "loo").auc.value > 0.7


@pytest.mark.parametrize("name", ["logistic", "svm", "forest"])
def test_balancing_finds_nothing_in_noise(name):
    found = [validate(learner(name, True), *cohort(300, seed, 0), folds=4).auc.value for seed in range(4)]
    assert np.mean(found) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("scheme", ["kfold", "loo"])
@pytest.mark.parametrize("model", [CartClassifier(), StepwiseLogistic()])
def test_a_model_with_two_distinct_risks_scores_as_its_one_predictor_does(model, scheme):
    X, y = cohort(120, slope=2)
    flag = X[["x0"]] > 0
    result = validate(model, flag, y, scheme)
    assert result.auc.value == pytest.approx(auc(y, flag["x0"]).value, abs=0.015)
    assert result.method.startswith("10-fold")


@pytest.mark.parametrize("scheme", ["kfold", "loo", "bootstrap", "holdout"])
def test_a_model_without_predictors_scores_one_half_and_has_no_slope(scheme):
    result = validate(StepwiseLogistic(), np.ones((90, 1)), cohort(90)[1], scheme, bootstrap_samples=20)
    assert result.auc.value == pytest.approx(0.5)
    assert np.isnan(result.calibration_slope.value)


def test_the_bootstrap_removes_most_of_an_overfitted_models_optimism():
    model, apparent, corrected, true = StepwiseLogistic(select=False), [], [], []
    new, outcome = cohort(5000, 99, columns=12)
    for seed in range(8):
        X, y = cohort(150, seed, columns=12)
        result = validate(model, X, y, "bootstrap", bootstrap_samples=20)
        apparent.append(result.apparent.value)
        corrected.append(result.auc.value)
        true.append(auc(outcome, clone(model).fit(X, y).risk(new)).value)
    assert np.mean(apparent) - np.mean(true) > 0.07
    assert np.mean(corrected) == pytest.approx(np.mean(true), abs=0.04)


def test_a_hold_out_scores_only_its_share_of_each_outcome():
    X, y = cohort()
    result = validate(StepwiseLogistic(), X, y, "holdout", holdout_share=0.25)
    held = ~np.isnan(result.risk)
    assert (held.sum(), y[held].sum()) == (pytest.approx(50, abs=1), round(y.sum() / 4))
    assert_allclose(result.risk[held], StepwiseLogistic().fit(X[~held], y[~held]).risk(X[held]))


def test_repeats_average_the_measures_and_do_not_narrow_their_intervals():
    X, y = cohort()
    single = [validate(learner("bayes"), X, y, seed=seed) for seed in range(3)]
    repeated = validate(learner("bayes"), X, y, repeats=3)
    assert_allclose(repeated.risk, np.mean([each.risk for each in single], axis=0))
    assert repeated.auc.value == pytest.approx(np.mean([each.auc.value for each in single]))
    assert repeated.brier.low == pytest.approx(np.mean([each.brier.low for each in single]))


@pytest.mark.parametrize("name", ["logistic", "bayes", "svm", "forest", "tree", "fcp"])
def test_a_level_absent_from_a_training_fold_does_no_harm(name):
    X, y = cohort(90)
    result = validate(learner(name), X.assign(ward=["rare", *["a", "b"] * 44, "a"]), y, folds=3)
    assert result.failed == 0 and np.isfinite(result.risk).all()


class Fussy(StepwiseLogistic):
    def fit(self, X, y, sample_weight=None):
        if 0 not in X.index:
            raise CannotFit("Needs the first patient.")
        return super().fit(X, y, sample_weight)


def test_a_failed_fold_is_counted_and_left_out_of_the_measures():
    X, y = cohort()
    result = validate(Fussy(), X, y)
    assert (result.failed, result.fits, result.scored.sum()) == (1, 10, 180)
    assert result.auc.low > 0.5
    with pytest.raises(InputError, match="Needs the first patient"):
        validate(Fussy(), X[1:], y[1:])


@pytest.mark.parametrize(
    ("name", "n", "arguments", "message"),
    [
        ("forest", 50, {"scheme": "bootstrap"}, 'Use "kfold"'),
        ("bayes", 50, {"scheme": "jackknife"}, "Choose kfold"),
        ("bayes", 50, {"folds": 1}, "folds"),
        ("bayes", 3, {}, "with"),
        ("logistic", 10_001, {"scheme": "loo"}, "limited to 10,000 patients"),
    ],
)
def test_a_validation_that_cannot_be_made_is_refused_in_words(name, n, arguments, message):
    with pytest.raises(InputError, match=message):
        validate(learner(name), *cohort(n), **arguments)


@pytest.mark.parametrize("threshold", [None, 0.2, 0.25, 0.3])
def test_a_tree_with_no_split_flags_nobody_or_everybody(threshold):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(203, 2)), np.arange(203) < 51
    result = validate(learner("tree"), X, y, sample_weight=rng.uniform(1, 2, 203))
    assert np.ptp(result.risk) > 0.002 and not result.ranks
    assert result.confusion(threshold)[:, 1].sum().round(9) in (0, 1)
    assert result.brier.value == pytest.approx(result.null_brier)


def test_a_fold_that_happens_to_fall_in_one_leaf_keeps_that_leafs_risk():
    y = np.arange(200) < 40
    result = validate(learner("tree"), (np.arange(200) < 12)[:, None] * 1.0, y, folds=20)
    assert result.rounds[0].risk == pytest.approx(result.risk) and result.ranks
