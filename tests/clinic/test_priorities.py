import numpy as np
import pytest

from diabcore.clinic.consultation import form_of
from diabcore.clinic.model_building import model_file
from diabcore.clinic.priorities import risk_goes_on_handout
from diabcore.clinic.published import built_in
from diabcore.models.terms import Term
from diabcore.study.analysis import open_sample
from diabcore.views.patient.nomogram import draw_nomogram
from diabcore.views.patient.priorities import alert_sentences, headline, row_for
from diabcore.views.patient.text import contrary_axes
from tests.clinic.patients import consult, plan_for
from tests.cohorts import analysis_of, clinic

UNTREATED = {"insulin_use": "No", "tablets": "No"}


@pytest.fixture(scope="module")
def plan(clinic_model):
    return lambda **values: plan_for(clinic_model, consult(clinic_model, **values))


def listed(plan):
    return [(each.result.concept, each.verdict, each.band) for each in plan.factors]


def verdicts(plan):
    return {each.result.concept: each.band or each.verdict for each in plan.others + plan.factors}


def with_terms(file, *terms):
    """Its first model with these terms alone, and no tree."""
    whole = file.models[0]
    equation = type(whole.equation)(intercept=-3, terms=terms)
    return file.replace(
        variables=form_of(file).variables, models=[whole.replace(equation=equation, horizons=[{}], spreads={})]
    )


def test_an_old_patient_on_too_much_treatment_is_warned_of_it_first(plan):
    found = plan(age=85, insulin_use="Yes", hba1c=4.3, sbp=92, dbp=51)
    assert listed(found) == [("hba1c", "low", "soon"), ("sbp", "low", "soon")]
    assert "too much treatment" in found.factors[0].advice
    assert verdicts(found)["dbp"] == "low side"


def test_an_old_patient_gets_an_old_patients_goals(plan):
    found = plan(age=85, hba1c=7.6, sbp=138, dbp=58, bmi=26)
    assert verdicts(found) == {"hba1c": "within", "sbp": "held", "dbp": "low side", "bmi": "no goal"}


def test_a_pressure_well_off_goal_beside_a_low_diastolic_asks_for_a_review_and_has_no_goal(plan):
    found = plan(age=62, sbp=178, dbp=58)
    assert headline(found) == "First priority: Systolic blood pressure, high, but a related result is low."
    assert (row_for(found.factors[0]).goal, "review" in found.factors[0].advice) == ("", True)


def test_every_alert_is_named_above_the_views(plan):
    assert list(alert_sentences(plan(age=85, insulin_use="Yes", hba1c=4.3, glucose=45, ldl=150).alerts).values()) == [
        "Needs attention today: Fasting glucose 45 mg/dL is too low.",
        "Needs attention soon: HbA1c 4.3% is too low.",
    ]


def test_a_normal_hba1c_means_too_much_treatment_in_a_screening_cohort_only_if_there_is_treatment(plan):
    file = model_file(open_sample("screening"), draft=True).get()
    for answers, verdict in (({}, "needs treatment"), ({"tablets": "Yes"}, "soon"), (UNTREATED, "within")):
        assert verdicts(plan_for(file, consult(file, age=50, hba1c=5.4, **answers))) == {"hba1c": verdict}
    assert verdicts(plan(age=50, hba1c=5.4)) == {"hba1c": "soon"}


def test_an_ldl_goal_allows_for_vascular_disease_that_was_left_blank(plan):
    goals = [row_for(plan(age=50, ldl=150, vascular_history=said).factors[0]).goal for said in (None, "No")]
    assert goals == ["below 100 mg/dL, or below 55 with vascular disease", "below 100 mg/dL"]


def test_albuminuria_in_two_columns_is_listed_once_at_its_worse_grade(clinic_model):
    variables = form_of(clinic_model).variables
    twin = variables["+albuminuria"].replace(name="twin", levels=("No", "Yes"))
    file = clinic_model.replace(variables={**variables, "twin": twin})
    consultation = consult(file, age=50)
    consultation.load({"+albuminuria": "Macro", "twin": "Yes"})
    assert listed(plan_for(file, consultation)) == [("albuminuria", "high", "well off")]


