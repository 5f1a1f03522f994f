import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from diabcore import CartClassifier
from diabcore.models.cart.inspection import importance, inspect_node
from diabcore.models.cart.pruning import pruning_path
from diabcore.models.cart.sample import CodedCohort


@pytest.fixture
def answers(reference):
    return reference("tree")


def table(columns):
    X = pd.DataFrame(columns)
    X["stage"] = pd.Categorical(X["stage"], ["I", "II", "III", "IV"], ordered=True)
    return X, X.pop("y")


@pytest.fixture(params=["whole", "holes", "weighted"])
def case(request, answers):
    """Our model and sample, and rpart's answers with our ids for its nodes, whose sides may be swapped."""
    X, y = table(answers["whole" if request.param == "whole" else "holes"])
    sample = CodedCohort(X, y, answers["weight"] if request.param == "weighted" else None)
    model = CartClassifier(max_depth=3, alpha=None).fit_sample(sample)
    theirs = answers["fits"][request.param]
    pairs = set(zip(theirs["leaf"], model.tree_.route(X).tolist(), strict=True))
    ours = {far >> up: near >> up for far, near in pairs for up in range(far.bit_length())}
    splits = pd.DataFrame(theirs["splits"]).astype({"cutoff": float})
    return model, sample, theirs, splits.assign(node=splits["node"].map(ours))


def cutoffs(splits):
    return np.array([split.cutoff for split in splits], float)


def test_every_patient_shares_a_leaf_with_the_same_patients_as_in_rpart(case):
    model, sample, theirs, _ = case
    pairs = set(zip(theirs["leaf"], model.tree_.route(sample.X), strict=True))
    assert len(pairs) == len(set(theirs["leaf"])) == len(model.tree_.leaves) > 5


def test_splits_and_their_competitors_equal_rparts(case):
    model, sample, _, splits = case
    for node_id, theirs in splits[splits["role"] != "surrogate"].groupby("node"):
        ours = inspect_node(sample, model.settings_, model.tree_, node_id).candidates
        assert model.tree_.node(node_id).n == theirs["n"].iloc[0]
        assert model.tree_.forks[node_id].split == ours[0].split
        assert [each.split.column for each in ours] == theirs["column"].tolist()
        assert_allclose([each.evidence.improvement for each in ours], theirs["score"], rtol=1e-8)
        assert_allclose(cutoffs(each.split for each in ours), theirs["cutoff"])


def test_surrogates_equal_rparts(case):
    model, _, _, splits = case
    for node_id, fork in model.tree_.forks.items():
        theirs = splits[(splits["role"] == "surrogate") & (splits["node"] == node_id)]
        assert [each.split.column for each in fork.surrogates] == theirs["column"].tolist()
        assert_allclose([each.agreement for each in fork.surrogates], theirs["score"], rtol=1e-8)
        assert_allclose([each.adjusted for each in fork.surrogates], theirs["adjusted"], rtol=1e-8)
        assert_allclose(cutoffs(each.split for each in fork.surrogates), theirs["cutoff"])


def test_importance_equals_rparts(case):
    model, _, theirs, _ = case
    assert importance(model.tree_).sum(axis=1).to_dict() == pytest.approx(theirs["importance"])


def test_the_pruning_table_equals_rparts_on_the_same_folds(answers):
    X, y = table(answers["whole"])
    sample = CodedCohort(X.assign(**np.log(X.iloc[:, :4] + np.pi)), y)
    model = CartClassifier(alpha=None).fit_sample(sample)
    ours = pruning_path(sample, model.settings_, list(model.tree_.nodes), np.array(answers["fold"]))
    theirs = answers["pruning"]
    assert (ours.leaves - 1).tolist() == theirs["nsplit"]
    assert_allclose(ours.complexity, theirs["CP"], atol=1e-10)
    assert_allclose(ours.apparent_error, theirs["rel error"], rtol=1e-9)
    assert_allclose(ours.held_out_error, theirs["xerror"], rtol=1e-9)
    assert_allclose(ours.standard_error, theirs["xstd"], rtol=1e-9)


@pytest.mark.parametrize("column", ["age", "duration", "hdl", "sbp", "stage"])
def test_the_adjusted_p_equals_maxstats(answers, column):
    X, y = table(answers["whole"])
    model = CartClassifier(max_depth=1, min_child=20, alpha=None).fit(X[[column]][:120], y[:120])
    ours, theirs = model.tree_.forks[1].evidence.p_adjusted, answers["searched"][column]
    assert ours == pytest.approx(min(theirs["lau92"], theirs["lau94"], 1), rel=1e-8)
    assert ours == pytest.approx(min(theirs["lau92"], theirs["test"]), rel=0.05)
