import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import diabcore as dc
from diabcore.models.additive import likelihood, shrinkage
from diabcore.models.risk import RiskModel


def cohort(n, seed=0):
    """A slope, a skewed measurement, a U and a level, beside two columns that do nothing."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 5))
    X = pd.DataFrame(z, columns=["slope", "skewed", "u", "noise", "more_noise"])
    X = X.assign(skewed=np.exp(z[:, 1]), site=rng.choice(["x", "y", "z"], n))
    return X, 0.6 * z[:, 0] + 0.5 * z[:, 1] + 0.3 * z[:, 2].clip(-2.5, 2.5) ** 2 + 0.6 * (X.site == "y").to_numpy(), rng


def yes_or_no(score, rng):
    return rng.random(len(score)) < expit(score - 1.5)


def followed(score, rng):
    onset, leaves = rng.exponential(25 / np.exp(score)), rng.uniform(1, 12, len(score))
    return dc.FollowUp(np.minimum(onset, leaves), onset <= leaves)


@pytest.fixture(scope="module")
def timed():
    X, score, rng = cohort(4000)
    return dc.AdditiveModel().fit(X, followed(score, rng)), X, score


def test_it_finds_the_shapes_and_leaves_out_the_noise(timed):
    model, X, score = timed
    assert model.left_out_ == {"noise": "weak", "more_noise": "weak"}
    equation = model.equation_at([5])
    assert equation.term("skewed").log_shift == 0 and equation.term("slope").log_shift is None
    assert_allclose(equation.effect("u", [-2, -1, 1, 2], 0)[0], [1.2, 0.3, 0.3, 1.2], atol=0.3)
    assert np.mean(abs(model.risk(X, 5) + np.expm1(-5 / 25 * np.exp(score)))) < 0.025


def test_straight_columns_get_no_logarithm_and_no_curve():
    X, score, rng = cohort(600)
    equation = dc.AdditiveModel(straight=("skewed", "u"), select=False).fit(X, yes_or_no(score, rng)).equation_
    assert [term.column for term in equation.terms if term.is_straight] == ["skewed", "u"]


def test_risk_rises_with_time_and_the_nomogram_gives_it_at_any_horizon_with_blanks_too(timed):
    model, X, _ = timed
    X = X.head(200).mask(np.random.default_rng(0).random((200, 6)) < 0.2)
    nomogram, horizons = dc.Nomogram(model), (1e-6, 0.5, 3, 4.25, 11)
    risks = np.array([model.risk(X, horizon) for horizon in horizons])
    assert (np.diff(risks, axis=0) > 0).all() and (risks > 0).all()
    assert_allclose([nomogram.risk(nomogram.points(X).sum(axis=1), horizon) for horizon in horizons], risks)


@pytest.mark.parametrize(("horizon", "message"), [(13, "beyond the follow-up"), (None, "pass a"), (-1, "above")])
def test_a_horizon_outside_the_follow_up_is_refused(timed, horizon, message):
    with pytest.raises(dc.InputError, match=message):
        timed[0].risk(timed[1], horizon)


def test_the_saved_form_gives_the_same_answers_and_holds_no_patients_value(timed):
    model, X, _ = timed
    saved = RiskModel.model_validate_json(model.equation_at([7, 3]).model_dump_json())
    assert_allclose(saved.predict(X.head(), 3), model.predict_interval(X.head(), 3))
    assert [baseline.horizon for baseline in saved.baselines] == [3, 7]
    numbers = [n for term in saved.terms if not term.levels for n in (term.low, term.high, term.fill, *term.knots)]
    assert all(number == round(number, 3) for number in numbers)


def test_intervals_cover_the_true_risk():
    new, true, _ = cohort(200, 99)
    true, covered = -np.expm1(-5 / 25 * np.exp(true)), []
    for seed in range(25):
        X, score, rng = cohort(600, seed)
        ends = dc.AdditiveModel().fit(X, followed(score, rng)).predict_interval(new, 5)
        covered.append(np.mean((ends.low <= true) & (true <= ends.high)))
    assert 0.91 < np.mean(covered) < 0.99


def test_noise_gives_everyone_nearly_the_same_risk():
    fits = [(X, dc.AdditiveModel().fit(X, rng.random(300) < 0.2)) for X, _, rng in (cohort(300, s) for s in range(10))]
    assert np.mean([model.risk(X).std() for X, model in fits]) < 0.03


def test_a_few_effects_are_found_among_more_columns_than_patients():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2250, 300))).add_prefix("x")
    y = yes_or_no(1 + X.x10 + X.x200 - X.x299, rng)
    model = dc.AdditiveModel().fit(X[:250], y[:250])
    assert {"x10", "x200", "x299"} <= set(model.selected_) and len(model.selected_) < 20
    assert roc_auc_score(y[250:], model.risk(X[250:])) > 0.8


def test_a_category_of_many_idle_levels_does_not_shrink_the_other_effects():
    X, score, rng = cohort(2000)
    y = yes_or_no(score, rng)
    wide = X.assign(practice=pd.Categorical(rng.integers(150, size=2000)))
    assert_allclose(dc.AdditiveModel().fit(wide, y).risk(wide), dc.AdditiveModel().fit(X, y).risk(X), atol=0.03)


def test_a_rare_ordered_level_follows_the_trend_of_the_others():
    rng = np.random.default_rng(0)
    grade = np.r_[rng.integers(4, size=1500), 4, 4]
    y = np.r_[yes_or_no(0.7 * grade[:-2], rng), True, False]
    X = pd.DataFrame({"grade": pd.Categorical(grade, ordered=True)})
    assert (np.diff(dc.AdditiveModel().fit(X, y).equation_.term("grade").coefficients) > 0).all()


@pytest.mark.parametrize("outcome", [yes_or_no, followed])
def test_the_short_cuts_for_long_cohorts_leave_the_risks_as_they_were(outcome, monkeypatch):
    X, score, rng = cohort(6000)
    y = outcome(score, rng)
    exact = dc.AdditiveModel().fit(X, y).risk(X, 5)
    monkeypatch.setattr(shrinkage, "_EVENTS_TO_START", 2)
    monkeypatch.setattr(likelihood, "_MOST_TIMES", 500)
    assert_allclose(dc.AdditiveModel().fit(X, y).risk(X, 5), exact, atol=0.005)


@pytest.mark.parametrize(
    ("effect", "options", "left_out", "backwards"),
    [
        (-0.1, {}, "backwards", []),
        (-0.8, {}, None, ["noise"]),
        (-0.1, {"forced": ("noise",)}, None, ["noise"]),
        (0.8, {}, None, []),
    ],
)
def test_a_risk_factor_that_runs_backwards_is_left_out_or_named(effect, options, left_out, backwards):
    X, score, rng = cohort(500, 1)
    directions = {"noise": 1, "slope": 1, "site": ("x", "y"), "absent": -1}
    model = dc.AdditiveModel(directions=directions, **options).fit(X, yes_or_no(score + effect * X.noise, rng))
    assert (model.left_out_.get("noise"), model.backwards_) == (left_out, backwards)


def test_columns_that_repeat_others_or_never_vary_are_left_out_by_name():
    X, score, rng = cohort(500)
    X = X.assign(mmol=(10.9 * X.slope + 60).round(1).mask(X.index < 9), place=X.site.str.upper(), same=1, none=np.nan)
    model = dc.AdditiveModel(select=False, forced=("place",)).fit(X, yes_or_no(score, rng))
    assert model.repeats_ == {"mmol": "slope", "site": "place"}
    assert model.left_out_ == {"same": "constant", "none": "constant", "mmol": "repeats", "site": "repeats"}


def test_an_effect_that_fades_is_named_and_proportional_ones_are_not():
    for seed in range(10):
        X, score, rng = cohort(1000, seed)
        assert dc.AdditiveModel().fit(X, followed(score, rng)).non_proportional_ == []
    early = rng.exponential(8 / np.exp(1.2 * X.slope))
    onset = np.where(early < 1.5, early, 1.5 + rng.exponential(10, 1000))
    assert dc.AdditiveModel().fit(X, dc.FollowUp(onset, [1] * 1000).until(8)).non_proportional_ == ["slope"]


def test_a_rare_level_with_a_huge_effect_does_not_throw_the_fit_off_course():
    X, score, rng = cohort(800)
    X["shock"] = np.where(rng.random(800) < 0.04, "yes", "no")
    model = dc.AdditiveModel().fit(X, followed(score + 5 * (X.shock == "yes").to_numpy(), rng))
    assert model.equation_at([5]).effect("shock", ["yes"], "no")[0] == pytest.approx(5, abs=0.8)


def test_patients_of_no_weight_leave_no_trace():
    X, score, rng = cohort(400)
    y, weight = yes_or_no(score, rng), np.arange(400) % 4 > 0
    wild = X.assign(slope=X.slope.where(weight, 1e6))
    assert dc.AdditiveModel().fit(wild, y, weight).equation_ == dc.AdditiveModel().fit(X[weight], y[weight]).equation_


@pytest.mark.parametrize("seed", range(30))
def test_odd_little_tables_give_sound_risks(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([6, 15, 60, 200])
    y = np.r_[1, 0, rng.random(n - 2) < rng.choice([0.02, 0.5])]
    columns = {
        "gives_it_away": y * 3.0 + rng.random(n),
        "zeros": rng.exponential(1e-6, n) * (rng.random(n) < 0.3),
        "outlier": np.r_[rng.normal(size=n - 1), 1e9],
        "year": 1e9 + rng.integers(20, size=n),
        "lone": np.arange(n) == 3,
        "text": rng.choice(list("abcdefghijklmnop"), n),
        "grade": pd.Categorical(rng.integers(4, size=n), ordered=True),
    }
    X = pd.DataFrame(columns).sample(rng.integers(1, 8), axis=1, random_state=seed)
    X = X.mask(rng.random(X.shape) < rng.choice([0, 0.2, 0.8]))
    follow_up = dc.FollowUp(np.r_[0, 5, rng.integers(6, size=n - 2)], np.where(y, 1, np.arange(n) % 3 * 2), competing=2)
    for truth in (y, follow_up):
        ends = dc.AdditiveModel(select=seed % 2).fit(X, truth).predict_interval(X, 4)
        assert ((ends.low >= 0) & (ends.low <= ends.risk) & (ends.risk <= ends.high) & (ends.high <= 1)).all()
