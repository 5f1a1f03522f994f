import pytest

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.consultation import Consultation, Form, form_of
from diabcore.clinic.measure import variable_for
from diabcore.clinic.model_building import model_file
from diabcore.clinic.published import built_in
from diabcore.errors import InputError
from diabcore.study.analysis import open_sample
from diabcore.views.patient.text import caveats, outcome_phrase
from tests.cohorts import with_changes

PATIENT = {"age": 60, "hba1c": 9.0, "sbp": 150, "cholesterol": 180, "smoking": "Current", "insulin": "No"}


@pytest.fixture
def consultation(clinic_model):
    consultation = Consultation(form_of(clinic_model))
    consultation.load(PATIENT)
    return consultation


def risk(file, consultation):
    return risk_of(file.targets[0], consultation.read()[0])


def test_the_papers_example_patient_gets_the_papers_numbers():
    file = built_in("ghosh")
    model = file.targets[0]
    assert round(risk_of(model, file.example).estimate.value, 4) == 0.4606
    assert round(model.at.fcp.assess(file.example).index, 4) == 0.3274


def test_the_form_asks_for_the_models_inputs_and_then_the_main_modifiable_factors(consultation):
    form = consultation.form
    assert set(form.for_risk) == set(PATIENT)
    assert {form.variables[column].concept for column in form.for_priorities} >= {"ldl", "hdl", "bmi", "dbp"}


@pytest.mark.parametrize("typed", ["7.5", "7,5", " 7.5 ", "7.5%", "7.5 %", "７.５", "7.50", "7.5-7.5"])
def test_a_number_may_be_typed_in_the_usual_ways(consultation, typed):
    assert consultation.measure("hba1c").read(typed) == 7.5


@pytest.mark.parametrize(
    ("column", "typed", "message"),
    [
        ("hba1c", "64", "cannot be 64: the possible range is 2.5 to 25 %. Check the unit"),
        ("hba1c", "high", "must be a number"),
        ("hba1c", "nan", "must be a number"),
        ("hba1c", "7-90", "cannot be 90"),
        ("age", "-4", "cannot be -4"),
        ("+triglycerides", "1,250", "could mean 1250 or 1.250"),
        ("smoking", "Pipe", "must be"),
    ],
)
def test_an_impossible_or_ambiguous_entry_is_refused(consultation, column, typed, message):
    with pytest.raises(InputError, match=message):
        consultation.measure(column).read(typed)


def test_values_that_contradict_each_other_are_refused(consultation):
    consultation.enter("+dbp", "170")
    assert "cannot be more than Systolic" in consultation.read()[1]["+dbp"]


def test_showing_a_loaded_value_in_another_unit_changes_no_digit_of_the_risk(clinic_model, consultation):
    before = risk(clinic_model, consultation)
    consultation.choose_unit("hba1c", "mmol/mol")
    assert consultation.shown("hba1c") == "74.86"
    assert risk(clinic_model, consultation) == before


@pytest.mark.parametrize("trying", [False, True])
@pytest.mark.parametrize(
    ("column", "typed", "unit", "stored"),
    [("hba1c", "53", "mmol/mol", 7.0), ("+glucose", "28", "mmol/L", 504.4), ("+uacr", "12", "mg/mmol", 106.1)],
)
def test_a_value_typed_before_its_unit_is_taken_in_that_unit(consultation, trying, column, typed, unit, stored):
    consultation.enter(column, typed)
    consultation.try_others(trying)
    consultation.choose_unit(column, unit)
    assert consultation.shown(column) == typed
    assert consultation.read(real=True)[0][column] == pytest.approx(stored, rel=0.001)


@pytest.mark.parametrize(("typed", "stored"), [("28", None), ("33.3", None), ("28 mg/dL", 28), ("45", 45)])
def test_a_glucose_that_is_a_crisis_in_either_unit_waits_for_its_unit(consultation, typed, stored):
    consultation.enter("+glucose", typed)
    values, refusals = consultation.read()
    assert values.get("+glucose") == stored
    assert ("needs attention today" in refusals.get("+glucose", "")) == (stored is None)


@pytest.fixture
def in_mmol():
    """A model of glucose in mmol/L, and a patient at 28."""
    glucose = variable_for("glucose", ["mmol/L"]).model_copy(update={"name": "glucose"})
    variables = {"glucose": glucose, "+ldl": variable_for("ldl", ["mmol/L"])}
    consultation = Consultation(Form(variables, ["glucose"], [], ["+ldl"], []))
    consultation.enter("glucose", "28")
    return consultation


def test_another_values_unit_does_not_turn_a_high_glucose_into_a_low_one(in_mmol):
    in_mmol.choose_unit("+ldl", "mg/dL")
    assert in_mmol.read() == ({"glucose": 28}, {})


def test_trying_a_value_in_another_unit_leaves_the_measured_one_alone(in_mmol):
    in_mmol.try_others(True)
    in_mmol.choose_unit("glucose", "mg/dL")
    assert in_mmol.shown("glucose") == "504.4"
    in_mmol.enter("glucose", "126")
    assert [in_mmol.read(real)[0]["glucose"] for real in (True, False)] == pytest.approx([28, 7], abs=0.01)


