from diabcore.clinic.published import built_in
from diabcore.study.analysis import open_sample
from tests.cohorts import as_source, clinic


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


def test_a_file_with_outcomes_is_validated_and_the_intercept_can_be_shifted(app, clinic_analysis):
    at = app("patient", clinic_analysis)
    at.session_state.tab.batch = as_source(clinic(600, seed=4, shift=1))
    at.session_state["patient mode"] = "A whole file"
    press(at.run(), "Shift the intercept to this centre's event rate")
    assert not at.exception
    assert at.session_state.tab.model.targets[0].at.shifted_to.patients == 600


def test_the_report_page_offers_four_files(app, clinic_analysis):
    at = app("report", clinic_analysis)
    assert [button.disabled for button in at.main.button] == [False] * 4
