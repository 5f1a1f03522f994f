import numpy as np
import pandas as pd
import pytest

from diabcore.data.meaning.strays import strays
from tests.data.cohorts import ILL, clinic, cohort_of, study_of

RNG = np.random.default_rng(5)
PRESSURE = RNG.normal(138, 16, 400).round()
ROW = np.arange(400)


def questions(cells):
    return study_of(clinic().assign(tas=cells)).described.get().questions


@pytest.mark.parametrize(
    ("odd", "values"), [(ROW == 7, 4412345678), (ROW == 7, 1420), (ROW % 4 == 0, (PRESSURE / 10).round())]
)
def test_slips_and_another_unit_are_asked_about_under_any_heading(odd, values):
    cells = np.where(odd, values, PRESSURE)
    (question,) = questions(cells)
    assert question.column == "tas" and "4412345678" not in f"{question.text} {question.answers}"
    cohort = cohort_of(clinic().assign(tas=cells), ILL, variables={"tas": {"keep_implausible": False}})
    assert cohort.X.tas.mean() == pytest.approx(PRESSURE[~odd].mean())


def test_a_long_tail_has_no_strays_but_a_telephone_number():
    for spread in np.linspace(0.1, 2, 60):
        column = pd.Series(RNG.lognormal(3, spread, 120).round(1))
        assert not strays(column).any()
        assert np.flatnonzero(strays(column.mask(column.index == 3, 4412345678))).tolist() == [3]


@pytest.mark.parametrize("share", [0.2, 0.3])
def test_many_zeros_are_asked_about_in_a_pressure_but_not_in_a_dose(share):
    none = RNG.random(400) < share
    assert "code for missing" in questions(np.where(none, 0, PRESSURE))[0].text
    assert not questions(np.where(none, 0, RNG.gamma(4, 10, 400).round()))
