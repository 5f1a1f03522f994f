import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

from diabcore.errors import InputError
from diabcore.estimate import Z95, Estimate
from diabcore.evaluation.instability import instability
from diabcore.evaluation.refit import Refitter
from diabcore.evaluation.transport import as_periods, pool
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.study.models import Entry
from diabcore.study.robustness import transport
from diabcore.views.comparison.instability import instability_sentence
from diabcore.views.comparison.transport import transport_figure, transport_pages, transport_sentence, transport_sheet
from tests.data.cohorts import ILL, clinic, study_of

LOGISTIC = Entry("logistic")


def transported(frame, outcome=ILL, entry=LOGISTIC, **settings):
    analysis = study_of(frame, outcome, comparison={"transport": settings}, clinic={"select": False})
    return transport(analysis, analysis.targets[0], entry).get()


def test_later_patients_get_the_risks_of_a_model_and_a_median_from_the_earlier_alone():
    frame = clinic(900).drop(columns="ward").assign(year=np.repeat(range(2010, 2016), 150))
    frame.loc[frame.year >= 2014, "marker"] += 2
    frame.loc[::7, "marker"] = np.nan
    found, early = transported(frame, column="year"), frame.year < 2014
    X = sm.add_constant(frame.marker.fillna(frame.marker[early].median()))
    theirs = sm.Logit(frame.ill[early] == "Yes", X[early]).fit(disp=0).predict(X[~early])
    assert list(found.tested) == ["2014", "2015"] and found.earlier == 600
    assert found.later.risk == pytest.approx(theirs, abs=1e-6)
    assert found.later.calibration_intercept.high < -1
    assert "do not take them at face value" in transport_sentence(found, LOGISTIC, "Year")
    assert list(transported(frame, column="year", first_period="2015").tested) == ["2015"]


def test_each_centre_is_tested_blind_to_its_own_rate_and_small_ones_are_accounted_for():
    rng = np.random.default_rng(0)
    site = np.repeat(["A", "B", "C", "<b>D", "E", None], [400, 400, 400, 400, 6, 10])
    marker = rng.normal(size=len(site)).round(2)
    ill = np.where(rng.logistic(size=len(site)) < marker - 1 + 1.5 * (site == "A"), "Yes", "No")
    found = transported(pd.DataFrame({"site": site, "marker": marker, "ill": ill}), column="site", design="centre")
    assert found.tested["A"].calibration_intercept.value == pytest.approx(1.5, abs=0.4)
    assert (found.few_events, found.unplaced) == (("E",), 10)
    slope = found.pooled["calibration_slope"]
    assert slope.new_centre.low < slope.mean.low < 1 < slope.mean.high < slope.new_centre.high
    assert "each of 4 centres (out of 5)" in transport_sentence(found, LOGISTIC, "Site")
    assert "too low in 1 centre" in transport_sentence(found, LOGISTIC, "Site")
    assert transport_sheet(found, "Site").numbers()["AUC"].between(0.65, 0.85).all()
    assert "&lt;b&gt;D" in transport_figure(found, LOGISTIC).layout.yaxis.ticktext


@pytest.mark.parametrize("centres", [2, 30])
def test_centres_that_are_alike_are_not_said_to_differ_and_no_row_is_undefined(centres):
    rng = np.random.default_rng(0)
    marker, site = rng.normal(size=3000).round(2), [f"Site {i % centres}" for i in range(3000)]
    ill = np.where(rng.logistic(size=3000) < marker - 1, "Yes", "No")
    found = transported(pd.DataFrame({"site": site, "marker": marker, "ill": ill}), column="site", design="centre")
    assert "clearly" not in transport_sentence(found, LOGISTIC, "Site")
    assert "undefined" not in transport_sheet(found, "Site").shown().to_numpy()


@pytest.mark.parametrize("entry", [LOGISTIC, Entry("additive"), Entry("tree")], ids=str)
def test_each_period_has_its_own_censoring_and_one_not_followed_to_the_horizon_is_not_tested(entry):
    rng, n = np.random.default_rng(0), 4000
    year, marker = rng.integers(2010, 2018, n), rng.normal(size=n).round(2)
    onset, leaves = rng.exponential(12 / np.exp(0.6 * marker)), rng.uniform(0, 1, n) + 2019 - year
    leaves = np.minimum(leaves, rng.exponential(np.where(year == 2013, 6, 60)))
    frame = pd.DataFrame(
        {"year": year, "marker": marker, "t": np.minimum(onset, leaves), "ended": (onset < leaves) * 1}
    )
    outcome = {"kind": "time", "name": "E", "time": "t", "status": "ended", "event": ["1"], "horizons": [5]}
    analysis = study_of(
        frame,
        outcome,
        comparison={"transport": {"column": "year", "first_period": "2013"}},
        predictors={"exclude": ["year"]},
    )
    found = transport(analysis, analysis.targets[0], entry).get()
    assert (list(found.tested), found.short_follow_up) == (["2013", "2014"], ("2015", "2016", "2017"))
    for name, result in found.tested.items():
        assert result.event_rate == pytest.approx((onset[np.isin(year, [2013, 2014])] < 5).mean(), abs=0.03), name
    assert found.later.calibration_intercept.low < 0 < found.later.calibration_intercept.high


