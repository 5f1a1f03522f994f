import numpy as np
import pandas as pd
import pytest
from scipy import stats

from diabcore import CartClassifier
from diabcore.models.cart.editing import edit_of
from diabcore.models.cart.inspection import inspect_node, node_stability
from diabcore.models.cart.sample import CodedCohort
from diabcore.models.cart.settings import Edit
from tests.models.cart.cohorts import mixed, noise

X, y = mixed(0, 800)
SAMPLE = CodedCohort(X, y)


@pytest.fixture(scope="module")
def model():
    return CartClassifier().fit_sample(SAMPLE)


def test_a_typed_cutoff_is_used_and_tested_and_the_tree_grows_below_it(model):
    tree = model.edited([edit_of(model.tree_, 1, "split", column="sbp", cutoff=140)], SAMPLE).tree_
    low = X["sbp"] <= 140
    fork = tree.forks[1]
    assert (tree.node(2).n, tree.node(2).events) == (low.sum(), y[low].sum())
    expected = stats.chi2_contingency(pd.crosstab(low, y), correction=False).pvalue
    assert fork.evidence.p_value / expected == pytest.approx(1)
    assert fork.by_hand and fork.surrogates and tree.edited and not model.tree_.edited
    below = CartClassifier(max_depth=3).fit(X[low], y[low])
    assert tree.risk(X[low]).tolist() == below.risk(X[low]).tolist()


def test_a_predictor_alone_is_split_at_its_best(model):
    best = inspect_node(SAMPLE, model.settings_, model.tree_, 2).candidates[-1]
    edit = edit_of(model.tree_, 2, "split", column=best.split.column)
    fork = model.edited([edit], SAMPLE).tree_.forks[2]
    assert (fork.split, fork.evidence) == (best.split, best.evidence)


def test_chosen_levels_go_left(model):
    tree = model.edited([edit_of(model.tree_, 1, "split", column="site", levels=["b", "c"])], SAMPLE).tree_
    assert tree.rule(2, {}) == "site is b or c"
    assert tree.node(2).n == X["site"].isin(["b", "c"]).sum()


def test_collapsing_makes_a_leaf_and_regrowing_brings_the_tree_back(model):
    collapse, regrow = edit_of(model.tree_, 2, "collapse"), edit_of(model.tree_, 1, "regrow")
    collapsed = model.edited([collapse], SAMPLE).tree_
    assert collapsed.node(2).stop == "collapsed" and 4 not in collapsed.by_id and 6 in collapsed.by_id
    assert model.edited([collapse, regrow], SAMPLE).tree_ == model.tree_


def test_pruning_spares_a_split_made_by_hand():
    sample = CodedCohort(*noise(1))
    model = CartClassifier(alpha=None, prune="one-se").fit_sample(sample)
    tree = model.edited([Edit(action="split", node=1, column="x0", cutoff=0)], sample).tree_
    assert [node.id for node in tree.nodes] == [1, 2, 3]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"node": 64, "column": "sbp"}, "no longer has that subgroup"),
        ({"node": 2, "above": ["site"], "column": "sbp"}, "no longer has that subgroup"),
        ({"column": "gone"}, "no longer in the analysis"),
        ({"column": "sbp", "cutoff": 400}, "at least 7 patients"),
        ({"column": "sbp", "levels": ["a"]}, "now a number"),
        ({"column": "site", "cutoff": 1}, "now a category"),
        ({"column": "site", "levels": ["a", "z"]}, "those levels"),
        ({"column": "site", "levels": list("abcd")}, "at least one level"),
    ],
)
def test_an_edit_that_does_not_fit_is_dropped_with_its_reason(model, fields, reason):
    edit = Edit.parse({"action": "split", "node": 1, **fields})
    edited = model.edited([edit], SAMPLE)
    assert reason in edited.dropped_[edit]
    assert edited.tree_ == model.tree_


def test_the_profile_gives_the_gini_improvement_at_each_cutoff(model):
    def gini(outcomes):
        return 2 * outcomes.mean() * (1 - outcomes.mean()) * len(outcomes) / len(y)

    profiles = inspect_node(SAMPLE, model.settings_, model.tree_, 1).profiles
    for column in ("sbp", "tiny"):
        profile = profiles[column]
        expected = [gini(y) - gini(y[X[column] <= at]) - gini(y[X[column] > at]) for at in profile.cutoffs]
        assert profile.improvements == pytest.approx(expected)
        assert profile.shares.sum(axis=1) == pytest.approx([1, 1])
        assert len(profile.cutoffs) < 450


def test_a_sharp_threshold_is_stable_and_twins_share_the_wins():
    random = np.random.default_rng(0)
    x = random.uniform(100, 180, 600)
    outcome = random.random(600) < np.where(x > 140, 0.8, 0.15)

    def stability(**columns):
        sample = CodedCohort(pd.DataFrame(columns), outcome)
        model = CartClassifier(max_depth=1).fit_sample(sample)
        return node_stability(sample, model.settings_, model.tree_, 1, seed=0)

    alone = stability(x=x, noise=random.normal(size=600))
    assert alone.wins == {"x": 1}
    assert 136 < alone.cutoffs["x"].low < 140.5 and 139.5 < alone.cutoffs["x"].high < 144
    twins = stability(a=x + random.normal(0, 3, 600), b=x + random.normal(0, 3, 600))
    assert sum(twins.wins.values()) == pytest.approx(1) and min(twins.wins.values()) > 0.05
