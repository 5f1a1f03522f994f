import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from diabcore import CartClassifier
from diabcore.models.cart.inspection import inspect_node
from diabcore.models.cart.sample import CodedCohort
from diabcore.models.cart.tree import Tree


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6), st.sampled_from([None, "lowest"]))
def test_tiny_sparse_and_extreme_tables_grow_sound_trees(seed, prune):
    random = np.random.default_rng(seed)
    n = int(random.choice([2, 3, 8, 40]))
    X = pd.DataFrame(
        {
            "few": random.choice([-0.0, 0.0, 1.0], n),
            "wide": random.normal(size=n) * 10.0 ** random.integers(-100, 100, n),
            "level": random.choice(list("abcdefg"), n),
            "ordinal": pd.Categorical(random.choice(list("abc"), n), list("zabc"), ordered=True),
        }
    ).mask(random.random((n, 4)) < random.choice([0, 0.5, 0.9]))
    y = np.r_[0, 1, random.integers(0, 2, n - 2)]
    weight = np.r_[1, 1, random.choice([0, 1e-4, 0.3, 1, 700], n - 2)] if seed % 2 else None
    sample = CodedCohort(X, y, weight)
    model = CartClassifier(max_depth=3, min_parent=2, min_child=1, alpha=None, prune=prune).fit_sample(sample)
    tree = Tree.parse(json.loads(model.tree_.model_dump_json()))
    assert pd.Series(tree.route(X)).value_counts().to_dict() == {leaf.id: leaf.n for leaf in tree.leaves}
    for node in tree.nodes:
        for candidate in inspect_node(sample, model.settings_, tree, node.id).candidates:
            assert candidate.evidence.p_value <= candidate.evidence.p_adjusted


def test_on_many_distinct_values_the_tree_is_scikit_learns():
    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, 3)).astype(np.float32)
    y = X.sum(axis=1) + random.logistic(size=20_000) > 0
    theirs = DecisionTreeClassifier(max_depth=5, min_samples_leaf=50).fit(X, y)
    ours = CartClassifier(max_depth=5, min_child=50, alpha=None).fit(X, y)
    assert ours.risk(X) == pytest.approx(theirs.predict_proba(X)[:, 1])
