import pytest

from diabcore.clinic.published import built_in
from diabcore.study import fuzzy
from diabcore.study.analysis import open_sample
from tests.cohorts import analysis_of, clinic


def press(at, label):
    return next(button for button in at.button if button.label == label).click().run()


def test_a_sample_opens_on_its_example_and_new_patient_clears_it(app):
    at = app("patient")
    assert not at.exception
    assert at.session_state.tab.consultation.whose == "example"
    press(at, "New patient")
    consultation = at.session_state.tab.consultation
    assert (consultation.entries, consultation.whose) == ({}, "own")


def test_the_users_own_model_opens_on_an_empty_form(app, clinic_analysis):
    at = app("patient")
    at.session_state.tab.propose(clinic_analysis)
    assert at.run().session_state.tab.consultation.entries == {}


def test_what_was_typed_survives_a_change_of_page_and_of_settings(app, clinic_analysis):
    at = app("patient", clinic_analysis)
    tab = at.session_state.tab
    tab.consultation.enter("hba1c", "9,1")
    app("tree", like=at)
    tab.change(clinic={"select": False})
    assert not app("patient", like=at).exception
    assert tab.consultation.shown("hba1c") == "9,1"


def test_a_row_of_the_cohort_replaces_every_earlier_value(app, clinic_analysis):
    at = app("patient", clinic_analysis)
    at.session_state.tab.consultation.enter("+ldl", "150")
    at.number_input(key="file row").set_value(3).run()
    assert at.session_state.tab.consultation.read()[0] == clinic().iloc[2].drop(["patient_id", "retinopathy"]).to_dict()


@pytest.mark.parametrize(("spell", "typed"), [(lambda n: 5000 - n, " 4993"), (lambda n: f"Ab-{n}", "aB-7 ")])
def test_a_patient_is_loaded_by_their_identifier_and_named(app, spell, typed):
    frame = clinic(200)
    at = app("patient", analysis_of(frame.assign(patient_id=frame.index.map(spell))))
    at.text_input(key="identifier").set_value(typed).run()
    consultation = at.session_state.tab.consultation
    assert consultation.read()[0] == frame.iloc[7].drop(["patient_id", "retinopathy"]).to_dict()
    assert consultation.loaded_as.endswith(typed.strip())
    at.text_input(key="identifier").set_value("7").run()
    assert "Nobody in the cohort" in at.error[0].value


def test_every_view_works_with_several_targets_a_published_model_and_an_empty_form(app):
    at = app("patient", open_sample("simulated"))
    for step in (
        lambda: None,
        lambda: at.session_state.tab.open_model(built_in("ghosh")),
        lambda: press(at, "New patient"),
    ):
        step()
        for view in ("Nomogram", "Priorities", "Subgroup", "FCP score"):
            at.session_state["patient view"] = view
            assert not at.run().exception
            assert not at.error


def test_recode_is_one_click_from_the_first_page(app, monkeypatch):
    pages = []
    monkeypatch.setattr("streamlit.switch_page", pages.append)
    at = press(app("data"), "No file? Assess a patient with RECODe")
    assert [page.parent.name for page in pages if page.exists()] == ["patient"]
    at = app("patient", like=at)
    assert (len(at.session_state.tab.model.targets), at.session_state.tab.consultation.entries) == (6, {})
    views = at.segmented_control(key="patient view").options
    assert (len(at.exception), len(at.toggle), views) == (0, 0, ["Nomogram", "Priorities"])


def test_the_fuzzy_pages_row_is_the_files_and_opens_that_patient(app):
    frame = clinic(300)
    frame.loc[::3, "retinopathy"] = None
    older = {"filters": [{"column": "age", "comparison": ">=", "value": 50}]}
    analysis = analysis_of(frame).changed(
        population=older, fcp={"children": [{"column": "sbp", "best": 0, "worst": 300}]}
    )
    highest = fuzzy.ranking(analysis, analysis.first_usable()).get().highest
    row, left_out = int(highest.row[0]), int(frame.index[frame.age < 50][0]) + 1
    assert frame.sbp[row - 1] == pytest.approx(300 * highest.index[0])

    at = app("patient", analysis)
    at.number_input(key="file row").set_value(row).run()
    assert at.session_state.tab.consultation.read()[0]["hba1c"] == frame.hba1c[row - 1]
    at.number_input(key="file row").set_value(left_out).run()
    assert "not in the cohort" in at.error[0].value
