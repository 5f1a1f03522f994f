import pytest

import diabcore as dc
from diabcore.evaluation.result import Validation
from diabcore.models.kinds import KINDS
from tests.cohorts import clinic

DATA = clinic(120).set_index("patient_id")
X, Y, RISK = DATA[["age", "hba1c"]], DATA["retinopathy"] == "Yes", DATA["hba1c"] / 20


def follow_up(time):
    return dc.FollowUp(time, [0] * len(time)).at(1)


CALLS = {
    **{f"{name} outcome": lambda order, name=name: dc.learner(name).fit(X, order(Y)) for name in KINDS},
    "weights": lambda order: dc.StepwiseLogistic().fit(X.to_numpy(), Y, order(RISK)),
    "tree follow-up": lambda order: dc.CartClassifier().fit(X, Y, follow_up=follow_up(order(X["age"]))),
    "validate": lambda order: dc.validate(dc.learner("bayes"), X, order(Y)),
    "validate follow-up": lambda order: dc.validate(dc.learner("bayes"), X, Y, follow_up=follow_up(order(X["age"]))),
    "auc": lambda order: dc.auc(Y, order(RISK)),
    "compare_auc": lambda order: dc.compare_auc(Y.to_numpy(), RISK, order(X["age"])),
    "Validation.of": lambda order: Validation.of(Y, RISK, order(RISK)),
}


@pytest.mark.parametrize("name", CALLS)
def test_series_in_different_orders_are_refused_and_arrays_pair_by_position(name):
    with pytest.raises(dc.InputError, match="different indexes"):
        CALLS[name](lambda series: series[::-1])
    CALLS[name](lambda series: series)
    CALLS[name](lambda series: series.to_numpy())