def test_a_value_tried_on_a_loaded_patient_may_come_before_its_unit(consultation):
    consultation.try_others(True)
    consultation.enter("hba1c", "53")
    consultation.choose_unit("hba1c", "mmol/mol")
    assert [consultation.read(real)[0]["hba1c"] for real in (True, False)] == pytest.approx([9, 7], abs=0.01)


def test_the_laboratorys_other_values_follow_a_chosen_unit_there_and_back_and_stay_for_the_next_patient():
    consultation = Consultation(form_of(built_in("recode")))
    for column, typed in {"total_chol_mgdl": "5.4", "creatinine_mgdl": "168", "uacr_mg_g": "12"}.items():
        consultation.enter(column, typed)
    consultation.choose_unit("total_chol_mgdl", "mmol/L")
    consultation.enter("+glucose", "28")
    expected = {"total_chol_mgdl": 208.8, "creatinine_mgdl": 1.9, "uacr_mg_g": 106.1, "+glucose": 504.4}
    assert consultation.read() == (pytest.approx(expected, rel=0.001), {})

    following = consultation.next_patient()
    assert [following.measure(column).unit for column in ("+ldl", "hba1c_pct")] == ["mmol/L", "%"]
    following.choose_unit("total_chol_mgdl", "mg/dL")
    assert following.measure("+ldl").unit == "mg/dL"


@pytest.mark.parametrize(
    ("typed", "chosen", "in_mg"),
    [
        ({"total_chol_mgdl": "200"}, [("+glucose", "mmol/L")], ["total_chol_mgdl", "uacr_mg_g"]),
        ({}, [("uacr_mg_g", "mg/mmol")], ["total_chol_mgdl", "+glucose"]),
        ({}, [("uacr_mg_g", "mg/g"), ("+glucose", "mmol/L")], ["uacr_mg_g"]),
        ({}, [("total_chol_mgdl", "mmol/L"), ("+glucose", "mg/dL")], ["+glucose"]),
    ],
)
def test_a_laboratory_can_mix_its_units(typed, chosen, in_mg):
    consultation = Consultation(form_of(built_in("recode")))
    for column, text in typed.items():
        consultation.enter(column, text)
    for column, unit in chosen:
        consultation.choose_unit(column, unit)
    units = {column: consultation.measure(column).unit for column in ("total_chol_mgdl", "uacr_mg_g", "+glucose")}
    assert [column for column, unit in units.items() if unit in ("mg/dL", "mg/g")] == in_mg


def test_an_age_beyond_the_cohorts_is_an_extrapolation_though_no_model_uses_age():
    model = model_file(open_sample("simulated"), draft=True).get().targets[0]
    assert "age" not in model.columns
    assert [list(risk_of(model, {"hba1c": 8.0, "age": age}).extrapolated) for age in (12.0, 60.0, 95.0)] == [
        ["age"],
        [],
        ["age"],
    ]


def test_a_blank_is_named_and_widens_the_interval(clinic_model, consultation):
    known = risk(clinic_model, consultation).estimate
    consultation.enter("hba1c", "")
    found = risk(clinic_model, consultation)
    assert found.estimate.high - found.estimate.low > 2 * (known.high - known.low)
    (line,) = caveats(found, consultation.measures)
    assert "Assumed for blanks: HbA1c: 7.9" in line


def test_a_range_spans_the_risks_of_its_ends(clinic_model, consultation):
    ends = []
    for typed in ("7", "9", "7 to 9"):
        consultation.enter("hba1c", typed)
        ends.append(risk(clinic_model, consultation))
    assert ends[2].could_be == pytest.approx((ends[0].estimate.value, ends[1].estimate.value))


def test_a_value_beyond_the_cohort_is_marked(clinic_model, consultation):
    consultation.enter("age", "97")
    lines = caveats(risk(clinic_model, consultation), consultation.measures)
    assert lines == ["Extrapolation: this patient is outside the model's range for Age (30 to 85 years)."]


def test_an_empty_form_has_no_risk(clinic_model):
    assert risk_of(clinic_model.targets[0], {}) is None
    assert risk_of(clinic_model.targets[0], {"+ldl": 100.0}) is None


def test_trying_other_values_leaves_todays_intact(consultation):
    consultation.try_others(True)
    consultation.enter("hba1c", "6.5")
    assert (consultation.read()[0]["hba1c"], consultation.read(real=True)[0]["hba1c"]) == (6.5, 9.0)
    consultation.try_others(False)
    assert consultation.shown("hba1c") == "9"


def test_the_wording_fits_the_design(clinic_model):
    present = clinic_model.targets[0]
    timed = with_changes(present, {"horizon": 5}, design="follow-up")
    assert outcome_phrase(present) == "already have, or have had, retinopathy"
    assert outcome_phrase(timed) == "go on to have retinopathy within 5 years"


@pytest.mark.parametrize(
    ("column", "unit", "typed"),
    [("hba1c", "mmol/mol", "12"), ("+ldl", "mg/dL", "4.9"), ("+hdl", "mg/dL", "1.1"), ("+triglycerides", "mg/dL", "9")],
)
def test_a_value_meant_in_the_other_unit_is_refused(consultation, column, unit, typed):
    consultation.choose_unit(column, unit)
    consultation.enter(column, typed)
    assert "Check the unit" in consultation.read()[1][column]