def test_lows_come_first(plan):
    assert listed(plan(age=50, sbp=72, dbp=40, hba1c=3.6, waist=105)) == [
        ("sbp", "low", "today"),
        ("dbp", "low", "today"),
        ("hba1c", "low", "soon"),
        ("waist", "high", "near"),
    ]


def test_a_low_glucose_is_first_and_silences_hba1c(plan):
    found = plan(age=50, glucose=45, hba1c=9.5, smoking="Current")
    assert listed(found) == [("glucose", "low", "today"), ("smoking", "high", "well off")]
    assert verdicts(found)["hba1c"] == "held"


def test_a_very_high_pressure_needs_attention_today(plan):
    assert listed(plan(age=50, sbp=230, dbp=130)) == [("sbp", "high", "today"), ("dbp", "high", "today")]


@pytest.mark.parametrize("known", [{"age": 60, "sex": "Male"}, {"age": 60}, {}])
def test_vascular_disease_lowers_the_ldl_goal_and_the_kidneys_are_named(plan, known):
    found = plan(vascular_history="Yes", ldl=(2.5, "mmol/L"), albuminuria="Macro", creatinine=(250, "µmol/L"), **known)
    assert listed(found) == [("egfr", "low", "soon"), ("ldl", "high", "well off"), ("albuminuria", "high", "well off")]
    assert row_for(found.factors[1]).goal == "below 1.4 mmol/L"


def test_smoking_and_pressure_come_before_a_slightly_low_hdl(clinic_model):
    consultation = consult(clinic_model, age=55, sex="Male", smoking="Current", sbp=150, hba1c=8)
    consultation.load({"+hdl": 38})
    consultation.choose_unit("+hdl", "mmol/L")
    found = plan_for(clinic_model, consultation)
    assert [each.result.concept for each in found.factors] == ["smoking", "sbp", "hba1c", "hdl"]
    assert row_for(found.factors[-1]).value == "0.98 mmol/L"


