import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from diabcore.data.meaning.related import completed, moved_with, redundant_columns
from diabcore.data.meaning.variable import Variable
from diabcore.data.meaning.vocabulary import concepts


def variables(**units):
    found = {key: Variable(name=key, label=key, kind="number", unit=unit, concept=key) for key, unit in units.items()}
    return found | {"sex": Variable(name="sex", label="Sex", kind="category", levels=("F", "M"), concept="sex")}


BODY = variables(height="in", weight="lb", bmi="kg/m²")


@pytest.mark.parametrize("blank", ["height", "weight", "bmi"])
def test_any_one_of_height_weight_and_bmi_follows_from_the_others_in_any_unit(blank):
    whole = pd.DataFrame({"height": [170 / 2.54], "weight": [105 / 0.45359237], "bmi": [105 / 1.7**2]})
    assert_allclose(completed(whole.assign(**{blank: np.nan}), BODY), whole)


def test_a_recorded_value_stands_and_an_impossible_one_is_not_made_up():
    frame = pd.DataFrame({"height": [67.0, 67.0, np.nan], "weight": [150.0, 5.0, 150.0], "bmi": [40.0, np.nan, np.nan]})
    pd.testing.assert_frame_equal(completed(frame, BODY), frame)


def test_a_value_of_unknown_unit_determines_nothing():
    frame = pd.DataFrame({"height": [67.0], "weight": [150.0], "bmi": [np.nan]})
    assert completed(frame, variables(height="in", weight="", bmi="kg/m²"))["bmi"].isna().all()


@pytest.mark.parametrize(
    ("keep", "left_out"),
    [((), ["weight"]), (["weight"], ["height"]), (["weight", "height"], ["bmi"]), (["weight", "height", "bmi"], [])],
)
def test_a_whole_set_loses_one_member_that_is_not_kept(keep, left_out):
    assert redundant_columns(BODY, BODY, keep) == left_out


def test_two_of_three_are_not_redundant():
    assert redundant_columns(["weight", "bmi"], BODY) == []


def test_weight_follows_bmi_even_without_a_height():
    assert moved_with("bmi", {"weight": 200, "bmi": 32}, {"weight": 200, "bmi": 24}, BODY) == {
        "weight": pytest.approx(150)
    }


KIDNEY = variables(age="years", creatinine="µmol/L", egfr=concepts()["egfr"].units[0])


@pytest.mark.parametrize(
    ("sex", "age", "mg_dl", "egfr"), [("M", 50, 1.0, 92), ("F", 50, 1.0, 69), ("F", 75, 0.6, 94), ("M", 75, 2.0, 34)]
)
def test_egfr_is_that_of_ckd_epi_2021_and_gives_its_creatinine_back(sex, age, mg_dl, egfr):
    row = pd.DataFrame({"sex": [sex], "age": [age], "creatinine": [mg_dl * 88.42], "egfr": [np.nan]})
    whole = completed(row, KIDNEY)
    assert round(whole["egfr"][0]) == egfr
    assert_allclose(completed(whole.assign(creatinine=np.nan), KIDNEY)["creatinine"], row["creatinine"])


def test_a_reported_egfr_moves_in_proportion_when_creatinine_is_tried():
    today = {"sex": "M", "age": 60, "creatinine": 100.0, "egfr": 60.0}
    moved = moved_with("creatinine", today, today | {"creatinine": 200.0}, KIDNEY)
    assert moved == {"egfr": pytest.approx(60 * 2**-1.2)}
