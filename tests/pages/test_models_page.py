import re

import pytest

from diabcore.formatting import decimals, interval, percent
from diabcore.study.analysis import open_sample
from diabcore.study.clinic import clinic_fit
from diabcore.study.comparison import validation
from diabcore.study.models import Entry, clinic_entry
from tests.cohorts import analysis_of, clinic

QUICK = {"models": ("logistic", "bayes"), "with_balanced": False, "resampling": {"folds": 3}}


@pytest.fixture
def page(app):
    return app("models", open_sample("simulated").changed(comparison=QUICK))


def text(at):
    assert not at.exception and not at.error
    return re.sub("</?span>", "", " ".join(element.proto.body for element in at.get("html")))


def view(at, name):
    at.session_state["models view"] = name
    return at.run()


def clinics(at):
    tab = at.session_state.tab
    return validation(tab.analysis, tab.target, Entry("additive")).get()


def test_the_page_leads_with_the_validated_auc(page):
    assert f"of the time: AUC {interval(clinics(page).auc, decimals(2))}" in text(page)


def test_the_slider_moves_the_table_without_refitting(page):
    before = clinics(page)
    page.select_slider(key="models threshold").set_value(0.1).run()
    assert clinics(page) is before
    assert "The threshold is 10.0%" in text(page)
    assert interval(before.at(0.1)["mcc"], decimals(2)) in text(page)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Calibration and benefit", "Calibration slope"),
        ("ROC and metrics", "Difference in AUC"),
        ("Harder tests", "Performance by Sex"),
        ("The clinic's model", "Hazard ratio"),
    ],
)
def test_each_view_shows_its_tables(page, name, words):
    assert words in text(view(page, name))


@pytest.mark.parametrize(("scheme", "words"), [("holdout", "Hold-out of 30%"), ("loo", "Leave-one-out;")])
def test_the_scheme_is_named_under_the_table(app, scheme, words):
    page = app("models", analysis_of(clinic(120), comparison=QUICK, clinic={"kind": "logistic"}))
    assert words in text(page.selectbox(key="models scheme").set_value(scheme).run())


def test_a_predictor_can_be_forced_in_and_the_papers_choice_keeps_it(page):
    tab = page.session_state.tab
    view(page, "The clinic's model").multiselect(key="clinic forced").set_value(["sex"])
    view(page, "The clinic's model").button(key="papers choice").click()
    view(page, "The clinic's model")
    assert (tab.study.clinic.kind, tab.study.clinic.forced) == ("logistic", ("sex",))
    assert "sex" in clinic_fit(tab.analysis, tab.target).get().equation.columns


def test_the_papers_choice_is_balanced_and_at_three_years(page):
    tab = page.session_state.tab
    tab.target = tab.target.replace(horizon=7)
    view(page, "The clinic's model").button(key="papers choice").click().run()
    assert tab.target.horizon == 3
    assert clinic_entry(tab.analysis) == Entry("logistic", balance=True)
    assert "logistic regression (balanced)" in text(page)


def test_the_last_model_cannot_be_removed(page):
    page.pills(key="models compared").set_value([]).run()
    assert "at least one model" in page.error[0].value
    assert page.session_state.tab.study.comparison.models == QUICK["models"]


def test_the_headline_follows_the_focus_and_the_slider_starts_at_the_sidebars_rate(page):
    assert "naive Bayes" in text(page.selectbox(key="models focus").set_value("Naive Bayes").run()).split("</p>")[0]
    tab = page.session_state.tab
    rate = tab.analysis.cohort(tab.target).get().rate.value
    assert page.select_slider(key="models threshold").value == rate
    assert f"The threshold is {percent(rate)}" in text(page)


def test_choosing_a_column_saves_it_and_tests_the_later_patients(page):
    view(page, "Harder tests").selectbox(key="transport column").set_value("first_visit")
    shown = text(view(page, "Harder tests"))
    assert page.session_state.tab.study.comparison.transport.column == "first_visit"
    assert "Validation by period" in shown


def test_a_published_model_that_cannot_serve_the_outcome_is_refused_before_its_columns_are_asked_for(app):
    page = app("models", analysis_of(clinic(120), comparison=QUICK, clinic={"kind": "logistic"}))
    next(each for each in view(page, "Harder tests").button if "RECODe" in each.label).click()
    view(page, "Harder tests").selectbox(key="rival outcome").set_value("Heart failure")
    assert "gives a risk within 10 years" in view(page, "Harder tests").error[0].value