@pytest.mark.parametrize(
    ("key", "unit", "context", "steps"),
    [
        ("glucose", "mg/dL", {}, {69: "today", 70: "near", 80: "within", 130: "within"}),
        ("glucose", "mg/dL", {}, {131: "near", 300: "near", 301: "today"}),
        ("glucose", "mmol/L", {}, {3.8: "today", 3.9: "near", 4.4: "within", 7.2: "within"}),
        ("glucose", "mmol/L", {}, {7.3: "near", 16.8: "today"}),
        ("glucose", "mg/dL", {"profile": "frail"}, {99: "near", 100: "within", 180: "within"}),
        ("glucose_any", "mg/dL", {}, {69: "today", 75: "no goal", 170: "no goal", 301: "today"}),
        ("hba1c", "%", {}, {5.9: "soon", 6: "within", 6.94: "within", 6.95: "near"}),
        ("hba1c", "%", {}, {8: "near", 8.1: "well off", 10: "soon"}),
        ("hba1c", "mmol/mol", {}, {41: "soon", 42: "within", 52: "within", 53: "near"}),
        ("hba1c", "mmol/mol", {}, {64: "near", 65: "well off", 86: "soon"}),
        ("hba1c", "%", UNTREATED, {3.9: "soon", 4: "within"}),
        ("hba1c", "%", {"insulin_use": "No"}, {5.9: "soon"}),
        ("hba1c", "%", {"age": 65}, {6.4: "soon", 6.5: "within", 7.4: "within", 7.5: "near", 8.6: "well off"}),
        ("hba1c", "%", {"age": 75}, {6.9: "soon", 7: "within", 7.9: "within", 8: "near"}),
        ("hba1c", "%", {"profile": "frail"}, {6.9: "soon", 9.9: "no goal", 10: "soon"}),
        ("hba1c", "%", {}, {"6-6.9": "within", "6-7.6": "near", "5.5-6.5": "soon"}),
        ("sbp", "mmHg", {}, {89: "today", 90: "within", 129: "within", 130: "near"}),
        ("sbp", "mmHg", {}, {149: "near", 150: "well off", 180: "today"}),
        ("sbp", "mmHg", {"age": 70, "profile": "adult"}, {109: "soon", 110: "within"}),
        ("sbp", "mmHg", {"profile": "frail"}, {139: "within", 140: "near", 160: "well off"}),
        ("sbp", "mmHg", {"dbp": 59}, {149: "held", 150: "well off", 180: "today"}),
        ("sbp", "mmHg", {"dbp": 60}, {170: "well off"}),
        ("dbp", "mmHg", {}, {49: "today", 50: "low side", 60: "within", 80: "near", 90: "well off", 110: "today"}),
        ("dbp", "mmHg", {"age": 70, "sbp": 105}, {70: "no goal", 85: "held"}),
        ("ldl", "mg/dL", {"vascular_history": "No"}, {99: "within", 100: "near", 130: "well off"}),
        ("ldl", "mg/dL", {"vascular_history": "No", "smoking": "Current", "age": 39}, {99: "within"}),
        ("ldl", "mg/dL", {"vascular_history": "No", "smoking": "Current", "age": 40}, {69: "within", 70: "near"}),
        ("ldl", "mg/dL", {"vascular_history": "No", "egfr": 50}, {70: "near"}),
        ("ldl", "mmol/L", {"vascular_history": "Yes"}, {1.39: "within", 1.4: "near", 2.2: "well off"}),
        ("ldl", "mg/dL", {}, {54: "within", 55: "needs history", 100: "near"}),
        ("ldl", "mg/dL", {"vascular_history": "Yes", "profile": "frail"}, {190: "no goal"}),
        ("hdl", "mg/dL", {"sex": "Female"}, {49: "near", 50: "within"}),
        ("hdl", "mg/dL", {}, {39: "near", 45: "needs sex", 50: "within"}),
        ("triglycerides", "mg/dL", {}, {149: "within", 150: "near", 499: "near", 500: "soon"}),
        ("uacr", "mg/g", {}, {29.9: "within", 30: "near", 300: "well off"}),
        ("uacr", "mg/mmol", {}, {2.9: "within", 3: "near", 29.9: "near", 30: "well off"}),
        ("egfr", "", {}, {29: "soon", 30: "near", 59: "near", 60: "within"}),
        ("bmi", "kg/m²", {}, {18.4: "soon", 18.5: "within", 24.9: "within", 25: "near", 30: "well off"}),
        ("bmi", "kg/m²", {"age": 65}, {29.9: "within", 30: "near"}),
        ("bmi", "kg/m²", {"age": 75}, {18.4: "soon", 40: "no goal"}),
        ("waist", "in", {"sex": "Female"}, {34.5: "within", 35: "near"}),
        ("waist", "cm", {"age": 65, "bmi": 29}, {120: "no goal"}),
        ("waist", "cm", {"age": 65, "bmi": 30}, {120: "near"}),
        ("waist", "cm", {"bmi": 18}, {105: "held"}),
    ],
)
def test_each_boundary_falls_where_the_guidelines_put_it(plan, key, unit, context, steps):
    assert {value: verdicts(plan(**{"age": 50, **context, key: (value, unit)}))[key] for value in steps} == steps


def test_an_egfr_is_judged_over_a_typed_range_and_never_guessed_to_be_low(plan):
    assert verdicts(plan(age=60, sex="Male", creatinine="1.0-1.5"))["egfr"] == "near"
    assert "egfr" in plan(creatinine=1.2).not_checked


def test_a_creatinine_that_only_follows_from_the_egfr_is_not_passed_off_as_measured(plan):
    assert verdicts(plan(age=60, sex="Male", egfr=45)) == {"egfr": "near"}


def test_asian_limits_lower_the_goals_for_bmi_and_waist(clinic_model):
    consultation = consult(clinic_model, age=50, sex="Male", bmi=23, waist=95)
    assert not plan_for(clinic_model, consultation).factors
    consultation.choices.asian_limits = True
    assert verdicts(plan_for(clinic_model, consultation)) == {"bmi": "near", "waist": "near"}


@pytest.mark.parametrize(
    ("age", "profile", "must_choose"),
    [(18, "adult", False), (64.9, "adult", False), (65, "older", False), ("70-75", "ill", True), (None, "adult", True)],
)
def test_age_suggests_the_profile(plan, age, profile, must_choose):
    assert (plan(age=age).profile, plan(age=age).must_choose) == (profile, must_choose)


