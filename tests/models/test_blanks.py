import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import diabcore as dc
from diabcore.estimate import Z95
from diabcore.models.blanks import Blanks
from diabcore.models.terms import Term


@pytest.fixture(scope="module")
def equation():
    """`a` and `b` correlate at 0.8, a high `a` goes with insulin, and a fifth of the values are blank."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.multivariate_normal([0] * 3, [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], 8000), columns=list("abc"))
    insulin = X.a + rng.normal(size=8000) > 0
    y = rng.random(8000) < expit(0.7 * X.sum(axis=1) + insulin - 2)
    X = X.assign(insulin=np.where(insulin, "yes", "no")).mask(rng.random((8000, 4)) < 0.2)
    return dc.AdditiveModel(curves=False).fit(X, y).equation_


def test_a_blank_number_takes_its_conditional_mean_and_typing_that_in_gives_the_same_risk(equation):
    patient = {"a": 2.0, "c": 0.0, "insulin": "yes"}
    assumed = equation.assumed(patient)
    assert assumed == {"b": pytest.approx(1.6, abs=0.08)}
    assert equation.predict_one(patient | assumed).value == pytest.approx(equation.predict_one(patient).value)


def test_a_blank_widens_the_interval_by_its_conditional_variance(equation):
    def variance(patient):
        found = equation.predict_one(patient)
        return ((logit(found.high) - logit(found.value)) / Z95) ** 2

    patient = {"a": 1.0, "c": 0.0, "insulin": "yes"}
    added = variance(patient) - variance(patient | equation.assumed(patient))
    assert added == pytest.approx(equation.term("b").coefficients[0] ** 2 * (1 - 0.8**2), rel=0.1)


def test_a_blank_level_leans_the_way_the_other_values_point(equation):
    low, high = ({"a": a, "b": a, "c": 0.0} for a in (-1.0, 1.0))
    assert (equation.assumed(low), equation.assumed(high)) == ({"insulin": "no"}, {"insulin": "yes"})
    no, yes = equation.term("insulin").coefficients
    assert no < equation.contributions_of(low)["insulin"] < equation.contributions_of(high)["insulin"] < yes


def test_a_table_and_one_patient_agree_for_every_pattern_of_blanks(equation):
    blank = np.arange(16)[:, None] >> np.arange(4) & 1 == 1
    X = pd.DataFrame([{"a": 1.0, "b": -0.5, "c": 2.0, "insulin": "no"}] * 16).mask(blank)
    patients = [row.dropna().to_dict() for _, row in X.iterrows()]
    ends = [equation.predict_one(patient) for patient in patients]
    assert_allclose(equation.predict(X), [(each.value, each.low, each.high) for each in ends])
    assert_allclose(equation.contributions(X), pd.DataFrame(map(equation.contributions_of, patients)))


def test_a_lone_patients_values_cannot_be_read_from_the_covariances():
    site = pd.Series(["lone"] + ["x", "y"] * 100, name="site", dtype="category")
    age = pd.Series(np.r_[95, np.random.default_rng(0).normal(60, 9, 200)], name="age")
    blanks = Blanks.learn([Term.learn(site), Term.learn(age)], np.array([site.cat.codes, age], float))
    assert blanks.linked == (1, 2, 3)
    x, y, _ = np.array(blanks.correlation[2]) * blanks.spread[1:] * blanks.spread[3]
    # In plain covariances, this is how far the lone patient is from the mean age: 35 years.
    assert abs((x + y) * 201) < 2


def test_a_record_that_is_no_covariance_is_refused():
    with pytest.raises(dc.InputError, match="incomplete"):
        Blanks.parse({"mean": [0, 0], "spread": [1, 1], "linked": [0, 1], "correlation": [[1, 2], [2, 1]]})
