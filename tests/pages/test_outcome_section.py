import numpy as np
import pytest

from diabcore.data.simulation import simulated_clinic
from diabcore.study.analysis import open_sample
from diabcore.study.trees import fitted_tree
from tests.data.cohort.test_visits import visits
from tests.data.cohorts import ILL, clinic, cohort_of, study_of


@pytest.fixture
def uploaded(app):
    def run(frame):
        at = app("data")
        at.session_state.tab.open(study_of(frame).source)
        return at.run()

    return run


def cohort_in(at):
    assert not at.exception
    tab = at.session_state.tab
    assert tab.problem is None
    return tab.analysis.cohort(tab.target).get()


def test_a_yes_no_outcome_takes_one_click(uploaded):
    at = uploaded(clinic()).button(key="outcome offer ill").click().run()
    assert cohort_in(at).events == (clinic().ill == "Yes").sum()


def test_an_event_that_is_not_evident_is_asked_for_and_can_be_changed(uploaded):
    at = uploaded(clinic().assign(outcome=[1, 2, 2, 2] * 100))
    at.button(key="outcome offer outcome").click().run().button(key="outcome save").click().run()
    assert any("which level" in error.value for error in at.error)
    at.multiselect(key="outcome event").set_value(["1"]).run().button(key="outcome save").click().run()
    assert cohort_in(at).events == 100
    at.button(key="outcome edit Outcome").click().run().multiselect(key="outcome event").set_value(["2"]).run()
    assert cohort_in(at.button(key="outcome save").click().run()).events == 300


def test_a_dated_complication_is_offered_with_its_dates(uploaded):
    at = uploaded(simulated_clinic().frame).button(key="outcome offer retinopathy").click().run()
    assert at.session_state.tab.study.outcomes == open_sample("simulated").study.outcomes[:1]


def test_a_status_beside_its_time_becomes_a_timed_outcome_in_one_click(uploaded):
    frame = clinic().assign(followup_months=np.random.default_rng(1).integers(1, 121, 400), event=[0, 0, 1, 0] * 100)
    at = uploaded(frame).button(key="outcome offer event").click().run()
    assert cohort_in(at).events == len(frame.query("event == 1 and followup_months <= 36"))


def test_a_rule_is_built_condition_by_condition(uploaded):
    at = uploaded(clinic()).button(key="outcome define").click().run()
    at.button_group(key="outcome kind").set_value("rule").run()
    at.selectbox(key="outcome condition 1 column").set_value("ill").run()
    at.selectbox(key="outcome condition 2 column").set_value("marker").run()
    at.number_input(key="outcome condition 2 value").set_value(1).run()
    at.text_input(key="outcome name").set_value("Either").run().button(key="outcome save").click().run()
    assert cohort_in(at).events == len(clinic().query("ill == 'Yes' or marker >= 1"))


@pytest.mark.parametrize("key", ["screening", "simulated"])
def test_opening_an_outcome_and_saving_it_changes_nothing(app, key):
    analysis = open_sample(key)
    at = app("data", analysis).button(key=f"outcome edit {analysis.targets[0].outcome}").click().run()
    at.button(key="outcome save").click().run()
    assert not at.error
    assert at.session_state.tab.draft.study == analysis.study


def test_a_filter_is_added_and_removed(app):
    at = app("data", study_of(clinic(), ILL)).selectbox(key="filter column").set_value("marker").run()
    at.number_input(key="filter value").set_value(0).run().button(key="filter add").click().run()
    assert len(cohort_in(at).y) == (clinic().marker >= 0).sum()
    assert len(cohort_in(at.button(key="filter remove 0").click().run()).y) == 400


