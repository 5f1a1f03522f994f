import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.pipeline import make_pipeline

from diabcore import InputError, MissForestImputer, StepwiseLogistic, parallel, validate
from diabcore.data.missing.trial import compare_imputers
from diabcore.data.missing.typical import TypicalImputer
from diabcore.errors import Cancelled
from diabcore.paths import ASSETS


def linked(rows=400, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    side = pd.Categorical(np.where(x > 0, "high", "low"))
    return pd.DataFrame(
        {"x": x, "twin": x + random.normal(0, 0.1, rows), "side": side, "noise": random.normal(size=rows)}
    )


def blanked(frame, share=0.15):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < share)


def test_missforest_is_as_accurate_as_rs(reference):
    theirs = reference("imputation")
    truth = pd.read_csv(ASSETS / "samples/heart.csv")[list(theirs["errors"])].dropna()
    assert len(truth) == theirs["rows"]
    row, column = np.indices(truth.shape)
    holes = truth.mask((row + 3 * column) % 7 == 0)
    filled, ratios = MissForestImputer().fit_transform(holes), []
    for name, error in theirs["errors"].items():
        ours, true = filled[name][holes[name].isna()], truth[name][holes[name].isna()]
        ratios.append(((ours != true).mean() if true.dtype == "str" else np.sqrt(np.mean((ours - true) ** 2))) / error)
    assert np.mean(ratios) < 1.02
    assert max(ratios) < 1.2


def test_new_patients_are_filled_even_in_columns_that_were_complete():
    truth = linked(seed=2)
    fitted = MissForestImputer().fit(linked())
    assert np.std(fitted.transform(truth.assign(x=np.nan))["x"] - truth["x"]) < 0.25
    assert (fitted.transform(truth.assign(side=None))["side"] == truth["side"]).mean() > 0.97
    assert np.std(fitted.transform(truth.assign(x=np.nan, side=None))["x"] - truth["x"]) < 0.25


def test_a_patient_is_filled_the_same_alone_or_among_others():
    training, new = linked().assign(twin=blanked(linked())["twin"]), blanked(linked(30, 3), 0.4)
    together = MissForestImputer().fit(training).transform(new)
    fitted = MissForestImputer().fit(training)
    assert_frame_equal(pd.concat(fitted.transform(new.iloc[[row]]) for row in range(30)), together)


def test_the_seed_decides_the_answer_and_the_units_do_not():
    holes = blanked(linked(150))
    first, other = (MissForestImputer(seed).fit_transform(holes) for seed in (0, 1))
    tiny = MissForestImputer(0).fit_transform(holes.assign(x=holes["x"] * 2.0**-40))
    assert_frame_equal(tiny.assign(x=tiny["x"] * 2.0**40), first)
    assert not first.equals(other)


@pytest.mark.parametrize("imputer", [TypicalImputer(), MissForestImputer()])
@given(data=st.data())
def test_every_blank_is_filled_within_range_and_nothing_else_changes(imputer, data):
    rows = data.draw(st.integers(2, 8))
    kinds = {
        "float64": st.floats(-1e9, 1e9),
        "Int64": st.integers(-5, 5),
        "boolean": st.booleans(),
        "str": st.sampled_from(["a", "None", "<5"]),
        "category": st.sampled_from([1, 2, 3]),
    }
    columns = {}
    for dtype in data.draw(st.lists(st.sampled_from(list(kinds)), min_size=1, max_size=3, unique=True)):
        rest = data.draw(st.lists(st.none() | kinds[dtype], min_size=rows - 1, max_size=rows - 1))
        columns[dtype] = pd.array([data.draw(kinds[dtype]), *rest], dtype=dtype)
    holes = pd.DataFrame(columns, index=["same"] * rows)
    before = holes.copy()
    filled = imputer.fit_transform(holes)
    assert_frame_equal(holes, before)
    for name, column in holes.items():
        known = column.dropna().tolist()
        assert filled[name][column.notna().to_numpy()].tolist() == known
        if name in ("float64", "Int64"):
            slack = 1e-6 * (1 + max(map(abs, known)))
            assert filled[name].between(min(known) - slack, max(known) + slack).all()
        else:
            assert set(filled[name]) == set(known)


@pytest.mark.parametrize(("method", "value"), [("mean", 4), ("median", 2)])
def test_a_typical_value_comes_from_the_training_rows(method, value):
    fitted = TypicalImputer(method).fit(pd.DataFrame({"x": [1, 2, 9], "kind": ["a", "b", "b"]}))
    new = pd.DataFrame({"kind": pd.Categorical([None, "new"]), "x": [None, 50], "other": [None, 1]})
    filled = fitted.transform(new)
    assert filled[["kind", "x"]].to_dict("list") == {"kind": ["b", "new"], "x": [value, 50]}
    assert filled["other"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("training", "new", "fault"),
    [
        ({"x": [None, None]}, {}, "“x” has no values"),
        ({"x": [1, np.inf]}, {}, "infinite"),
        ({"x": pd.to_datetime(["2020-01-01"])}, {}, "dates"),
        ({"x": []}, {}, "at least one row"),
        ({"x": [1, 2]}, {"y": [1]}, "needs the column “x”"),
        ({"x": [1, 2]}, {"x": ["high"]}, "held numbers"),
        ({column: [1] for column in range(201)}, {}, "up to 200 predictors"),
    ],
)
def test_unusable_data_are_refused_in_words(training, new, fault):
    with pytest.raises(InputError, match=fault):
        MissForestImputer().fit(pd.DataFrame(training)).transform(pd.DataFrame(new))


def test_it_runs_inside_each_fold_of_a_pipeline():
    truth = linked(200)
    y = (truth["x"] + np.random.default_rng(5).normal(size=200) > 0).to_numpy()
    pipeline = make_pipeline(MissForestImputer(), StepwiseLogistic())
    ours = validate(pipeline, truth.assign(x=blanked(truth)["x"]), y, folds=3)
    assert ours.auc.value == pytest.approx(validate(StepwiseLogistic(), truth, y, folds=3).auc.value, abs=0.02)


def test_a_cancelled_job_stops():
    with parallel() as work, pytest.raises(Cancelled):
        work.cancelled.set()
        MissForestImputer().fit(blanked(linked()))


def test_the_trial_blanks_at_the_observed_rates_and_finds_the_known_errors():
    X = linked(3000).assign(x=lambda frame: 10 * frame["x"])
    X.loc[:299, "x"] = np.nan
    X.loc[:149, "side"] = np.nan
    trial = compare_imputers(X, 0)
    x, side = trial.columns
    assert (trial.rows, x.tested, side.tested) == (2700, 270, 135)
    assert_allclose([x.errors["mean"], x.errors["median"], x.errors["missforest"]], [10, 10, 1.1], rtol=0.25)
    assert x.normalised("mean") == x.errors["mean"] / (X["x"].max() - X["x"].min())
    assert side.errors["median"] == pytest.approx(0.5, abs=0.12)
    assert side.errors["missforest"] < 0.05


@pytest.mark.parametrize(
    ("X", "fault"), [(linked(), "nothing to compare"), (blanked(linked(), 0.7), "takes 30 patients")]
)
def test_a_trial_that_cannot_run_says_why(X, fault):
    with pytest.raises(InputError, match=fault):
        compare_imputers(X, 0)
