import numpy as np
import pandas as pd
import pytest

from diabcore.data.meaning.described import apply_meaning

EVEN, FALLING, HUMPED, JAGGED = [60, 55, 62, 58, 65], [160, 70, 40, 20, 10], [20, 70, 120, 60, 30], [120, 8, 90, 12, 70]


@pytest.fixture
def described(read):
    def described_(heading, counts, first=1, **options):
        codes = np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)) + first, counts))
        return apply_meaning(read(pd.DataFrame({heading: codes}).to_csv(index=False), columns={heading: options}), {})

    return described_


@pytest.mark.parametrize("heading", ["Ethnic group", "raceCode", "marital_status", "Zentrum", "diag_2", "民族"])
def test_numbers_under_the_name_of_a_grouping_are_a_category(described, heading):
    result = described(heading, FALLING)
    assert result.frame[heading].value_counts(sort=False).to_dict() == dict(zip("12345", FALLING, strict=True))
    (way,) = result.notes[0].alternatives.values()
    assert described(heading, FALLING, **way).frame[heading].dtype == float


@pytest.mark.parametrize(("heading", "counts"), [("q17", EVEN), ("Herkunft", JAGGED), ("hospital", [9] * 30)])
def test_numbers_that_may_be_codes_are_asked_about(described, heading, counts):
    (question,) = described(heading, counts).questions
    answered = [described(heading, counts, **way) for way in question.answers.values()]
    assert [each.variables[heading].kind for each in answered] == ["category", "number"]
    assert not any(each.questions for each in answered)


@pytest.mark.parametrize(
    ("heading", "counts", "first"),
    [
        ("q17", FALLING, 1),
        ("q17", HUMPED, 1),
        ("q17", EVEN, 0),
        ("CKD stage", EVEN, 1),
        ("income quintile", EVEN, 1),
        ("days in hospital", FALLING, 1),
        ("age at diagnosis", [9] * 30, 40),
        ("pregnancies", EVEN, 1),
    ],
)
def test_counts_and_grades_stay_numbers(described, heading, counts, first):
    result = described(heading, counts, first)
    assert result.variables[heading].kind == "number" and not result.questions
