import html
import re

import numpy as np
import pytest

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.goals import GoalsFile
from diabcore.clinic.published import built_in
from diabcore.errors import InputError
from diabcore.views.patient.handout import handout_html
from diabcore.views.worth import worth_sentence
from tests.clinic.patients import consult, plan_for
from tests.cohorts import with_changes


def handout(file, consultation, clinic=None):
    """As a reader sees it."""
    page = handout_html(file, file.targets[0], consultation, clinic or GoalsFile())
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page[page.index("<body>") :])).split())


def random_patient(rng):
    numbers = {
        "hba1c": round(rng.uniform(3.5, 12), 1),
        "glucose": round(np.exp(rng.uniform(3.7, 6))),
        "sbp": (sbp := rng.integers(75, 215)),
        "dbp": rng.integers(40, min(sbp, 120)),
        "ldl": rng.integers(35, 200),
        "egfr": rng.integers(10, 110),
        "bmi": round(rng.uniform(16, 40), 1),
        "smoking": rng.choice(["Never", "Former", "Current"]),
        "insulin_use": rng.choice(["No", "Yes"]),
        "vascular_history": rng.choice(["No", "Yes"]),
    }
    return {key: value for key, value in numbers.items() if rng.random() < 0.75}


def test_no_random_patient_gets_a_handout_that_could_harm(clinic_model):
    rng = np.random.default_rng(0)
    names = {"hba1c": "HbA1c", "glucose": "Fasting glucose", "sbp": "Systolic", "dbp": "Diastolic", "ldl": "LDL"}
    names |= {"egfr": "eGFR", "bmi": "BMI", "smoking": "Smoking"}
    for _ in range(300):
        values, profile = random_patient(rng), rng.choice(["adult", "older", "ill", "frail"])
        consultation = consult(clinic_model, profile=str(profile), age=rng.integers(18, 95), **values)
        consultation.choices.show_risk = False
        text = handout(clinic_model, consultation)
        glucose, sbp, dbp = values.get("glucose", 100), values.get("sbp", 120), values.get("dbp", 70)
        steps, rest = re.split(r"What (?:else )?was checked", text)
        checked, not_checked = rest.split("Not checked:")
        within = "".join(re.findall(r"Within goal:(.*?)(?:Measured, with|$)", checked))

        is_urgent = not (70 <= glucose <= 300 and 90 <= sbp < 180 and 50 <= dbp < 110)
        assert ("Contact your diabetes care team today" in text) == is_urgent
        if glucose < 70:
            assert plan_for(clinic_model, consultation).factors[0].result.concept == "glucose"
            assert f"{glucose} mg/dL, too low" in steps
            assert not re.search(r"HbA1c: \S+ Goal", steps)
        if dbp < 60:
            assert not re.search(r"Systolic[^.]*\. Goal", steps)
        assert ("Avoiding low blood sugar" in text) == (profile == "frail")
        if profile in ("ill", "frail"):
            assert not re.search(r"BMI: \S+ \S+ Goal", steps)
        for key, (least, most) in {
            "hba1c": (6, 7.9),
            "sbp": (90, 139),
            "glucose": (80, 180),
            "egfr": (60, 200),
        }.items():
            assert names[key] not in within or least <= values[key] <= most
        for key, name in names.items():
            assert (name in steps + checked, name in not_checked) == (key in values, key not in values)
        assert not re.search(r"(?i)everything|keep it up|on target|well done|\d\.\d{3}", text)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"age": 17.9}, "under 18"),
        ({"age": "17-19"}, "under 18"),
        ({"age": 75}, "choose the goals"),
        ({}, "Enter the age"),
    ],
)
def test_there_is_no_handout_until_the_goals_are_known_to_apply(clinic_model, values, message):
    with pytest.raises(InputError, match=message):
        handout(clinic_model, consult(clinic_model, hba1c=9, **values))


def test_there_are_no_priorities_and_no_handout_in_pregnancy(clinic_model):
    consultation = consult(clinic_model, age=30, hba1c=9)
    consultation.choices.pregnant = True
    assert not plan_for(clinic_model, consultation).factors
    with pytest.raises(InputError, match="pregnancy"):
        handout(clinic_model, consultation)


def test_a_step_can_be_left_for_another_time_but_an_alert_cannot(clinic_model):
    consultation = consult(clinic_model, age=50, hba1c=9, sbp=190)
    consultation.choices.left_off = {"hba1c", "sbp"}
    text = handout(clinic_model, consultation, GoalsFile(contact="<Nurse> 555 0100"))
    assert "190 mmHg, too high" in text
    assert "9.0%" not in text
    assert "today: <Nurse> 555 0100" in text


def test_values_being_tried_never_reach_the_handout(clinic_model):
    consultation = consult(clinic_model, age=50, hba1c=11.3)
    before = handout(clinic_model, consultation)
    consultation.try_others(True)
    consultation.enter("hba1c", "6.1")
    assert "11.3%" in before
    assert handout(clinic_model, consultation) == before


def test_an_example_is_stamped_as_one(clinic_model):
    consultation = consult(clinic_model, age=50)
    consultation.whose = "example"
    assert "Example only" in handout(clinic_model, consultation)


def test_the_risk_comes_with_its_interval_assumptions_contradictions_and_worth(clinic_model):
    model, consultation = clinic_model.targets[0], consult(clinic_model, age=60, hba1c=9)
    risk = risk_of(model, consultation.read()[0]).estimate
    text = handout(clinic_model, consultation)
    assert f"about {100 * risk.value:.0f} ({100 * risk.low:.0f} to {100 * risk.high:.0f})" in text
    assert re.search(r"assumed: [^.]*Systolic blood pressure \(\d+ mmHg\)", text)
    assert "Total cholesterol runs against" in text
    assert worth_sentence(model) in text
    present = clinic_model.replace(models=[with_changes(model, design="present").whole])
    assert "already have" in handout(present, consultation)


def test_a_risk_that_validation_does_not_support_is_not_printed(clinic_model):
    model = clinic_model.targets[0]
    for change in ({"awaits_validation": True}, {"performance": model.at.performance.replace(skill=0)}):
        file = clinic_model.replace(models=[with_changes(model, change).whole])
        assert "Of 100" not in handout(file, consult(file, age=60, hba1c=9))


def test_no_comforting_risk_is_printed_beside_a_dangerous_low_unless_the_clinician_asks(clinic_model):
    consultation = consult(clinic_model, age=60, hba1c=4.3)
    assert "Of 100" not in handout(clinic_model, consultation)
    consultation.choices.show_risk = True
    assert "Of 100" in handout(clinic_model, consultation)


def test_recode_prints_every_outcome_but_death_unless_that_is_added():
    file = built_in("recode")
    consultation = consult(file)
    consultation.load(file.example)
    death = next(model.name for model in file.models if not model.on_handout)
    text = handout(file, consultation)
    assert [model.name for model in file.models if model.name not in text] == [death]
    consultation.choices.added_outcomes.add(death)
    assert death in handout(file, consultation)
