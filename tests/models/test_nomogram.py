import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diabcore as dc
from tests.cohorts import clinic


def fitted(seed=0):
    frame = clinic(400, seed).drop(columns="patient_id")
    y = frame.pop("retinopathy") == "Yes"
    return dc.StepwiseLogistic(select=False).fit(frame, y), frame


@given(st.integers(0, 1000))
def test_total_points_give_the_models_risk_even_with_blanks_and_extremes(seed):
    model, frame = fitted(seed)
    rng = np.random.default_rng(seed)
    new = frame.assign(age=frame.age * rng.uniform(0, 2)).mask(rng.random(frame.shape) < 0.2)
    nomogram = dc.Nomogram(model)
    assert nomogram.risk(nomogram.points(new).sum(axis=1)) == pytest.approx(model.predict_proba(new)[:, 1], abs=1e-12)


def test_every_axis_starts_at_zero_and_the_widest_ends_at_100():
    model, frame = fitted()
    ends = {term.column: np.resize(term.levels or term.span, 6) for term in model.equation_.terms}
    points = dc.Nomogram(model).points(pd.DataFrame(ends))
    assert points.min().tolist() == pytest.approx([0] * frame.shape[1], abs=1e-9)
    assert points.max(axis=None) == pytest.approx(100)


def test_points_and_risks_equal_those_of_rms(reference):
    answer = reference("nomogram")
    X = pd.DataFrame(answer["data"])
    y = X.pop("y")
    equation = dc.StepwiseLogistic(select=False).fit(X, y).equation_
    ends = {column: {"low": X[column].min(), "high": X[column].max()} for column in ("age", "hdl")}  # as rms draws them
    terms = [term.replace(**ends.get(term.column, {})) for term in equation.terms]
    nomogram = dc.Nomogram(equation.replace(terms=terms))
    for column, axis in answer["axes"].items():
        rows = X.head(len(axis["values"])).assign(**{column: axis["values"]})
        assert nomogram.points(rows)[column].tolist() == pytest.approx(axis["points"], abs=1e-4)
    assert nomogram.risk(answer["totals"]) == pytest.approx(answer["risks"], abs=1e-4)


def test_an_unfitted_model_is_refused():
    with pytest.raises(dc.InputError, match="has been fitted"):
        dc.Nomogram(dc.StepwiseLogistic())