def test_repeated_patients_are_asked_about_and_ordered_by_their_visit(uploaded):
    frame = clinic().assign(id=np.arange(400) // 2, visit=[2, 1] * 200)
    at = uploaded(frame).button(key="rows visits").click().run()
    cohort = cohort_in(at.button(key="outcome offer ill").click().run())
    first = frame[1::2]
    assert cohort.design == "follow-up"
    assert list(cohort.X.marker) == list(first.marker[first.ill == "No"])


def test_a_leak_can_be_put_back_with_a_warning(app):
    at = app("data", study_of(clinic().assign(twin=clinic().ill), ILL))
    assert at.multiselect(key="predictors").value == ["marker", "ward"]
    at.multiselect(key="predictors").set_value(["marker", "twin"]).run()
    assert list(cohort_in(at).X) == ["marker", "twin"]
    assert any("Twin may give the outcome away" in warning.value for warning in at.warning)


def test_an_outcome_with_too_few_events_leaves_the_loaded_cohort_in_place(uploaded):
    at = uploaded(clinic().assign(ill=[1] * 3 + [0] * 397)).button(key="outcome offer ill").click().run()
    assert any("3 events" in alert.value for alert in (*at.error, *at.warning))
    assert at.session_state.tab.analysis.sample.key == "complications"


def test_levels_that_are_not_evident_are_asked_about_and_a_rare_one_is_not_saved(uploaded):
    ill = np.repeat(["Yes", "No", "Pending", "see letter"], [100, 250, 49, 1])
    at = uploaded(clinic().assign(ill=ill)).button(key="outcome offer ill").click().run()
    assert any("“Pending”" in error.value for error in at.button(key="outcome save").click().run().error)
    at.button_group(key="outcome role Pending").set_value("non_event").run()
    at.button_group(key="outcome role see letter").set_value("unknown").run()
    assert len(cohort_in(at.button(key="outcome save").click().run()).y) == 399
    assert "letter" not in at.session_state.tab.study.model_dump_json()


def test_visits_whose_dates_disagree_are_asked_about_before_any_outcome(uploaded):
    frame = visits().assign(typed=lambda frame: frame.seen[::-1].to_numpy())
    at = uploaded(frame).button(key="rows visits").click().run()
    assert "outcome offer ill" not in [button.key for button in at.button]
    at.button(key="rows order seen").click().run().button(key="outcome offer ill").click().run()
    assert list(cohort_in(at).X.dose) == pytest.approx(list(frame.dose[::3]))


def test_a_near_miss_is_shown_with_its_outcome_and_left_out_in_one_click(app):
    frame = clinic().assign(probe=1.7 * (clinic().ill == "Yes") + np.random.default_rng(5).normal(size=400))
    at = app("data", study_of(frame, ILL))
    assert "nearly gives away" in at.warning[0].value
    assert list(cohort_in(at.button(key="doubt leave Ill probe").click().run()).X) == ["marker", "ward"]
    assert not at.warning


def test_renaming_an_outcome_keeps_its_tree_edits(app):
    edits = {"Ill": [{"action": "split", "node": 1, "column": "ward", "levels": ["north"]}]}
    at = app("data", study_of(clinic(), ILL, tree_edits=edits)).button(key="outcome edit Ill").click().run()
    at.text_input(key="outcome name").set_value("Unwell").run().button(key="outcome save").click().run()
    tab = at.session_state.tab
    assert tab.target.outcome == "Unwell"
    assert fitted_tree(tab.analysis, tab.target).get().tree_.edited


def test_a_half_filled_form_comes_back_in_a_new_session(uploaded, app):
    at = uploaded(clinic()).button(key="outcome define").click().run()
    at.selectbox(key="outcome column").set_value("ill").run().text_input(key="outcome name").set_value("Eyes").run()
    assert cohort_in(app("data", like=at).button(key="outcome save").click().run()).outcome.name == "Eyes"


def test_a_ticked_column_asks_what_its_blanks_mean(uploaded):
    ticked = clinic().assign(ill=lambda rows: np.where(rows.ill == "Yes", "1", ""))
    at = uploaded(ticked).button(key="outcome offer ill").click().run()
    at.button_group(key="outcome blanks").set_value("non_event").run().button(key="outcome save").click().run()
    assert cohort_in(at).y.tolist() == (clinic().ill == "Yes").tolist()


def test_a_status_between_two_dates_is_timed_by_them(uploaded):
    rng = np.random.default_rng(2)
    began, days = np.datetime64("2010-01-01") + rng.integers(0, 900, 400), rng.integers(1, 360, 400) * 10
    rows = clinic().assign(van=began, tot=began + days, status=rng.choice(["censored", "infarct", "died"], 400))
    at = uploaded(rows).button(key="outcome offer status").click().run()
    at.multiselect(key="outcome event").set_value(["infarct"]).run()
    at.multiselect(key="outcome competing").set_value(["died"]).run().button(key="outcome save").click().run()
    timed = {"kind": "time", "name": "S", "time": "days", "time_unit": "days", "status": "status"}
    expected = cohort_of(rows.assign(days=days), {**timed, "event": ["infarct"], "competing": ["died"]})
    assert cohort_in(at).events == ((rows.status == "infarct") & (days < 1096)).sum()
    assert cohort_in(at).rate.value == pytest.approx(expected.rate.value, abs=1e-3)
