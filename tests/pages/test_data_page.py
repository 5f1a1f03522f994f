import io

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(40, 80, 120),
            "bmi": [0, *rng.integers(20, 40, 119)],
            "acr": rng.integers(1, 90, 120),
            "therapy": rng.choice(["Diet", "Oral", "*Insulin*"], 120),
            "seen": [f"{day:02}/03/2018" for day in rng.integers(1, 12, 120)],
            "stroke": rng.choice(["yes", "no"], 120),
        }
    )
    return ("Clinic export\n" + frame.to_csv(index=False)).encode()


def upload(at, content, name="clinic.csv"):
    at.file_uploader[0].set_value((name, content, "text/csv")).run()
    assert not at.exception
    return at.session_state.tab


def click(at, label):
    next(button for button in at.button if button.label.replace("\\", "") == label).click().run()
    assert not at.exception


def lead(at):
    return next(each.proto.body for each in at.get("html") if '<p class="lead">' in each.proto.body)


def edit(at, column):
    next(box for box in at.selectbox if box.label == "Change a column").set_value(column).run()


def test_the_page_opens_on_the_default_sample_and_can_switch(app):
    at = app("data")
    assert "Complications of type 2 diabetes: 978 patients" in lead(at)
    at.selectbox(key="cohort").set_value("retinopathy").run()
    assert "669 patients, 278 with the outcome" in lead(at)


def test_an_upload_takes_over_once_it_has_an_outcome(app, clinic):
    at = app("data")
    tab = upload(at, clinic)
    assert "120 rows and 6 columns" in lead(at) and tab.analysis.sample and not at.error
    click(at, "Stroke")
    assert tab.analysis.source.name == "clinic.csv" and "120 patients" in lead(at)


def test_a_question_is_answered_and_a_change_overruled_with_one_click(app, clinic):
    at = app("data")
    tab = upload(at, clinic)
    click(at, "Month first")
    click(at, "Keep")
    described = tab.draft.described.get()
    assert not described.questions and set(described.frame["seen"].dt.day) == {3}
    assert described.frame["bmi"].min() == 0
    edit(at, "bmi")
    click(at, "Undo my changes to this column")
    assert tab.draft.described.get().frame["bmi"].min() == 20


def test_a_question_that_many_columns_share_is_answered_once(app):
    frame = pd.DataFrame({f"item {k}": [*range(k, k + 30), -99, -99] for k in range(7)})
    at = app("data")
    tab = upload(at, frame.to_csv(index=False).encode())
    click(at, "All: Yes, missing")
    described = tab.draft.described.get()
    assert not described.questions and described.frame.count().tolist() == [30] * 7


def test_a_columns_label_unit_type_and_order_can_be_changed(app, clinic):
    at = app("data")
    tab = upload(at, clinic)
    edit(at, "acr")
    at.text_input(key="column label acr").set_value("ACR").run()
    at.selectbox(key="column unit acr").set_value("mg/mmol").run()
    edit(at, "therapy")
    at.selectbox(key="column kind therapy").set_value("ordinal").run()
    at.multiselect(key="column levels therapy").set_value(["Diet", "Oral"]).run()
    variables = tab.draft.described.get().variables
    assert variables["acr"].title == "ACR, mg/mmol"
    assert (variables["therapy"].kind, variables["therapy"].levels) == ("ordinal", ("Diet", "Oral", "*Insulin*"))


def test_work_on_an_upload_survives_a_sample_and_a_corrected_copy(app, clinic):
    at = app("data")
    tab = upload(at, clinic)
    click(at, "Stroke")
    study = tab.study
    at.selectbox(key="cohort").set_value("heart").run()
    at.selectbox(key="cohort").set_value("own file").run()
    assert tab.study == study
    upload(at, clinic.replace(b"Oral", b"Tablets"))
    assert tab.study == study and b"Tablets" in tab.analysis.source.content


def test_a_file_that_cannot_be_read_names_the_cause_and_can_be_cured(app):
    at = app("data")
    tab = upload(at, b"a b c\n1 2 3\n4 5,5 6\n7 8,5 9\n")
    assert "more values" in at.error[0].value and tab.analysis.sample
    at.selectbox(key="separator").set_value(" ").run()
    assert tab.draft.table.get().frame["b"].tolist() == [2, 5.5, 8.5]


def test_a_wrong_upload_can_be_taken_back(app, clinic):
    at = app("data")
    tab = upload(at, clinic)
    click(at, "Stroke")
    upload(at, b"nonsense", "wrong.sav")
    click(at, "Go back to clinic.csv")
    assert tab.problem is None and "120 patients" in lead(at)


def test_the_header_row_can_be_chosen(app, clinic):
    at = app("data")
    tab = upload(at, clinic)
    at.number_input(key="header_row").set_value(0).run()
    assert len(tab.draft.table.get().frame) == 122


@pytest.mark.parametrize("content", ["a\n1\n", "a,a,\n,,1\n,,1\n", "![x](y),年齢\n<b>,inf\n=1,inf\n"])
def test_an_odd_table_is_shown_and_each_column_can_be_opened(app, content):
    at = app("data")
    for column in upload(at, content.encode()).draft.table.get().frame:
        edit(at, column)
        assert not at.exception and at.text_input(key=f"column label {column}").value


def test_later_visits_are_not_counted_as_patients_left_out(app, clinic):
    visits = pd.read_csv(io.BytesIO(clinic), skiprows=1).drop(columns="seen")
    visits.insert(0, "patient_id", [f"P{i}" for i in range(len(visits))])
    at = app("data")
    upload(at, pd.concat([visits, visits.assign(age=visits.age + 1)]).to_csv(index=False).encode())
    click(at, "Visits: make one row per patient")
    click(at, "The earliest is on top")
    click(at, "Stroke")
    bar = next(each.proto.body for each in at.get("html") if "without it" in each.proto.body)
    assert "120 patients" in lead(at)
    assert "left out" not in bar


def test_codes_can_be_given_names(app):
    at = app("data")
    tab = upload(at, b"age,sex\n61,0\n55,1\n70,0\n")
    edit(at, "sex")
    assert at.text_input(key="column names sex").set_value("0 Female").run().error
    at.text_input(key="column names sex").set_value("0 = Female; 1=Male").run()
    assert tab.draft.described.get().frame["sex"].tolist() == ["Female", "Male", "Female"]


def test_a_short_follow_up_starts_with_horizons_that_it_reaches(app):
    rng = np.random.default_rng(0)
    onset, leaves = rng.exponential(2, 300), rng.uniform(1, 1.8, 300)
    columns = {"fu_years": np.minimum(onset, leaves), "event": 1 * (onset < leaves), "age": rng.integers(40, 80, 300)}
    at = app("data")
    tab = upload(at, pd.DataFrame(columns).round(2).to_csv(index=False).encode())
    click(at, "Event")
    assert [target.horizon for target in tab.analysis.targets] == [0.5, 1]