@pytest.mark.parametrize("name", ["logistic", "bayes", "svm"])
def test_a_predictor_that_only_later_patients_have_changes_nothing(name):
    frame = clinic().assign(year=np.repeat([2010, 2011, 2012, 2013], 100))
    late = frame.assign(assay=np.where(frame.year > 2012, np.arange(400) % 7 / 3, np.nan))
    settings = {"comparison": {"transport": {"column": "year"}}, "predictors": {"include": ["assay"]}}
    analysis = study_of(late, ILL, **settings, clinic={"select": False})
    assert "assay" in analysis.predictors()
    found = transport(analysis, analysis.targets[0], Entry(name)).get()
    assert found.later.risk == pytest.approx(transported(frame, entry=Entry(name), column="year").later.risk)


def test_centres_in_which_all_risks_tie_pool_to_chance_and_a_long_plot_is_cut_into_pages():
    frame = pd.DataFrame({"site": np.arange(1200) // 40, "x": np.arange(1200) % 2 + 0.5})
    frame["ill"] = np.where(np.arange(1200) % 8 < 2, "Yes", "No")
    found = transported(frame, entry=Entry("tree"), column="site", design="centre")
    pooled = found.pooled["auc"].mean
    assert pooled.low < pooled.value == pytest.approx(0.5)
    pages = [each.layout for each in transport_pages(found, Entry("tree"))]
    assert [each.yaxis.range for each in pages] == [(15.5, -0.5), (31.5, 15.5)]
    assert max(each.height for each in pages) < 900


def test_a_column_that_cannot_part_the_patients_is_refused_in_words():
    frame = clinic().assign(year=[2010] * 6 + [2011] * 394)
    with pytest.raises(InputError, match="Too few patients are left to fit on"):
        transported(frame, column="year")
    with pytest.raises(InputError, match="Fewer than two centres"):
        transported(frame, column="year", design="centre")


@pytest.mark.parametrize(
    ("first", "days", "expected"),
    [
        ("2010-06-01", 1200, ["2010", "2011"]),
        ("2010-06-01", 300, ["2010Q2", "2010Q3"]),
        ("1990-01-01", 9000, ["1990 to before 1995", "1995 to before 2000"]),
    ],
)
def test_dates_become_periods_in_order(first, days, expected):
    periods = as_periods(pd.Series([*pd.date_range(first, periods=days)[::-1], pd.NaT]))
    assert list(periods.categories[:2]) == expected and periods.isna().sum() == 1


def test_equally_precise_centres_pool_to_students_interval():
    values = np.array([0.6, 1.3, 0.9, 1.6, 0.2])
    pooled = pool([Estimate(each, each - 0.1 * Z95, each + 0.1 * Z95) for each in values]).mean
    assert (pooled.low, pooled.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-4)


def test_without_selection_the_spread_over_refits_is_that_of_the_wald_interval():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 2)), columns=["a", "b"])
    y = (rng.random(600) < expit(X.a - 1)).to_numpy(int)
    found = instability(Refitter(StepwiseLogistic(select=False), X, y[None], np.ones((1, 600))), 0, samples=100)
    wald = sm.GLM(y, sm.add_constant(X), sm.families.Binomial()).fit().get_prediction().summary_frame()
    by_group = wald.sort_values("mean").groupby(np.arange(600) // 30).mean()
    assert found.given == pytest.approx(by_group["mean"], abs=1e-6)
    for ours, end in zip(found.percentiles[[0, -1]], ("mean_ci_lower", "mean_ci_upper"), strict=True):
        assert ours == pytest.approx(by_group[end], abs=0.025)
    assert found.mean_move == pytest.approx(np.sqrt(2 / np.pi) * wald["mean_se"].mean(), rel=0.1)
    assert "100 bootstrap samples" in instability_sentence(found)


def test_bootstrap_refits_always_keep_a_strong_predictor_and_only_sometimes_a_useless_one():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 2)), columns=["strong", "useless"])
    y = (rng.logistic(size=400) < X.strong).to_numpy(int)
    found = instability(Refitter(StepwiseLogistic(), X, y[None], np.ones((1, 400))), 0, samples=40)
    kept = {name: sum(name in chosen for chosen in found.selected) for name in X}
    assert kept["strong"] == 40 and 0 < kept["useless"] < 40
