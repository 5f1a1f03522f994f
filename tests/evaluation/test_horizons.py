import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import diabcore as dc
from diabcore.evaluation.validation import follow_up_strata, held_out_rows


def cohort(n=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    ends = np.array([rng.uniform(1, 15, n), rng.exponential(10 / np.exp(X.a)), rng.exponential(40, n)])
    return X, dc.FollowUp(ends.min(axis=0), ends.argmin(axis=0), competing=2)


X, FOLLOW_UP = cohort()


def test_a_timed_model_is_fitted_once_in_a_fold_on_follow_up_cut_at_the_longest_horizon():
    results = dc.validate(dc.AdditiveModel(), X, FOLLOW_UP, horizons=(3, 7), folds=4)
    held = results[3].rounds[0].fold == 2
    by_hand = dc.AdditiveModel().fit(X[~held], FOLLOW_UP.until(7)[~held])
    for horizon, result in results.items():
        assert_allclose(result.risk[held], by_hand.risk(X[held], horizon))
        known = dc.at_horizon(FOLLOW_UP.time, FOLLOW_UP.status, horizon, competing=2, covariates=X)
        assert_allclose(np.column_stack([result.truth, result.weights]), known)


def test_any_other_model_is_weighted_at_each_horizon_on_the_same_folds():
    timed, plain = (dc.validate(dc.learner(name), X, FOLLOW_UP, horizons=(3, 7)) for name in ("additive", "bayes"))
    strata = follow_up_strata(FOLLOW_UP, (3, 7))
    for horizon, result in plain.items():
        assert_array_equal(result.rounds[0].fold, timed[3].rounds[0].fold)
        alone = dc.validate(dc.learner("bayes"), X, result.truth, sample_weight=result.weights, strata=strata)
        assert_allclose(result.risk, alone.risk)
        assert np.ptp(np.bincount(result.rounds[0].fold, result.truth)) <= 1, horizon


@pytest.mark.parametrize(
    ("scheme", "settings"), [("holdout", {}), ("bootstrap", {"bootstrap_samples": 20}), ("loo", {}), ("kfold", {})]
)
def test_every_scheme_judges_every_horizon(scheme, settings):
    X, follow_up = cohort(70)
    model = make_pipeline(StandardScaler(), dc.AdditiveModel(curves=False))
    results = dc.validate(model, X, follow_up, scheme, horizons=(3, 5), **settings)
    for horizon, result in results.items():
        true = dc.auc(result.truth, X.a, result.weights * result.scored).value
        assert result.auc.value == pytest.approx(true, abs=0.08), horizon
    scored = ~np.isnan(results[3].risk)
    assert (results[3].risk[scored] < results[5].risk[scored]).all()


def test_ready_made_weights_and_strata_are_used_as_given():
    weights, strata = {5: FOLLOW_UP.at(5).known * 2.0}, X.b > 0
    result = dc.validate(dc.AdditiveModel(), X, FOLLOW_UP, "holdout", weights, horizons=[5], strata=strata)[5]
    assert_array_equal(result.weights, weights[5])
    assert_array_equal(~np.isnan(result.risk), held_out_rows(result.truth, None, 0.3, 0, strata=strata.to_numpy()))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (FOLLOW_UP, {}, "go together"),
        (FOLLOW_UP.status == 1, {"horizons": (3,)}, "go together"),
        (FOLLOW_UP, {"horizons": ()}, "at least one"),
        (FOLLOW_UP, {"horizons": (3, 40)}, "cannot support a horizon of 40"),
        (FOLLOW_UP, {"horizons": (3,), "sample_weight": np.ones(400)}, "must be a dict"),
        (FOLLOW_UP[:300], {"horizons": (3,)}, "one value for each patient"),
    ],
)
def test_bad_input_is_refused_with_its_cause(y, options, message):
    with pytest.raises(dc.InputError, match=message):
        dc.validate(dc.AdditiveModel(), X, y, **options)
