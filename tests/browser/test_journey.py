"""The three users' jobs, from start to end."""

import pytest
from playwright.sync_api import expect

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.model_file import open_model
from tests.browser.driver import go, save, settle, upload
from tests.browser.patient import drag, field, fill, risk
from tests.cohorts import as_source, clinic

PATIENT = {"Age": 64, "HbA1c": 8.5, "Systolic blood pressure": 150, "Total cholesterol": 185, "Smoking": "Current"}
VALUES = {"age": 64.0, "hba1c": 8.5, "sbp": 150.0, "cholesterol": 185.0, "smoking": "Current"}


def load(page, frame, folder):
    path = folder / "clinic.csv"
    path.write_bytes(as_source(frame).content)
    upload(page, path)
    page.get_by_role("button", name="Retinopathy").click()
    settle(page)
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Your cohort")
    return path


def test_from_an_upload_to_a_consultation_in_a_colleagues_browser(open_page, tmp_path):
    page = open_page()
    data = load(page, clinic(400), tmp_path)
    go(page, "Tree")
    expect(page.locator("#node-1")).to_contain_text("HbA1c")
    go(page, "Models")
    table = page.get_by_role("row").filter(has_text="Additive model").first.inner_text()

    go(page, "Patient")
    expect(field(page, "Age")).to_have_value("")
    fill(page, **PATIENT)
    model_path = save(page, "Save the model file", tmp_path)
    model = open_model(model_path.read_bytes()).targets[0]
    assert f"{model.at.performance.auc.value:.2f} (" in table
    typed = risk(page)
    assert typed == risk_of(model, VALUES).estimate.value

    assert drag(page, "HbA1c", 80) == pytest.approx(80, abs=8)
    dragged = float(field(page, "HbA1c").input_value())
    assert dragged > 8.5
    assert risk(page) == risk_of(model, {**VALUES, "hba1c": dragged}).estimate.value
    page.keyboard.press("ArrowLeft")
    expect(field(page, "HbA1c")).to_have_value(f"{dragged - 0.1:g}")

    go(page, "Report")
    study_path = save(page, "Save the study file", tmp_path)
    go(page, "Patient")
    expect(field(page, "Age")).to_have_value("64")

    colleague = open_page()
    upload(colleague, model_path)
    fill(colleague, **PATIENT)
    assert risk(colleague) == typed
    colleague.get_by_role("button", name="New patient").click()
    expect(field(colleague, "Age")).to_have_value("")
    fill(colleague, **{"Unit of HbA1c": "mmol/mol", **PATIENT, "HbA1c": f"{(8.5 - 2.152) / 0.09148:.6f}"})
    assert risk(colleague) == pytest.approx(typed, abs=1e-7)

    page = open_page()
    upload(page, data)
    upload(page, study_path)
    go(page, "Patient")
    fill(page, **PATIENT)
    assert risk(page) == typed


def test_the_papers_example_patient(open_page):
    page = open_page("/patient")
    page.get_by_role("button", name="Change the model").click()
    page.get_by_role("button", name="Use the FCP paper's models").click()
    expect(page.locator(".risk")).to_have_text("46.1%")
    assert risk(page) == pytest.approx(0.4606, abs=5e-5)
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="FCP score").click()
    expect(page.locator(".lead")).to_contain_text("0.3274")


def test_users_markup_stays_text_on_every_page(open_page, tmp_path):
    image = "![x](http://localhost:1/x.png) <img src=x id=injected> <= 6 a*b*c"
    frame = clinic(400)
    frame = frame.assign(insulin=frame.insulin.map({"Yes": f"<b>{image}", "No": "<15.75"}))
    page = open_page()
    load(page, frame.rename(columns={"hba1c": image}), tmp_path)
    for name in ("Data", "Cohort", "Tree", "Models", "Fuzzy", "Report", "Patient"):
        go(page, name)
        assert page.locator("#injected, img[src$='x.png'], [data-testid=stAlertContentError]").count() == 0, name
    expect(field(page, image)).to_be_attached()
