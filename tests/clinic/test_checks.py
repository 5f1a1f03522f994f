import numpy as np
import pandas as pd
import pytest

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.batch import read_batch
from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.model_file import ModelFile
from diabcore.clinic.scoring import scored_file
from tests.cohorts import as_source

UNITS = {"age": "years", "duration": "months", "sbp": "mmHg", "dbp": "mmHg", "height": "cm", "weight": "kg"}
SLOPES = {"age": 0.02, "height": 0.15, "weight": -0.16, "bmi": 0.5}  # as large and opposed as collinear fits are
PATIENT = {"age": 62, "duration": 120, "sbp": 140, "dbp": 80, "height": 170, "weight": 105, "bmi": 36.3}
FILE = ModelFile.parse(
    {
        "name": "All three",
        "audience": "Tests",
        "variables": {
            key: {"name": key, "label": key.title(), "kind": "number", "unit": unit, "concept": key}
            for key, unit in {**UNITS, "bmi": "kg/m²"}.items()
        },
        "models": [
            {
                "name": "Stroke",
                "design": "follow-up",
                "equation": {
                    "intercept": -29,
                    "terms": [
                        {"column": key, "low": 10, "high": 200, "fill": 50, "coefficients": [slope]}
                        for key, slope in SLOPES.items()
                    ],
                },
            }
        ],
    }
)


def expected(**values):
    return 1 / (1 + np.exp(29 - sum(slope * {**PATIENT, **values}[key] for key, slope in SLOPES.items())))


def typed(**values):
    consultation = Consultation(form_of(FILE))
    consultation.load({**PATIENT, **values})
    return consultation


def risk(consultation):
    values, refusals = consultation.read()
    assert not refusals
    return risk_of(FILE.targets[0], values).estimate.value


def test_a_whole_and_consistent_patient_is_scored_as_typed():
    assert risk(typed()) == pytest.approx(expected())


def test_a_blank_bmi_is_worked_out_and_not_assumed():
    consultation = typed(bmi=None)
    assert consultation.read()[0]["bmi"] == pytest.approx(105 / 1.7**2)
    assert risk(consultation) == pytest.approx(expected(bmi=105 / 1.7**2))


@pytest.mark.parametrize(
    ("column", "tried", "moved"),
    [
        ("bmi", 25, {"weight": 105 * 25 / 36.3}),
        ("weight", 84, {"bmi": 36.3 * 0.8}),
        ("height", 187, {"bmi": 36.3 / 1.1**2}),
    ],
)
def test_relatives_move_together_in_a_what_if_and_come_back(column, tried, moved):
    consultation = typed()
    consultation.try_others(True)
    for keystrokes in (str(tried)[0], str(tried)):
        consultation.enter(column, keystrokes)
    assert risk(consultation) == pytest.approx(expected(**{column: tried}, **moved), rel=0.005)
    consultation.try_others(False)
    assert risk(consultation) == pytest.approx(expected())


CONTRADICTIONS = [
    ({"bmi": 25}, "Bmi is more than 5% from what Weight and Height give"),
    ({"bmi": None, "weight": 10.5}, "Weight and Height give an impossible Bmi"),
    ({"sbp": 70, "dbp": 120}, "Dbp cannot be more than Sbp"),
    ({"duration": 63 * 12}, "Duration cannot be more than Age"),
]


@pytest.mark.parametrize(("values", "reason"), CONTRADICTIONS)
def test_the_form_refuses_a_contradiction(values, reason):
    assert list(typed(**values).read()[1].values()) == [f"{reason}."]


def test_a_file_is_refused_and_worked_out_as_the_form_is():
    changes = [{}, {"bmi": None}, *(values for values, _ in CONTRADICTIONS)]
    rows = pd.DataFrame([PATIENT | change for change in changes]).rename(
        columns={"duration": "Duration of diabetes (months)"}
    )
    scored = scored_file(FILE, read_batch(FILE, as_source(rows))).frame
    assert scored["risk"][:2].tolist() == pytest.approx([expected(), expected(bmi=105 / 1.7**2)])
    assert scored["risk"][2:].isna().all()
    assert scored["note"].tolist() == ["", "Bmi worked out", *(f"Not scored: {why}" for _, why in CONTRADICTIONS)]
