import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import diabcore as dc
from diabcore.models.kinds import KINDS
from diabcore.resampling import bootstrap_counts

RNG = np.random.default_rng(0)
GROUPS = RNG.permutation(np.arange(250).repeat(2))
X = pd.DataFrame(RNG.normal(size=(250, 4))[GROUPS], columns=list("abcd"))
Y = RNG.integers(2, size=250)[GROUPS]


@pytest.mark.parametrize("scheme", ["kfold", "loo", "holdout"])
def test_a_model_that_only_remembers_gains_nothing_from_copies(scheme):
    model = KNeighborsClassifier(1)
    assert dc.validate(model, X, Y, scheme).auc.value > 0.75
    assert dc.validate(model, X, Y, scheme, groups=[f"row {g}" for g in GROUPS]).auc.value < 0.65


def test_a_forests_short_cut_is_shown_no_copy():
    assert dc.validate(KINDS["forest"].make({}), X, Y, "loo", groups=GROUPS).auc.value < 0.65


def test_a_bootstrap_sample_draws_copies_together():
    counts = pd.Series(bootstrap_counts(500, 3, 0, GROUPS))
    assert (counts.groupby(GROUPS).nunique() == 1).all()
    assert counts.sum() == 500


def test_groups_of_the_wrong_length_are_refused():
    with pytest.raises(dc.InputError, match="`groups`"):
        dc.validate(KNeighborsClassifier(1), X, Y, groups=GROUPS[1:])
