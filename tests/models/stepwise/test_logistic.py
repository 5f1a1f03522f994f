import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from diabcore.errors import InputError
from diabcore.evaluation.validation import validate
from diabcore.models import newton
from diabcore.models.risk import RiskModel
from diabcore.models.stepwise import search as stepwise
from diabcore.models.stepwise.logistic import StepwiseLogistic


@pytest.fixture(scope="module")
def r(reference):
    return reference("models")


@pytest.fixture
def data(r):
    frame = pd.DataFrame(r["data"])
    return frame.drop(columns="y"), frame["y"].to_numpy()


def estimates(model):
    """Coefficients and standard errors in R's order, without the reference levels."""
    equation = model.equation_
    values = np.array([equation.intercept, *(c for term in equation.terms for c in term.coefficients)])
    errors = np.sqrt(np.diag(equation.covariance))
    return {"coefficients": values[errors > 0], "errors": errors[errors > 0]}


def simulated(seed, n=400, slopes=(0.8, 0.3, 0.15, 0, 0)):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, len(slopes)))).add_prefix("x")
    return X, (rng.random(n) < expit(X.to_numpy() @ slopes - 1.5)).astype(int)


def test_selection_path_coefficients_and_wald_interval_equal_stepaic(r, data):
    model = StepwiseLogistic().fit(*data)
    assert model.selected_ == r["stepwise"]["selected"]
    assert_allclose([step.aic for step in model.path_], r["stepwise"]["aic"], atol=1e-6)
    for name, ours in estimates(model).items():
        assert_allclose(ours, r["stepwise"][name], rtol=1e-6)
    assert_allclose(model.predict_interval(data[0], "wald")["low"], r["stepwise"]["low"], atol=1e-7)


def test_a_forced_predictor_stays(r, data):
    assert "bmi" not in r["stepwise"]["selected"]
    assert StepwiseLogistic(forced=("bmi",)).fit(*data).selected_ == r["forced"]


@pytest.mark.parametrize("scale", [1, 1000])
def test_weighted_errors_are_near_rs_sandwich_whatever_the_weights_scale(r, data, scale):
    model = StepwiseLogistic(select=False).fit(*data, scale * np.array(r["weight"]))
    for name, ours in estimates(model).items():
        assert_allclose(ours, r["weighted"][name], rtol=1e-6 if name == "coefficients" else 0.15)


def test_leave_one_out_with_selection_in_each_fold_equals_r(r, data):
    assert_allclose(validate(StepwiseLogistic(), *data, "loo").risk, r["leave_one_out"], atol=1e-6)


def test_separation_gives_firths_estimates_and_names_the_variable(r, data):
    model = StepwiseLogistic(select=False).fit(data[0][["hba1c"]].assign(rare=r["rare"]), data[1])
    assert model.separated_ == ["rare"]
    assert_allclose(estimates(model)["coefficients"], r["firth"], rtol=1e-5)


def test_a_separated_level_keeps_a_wide_interval_under_weights(r, data):
    X = data[0][["hba1c"]].assign(rare=np.where(r["rare"], "yes", "no"))
    plain, weighted = (StepwiseLogistic(select=False).fit(X, data[1], w) for w in (None, r["weight"]))
    assert weighted.separated_ == ["rare"]
    assert estimates(weighted)["errors"][-1] == pytest.approx(estimates(plain)["errors"][-1], rel=0.25)


def test_a_number_that_separates_completely_gives_finite_risks():
    X, _ = simulated(0, 80)
    model = StepwiseLogistic().fit(X, X["x2"] > 0.3)
    assert model.separated_ == model.selected_ == ["x2"]
    assert np.isfinite(model.predict_interval(X)).all(axis=None)


def test_an_outlier_is_not_mistaken_for_separation():
    X, y = simulated(0)
    X.loc[np.argmax(y), "x0"] = 500
    assert StepwiseLogistic().fit(X, y).separated_ == []


@pytest.mark.parametrize(
    ("twin", "repeats"),
    [
        (lambda X: X["hba1c"] * 2 + 1, ("hba1c",)),
        (lambda X: ((X["hba1c"] - 2.15) * 10.929).round(), ("hba1c",)),
        (lambda X: X["age"] - X["bmi"], ("age", "bmi")),
        (lambda X: X["smoking"] == "never", ("smoking",)),
        (lambda X: X["smoking"].str.upper(), ("smoking",)),
    ],
)
def test_a_column_that_repeats_others_is_dropped_by_name(data, twin, repeats):
    X, y = data
    model = StepwiseLogistic(select=False).fit(X.assign(twin=twin), y)
    assert model.redundant_ == {"twin": repeats}
    assert_allclose(model.risk(X), StepwiseLogistic(select=False).fit(X, y).risk(X))


def test_constant_and_empty_columns_are_left_out_by_name(data):
    model = StepwiseLogistic().fit(data[0].assign(site="a", dose=0.1, lab=np.nan), data[1])
    assert list(model.left_out_) == ["site", "dose", "lab"]


def test_a_blank_or_a_new_level_takes_the_typical_value(data):
    X, y = data
    model = StepwiseLogistic(select=False).fit(X, y)
    typical = X.head(1).assign(age=X["age"].median(), smoking=X["smoking"].mode()[0])
    assert_allclose(model.risk(X.head(1).assign(age=None, smoking="pipe")), model.risk(typical))


