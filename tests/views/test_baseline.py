import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from diabcore.data.cohort.differences import compare_levels, compare_numbers
from diabcore.data.cohort.profile import centre_profile, distribution, gaps
from diabcore.data.cohort.settings import BaselineSettings
from diabcore.study.analysis import open_sample
from diabcore.views.cohort.baseline import baseline_table
from diabcore.views.cohort.figures import incidence_figure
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
    event = np.array([True] * 8 + [False] * 8)
    numbers = compare_numbers(np.repeat([3.0, 4, 5, 8, 1, 2, 2, 3], 2), event, None, "mean")
    assert numbers.standardised == pytest.approx(3 / np.sqrt((28 / 7 + 4 / 7) / 2))
    levels = compare_levels(np.repeat([0, 0, 0, 1, 0, 0, 1, 1], 2), event, None)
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


def every_test(values, event, weight):
    numbers = [compare_numbers(values, event, weight, kind).p for kind in ("mean", "geometric", "median")]
    return [*numbers, *(compare_levels((values > cut) * 1, event, weight).p for cut in (1, 3))]


def test_slightly_unequal_weights_leave_every_p_value_nearly_as_it_was():
    rng = np.random.default_rng(1)
    for _ in range(20):
        values, event = rng.lognormal(size=500), np.arange(500) < 24
        nearly = every_test(values, event, rng.uniform(1, 1.005, 500))
        assert nearly == pytest.approx(every_test(values, event, None), abs=0.005)


def test_weighted_tests_err_about_5_times_in_100_when_leaving_depends_on_the_value():
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        values, event = rng.lognormal(sigma=0.5, size=500), rng.random(500) < 0.15
        exposure = 0.6 * np.sqrt(values) * np.where(event, rng.random(500), 1)
        seen = rng.exponential(size=500) > exposure
        found.append(every_test(values[seen], event[seen], np.exp(exposure[seen]))[:4])
    assert np.mean(np.less(found, 0.05), axis=0) == pytest.approx([0.05] * 4, abs=0.03)


def test_summaries_stand_for_the_censored_as_the_differences_do():
    rng, n = np.random.default_rng(0), 6000
    ldl, onset = rng.normal(3, 1, n).round(2), rng.exponential(15, n)
    leaves = rng.exponential(12 * np.exp(0.7 * (ldl - 3)))
    frame = pd.DataFrame({"ldl": ldl, "t": np.minimum(onset, leaves).round(3), "ended": (onset < leaves) * 1})
    outcome = {"kind": "time", "name": "E", "time": "t", "status": "ended", "event": ["1"], "horizons": [5]}
    cohort = cohort_of(frame, outcome)
    assert cohort.X["ldl"][cohort.known & (cohort.y == 0)].mean() > 3.2
    row = baseline_table(cohort, BaselineSettings()).numbers().iloc[0]
    ill, ill_sd, well, well_sd = row.iloc[3:7]
    assert [ill, well] == pytest.approx([3, 3], abs=0.07)
    assert row["Std. difference"] == pytest.approx((ill - well) / np.sqrt((ill_sd**2 + well_sd**2) / 2))


def test_no_single_patients_value_is_given():
    frame = clinic().assign(fat=np.linspace(1.37, 98.3, 400))
    frame["marker"] = frame.marker.where(frame.groupby("ill").cumcount() < np.where(frame.ill == "Yes", 4, 12))
    table = table_of(frame, fat="geometric", marker="mean")
    assert table.loc["Fat, geometric mean (range)"].iloc[0].endswith("(1 to 100)")
    assert list(table.loc["Marker, mean (SD)"].iloc[[1, 4, 5]]) == ["", "", ""]


def test_a_spreadsheet_gets_the_summaries_as_unrounded_numbers():
    frame = clinic()
    table = baseline_table(cohort_of(frame, ILL), BaselineSettings(summaries={"marker": "median"})).numbers()
    marker, _, north, _ = table.to_dict("records")
    ends = [marker[f"All (n = 400){part}"] for part in (", lower quartile", "", ", upper quartile")]
    assert ends == pytest.approx(list(frame.marker.quantile([0.25, 0.5, 0.75])))
    assert north["All (n = 400), share"] == (frame.ward == "north").sum() / 400


