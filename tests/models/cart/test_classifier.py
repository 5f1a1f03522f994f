import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from diabcore import CartClassifier, InputError
from diabcore.models.cart.settings import TreeSettings
from tests.models.cart.cohorts import mixed, noise

SEEDS = st.integers(0, 10_000)


def follows(rule, X):
    """Who meets a printed rule, read back from its text alone."""
    meets = pd.Series(True, X.index)
    for phrase in rule.split(", and "):
        column, rest = phrase.split(" ", 1)
        if rest.startswith("is "):
            meets &= X[column].isin(re.split(", | or ", rest[3:]))
        for sign, bound in re.findall(r"([≤>]) (\S+)", rest):
            meets &= X[column] <= float(bound) if sign == "≤" else X[column] > float(bound)
    return meets


@given(SEEDS)
def test_the_printed_rules_put_every_row_in_the_leaf_that_prediction_does(seed):
    X, y = mixed(seed)
    weight = np.random.default_rng(seed).integers(0, 3, len(y))
    tree = CartClassifier(max_depth=5, alpha=None).fit(X, y, weight).tree_
    leaves = tree.route(X)
    for leaf in tree.leaves:
        assert_array_equal(follows(tree.rule(leaf.id, {}), X), leaves == leaf.id)


@given(SEEDS)
def test_with_blanks_the_counts_the_path_and_the_prediction_agree(seed):
    X, y = mixed(seed, blank=0.2)
    tree = CartClassifier(alpha=None).fit(X, y).tree_
    leaves = tree.route(X)
    for leaf in tree.leaves:
        inside = leaves == leaf.id
        assert (leaf.n, leaf.events) == (inside.sum(), y[inside].sum())
        assert leaf.inferred == (inside & ~follows(tree.rule(leaf.id, {}), X)).sum()
    assert [tree.path(X.iloc[[row]])[-1].child for row in range(3)] == leaves[:3].tolist()


@pytest.mark.parametrize("prune", [None, "lowest"])
@pytest.mark.parametrize("seed", range(6))
def test_row_order_does_not_change_the_tree(seed, prune):
    X, y = mixed(seed, blank=0.1)
    random = np.random.default_rng(seed)
    weight = random.choice([0, 0.1, 0.7, 1.3], len(y)) if seed % 2 else np.ones(len(y))
    order = random.permutation(len(y))
    first = CartClassifier(alpha=None, prune=prune).fit(X, y, weight)
    second = clone(first).fit(X.iloc[order], y[order], weight[order])
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())
    assert_array_equal(first.tree_.route(X), second.tree_.route(X))


@pytest.mark.parametrize(
    "values", [[1e-6, 2e-6, 4e-6, 5e-6], [0.0, 0.1, 0.2, 0.3], [0, 1, np.nextafter(1, 2), 2], [-3, -2, 2, 3]]
)
def test_a_value_on_the_cutoff_goes_left_and_the_next_one_right(values):
    model = CartClassifier().fit(pd.DataFrame({"x": np.repeat(values, 25)}), np.repeat([0, 1], 50))
    printed = float(model.tree_.rule(2, {}).removeprefix("x ≤ "))
    assert printed == pytest.approx((values[1] + values[2]) / 2)
    assert model.risk(pd.DataFrame({"x": [printed, np.nextafter(printed, 9)]})).tolist() == [0, 1]


def test_a_long_cutoff_is_printed_short():
    X = pd.DataFrame({"x": np.repeat([1.2034567, 1.2876543], 20)})
    assert CartClassifier().fit(X, np.repeat([0, 1], 20)).tree_.rule(2, {}) == "x ≤ 1.245"


def test_a_blank_or_new_level_reaches_a_leaf_and_the_path_says_how():
    age = np.arange(100.0)
    X = pd.DataFrame({"site": np.where(age < 30, "north", "south"), "age": np.where(age == 0, 99, age)})
    tree = CartClassifier(max_depth=1).fit(X, age < 30).tree_
    new = pd.DataFrame({"site": ["north", "east", None], "age": [80, 10, None]})
    steps = [tree.path(new.iloc[[row]])[0] for row in range(3)]
    assert [step.how for step in steps] == ["value", "surrogate", "larger child"]
    assert [step.riskier for step in steps] == [True, True, False]
    assert steps[1].text({}) == "site is north (assumed: no usable value, but age ≤ 29.5)"
    assert tree.risk(new).tolist() == [1, 1, 0]
    assert tree.risk(new[["site"]]).tolist() == [1, 0, 0]


