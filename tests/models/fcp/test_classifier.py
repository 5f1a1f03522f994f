import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone

from diabcore import FcpClassifier, InputError, auc, validate


def cohort(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(size=(rows, 3)), columns=["harm", "help", "noise"])
    X["smoking"] = random.choice(["Never", "Former", "Current"], rows)
    smoke = X["smoking"].map({"Never": 0, "Former": 0.5, "Current": 1})
    return X, (random.random(rows) < expit(3 * X["harm"] - 1.5 * X["help"] + smoke - 2)).to_numpy(int)


def test_ends_are_percentiles_in_the_direction_of_risk():
    X, y = cohort()
    found = {each.column: each for each in FcpClassifier().fit(X, y).model_.spec.indicators()}
    assert_allclose(found["harm"].ends, X["harm"].quantile([0.05, 0.95]))
    assert_allclose(found["help"].ends, X["help"].quantile([0.95, 0.05]))
    assert found["smoking"].levels == {"Never": 0, "Former": pytest.approx(0.5, abs=0.2), "Current": 1}


def test_weights_and_risks_equal_a_weighted_logistic_regression_on_the_scores():
    X, y = cohort()
    X, weight = X.drop(columns="noise"), np.random.default_rng(1).choice([0, 1, 3.0], len(y))
    fitted = FcpClassifier().fit(X, y, weight)
    indicators = fitted.model_.spec.indicators()
    scores = np.column_stack([fitted.model_.scores(each, X)[0] for each in indicators])
    theirs = sm.GLM(y, sm.add_constant(scores), sm.families.Binomial(), freq_weights=weight).fit()
    assert_allclose([each.weight for each in indicators], theirs.params[1:] / theirs.params[1:].sum(), atol=1e-3)
    assert_allclose(fitted.predict_proba(X)[:, 1], theirs.fittedvalues, atol=1e-3)


def test_a_blank_is_the_training_cohorts_percentiles():
    X, y = cohort()
    model = FcpClassifier({"children": [{"column": "harm", "best": 0, "worst": 1}]}).fit(X, y).model_
    assert_allclose(model.assess({}).trapezoid, X["harm"].quantile([0.05, 0.25, 0.75, 0.95]))


def test_the_percentile_is_the_share_of_the_cohort_below():
    X, y = cohort()
    fitted = FcpClassifier().fit(X, y)
    index = fitted.index(X)
    ours = [fitted.model_.assess(X.iloc[row].to_dict()).percentile for row in range(20)]
    assert_allclose(ours, [100 * np.mean(index < value) for value in index[:20]], atol=0.3)


def test_a_saved_model_does_not_grow_with_the_cohort():
    small, large = (len(FcpClassifier().fit(*cohort(rows)).model_.model_dump_json()) for rows in (400, 8000))
    assert large < 1.1 * small


def test_a_model_that_points_the_wrong_way_is_not_flipped():
    X, y = cohort()
    fitted = FcpClassifier({"children": [{"column": "harm", "best": 1, "worst": 0}]}).fit(X, y)
    assert auc(y, fitted.risk(X)).value == pytest.approx(auc(y, -X["harm"]).value)


def test_validation_finds_nothing_in_noise():
    X, y = cohort(300)
    shuffled = (np.random.default_rng(seed).permutation(y) for seed in range(8))
    assert np.mean([validate(FcpClassifier(), X, each, folds=4).auc.value for each in shuffled]) == pytest.approx(
        0.5, abs=0.04
    )


def test_units_and_awkward_columns_do_not_change_the_index():
    X, y = cohort(500)
    awkward = X.assign(harm=X["harm"] * 1e-6, constant=1.0, empty=np.nan)
    assert_allclose(
        clone(FcpClassifier()).fit(awkward, y).index(awkward), FcpClassifier().fit(X, y).index(X), atol=1e-4
    )


def test_a_rare_flag_still_has_two_ends():
    X, y = cohort(500)
    flag = pd.DataFrame({"flag": (y == 1) & (X["noise"] < 0.05)})
    assert FcpClassifier().fit(flag, y).model_.spec.children[0].ends == (0, 1)


@pytest.mark.parametrize(
    ("indicator", "fault"),
    [
        ({"column": "ldl", "best": 0, "worst": 1}, "needs ldl"),
        ({"column": "smoking", "best": 0, "worst": 1}, "smoking must hold numbers"),
        ({"column": "smoking", "levels": {"Never": 0, "Current": 1}}, "no value to “Former”"),
    ],
)
def test_a_spec_that_does_not_fit_the_data_is_refused(indicator, fault):
    with pytest.raises(InputError, match=fault):
        FcpClassifier({"children": [indicator]}).fit(*cohort(100))
