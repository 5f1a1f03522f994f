import numpy as np
import pytest

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.checks import why_no_risk
from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.model_file import open_model
from diabcore.clinic.published import built_in
from diabcore.errors import InputError
from diabcore.models.fcp.spec import PAPER_TABLE
from diabcore.paths import DASHBOARD

RECODE = built_in("recode")
FIRST = RECODE.example
SECOND = {
    **dict.fromkeys(["black", "hispanic", "current_smoker", "prior_mi_or_stroke", "anticoagulant"], "Yes"),
    **dict.fromkeys(["bp_treatment", "diabetes_tablets", "statin"], "No"),
    **{"age": 79, "sex": "Male", "sbp": 90, "hba1c_pct": 11, "total_chol_mgdl": 260, "hdl_mgdl": 31},
    **{"creatinine_mgdl": 1.7, "uacr_mg_g": 900},
}


@pytest.mark.parametrize(
    ("patient", "published"),
    [
        (FIRST, [0.05903970272, 0.1008973143, 0.12248908108, 0.19332169027, 0.07572712534, 0.08830408465]),
        (SECOND, [0.18630098756, 0.20197956616, 0.54342341852, 0.98736788804, 0.94727653869, 0.9946874665]),
    ],
)
def test_recode_gives_the_risks_of_the_published_formula(patient, published):
    """Each is 1 − baseline ** exp(Σ coefficient × value − centre), computed from the authors' own figures."""
    assert [risk_of(model, patient).estimate.value for model in RECODE.targets] == pytest.approx(published, abs=1e-10)


def test_recode_has_no_interval_since_no_covariance_was_published():
    assert np.isnan(risk_of(RECODE.targets[0], FIRST).estimate.low)


@pytest.mark.parametrize(
    ("change", "reason", "scored"),
    [
        ({"age": 85}, "Age is outside the model's range of 40 to 79 years.", []),
        ({"uacr_mg_g": None}, "It needs Urine albumin/creatinine.", ["Loss of pressure sensation"]),
    ],
)
def test_recode_gives_no_risk_outside_its_ranges_or_for_a_blank_but_the_form_stands(change, reason, scored):
    consultation = Consultation(form_of(RECODE))
    consultation.load(FIRST | change)
    values, refusals = consultation.read()
    assert not refusals
    assert [model.whole.name for model in RECODE.targets if risk_of(model, values)] == scored
    assert why_no_risk(RECODE.targets[0], values, consultation.measures) == [reason]


def test_ghoshs_file_holds_the_fcp_model_that_a_study_can_start_from():
    indicators = built_in("ghosh").targets[0].at.fcp.spec.children
    assert {each.column: (each.weight, *each.ends) for each in indicators} == {
        column: row[:3] for column, row in PAPER_TABLE.items()
    }


TEMPLATE = (DASHBOARD / "docs/model-file.md").read_text(encoding="utf-8").split("```json")[1].split("```")[0]


def test_the_docs_template_gives_the_risk_of_its_formula():
    risk = risk_of(open_model(TEMPLATE.encode()).targets[0], {"age": 70, "hba1c": 9, "smoker": "Yes"})
    assert risk.estimate.value == pytest.approx(1 - 0.95 ** np.exp(0.03 * 70 + 0.2 * 9 + 0.5 - 3.4))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"smoking"', '"smokes"', "“smokes” is not in the clinical vocabulary"),
        ('"Yes"], "coefficients"', '"yes"], "coefficients"', "levels of “smoker” that its variable lacks"),
        ("[0, 0.5]", "[0.5]", "term for smoker is incomplete"),
    ],
)
def test_a_slip_in_a_typed_file_is_named(right, wrong, message):
    with pytest.raises(InputError, match=message):
        open_model(TEMPLATE.replace(right, wrong).encode())