def test_a_chosen_profile_lapses_only_if_the_age_then_calls_for_a_gentler_one(clinic_model):
    for chosen, expected in (("adult", ("ill", True)), ("frail", ("frail", False))):
        consultation = consult(clinic_model, profile=chosen, age=58)
        consultation.enter("age", "85")
        found = plan_for(clinic_model, consultation)
        assert (found.profile, found.must_choose) == expected


def test_the_tree_orders_a_band_first_then_the_points_then_the_rest(clinic_analysis):
    file = model_file(clinic_analysis.changed(tree={"max_depth": 1})).get()
    found = plan_for(file, consult(file, age=30, hba1c=7.1, sbp=149, ldl=120, bmi=31))
    assert [each.result.concept for each in found.factors] == ["bmi", "hba1c", "sbp", "ldl"]
    assert found.factors[1].rank.depth == 0
    assert found.factors[1].rank.points < found.factors[2].rank.points


def test_points_are_counted_from_the_goal_on_a_curve_and_through_a_relative(clinic_model):
    file = with_terms(
        clinic_model,
        Term(column="sbp", low=90, high=190, fill=130, coefficients=[0.02]),
        Term(column="+triglycerides", low=50, high=500, fill=150, log_shift=0, coefficients=[0.5]),
        Term(column="+creatinine", low=0.5, high=2.5, fill=1, coefficients=[1]),
    )
    found = plan_for(file, consult(file, age=60, sex="Male", sbp=135, triglycerides=300, creatinine=2))
    points = {each.result.concept: each.rank.points for each in found.factors}
    # The widest term spans 2, so 1 is 50 points. By CKD-EPI this man's eGFR is 60 at a creatinine of 1.35.
    assert list(points) == ["egfr", "triglycerides", "sbp"]
    assert list(points.values()) == pytest.approx([50 * 0.65, 25 * np.log(2), 5], rel=0.03)


def test_an_association_against_clinical_knowledge_orders_nothing_and_is_told(clinic_model):
    file = with_terms(clinic_model, Term(column="cholesterol", low=100, high=300, fill=190, coefficients=[-0.01]))
    consultation = consult(file, age=50, cholesterol=290, sbp=131)
    first, second = plan_for(file, consultation).factors
    assert (first.result.concept, second.rank) == ("sbp", (None, 0, True))
    assert "Total cholesterol" in contrary_axes(file.targets[0], consultation.measures)


@pytest.mark.parametrize("slope", [0.2, -0.2])
def test_a_dangerous_value_that_the_model_rewards_is_marked_on_its_axis_and_gets_no_printed_risk(clinic_model, slope):
    file = with_terms(clinic_model, Term(column="hba1c", low=4, high=16, coefficients=[slope]))
    consultation = consult(file, age=50, hba1c=14)
    assert risk_goes_on_handout(file, plan_for(file, consultation), consultation) == (slope > 0)
    assert ("backwards" in draw_nomogram(file.targets[0], consultation.measures).svg) == (slope < 0)


def test_recode_orders_nothing_and_its_heart_attack_counts_as_vascular_disease():
    file = built_in("recode")
    found = plan_for(file, consult(file, age=60, hba1c=7.9, sbp=131, ldl=60, mi_or_stroke="Yes"))
    assert [each.result.concept for each in found.factors] == ["sbp", "hba1c", "ldl"]


def test_a_factor_of_unknown_unit_is_not_judged_until_it_is_typed_with_one():
    file = model_file(analysis_of(clinic(300).assign(uacr=lambda frame: 10 + frame.index % 50))).get()
    consultation = consult(file, age=50)
    consultation.enter("uacr", "900")
    assert plan_for(file, consultation).facts.unreadable == ["uacr"]
    consultation.enter("+uacr", "900")
    found = plan_for(file, consultation)
    assert (found.facts.unreadable, verdicts(found)) == ([], {"uacr": "well off"})


def test_the_form_asks_in_the_clinics_units_even_for_what_is_too_often_blank_to_predict():
    frame = clinic(300).drop(columns="cholesterol")
    frame["ldl_mmol"] = (2 + frame.index.to_series() % 20 / 10).where(frame.index % 3 == 0)
    form = form_of(model_file(analysis_of(frame)).get())
    assert "ldl_mmol" in form.for_priorities
    assert "+ldl" not in form.variables
    assert [form.variables[name].unit for name in ("+glucose", "+creatinine")] == ["mmol/L", "µmol/L"]
