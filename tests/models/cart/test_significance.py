import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from diabcore import CartClassifier, FollowUp, at_horizon
from diabcore.models.cart.significance import over_cutoffs, split_p


@given(st.lists(st.integers(1, 60), min_size=4, max_size=4))
def test_the_p_is_pearsons_or_with_a_small_expected_cell_fishers(cells):
    table = np.reshape(cells, (2, 2))
    pearson = stats.chi2_contingency(table, correction=False)
    small = pearson.expected_freq.min() < 5
    expected = stats.fisher_exact(table).pvalue if small else pearson.pvalue
    assert split_p(*table) == (pytest.approx(expected), small)
    equally_weighted = np.hstack([table, table * 0.3, table * 0.09])
    assert split_p(*equally_weighted)[0] == pytest.approx(expected)


@given(st.floats(0, 1), st.sets(st.integers(1, 499), min_size=1))
def test_an_adjusted_p_lies_between_the_raw_p_and_one(p, sizes):
    assert p <= over_cutoffs(p, np.array(sorted(sizes)), 500) <= 1


def test_two_far_apart_cutoffs_cost_twice_a_tiny_p():
    assert over_cutoffs(1e-12, np.array([20, 480]), 500) / 1e-12 == pytest.approx(2)


def test_levels_and_predictors_are_both_allowed_for():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"site": random.choice(list("abcd"), 400), "flag": random.random(400) < 0.5})
    y = random.random(400) < 0.3 + 0.25 * (X["site"] == "b")
    evidence = CartClassifier().fit(X, y).tree_.forks[1].evidence
    assert evidence.p_adjusted == pytest.approx(2 * stats.chi2.sf(stats.chi2.isf(evidence.p_value, 1), 3))


def test_the_weighted_test_is_close_to_a_sandwich_test():
    random = np.random.default_rng(0)
    x = random.random(20_000) < 0.3
    y = random.random(20_000) < 0.3 + 0.03 * x
    weight = random.uniform(1, 2 + 6 * x) * np.where(y, 1, 2)
    p = CartClassifier(alpha=None).fit(pd.DataFrame({"x": x}), y, weight).tree_.forks[1].evidence.p_value
    robust = sm.WLS(y * 1.0, sm.add_constant(x * 1.0), weight).fit(cov_type="HC0")
    assert stats.norm.isf(p / 2) == pytest.approx(robust.tvalues[1], rel=0.05)


def timed(seed, leaving, hazard_ratio=1.0, n=1200):
    """Follow-up depends on the year of entry; risk depends on `x` only if the hazard ratio says so."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"year": random.integers(0, 10, n), "x": random.normal(size=n)})
    onset, leaves = random.exponential(15 / hazard_ratio ** (X["x"] > 0)), leaving(random, X["year"])
    time, status = np.minimum(onset, leaves), (onset <= leaves).astype(int)
    rows = at_horizon(time, status, 5, covariates=X)
    return X, rows["event"], rows["weight"], FollowUp(time, status, competing=2).at(5)


LEAVING = {
    "as the censoring model assumes": lambda random, year: random.exponential(40 * 0.75**year),
    "in a way that it does not": lambda random, year: random.exponential(np.where(year.between(3, 6), 3, 40)),
    "at the close of the study": lambda random, year: random.uniform(0, 16 - year),
}


@pytest.mark.parametrize("leaving", LEAVING)
def test_unequal_follow_up_alone_grows_no_split(leaving):
    grown = [len(CartClassifier().fit(*timed(seed, LEAVING[leaving])).tree_.nodes) > 1 for seed in range(25)]
    assert sum(grown) <= 2


def test_a_real_effect_is_found_despite_censoring_and_each_rate_is_the_nodes_own():
    X, y, weight, follow_up = timed(0, LEAVING["as the censoring model assumes"], hazard_ratio=3)
    tree = CartClassifier(max_depth=1).fit(X, y, weight, follow_up).tree_
    assert tree.split_columns == ["x"]
    for leaf, truth in zip(tree.leaves, 1 - np.exp([-1 / 3, -1]), strict=True):
        inside = tree.route(X) == leaf.id
        curve = sm.SurvfuncRight(follow_up.whole.time[inside], follow_up.whole.status[inside])
        assert leaf.rate.value == pytest.approx(1 - curve.surv_prob[curve.surv_times <= 5][-1])
        assert leaf.rate.low < truth < leaf.rate.high
        assert (leaf.n, leaf.censored) == (inside.sum(), (weight[inside] == 0).sum())


def test_without_censoring_a_timed_outcome_grows_the_untimed_tree():
    X, y, weight, follow_up = timed(0, lambda random, year: np.full(len(year), 9), hazard_ratio=1.5)
    frames = [CartClassifier().fit(X, y, weight, given).to_frame() for given in (follow_up, None)]
    pd.testing.assert_frame_equal(*frames)
    assert len(frames[0]) > 1
