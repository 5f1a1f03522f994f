import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from diabcore.data.meaning.described import VariableChoice, apply_meaning

RNG = np.random.default_rng(4)
PERCENT = RNG.normal(7.8, 1.2, 200).clip(5).round(1)
IFCC = (10.929 * (PERCENT - 2.15)).round()
DRAW = RNG.random(200)


@pytest.fixture
def described(read):
    def described_(heading, cells, **choice):
        table = read(pd.DataFrame({"row": range(len(cells)), heading: cells}).to_csv(index=False))
        return apply_meaning(table, {heading: VariableChoice(**choice)})

    return described_


@pytest.mark.parametrize("heading", ["hba1c", "Latest HbA1c result", "A1c nach 12 Monaten", "HbA1c値"])
@pytest.mark.parametrize(("share", "unit"), [(0.05, "%"), (0.45, "%"), (0.8, "mmol/mol")])
def test_a_second_cluster_is_converted_to_the_commoner_unit(described, heading, share, unit):
    result = described(heading, np.where(share > DRAW, IFCC, PERCENT))
    assert result.variables[heading].unit == unit and not result.questions
    assert_allclose(result.frame[heading], PERCENT if unit == "%" else IFCC, rtol=0.015)


def test_the_headings_unit_wins_over_the_commoner_one(described):
    result = described("HbA1c (%)", np.where(DRAW < 0.8, IFCC, PERCENT))
    assert_allclose(result.frame["HbA1c (%)"], PERCENT, atol=0.06)


def test_a_second_unit_is_found_even_where_its_values_are_plausible(described):
    result = described("glucose", [*np.where(DRAW < 0.2, (PERCENT * 18.016).round(), PERCENT), 35])
    assert_allclose(result.frame["glucose"], [*PERCENT, np.nan], atol=0.03)


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("hba1c", ["7.1%", "8 %", "53 mmol/mol"], [7.1, 8, 7]),
        ("hba1c", ["48", "64", "75", "7%"], [48, 64, 75, 53]),
        ("weight", ["80", "72", "95", "88 kg", "220 lbs"], [80, 72, 95, 88, 99.8]),
        ("Creatinine before contrast", ["80 µmol/L", "95 µmol/L", "1 mg/dL"], [80, 95, 88.4]),
    ],
)
def test_a_unit_in_the_cell_is_converted(described, heading, cells, expected):
    result = described(heading, cells)
    assert_allclose(result.frame[heading], expected, atol=0.05)
    assert not result.questions and not any("blank" in note.text for note in result.notes)


def test_a_unit_that_cannot_be_converted_is_asked_about(described):
    assert described("weight", ["80", "72", "95", "12 in"]).questions


def test_units_in_the_cells_under_an_unknown_heading_are_asked_about(described):
    cells = ["0.9 mg/dl", "1.1 mg/dl", "1.3 mg/dl", "0.8 mg/dl", "80 µmol/l", "97 µmol/l", "115 µmol/l"]
    (question,) = described("Niere", cells).questions
    converted = described("Niere", cells, **next(iter(question.answers.values())))
    assert converted.frame["Niere"].tolist()[4:] == [0.9, 1.1, 1.3] and not converted.questions


def test_two_clusters_under_an_unknown_heading_are_asked_about(described):
    cells = np.where(DRAW < 0.3, IFCC, PERCENT)
    (question,) = described("Langzeitzucker", cells).questions
    converted, left = (described("Langzeitzucker", cells, **way) for way in question.answers.values())
    assert_allclose(converted.frame["Langzeitzucker"], PERCENT, atol=0.06)
    assert_allclose(left.frame["Langzeitzucker"], cells)
    assert not converted.questions and not left.questions


@pytest.mark.parametrize("strays", [[133], [72, 81, 65], [99.9] * 20])
def test_slips_and_codes_are_blanked_and_not_converted(described, strays):
    assert described("hba1c", [*PERCENT, *strays]).frame["hba1c"].count() == len(PERCENT)


def test_a_long_tail_is_not_a_second_unit(described):
    values = np.random.default_rng(0).lognormal(0.7, 1.1, 4000).clip(0.3).round(2)
    assert_allclose(described("triglycerides", values).frame["triglycerides"], values)


def test_a_conversion_can_be_overruled(described):
    cells = np.where(DRAW < 0.3, IFCC, PERCENT)
    (way,) = described("hba1c", cells).notes[0].alternatives.values()
    assert_allclose(described("hba1c", cells, **way).frame["hba1c"], cells)
