import pytest

from tests.cohorts import analysis_of, as_source, clinic


def press(at, label):
    next(button for button in at.button if button.label == label).click().run()
    assert not at.exception


@pytest.fixture
def scoring(app, clinic_analysis):
    def open_with(frame):
        at = app("patient", clinic_analysis)
        at.session_state.tab.consultation.enter("age", "61")
        at.session_state.tab.batch = as_source(frame)
        at.session_state["patient mode"] = "A whole file"
        return at.run()

    return open_with


def said(at):
    return " ".join(each.proto.body for each in at.get("html"))


def test_updating_a_model_keeps_the_typed_patient_and_can_be_undone(scoring):
    at = scoring(clinic(600, seed=4, shift=1))
    tab = at.session_state.tab
    press(at, "Update the level and the slope")
    assert tab.model.targets[0].at.shifted_to.patients == 600
    assert tab.consultation.shown("age") == "61"
    press(at, "Undo the update")
    assert tab.model is None


def test_columns_and_codes_are_matched_on_the_page_and_the_results_go_with_the_file(scoring):
    frame = clinic(50, seed=4)
    at = scoring(frame.assign(drug=frame.insulin.map({"No": 1, "Yes": 2})).drop(columns="insulin"))
    assert "how the file holds Insulin treatment" in said(at)
    at.selectbox(key="source of insulin").set_value(("drug", None)).run()
    assert "0 of 50 patients scored" in said(at)
    assert any("Insulin treatment is not coded as No or Yes" in each.value for each in at.markdown)
    at.selectbox(key="level of insulin 1").set_value("No").run()
    at.selectbox(key="level of insulin 2").set_value("Yes").run()
    assert "50 of 50 patients scored" in said(at)
    press(at, "Remove the file")
    assert "scored" not in said(at)
    assert at.session_state.tab.private_store.size == 0


def test_the_highest_risks_come_first_beside_their_identifiers(scoring, clinic_model):
    frame = clinic(300, seed=4).assign(patient_id=[f"A-{row}" for row in range(300)])
    risks = clinic_model.targets[0].equation.predict(frame, None)["risk"].nlargest(200)
    shown = scoring(frame).dataframe[0].value
    assert list(shown["whose 0"]) == list(frame.patient_id[risks.index])
    assert list(shown["risk"]) == pytest.approx(list(100 * risks))


def test_a_saved_model_is_set_beside_the_cohorts_own_on_the_models_page(app, clinic_model):
    analysis = analysis_of(clinic(200, seed=9), comparison={"models": ["logistic"]})
    at = app("models", analysis)
    at.session_state["models view"] = "Harder tests"
    at.run().file_uploader[0].set_value(("model.json", clinic_model.to_json().encode(), "application/json"))
    at.session_state["models view"] = "Harder tests"
    assert any("On the same 200 patients" in each.value for each in at.run().markdown)
    assert "Difference in AUC" in said(at)
