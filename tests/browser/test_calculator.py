"""The offline calculator, held against the dashboard's own form and risks."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.priorities import alerts_for
from diabcore.clinic.published import built_in
from diabcore.views.patient.calculator import calculator_html
from diabcore.views.patient.priorities import row_for
from tests.browser.patient import field, hold
from tests.curved import PATIENT, curved_model, line

TYPE_EACH = """patients => patients.map((patient) => {
  document.body.hidden = true; // which spares the browser a layout for each value
  document.querySelector(".clear").click();
  for (const [label, unit, text] of patient) {
    const box = [...document.querySelectorAll("label")].find((each) => each.textContent === label).control;
    box.value = text;
    box.dispatchEvent(new Event("input"));
    if (box.nextElementSibling.options) {
      box.nextElementSibling.value = unit;
      box.nextElementSibling.dispatchEvent(new Event("change"));
    }
  }
  document.body.hidden = false;
  return [...document.querySelectorAll(".risks [data-risk]")].map((cell) => cell.dataset.risk);
})"""
FILES = {
    "curves": curved_model,
    "body size": lambda: curved_model(line("weight", 55, 110, 0.01), line("height", 155, 190, -0.01)),
    "recode": lambda: built_in("recode"),
}


@pytest.fixture
def open_calculator(browser, tmp_path):
    """The test fails if the page has an error, asks for anything or stores anything."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

        def open_(file):
            (tmp_path / "calculator.html").write_text(calculator_html(file), encoding="utf-8")
            page.goto((tmp_path / "calculator.html").as_uri())
            return page

        yield open_
        assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
        assert faults == []


def random_patient(file, rng):
    """In any unit. Some values lie beyond the axes, and some are impossible or contradict each other."""
    consultation = Consultation(form_of(file))
    terms = {term.column: term for model in file.models for term in model.equation.terms}
    values = {}
    for column, term in terms.items():
        if term.levels:
            values[column] = str(rng.choice(term.levels))
        else:
            share = rng.uniform(-0.3, 2) if rng.random() < 0.1 else rng.random() ** (4 if term.log_shift else 1)
            values[column] = term.low + share * (term.high - term.low)
    if "weight" in values:
        values["bmi"] = values["weight"] / (values["height"] / 100) ** 2 * rng.uniform(0.94, 1.06)
    for column, value in values.items():
        consultation.choose_unit(column, str(rng.choice(consultation.measure(column).units)))
        consultation.enter(column, consultation.measure(column).entry(value).replace(".", rng.choice([".", ","])))
    return consultation


def typed_for(file, consultation):
    return [[file.variables[column].label, entry.unit, entry.text] for column, entry in consultation.entries.items()]


@pytest.mark.parametrize("name", FILES)
def test_it_gives_the_dashboards_risks_and_refuses_what_the_dashboard_refuses(open_calculator, name):
    file, rng = FILES[name](), np.random.default_rng(0)
    patients = [random_patient(file, rng) for _ in range(80)]
    typed = [typed_for(file, each) for each in patients]
    errors = []
    for patient, shown in zip(patients, open_calculator(file).evaluate(TYPE_EACH, typed), strict=True):
        values, refusals = patient.read()
        risks = [None if refusals else risk_of(model, values) for model in file.targets]
        assert [bool(each) for each in shown] == [each is not None for each in risks], (patient.entries, refusals)
        errors += [abs(float(ours) - risk.estimate.value) for ours, risk in zip(shown, risks, strict=True) if risk]
    assert 0.2 < len(errors) / (len(patients) * len(file.targets)) < 0.95
    assert max(errors) < 0.0005


def test_it_raises_the_dashboards_alerts(open_calculator):
    file, rng = built_in("recode"), np.random.default_rng(0)
    near_an_edge = {
        "age": ["", "12", "40", "64", "65", "74", "75", "88"],
        "sex": ["Male", "Female"],
        "diabetes_tablets": ["", "No", "Yes"],
        "sbp": ["89", "89.5", "109", "110", "179.4", "179.5"],
        "hba1c_pct": ["3.9", "5.94", "5.95", "6.4", "6.9", "7", "9.95", "41", "42", "47", "52", "53", "85", "86"],
        "creatinine_mgdl": ["1.6", "1.8", "2", "2.3", "2.7", "150", "175", "200", "230", "600"],
    }
    page, raised = open_calculator(file), set()
    for _ in range(60):
        consultation = Consultation(form_of(file))
        for column, texts in near_an_edge.items():
            text = str(rng.choice(texts))
            if len(units := consultation.measure(column).units) > 1:
                consultation.choose_unit(column, units[float(text) > 30])
            consultation.enter(column, text)
        page.evaluate(TYPE_EACH, [typed_for(file, consultation)])
        shown = [
            re.findall(r"(?:: |; )(\w+)[^;]* too (\w+)", text) for text in page.locator(".alert").all_text_contents()
        ]
        expected = [[], []]
        for alert in alerts_for(file, consultation):
            said = (row_for(alert).label.split()[0], alert.verdict)
            expected[alert.band == "soon"].append(("Creatinine", "high") if said[0] == "Kidney" else said)
        assert shown == expected, consultation.entries
        raised |= {*shown[0], *shown[1]}
    assert len(raised) == 5


def test_laboratory_values_follow_a_chosen_unit_unless_a_typed_one_cannot(open_calculator):
    page = open_calculator(built_in("recode"))
    field(page, "Unit of Total cholesterol").select_option("mmol/L")
    expect(field(page, "Unit of Urine albumin/creatinine")).to_have_value("mg/mmol")
    field(page, "Creatinine").fill("90")
    field(page, "Unit of Total cholesterol").select_option("mg/dL")
    expect(field(page, "Unit of Creatinine")).to_have_value("µmol/L")


def test_a_glucose_that_is_a_crisis_in_either_unit_waits_for_its_unit(open_calculator):
    page = open_calculator(curved_model(line("glucose", 70, 300, 0.004)))
    alert = page.locator(".alert", has_text="Glucose")
    field(page, "Glucose").fill("28")
    expect(page.get_by_role("status")).to_contain_text("too low in mg/dL, and too high in mmol/L")
    expect(alert).to_have_count(0)
    field(page, "Glucose").fill("28 mg/dL")
    expect(alert).to_contain_text("28 mg/dL is too low")
    field(page, "Glucose").fill("28")
    field(page, "Unit of Glucose").select_option("mmol/L")
    expect(alert).to_contain_text("28 mmol/L is too high")


def test_it_needs_every_input_and_a_drag_on_either_arm_keeps_the_measured_value(open_calculator):
    file = curved_model()
    page = open_calculator(file)
    typed = [[file.variables[column].label, file.variables[column].unit, str(v)] for column, v in PATIENT.items()]
    assert page.evaluate(TYPE_EACH, [typed[1:]])[0][:3] == [""] * 3
    expect(page.get_by_role("status")).to_have_text("Still needed: Age.")
    field(page, "Age").fill("62")

    for right, down, (low, high) in ((60, 0, (32, 45)), (0, -50, (16, 24))):
        hold(page, "BMI", right or -10, down)
        bmi = float(field(page, "BMI").input_value())
        assert low < bmi < high
        shown = float(page.locator(".risks [data-risk]").first.get_attribute("data-risk"))
        assert shown == pytest.approx(risk_of(file.targets[0], PATIENT | {"bmi": bmi}).estimate.value, abs=0.0005)
        page.mouse.up()
    page.get_by_role("button", name="Back to measured").click()
    expect(field(page, "BMI")).to_have_value("31")
