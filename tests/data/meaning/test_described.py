import numpy as np
import pandas as pd
import pytest

from diabcore.data.meaning.described import VariableChoice, apply_meaning
from diabcore.data.reading.options import ReadOptions
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import read_table


def described(name, values, options=None, **choice):
    content = pd.DataFrame({"id": range(len(values)), name: values}).to_csv(index=False).encode()
    return apply_meaning(read_table(Source("a.csv", content), options), {name: VariableChoice(**choice)})


@pytest.mark.parametrize(
    ("name", "values", "concept", "unit"),
    [
        ("HbA1c", [6.5, 7.2, 9], "hba1c", "%"),
        ("hba1c", [48, 55, 75], "hba1c", "mmol/mol"),
        ("HbA1c (mmol/mol)", [48, 55, 75], "hba1c", "mmol/mol"),
        ("total_chol_mmol", [4.1, 5, 6], "cholesterol", "mmol/L"),
        ("Baseline LDL-C", [90, 120, 160], "ldl", "mg/dL"),
        ("height", [1.6, 1.7, 1.8], "height", "m"),
        ("FPG", ["110 mg/dl", "140 mg/dl"], "glucose", "mg/dL"),
        ("insulin", [0, 1, 1], "insulin_use", ""),
        ("ACR", [2, 14, 300], "uacr", ""),
        ("weight", [110, 125, 140], "weight", ""),
        ("insulin", [12, 40, 66], None, ""),
        ("gly", [10, 12, 14], None, ""),
        ("glut", [6, 8, 10], None, ""),
        ("age_at_diagnosis", [40, 50], None, ""),
        ("Age (months)", [400, 500], None, "months"),
        ("weight", [10_500, 32_000], None, ""),
        ("bmi", [-1.2, 0.3, 0.9], None, ""),
        ("age", [0, 1, 1], None, ""),
    ],
)
def test_a_match_and_a_unit_are_suggested_only_when_evident(name, values, concept, unit):
    result = described(name, values)
    assert (result.variables[name].concept, result.variables[name].unit) == (concept, unit)
    assert result.frame[name].notna().all()


@pytest.mark.parametrize(("name", "values"), [("bmi", [25, 31, 0]), ("sbp", [120, 140, 0]), ("hba1c", [6.5, 7.2, 133])])
def test_an_impossible_value_is_blanked_noted_and_can_be_kept(name, values):
    result = described(name, values)
    assert result.frame[name].isna().tolist() == [False, False, True]
    (note,) = result.notes
    (changes,) = note.alternatives.values()
    assert described(name, values, **changes).frame[name].tolist() == values


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("bmi", [25, 31, 70]),
        ("triglycerides", [90, 150, 3000]),
        ("hba1c", [6, 7, 19.5]),
        ("fasting_glucose", [110, 140, 1200]),
        ("diabetes_duration", [0, 8, 60]),
    ],
)
def test_a_real_extreme_survives(name, values):
    result = described(name, values)
    assert result.variables[name].concept and result.frame[name].tolist() == values


def test_many_impossible_values_are_asked_about_and_not_blanked():
    values = [6.5, 7, 7.5, 8, 9, 530, 580, 640]
    result = described("hba1c", values)
    assert result.frame["hba1c"].tolist() == values
    (question,) = result.questions
    assert not any(described("hba1c", values, **way).questions for way in question.answers.values())


def test_the_users_choices_win():
    mine = described("gly", [48, 55, 0], concept="hba1c", label="Sugar", unit="mmol/mol")
    assert mine.variables["gly"].title == "Sugar, mmol/mol" and mine.frame["gly"].count() == 2
    assert described("bmi", [25, 31, 0], concept="").frame["bmi"].count() == 3


def test_zero_and_one_become_no_and_yes_unless_typed_as_numbers():
    assert described("stroke", [0, 1, np.nan]).frame["stroke"].tolist()[:2] == ["No", "Yes"]
    typed = described("stroke", [0, 1], ReadOptions().with_column("stroke", kind="number"))
    assert typed.variables["stroke"].kind == "number"


def test_codes_for_sex_are_not_given_a_meaning():
    assert described("sex", [0, 1, 1]).frame["sex"].tolist() == ["0", "1", "1"]
    assert described("sex", [2, 1, 1]).variables["sex"].levels == ("1", "2")


def test_labels_are_unique():
    table = read_table(Source("a.csv", b"hba1c,A1C\n7,8\n6,9\n"))
    labels = [variable.label for variable in apply_meaning(table, {}).variables.values()]
    assert labels == ["HbA1c (hba1c)", "HbA1c (A1C)"]


@pytest.mark.parametrize(
    ("values", "levels"), [([1, 0, None], ("No", "Yes")), ([1, 2], ()), ([0, 1, 0.5], ()), ([np.nan], ())]
)
def test_only_zeros_and_ones_become_no_and_yes(values, levels):
    assert described("x", values).variables["x"].levels == levels


def test_a_bare_duration_may_be_the_follow_up_and_so_is_not_taken_for_that_of_diabetes():
    years = [2, 5, 9, 14]
    assert described("duration", years).variables["duration"].concept is None
    assert described("duration", years, concept="duration").variables["duration"].unit == "years"
