import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from diabcore.data.cohort.differences import compare_levels, compare_numbers
from diabcore.data.cohort.profile import centre_profile, distribution, gaps
from diabcore.data.cohort.settings import BaselineSettings
from diabcore.study.analysis import open_sample
from diabcore.views.cohort.baseline import baseline_table
from tests.data.cohorts import ILL, clinic, cohort_of, study_of


def table_of(frame, **summaries):
    sheet = baseline_table(cohort_of(frame, ILL), BaselineSettings(summaries=summaries))
    return sheet.shown().set_index("Characteristic")


def test_p_values_equal_r(reference):
    data, theirs = pd.DataFrame(reference("cohort")["data"]), reference("cohort")["p"]
    event, values = (data.status == 1).to_numpy(), np.exp(data.x.to_numpy())
    ours = {kind: compare_numbers(values, event, None, kind).p for kind in ("mean", "geometric", "median")}
    ours["levels"] = compare_levels(pd.factorize(data.group)[0], event, None).p
    ours["rare"] = compare_levels((data.x > 1.65).to_numpy(int), event, None).p
    assert ours == pytest.approx(theirs)


def test_standardised_differences_follow_their_definitions():
    event = np.array([True] * 4 + [False] * 4)
    numbers = compare_numbers(np.array([3.0, 4, 5, 8, 1, 2, 2, 3]), event, None, "mean")
    assert numbers.standardised == pytest.approx(3 / np.sqrt((14 / 3 + 2 / 3) / 2))
    levels = compare_levels(np.array([0, 0, 0, 1, 0, 0, 1, 1]), event, None)
    assert levels.standardised == pytest.approx(-0.25 / np.sqrt((0.25 * 0.75 + 0.25) / 2))


def test_weighted_tests_are_sandwich_tests_whatever_the_weights_scale():
    rng = np.random.default_rng(0)
    values, event, weight = rng.normal(size=3000), rng.random(3000) < 0.3, 50 * rng.uniform(1, 5, 3000)
    for ours, column in (
        (compare_numbers(values, event, weight, "mean"), values),
        (compare_levels((values > 0) * 1, event, weight), (values > 0) * 1.0),
    ):
        theirs = sm.WLS(column, sm.add_constant(event * 1.0), weight).fit(cov_type="HC0").pvalues[1]
        assert ours.p == pytest.approx(theirs, rel=0.03)


def test_a_category_with_blanks_states_its_denominator():
    frame = clinic().assign(ward=["north", "south", "south", "south", None] * 80)
    table = table_of(frame)
    assert list(table.loc["Ward, n (%)", ["All (n = 400)", "Missing"]]) == ["n = 320", "80"]
    assert table.loc["\u2003north", "All (n = 400)"] == "80 (25.0%)"


def test_a_test_that_cannot_run_says_why():
    table = table_of(clinic().assign(dose=5, site="a", empty=np.nan))
    assert table.loc["Dose, mean (SD)", "Test"] == "None: all values are the same"
    assert table.loc["Site, n (%)", "Test"] == "None: all values are the same"


def test_each_summary_is_named_and_a_geometric_mean_needs_positive_values():
    table = table_of(clinic().assign(fat=[1, 100] * 200), fat="geometric", marker="geometric")
    assert table.loc["Fat, geometric mean (range)", "All (n = 400)"] == "10 (1 to 100)"
    assert "Marker, median (IQR)" in table.index


def test_the_profile_accounts_for_every_onset_and_counts_undated_ones_in():
    analysis = open_sample("simulated")
    frame = analysis.described.get().frame
    profile = centre_profile(analysis.patients.get(), analysis.study.outcomes)[1]
    assert profile.before == (frame.neuropathy_date <= frame.first_visit).sum()
    assert profile.before + profile.events + profile.undated == (frame.neuropathy == "Yes").sum()
    assert profile.timing.with_undated[7].value > profile.timing.incidence[7].value


def test_median_follow_up_equals_reverse_kaplan_meier(reference):
    outcome = {"kind": "time", "name": "E", "time": "time", "status": "status", "event": ["1"], "competing": ["2"]}
    analysis = study_of(pd.DataFrame(reference("cohort")["data"]), outcome)
    (profile,) = centre_profile(analysis.patients.get(), analysis.study.outcomes)
    assert profile.timing.follow_up == reference("cohort")["follow_up"]


def test_distributions_add_up_within_each_group_and_gaps_are_counted_by_pattern():
    frame = clinic()
    frame.loc[:29, "marker"], frame.loc[20:39, "ward"] = np.nan, None
    cohort = cohort_of(frame, ILL)
    assert list(distribution(cohort, "marker").sum()) == pytest.approx([1, 1])
    assert list(distribution(cohort, "ward").sum()) == pytest.approx([1, 1])
    found = gaps(cohort)
    assert (found.complete, list(found.patterns.index)) == (360, [20, 10, 10])
    assert found.shares.to_dict() == {"marker": 0.075, "ward": 0.05}
