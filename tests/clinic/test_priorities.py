import pytest
from hypothesis import given
from hypothesis import strategies as st

from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.model_building import model_file
from diabcore.clinic.priorities import contrary_axes, priorities
from diabcore.views.patient.handout import handout_html
from tests.cohorts import analysis_of, clinic

HEALTHY = {"age": 60, "hba1c": 6.5, "sbp": 120, "cholesterol": 170, "smoking": "Never", "insulin": "Yes"}


@pytest.fixture(scope="module")
def consult(clinic_model):
    def start(**changes):
        consultation = Consultation(form_of(clinic_model))
        consultation.load({**HEALTHY, **changes})
        return consultation

    return start


@pytest.fixture(scope="module")
def listed(clinic_model):
    return lambda consultation: [each.column for each in priorities(clinic_model.targets[0], consultation).factors]


@given(
    hba1c=st.none() | st.integers(50, 140),
    sbp=st.none() | st.integers(100, 200),
    cholesterol=st.none() | st.integers(120, 320),
    ldl=st.none() | st.integers(50, 200),
    smoking=st.sampled_from([None, "Never", "Former", "Current"]),
)
def test_exactly_the_measured_factors_off_target_are_listed(consult, listed, hba1c, sbp, cholesterol, ldl, smoking):
    values = {"hba1c": hba1c and hba1c / 10, "sbp": sbp, "cholesterol": cholesterol, "+ldl": ldl}
    limits = {"hba1c": 7, "sbp": 130, "cholesterol": 200, "+ldl": 100}
    expected = {name for name, value in values.items() if value and value > limits[name]}
    assert set(listed(consult(**values, smoking=smoking))) == expected | (
        {"smoking"} if smoking == "Current" else set()
    )


def test_the_tree_orders_first_then_the_nomogram_then_the_rest(clinic_analysis, consult):
    model = model_file(clinic_analysis.changed(tree={"max_depth": 1})).get().targets[0]
    plan = priorities(model, consult(hba1c=7.2, smoking="Current", **{"+ldl": 190}))
    assert [factor.column for factor in plan.factors] == ["hba1c", "smoking", "+ldl"]
    assert [factor.reason.split()[-1] for factor in plan.factors] == ["subgroup", "nomogram", "models"]


def test_an_association_against_clinical_knowledge_orders_nothing_and_is_told(clinic_model, consult):
    model, consultation = clinic_model.targets[0], consult(cholesterol=201, sbp=131)
    plan = priorities(model, consultation)
    assert [(each.column, each.reason) for each in plan.factors][1] == ("cholesterol", "Not ranked by the models")
    assert "Total cholesterol runs against clinical knowledge" in plan.notes[0]
    assert "Total cholesterol" in contrary_axes(model, consultation.measures)


def test_an_underweight_patient_is_not_given_the_advice_for_obesity(clinic_model, consult):
    thin, obese = (priorities(clinic_model.targets[0], consult(**{"+bmi": bmi})).factors[0] for bmi in (16, 36))
    assert thin.advice != obese.advice


def test_targets_follow_sex_and_the_clinician(consult, listed):
    assert listed(consult(**{"+hdl": 45, "+sex": "Male"})) == []
    assert listed(consult(**{"+hdl": 45, "+sex": "Female"})) == ["+hdl"]
    frail = consult(hba1c=7.8)
    frail.targets["hba1c"] = (None, 8.0)
    assert listed(frail) == []


def test_a_value_on_its_target_is_within_it_in_either_unit(consult, listed):
    consultation = consult(hba1c=7.0)
    consultation.choose_unit("hba1c", "mmol/mol")
    assert listed(consultation) == []
    consultation.enter("hba1c", "53")
    assert listed(consultation) == []


def test_the_handout_follows_the_clinicians_order_and_strikes(clinic_model, consult):
    consultation = consult(hba1c=12, sbp=170, smoking="Current")
    consultation.order, consultation.struck = ["smoking", "sbp", "hba1c"], {"sbp"}
    page = handout_html(clinic_model, clinic_model.targets[0], consultation)
    assert page.index("<b>Smoking") < page.index("<b>HbA1c")
    assert "170 mmHg" not in page


def test_values_being_tried_never_reach_the_handout(clinic_model, consult):
    consultation = consult(hba1c=11.3)
    before = handout_html(clinic_model, clinic_model.targets[0], consultation)
    consultation.try_others(True)
    consultation.enter("hba1c", "6.1")
    assert "11.3%" in before
    assert handout_html(clinic_model, clinic_model.targets[0], consultation) == before


def test_an_edited_example_is_still_stamped_as_an_example(clinic_model, consult):
    consultation = consult()
    consultation.whose = "example"
    consultation.enter("hba1c", "9")
    page = handout_html(clinic_model, clinic_model.targets[0], consultation)
    assert "Example only" in page
    assert "Name:" not in page


def test_a_dangerously_low_pressure_is_not_praised(clinic_model, consult):
    (factor,) = priorities(clinic_model.targets[0], consult(sbp=72)).factors
    assert (factor.column, factor.target) == ("sbp", "90 to 130 mmHg")


def test_a_range_is_on_target_only_if_all_of_it_is(clinic_model, consult):
    consultation = consult()
    consultation.enter("hba1c", "6-7.6")
    assert [factor.value for factor in priorities(clinic_model.targets[0], consultation).factors] == ["6 to 7.6%"]


def test_a_factor_of_unknown_unit_is_handed_to_the_clinician():
    frame = clinic().assign(uacr=lambda frame: 10 + frame.index % 50)
    file = model_file(analysis_of(frame)).get()
    consultation = Consultation(form_of(file))
    consultation.load({**HEALTHY, "uacr": 900})
    plan = priorities(file.targets[0], consultation)
    assert not plan.all_on_target
    assert any("Judge Urine albumin/creatinine yourself" in note for note in plan.notes)


def test_a_factor_too_often_blank_to_predict_is_still_asked_for_in_the_clinics_unit():
    frame = clinic().assign(ldl_mmol=lambda frame: (2 + frame.index % 20 / 10).where(frame.index % 3 == 0))
    form = form_of(model_file(analysis_of(frame)).get())
    assert "ldl_mmol" in form.for_priorities
    assert "+ldl" not in form.variables
