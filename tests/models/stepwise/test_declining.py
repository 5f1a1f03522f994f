import numpy as np
import pandas as pd
import pytest

import diabcore as dc
from diabcore.errors import CannotFit


def noise(patients, columns, events):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(patients, columns))).add_prefix("x")
    return X, (np.arange(patients) < events).astype(int)


@pytest.mark.parametrize("shape", [(300, 120, 150), (300, 300, 100), (2_000, 60, 30)])
def test_a_search_with_too_many_parameters_for_its_events_is_declined(shape):
    with pytest.raises(CannotFit, match="Use fewer predictors"):
        dc.StepwiseLogistic().fit(*noise(*shape))


@pytest.mark.parametrize("scheme", ["kfold", "loo"])
def test_its_validation_is_declined_too(scheme):
    with pytest.raises(CannotFit, match="120 parameters"):
        dc.validate(dc.StepwiseLogistic(), *noise(300, 120, 150), scheme=scheme)


@pytest.mark.parametrize("events", [12, 80])
def test_an_ordinary_small_cohort_is_searched(events):
    assert len(dc.StepwiseLogistic().fit(*noise(165, 21, events)).selected_) < 21