def test_ninety_levels_of_noise_do_not_beat_a_real_predictor():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"clinic": random.integers(90, size=900).astype(str), "flag": random.random(900) < 0.5})
    y = random.random(900) < 0.2 + 0.15 * X["flag"]
    assert CartClassifier(max_depth=1, alpha=None).fit(X, y).tree_.split_columns == ["clinic"]
    assert CartClassifier().fit(X, y).tree_.split_columns == ["flag"]


def test_an_ordinal_keeps_its_order_and_a_nominal_does_not():
    levels, y = np.repeat(list("abc"), 40), np.repeat([1, 0, 1], 40)
    for ordered, left in ((True, ("a",)), (False, ("b",))):
        X = pd.DataFrame({"x": pd.Categorical(levels, ordered=ordered)})
        assert CartClassifier(max_depth=1).fit(X, y).tree_.forks[1].split.left == left


def test_noise_rarely_passes_the_adjusted_test_and_mostly_passes_the_papers():
    def share(**settings):
        model = CartClassifier(max_depth=1, **settings)
        return np.mean([len(model.fit(*noise(seed)).tree_.nodes) > 1 for seed in range(100)])

    assert share() <= 0.06
    assert share(alpha=0.02, adjust=False) > 0.6


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"max_depth": 0}, "depth"),
        ({"min_parent": 166}, "min_parent"),
        ({"min_child": 83}, "min_child"),
        ({}, "not_significant"),
        ({"alpha": None, "prune": "one-se"}, "pruned"),
    ],
)
def test_a_leaf_names_the_rule_that_ended_it(settings, reason):
    model = CartClassifier(**settings).fit(*noise(1))
    assert [node.stop for node in model.tree_.nodes] == [reason]
    assert model.to_frame()[["variable", "cutoff", "p_adjusted"]].isna().all(axis=None)


def test_pruning_recovers_a_true_tree():
    X, _ = noise(0, 1500, 4)
    y = np.random.default_rng(1).random(1500) < np.where(X["x0"] > 0, np.where(X["x1"] > 0, 0.9, 0.5), 0.1)
    tree = CartClassifier(alpha=None, prune="one-se").fit(X, y).tree_
    assert {node: fork.split.column for node, fork in tree.forks.items()} == {1: "x0", 3: "x1"}


def test_the_scale_of_the_weights_does_not_matter():
    X, y = mixed(0)
    weight = np.random.default_rng(0).uniform(1, 3, len(y))
    frames = [CartClassifier().fit(X, y, weight * scale).to_frame() for scale in (1e-3, 1e3)]
    pd.testing.assert_frame_equal(*frames)
    assert len(frames[0]) > 3


def test_constant_and_empty_columns_are_passed_over():
    X, y = mixed(0)
    odd = X.assign(same=1.0, empty=np.nan, one="a", none=pd.Categorical([None] * len(y)))
    assert CartClassifier().fit(odd, y).tree_ == CartClassifier().fit(X, y).tree_


def test_it_works_in_a_pipeline_and_on_arrays():
    X, y = mixed(0)
    numbers = X[["sbp", "tiny"]]
    piped = make_pipeline(CartClassifier()).fit(numbers.to_numpy(), y).predict_proba(numbers.to_numpy())
    assert_allclose(piped[:, 1], CartClassifier().fit(numbers, y).risk(numbers))


def test_the_estimator_and_the_study_have_the_same_defaults():
    assert CartClassifier().get_params() == {**dict(TreeSettings()), "random_state": 0}


@pytest.mark.parametrize("settings", [{"max_depth": -1}, {"min_child": 0}, {"alpha": 2}, {"prune": "yes"}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        CartClassifier(**settings).fit(*noise(0))


def test_new_data_without_a_split_column_or_with_text_in_it_is_refused():
    X, y = mixed(0)
    model = CartClassifier().fit(X, y)
    for wrong in (X.drop(columns="sbp"), X.assign(sbp="high")):
        with pytest.raises(InputError, match="sbp"):
            model.risk(wrong)