def test_a_category_with_blanks_states_its_denominator():
    frame = clinic().assign(ward=["north", "south", "south", "south", None] * 80)
    table = table_of(frame)
    assert list(table.loc["Ward, n (%)", ["All (n = 400)", "Missing"]]) == ["n = 320", "80"]
    assert table.loc["\u2003north", "All (n = 400)"] == "80 (25.0%)"


def test_a_test_that_cannot_run_says_why():
    table = table_of(clinic().assign(dose=5, site="a", empty=np.nan))
    assert table.loc["Dose, mean (SD)", "Test"] == "None: all values are the same"
    assert table.loc["Site, n (%)", "Test"] == "None: all values are the same"


def test_a_rare_level_takes_a_simulated_test_as_in_r():
    codes, event = np.repeat([0, 1, 2, 0, 1, 2], [20, 12, 4, 90, 30, 3]), np.arange(159) < 36
    # chisq.test(rbind(c(20, 12, 4), c(90, 30, 3)), simulate.p.value = TRUE, B = 1e6)
    assert compare_levels(codes, event, None).p == pytest.approx(0.0275, abs=0.004)


def test_a_number_that_is_a_code_or_a_grade_is_counted():
    table = table_of(clinic().assign(arm=[1, 2, 2, 2] * 100, dose=[1, 2, 2, 2] * 99 + [1, 2, 2, 3]))
    assert table.loc[["\u20031", "\u20032"], "All (n = 400)"].tolist() == ["100 (25.0%)", "300 (75.0%)"]
    assert "Dose, n (%)" not in table.index, "or one patient would have a line"


def test_the_incidence_curve_prints_the_numbers_at_risk():
    frame = clinic().assign(years=np.arange(400) / 40)
    analysis = study_of(frame, {"kind": "time", "name": "Ill", "time": "years", "status": "ill", "event": ["Yes"]})
    axis = incidence_figure(centre_profile(analysis.patients.get(), analysis.study.outcomes), "Ill").layout.xaxis
    assert axis.ticktext[1:] == ("2<br>(320)", "4<br>(240)", "6<br>(160)", "8<br>(80)")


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


def test_distributions_are_shares_of_each_group_and_gaps_are_counted_by_pattern():
    frame = clinic()
    frame.loc[:29, "marker"], frame.loc[20:39, "ward"] = np.nan, None
    cohort = cohort_of(frame, ILL)
    shares, ill = distribution(cohort, "marker")[1], frame.marker[frame.ill == "Yes"].dropna()
    half = (shares.index[1] - shares.index[0]) / 2
    assert list(shares) == pytest.approx([ill.between(x - half, x + half, "left").mean() for x in shares.index])
    assert list(distribution(cohort, "ward").sum()) == pytest.approx([1, 1])
    found = gaps(cohort)
    assert (found.complete, list(found.patterns.index)) == (360, [20, 10, 10])
    assert found.shares.to_dict() == {"marker": 0.075, "ward": 0.05}


def test_a_mean_and_its_sd_keep_the_same_decimals():
    frame = pd.DataFrame({"marker": [2.5, 3.5] * 100, "ill": ["Yes", "Yes", "No", "No"] * 50})
    frame["marker"] += np.tile(np.repeat([-0.1, 0, 0.1, 0.2, -0.2], 4), 10)
    assert table_of(frame).iloc[0, :3].tolist() == ["3.00 (0.52)"] * 3


def test_a_yes_or_no_takes_one_line_with_the_share_of_those_who_have_a_value():
    frame = pd.DataFrame({"insulin": ["Yes", "No", "No", "No", None] * 40, "ill": ["Yes", "No"] * 100})
    assert table_of(frame).iloc[:, :4].to_numpy().tolist() == [["40 (25.0%)", "20 (25.0%)", "20 (25.0%)", "40"]]


def test_a_yes_or_no_column_takes_one_line_however_it_is_spelt():
    frame = clinic()
    answers = pd.Series(np.resize(["No", "Yes", "No"], len(frame)))
    plain, lower = (table_of(frame.assign(aspirin=each)) for each in (answers, answers.str.lower()))
    assert lower.equals(plain)
