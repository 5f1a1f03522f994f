"""scikit-learn's contract, for every kind of model and every imputer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.utils import estimator_checks
from threadpoolctl import threadpool_info, threadpool_limits

from diabcore.data.missing import missforest
from diabcore.data.missing.missforest import MissForestImputer
from diabcore.data.missing.typical import TypicalImputer
from diabcore.errors import InputError
from diabcore.models.estimator import one_thread
from diabcore.models.kinds import KINDS
from tests.cohorts import clinic

MODELS = [kind.make({"trees": 5}) for kind in KINDS.values()]
IMPUTERS = [TypicalImputer(), MissForestImputer()]
ZERO_OR_ONE = "The outcome must be 0 or 1, and the refusal says so in a clinician's words."
NOT_COUNTS = "A weight is an inverse probability, not a count of patients."
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": NOT_COUNTS,
    "check_sample_weights_pandas_series": ZERO_OR_ONE,
    "check_sample_weights_not_an_array": ZERO_OR_ONE,
    "check_classifiers_classes": ZERO_OR_ONE,
    "check_classifiers_regression_target": ZERO_OR_ONE,
    "check_classifier_not_supporting_multiclass": ZERO_OR_ONE,
}
DATA = clinic(200)
X, Y = DATA[["age", "hba1c", "smoking"]], DATA["retinopathy"] == "Yes"


def name_of(estimator):
    return type(estimator).__name__


@pytest.fixture(autouse=True)
def _small_forests(monkeypatch):
    monkeypatch.setattr(missforest, "TREES", 10)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", MODELS + IMPUTERS, ids=name_of)
def test_scikit_learns_checks_pass(estimator, monkeypatch):
    # Many checks happen to label their classes 1 and 2. Recoded, they can test what they are for.
    monkeypatch.setattr(estimator_checks, "_enforce_estimator_tags_y", lambda _, y: (y != y.flat[0]).astype(y.dtype))
    results = estimator_checks.check_estimator(estimator, expected_failed_checks=EXCEPTIONS, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}
    assert sum(each["status"] == "passed" for each in results) > 35


@pytest.mark.parametrize("estimator", MODELS + IMPUTERS, ids=name_of)
def test_a_fit_on_a_frame_reads_an_array_by_position_and_a_frame_by_name(estimator):
    blanked = X.assign(hba1c=X["hba1c"].mask(X.index < 5))
    fitted = clone(estimator).fit(blanked, Y)
    assert (fitted.feature_names_in_.tolist(), fitted.n_features_in_) == (["age", "hba1c", "smoking"], 3)
    answer = fitted.risk if is_classifier(fitted) else fitted.set_output(transform="pandas").transform
    expected = pd.DataFrame(answer(blanked))
    assert expected.notna().all(axis=None)
    for same in (blanked.to_numpy(), blanked.to_numpy().tolist(), blanked.iloc[:, ::-1]):
        pd.testing.assert_frame_equal(pd.DataFrame(answer(same)), expected, check_dtype=False)
    with pytest.raises(InputError, match="expecting 3 features"):
        answer(np.ones((2, 4)))
    assert not hasattr(fitted.fit(blanked.to_numpy(), Y), "feature_names_in_")


def test_a_fit_on_one_thread_leaves_the_callers_threads_as_they_were():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with one_thread():
            assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} <= {1}
        assert threadpool_info() == before
