import numpy as np
import pandas as pd
import pytest

from diabcore.errors import InputError
from diabcore.models.nomogram import Nomogram
from diabcore.models.risk import Baseline, RiskModel
from diabcore.models.terms import Term

# A survival of 0.9 at 3 years and 0.8 at 5 when x is 0. Each unit of x doubles the hazard.
TIMED = RiskModel(
    terms=(Term(column="x", low=0, high=2, fill=1, coefficients=(np.log(2),)),),
    baselines=(Baseline(horizon=3, hazard=-np.log(0.9), variance=0.09), Baseline(horizon=5, hazard=-np.log(0.8))),
    covariance=((0, 0), (0, 0.04)),
)
X = pd.DataFrame({"x": [0, 1, 2]})


@pytest.mark.parametrize(("horizon", "risks"), [(3, [0.1, 0.19, 0.3439]), (5, [0.2, 0.36, 0.5904])])
def test_doubling_the_hazard_squares_the_survival(horizon, risks):
    assert TIMED.risk(X, horizon) == pytest.approx(risks)
    assert TIMED.score_of_risk(np.array(risks), horizon) == pytest.approx(np.log([1, 2, 4]))
    assert Nomogram(TIMED).risk([0, 50, 100], horizon) == pytest.approx(risks)


def test_the_interval_allows_for_both_the_coefficients_and_the_baseline():
    expected = 1 - 0.9 ** (4 * np.exp(np.array([0, -1, 1]) * 1.959964 * 0.5))  # 0.5² = 2² × 0.04 + 0.09
    assert TIMED.predict(X, 3).iloc[2].tolist() == pytest.approx(expected)
    one = TIMED.predict_one({"x": 2}, 3)
    assert [one.value, one.low, one.high] == pytest.approx(expected)


@pytest.mark.parametrize("horizon", [None, 4])
def test_there_is_no_risk_at_a_horizon_without_a_baseline(horizon):
    with pytest.raises(InputError, match="3 or 5"):
        TIMED.risk(X, horizon)


def test_a_risk_cannot_fall_with_time():
    with pytest.raises(InputError, match="cannot fall"):
        TIMED.replace(baselines=[Baseline(horizon=3, hazard=0.2), Baseline(horizon=5, hazard=0.1)])


@pytest.mark.parametrize(("last", "risk"), [("Other", 0.75), ("C", 0.5)])
def test_an_unseen_level_has_one_risk_alone_or_in_a_table(last, risk):
    site = Term(column="site", levels=("A", "B", last), fill="A", coefficients=(0, -1, np.log(3)))
    model = RiskModel(terms=(site,))
    assert model.predict_one({"site": "New"}).value == pytest.approx(risk)
    assert model.risk(pd.DataFrame({"site": ["New", None]})) == pytest.approx([risk, 0.5])
