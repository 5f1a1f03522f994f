import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.svm import SVC

from diabcore.errors import InputError
from diabcore.evaluation.roc import auc
from diabcore.models.kinds import learner

NAMES = ["logistic", "bayes", "svm", "forest"]


def cohort(n=300, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("abc"))
    return X, (rng.random(n) < expit(1.5 * X["a"] + 0.7 * X["b"] - 2)).to_numpy(int)


def test_naive_bayes_equals_scikit_learns_for_numbers_and_for_levels():
    X, y = cohort()
    weight = np.tile([0.5, 1.5], 150)
    codes = (X > 0).astype(int) + (X > 1)
    for ours, theirs, given in ((X, GaussianNB(), X), (codes.astype(str), CategoricalNB(), codes)):
        expected = theirs.fit(given, y, weight).predict_proba(given)
        assert_allclose(learner("bayes").fit(ours, y, weight).predict_proba(ours), expected, atol=1e-7)


def test_naive_bayes_closed_form_equals_refitting():
    X, y = cohort(60)
    X["level"] = np.where(X["c"] > 0, "p", "q")
    slow = [learner("bayes").fit(X.drop(row), np.delete(y, row)).risk(X.loc[[row]])[0] for row in X.index]
    fast = learner("bayes").leave_one_out(X.astype({"level": "category"}), y, np.ones(60), 0)
    assert_allclose(fast.risk, slow)


def test_the_svm_ranks_as_scikit_learns_does():
    X, y = cohort()
    scaled = (X - X.mean()) / X.std(ddof=0)
    theirs = SVC(class_weight="balanced").fit(scaled, y).decision_function(scaled)
    ours = learner("svm", balance=True).fit(X, y).risk(X)
    assert np.corrcoef(np.log(ours / (1 - ours)), theirs)[0, 1] > 0.99999


def test_the_forest_ranks_new_patients_as_well_as_scikit_learns():
    (X, y), (new, truth) = cohort(600), cohort(3000, 1)
    theirs = RandomForestClassifier(min_samples_leaf=10, random_state=0).fit(X, y).predict_proba(new)[:, 1]
    assert auc(truth, learner("forest").fit(X, y).risk(new)).value > auc(truth, theirs).value - 0.01


@pytest.mark.parametrize("name", NAMES)
def test_balanced_risks_are_on_the_real_scale(name):
    X, y = cohort(900)
    risk = learner(name, balance=True).fit(X, y).risk(cohort(3000, 1)[0])
    assert risk.mean() == pytest.approx(y.mean(), abs=0.025)


@pytest.mark.parametrize("name", NAMES)
def test_weights_reach_the_fit_and_a_zero_weight_hides_the_outcome(name):
    X, y = cohort()
    weight = np.where(y, 4.0, 1.0) * (np.arange(300) >= 50)
    model = learner(name).fit(X, y, weight)
    assert model.risk(X).mean() > y.mean() + 0.1
    assert_allclose(clone(model).fit(X, np.where(weight, y, 1 - y), weight).risk(X), model.risk(X))


@pytest.mark.parametrize("name", NAMES)
def test_blanks_text_new_levels_and_useless_columns_just_work(name):
    X, y = cohort()
    X = X.assign(ward=np.where(X["b"] > 0, "north", None), sex=np.tile(["f", "m"], 150), a=X["a"].mask(X["c"] > 1))
    assert auc(y, learner(name).fit(X, y).risk(X.assign(sex="other"))).value > 0.7
    assert_allclose(learner(name).fit(X[["ward"]], y).risk(X), y.mean(), atol=0.01)


def test_an_svm_refuses_a_cohort_too_large_for_its_kernel():
    with pytest.raises(InputError, match="limited to 6,000 patients"):
        learner("svm").fit(*cohort(6_001))


@pytest.mark.parametrize(("name", "message"), [("boost", "Choose additive"), ("tree", "no balanced form")])
def test_a_model_that_does_not_exist_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        learner(name, balance=True)


@pytest.mark.parametrize("name", [*NAMES, "tree", "fcp"])
def test_new_data_of_another_shape_or_coding_are_refused(name):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(200, 3))
    y = numbers[:, 0] + rng.normal(size=200) > 0
    with pytest.raises(InputError, match="is expecting 3 features"):
        learner(name).fit(numbers, y).predict_proba(np.c_[np.arange(200), numbers])
    words = pd.DataFrame({"smokes": np.where(numbers[:, 0] > 0, "Yes", "No")})
    with pytest.raises(InputError, match="smokes"):
        learner(name).fit(words, y).predict_proba(words == "Yes")
