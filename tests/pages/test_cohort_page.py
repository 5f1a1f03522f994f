import numpy as np

from diabcore.study.analysis import open_sample
from diabcore.views.cohort.tables import methods_text
from tests.data.cohorts import ILL, clinic, study_of


def html_of(at):
    assert not at.exception
    return " ".join(element.proto.body for element in at.get("html"))


def test_a_cross_section_is_worded_as_having_the_outcome(app):
    assert "181 of 831 patients have or have had it" in html_of(app("cohort", open_sample("heart")))


def test_a_timed_cohort_shows_its_profile_and_says_how_it_was_weighted(app):
    analysis = open_sample("simulated")
    shown = html_of(app("cohort", analysis))
    assert all(text in shown for text in ("within 3 years", "At first visit", "With undated onsets"))
    assert "Cox model of censoring" in methods_text(analysis, analysis.targets[0])


def test_the_choice_of_summary_reaches_the_study_and_the_table(app):
    at = app("cohort").multiselect(key="baseline geometric").set_value(["bmi"]).run()
    assert at.session_state.tab.study.baseline.summaries == {"bmi": "geometric"}
    assert "geometric mean (range)" in html_of(at)


def test_levels_stay_text_in_the_table_and_the_figures(app):
    at = app("cohort", study_of(clinic().assign(ward=np.tile(["<b>x", "a*b_c"], 200)), ILL))
    assert "&lt;b&gt;x" in html_of(at)
    assert not any("u003cb\\u003ex" in c.proto.spec or "<b>x" in c.proto.spec for c in at.get("plotly_chart"))


def test_with_complete_rows_only_each_part_says_whom_it_describes(app):
    frame = clinic()
    frame.loc[:39, "marker"] = np.nan
    at = app("cohort", study_of(frame, ILL, imputation={"method": "complete"}))
    captions = [each.value.replace("\\", "") for each in at.caption]
    assert captions.count("The 360 patients with every predictor, out of 400.") == 2
    assert any(each.value.startswith("360 of 400 patients") for each in at.markdown)
    assert not any("every predictor" in each.value for each in app("cohort", study_of(frame, ILL)).caption)
