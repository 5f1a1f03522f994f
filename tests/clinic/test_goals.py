import json

import pytest

from diabcore.clinic.goals import GoalsFile, guidelines, limit_from, limit_in, open_goals
from diabcore.data.meaning.vocabulary import concepts
from diabcore.errors import InputError
from tests.clinic.patients import consult, plan_for


def test_every_goal_has_a_dated_source_and_every_unit_its_digits():
    known = guidelines()
    for profile in known.profiles:
        assert all(source[-4:].isdigit() for _, source in known.limits_for(profile).values())
    for key, rules in known.factors.items():
        assert set(rules.places) == set(concepts()[key].units)


@pytest.mark.parametrize(
    ("concept", "unit", "pairs"),
    [
        ("hba1c", "mmol/mol", {6.5: 48, 7: 53, 7.5: 58, 8: 64, 10: 86}),
        ("glucose", "mmol/L", {70: 3.9, 80: 4.4, 90: 5, 100: 5.6, 130: 7.2, 150: 8.3, 180: 10, 300: 16.7}),
        ("ldl", "mmol/L", {55: 1.4, 70: 1.8, 100: 2.6}),
        ("uacr", "mg/mmol", {30: 3, 300: 30}),
    ],
)
def test_levels_convert_as_guidelines_print_them(concept, unit, pairs):
    assert {level: limit_in(unit, concept, level) for level in pairs} == pairs


def test_a_limit_typed_in_any_unit_prints_as_it_was_typed():
    for name, limit in guidelines().limits.items():
        for unit in concepts()[limit.concept].units:
            for level in (*limit.allowed, sum(limit.allowed) / 2):
                typed = limit_in(unit, limit.concept, level)
                assert limit_in(unit, limit.concept, limit_from(unit, name, typed)) == typed


def test_a_clinics_goals_are_kept_and_a_patients_own_come_before_them(clinic_model):
    clinic = open_goals(GoalsFile().with_changes({"adult": {"sbp": 140, "hba1c": 6.5}}).to_json().encode())
    consultation = consult(clinic_model, age=50, sbp=135, hba1c=6.8)
    assert [each.result.concept for each in plan_for(clinic_model, consultation, clinic).factors] == ["hba1c"]
    consultation.choices.changes = {"adult": {"hba1c": 7.5}}
    assert not plan_for(clinic_model, consultation, clinic).factors


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"adult": {"hba1c": 53}}, "from 6.5 to 9 %"),
        ({"adult": {"ldl": 1.8}}, "from 40 to 160 mg/dL"),
        ({"ill": {"hba1c": 7}}, "must be above 7%"),
        ({"adult": {"glucose_least": 120, "glucose": 110}}, "start below"),
        ({"adult": {"a1c": 7}}, "no goal called"),
        ({"child": {}}, "profile must be"),
    ],
)
def test_an_unsafe_goals_file_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        open_goals(json.dumps({"format": "diabcore-goals", "changes": changes}).encode())
