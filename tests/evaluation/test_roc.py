import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from diabcore.errors import InputError
from diabcore.evaluation.roc import area, auc, compare_auc, roc_curve
from diabcore.evaluation.validation import validate
from diabcore.models.kinds import learner
from diabcore.views.comparison.figures import roc_figure


def sample(seed, n=60):
    rng = np.random.default_rng(seed)
    y = np.r_[0, 1, 0, 1, rng.integers(0, 2, n - 4)]
    return y, np.round(rng.normal(y), 1), rng.uniform(0.2, 3, n)


def test_the_interval_and_paired_test_equal_procs(reference):
    r = reference("models")
    y, a, b = (r["data"][name] for name in ("y", "hba1c", "age"))
    ours, paired = auc(y, a), compare_auc(y, a, b)
    assert_allclose([ours.low, ours.value, ours.high], r["auc"], atol=1e-10)
    assert_allclose([paired.low, paired.high], r["paired"]["interval"], atol=1e-10)
    assert paired.p_value == pytest.approx(r["paired"]["p"], rel=1e-8)


@given(st.integers(0, 10_000))
def test_a_weighted_auc_with_ties_equals_scikit_learns_and_the_area_under_its_curve(seed):
    y, score, weight = sample(seed)
    ours, curve = auc(y, score, weight), roc_curve(y, score, weight)
    assert ours.value == pytest.approx(roc_auc_score(y, score, sample_weight=weight))
    assert ours.value == pytest.approx(np.trapezoid(curve.sensitivity, 1 - curve.specificity))
    assert auc(y, -score, weight).value == pytest.approx(1 - ours.value)
    assert auc(y, score, 50 * weight).low == pytest.approx(ours.low)


@given(st.integers(0, 10_000))
def test_with_folds_only_pairs_within_a_fold_count(seed):
    y, score, weight = sample(seed)
    fold = np.arange(len(y)) // 2 % 3
    pairs = np.outer(weight * y, weight * (1 - y)) * (fold[:, None] == fold)
    wins = (np.sign(score[:, None] - score) + 1) / 2
    assert area(y, score + 100 * fold, weight, fold).value == pytest.approx(np.average(wins, weights=pairs))


def test_noise_scores_one_half_and_weighted_intervals_cover_it():
    found = []
    for seed in range(500):
        y, _, weight = sample(seed, 300)
        found.append(auc(y, np.random.default_rng([1, seed]).normal(size=300), weight**2))
    assert np.mean([each.value for each in found]) == pytest.approx(0.5, abs=0.006)
    assert np.mean([each.low < 0.5 < each.high for each in found]) == pytest.approx(0.95, abs=0.025)


def test_identical_rankings_do_not_differ():
    y, score, _ = sample(0)
    gap = compare_auc(y, score, 2 * score)
    assert (gap.value, gap.p_value) == (0, 1)


def test_a_perfect_ranking_of_a_few_patients_is_not_called_certain():
    found = auc([0] * 20 + [1] * 3, range(23))
    assert (found.value, found.high) == (1, 1) and found.low < 0.5


def test_a_single_event_has_an_auc_but_no_interval():
    found = auc([0, 0, 1, 0], [1, 2, 3, 4])
    assert found.value == pytest.approx(2 / 3) and np.isnan(found.low)


def test_a_large_curve_is_thinned_without_losing_its_shape():
    y, score, weight = sample(0, 50_000)
    score += np.random.default_rng(1).normal(0, 0.01, len(y))
    curve = roc_curve(y, score, weight)
    assert len(curve.threshold) <= 251
    assert np.trapezoid(curve.sensitivity, 1 - curve.specificity) == pytest.approx(
        auc(y, score, weight).value, abs=1e-3
    )


@pytest.mark.parametrize(
    ("y", "score", "message"),
    [
        ([0, 1], [1, np.nan], "missing values"),
        ([0, 1], ["low", "high"], "must be numbers"),
        ([0, 1], [1], "one value for each"),
        ([1, 1], [1, 2], "with and without"),
    ],
)
def test_scores_that_cannot_be_ranked_are_refused(y, score, message):
    with pytest.raises(InputError, match=message):
        auc(y, score)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("logistic", {}),
        ("tree", {}),
        ("bayes", {"repeats": 3}),
        ("logistic", {"scheme": "bootstrap", "bootstrap_samples": 20}),
    ],
)
def test_the_curve_drawn_has_the_area_in_the_legend_and_its_point_is_the_tables(name, settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4))
    y = rng.logistic(size=80) < 2 * X[:, 0] + X[:, 1] - 1
    result = validate(learner(name), X, y, sample_weight=rng.choice([0, 1, 1, 1, 2], 80), **settings)
    _, curve, point = roc_figure({name: result}, name).data
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(result.auc.value, abs=0.002)
    assert min(np.diff(curve.x).min(), np.diff(curve.y).min()) > -1e-12
    assert (point.y[0], 1 - point.x[0]) == pytest.approx(
        [result.at()[each].value for each in ("sensitivity", "specificity")]
    )