def test_a_saved_equation_gives_the_same_risks_as_the_sum_of_its_parts(data):
    model = StepwiseLogistic().fit(*data)
    saved = RiskModel.model_validate_json(model.equation_.model_dump_json())
    assert_allclose(expit(saved.intercept + saved.contributions(data[0]).sum(axis=1)), model.risk(data[0]))
    with pytest.raises(InputError, match="covariance"):
        saved.replace(covariance=((1.0,),))


def test_a_balanced_fit_is_the_weighted_one_shifted_back_by_the_odds(data):
    X, y = data[0][["age", "hba1c"]], data[1]
    odds = y.mean() / (1 - y.mean())
    weights = np.where(y, 1 / odds, 1)
    theirs = sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), var_weights=weights).fit().fittedvalues
    ours = StepwiseLogistic(balance=True, select=False).fit(X, y).risk(X)
    assert_allclose(logit(ours), logit(theirs) + np.log(odds), atol=1e-7)


def test_weighted_selection_keeps_noise_at_aics_usual_rate():
    kept = []
    for seed in range(50):
        X, y = simulated(seed, 600, (0,) * 6)
        weight = np.random.default_rng(seed + 100).choice([1, 4], 600)
        kept.append(len(StepwiseLogistic(balance=True).fit(X, y, weight).selected_) / 6)
    assert np.mean(kept) == pytest.approx(0.157, abs=0.06)


@given(st.integers(0, 10_000))
def test_the_batched_solver_equals_statsmodels_for_each_row_of_weights(seed):
    X, y = simulated(seed, 150, (0.8, 0.3))
    Z, W = sm.add_constant(X).to_numpy().T, np.random.default_rng(seed).poisson(1.5, (3, 150)).astype(float)
    fits = newton.solve(Z, y, W)
    for row, w in enumerate(W):
        theirs = sm.GLM(y, Z.T, sm.families.Binomial(), freq_weights=w).fit()
        assert_allclose(fits.coefficients[row], theirs.params, atol=1e-6)
        assert fits.aic[row] == pytest.approx(theirs.aic, abs=1e-6)


@given(st.integers(0, 10_000), st.booleans())
def test_screening_the_moves_and_borrowing_the_information_do_not_change_the_path(seed, balance):
    X, y = simulated(seed)
    X = X.assign(near=X["x0"] + X["x1"] + X["x3"] ** 2 / 3, ward=pd.cut(X["x4"] * X["x2"], [-99, -1, 0, 1, 99]))
    exact = StepwiseLogistic(balance).fit(X, y)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stepwise, "_SCREEN_ABOVE", 0)
        patch.setattr(stepwise, "_BORROW_ABOVE", 0)
        screened = StepwiseLogistic(balance).fit(X, y)
    assert [step.column for step in screened.path_] == [step.column for step in exact.path_]
    assert_allclose([step.aic for step in screened.path_], [step.aic for step in exact.path_], atol=0.01)


def test_a_very_large_weighted_search_ends_where_the_wider_screen_does(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(5000, 50))).add_prefix("x")
    y, weight = X.iloc[:, :6].sum(axis=1) / 4 + rng.logistic(size=5000) > 1, rng.choice([0, 1, 1.5, 2], 5000)
    narrow = StepwiseLogistic().fit(X, y, weight)
    monkeypatch.setattr(stepwise, "_NARROW_ABOVE", np.inf)
    assert narrow.selected_ == StepwiseLogistic().fit(X, y, weight).selected_


@given(st.integers(0, 10_000), st.sampled_from([1e-6, 1e6]), st.sampled_from([0, 2000]))
def test_units_row_order_and_unknown_outcomes_do_not_change_the_risks(seed, scale, offset):
    X, y = simulated(seed, 200)
    weight = (np.arange(200) < 160).astype(float)
    moved = (X + offset) * scale
    ours = StepwiseLogistic().fit(moved[::-1], y[::-1], weight[::-1]).predict_interval(moved)
    assert_allclose(ours, StepwiseLogistic().fit(X[:160], y[:160]).predict_interval(X), atol=1e-6)


@pytest.mark.parametrize("balance", [False, True])
def test_fast_leave_one_out_equals_refitting_with_weights_and_rare_levels(balance):
    X, y = simulated(5, 70, (1.2, 0.5))
    X["ward"] = np.where((X["x1"] > 0.3) & (y == 1), "separated", "usual")
    X.loc[0, "ward"] = "alone"
    weight = np.random.default_rng(0).uniform(1, 3, 70)
    model = StepwiseLogistic(balance)
    slow = [model.fit(X, y, weight * (X.index != row)).risk(X.iloc[[row]])[0] for row in X.index]
    assert_allclose(validate(model, X, y, "loo", weight).risk, slow, atol=1e-5)


def test_an_identifier_among_the_predictors_is_refused_by_name():
    X, y = simulated(0, 600)
    with pytest.raises(InputError, match="record with 600 levels"):
        StepwiseLogistic().fit(X.assign(record=X.index.astype(str)), y)
