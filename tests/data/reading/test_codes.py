import numpy as np
import pandas as pd
import pytest

from diabcore.data.meaning.described import apply_meaning


def with_code(values, code, share=0.06, seed=0):
    coded = np.random.default_rng(seed).random(len(values)) < share
    return np.where(coded, code, values), coded


def normal(mean, places=1, seed=1):
    return np.random.default_rng(seed).normal(mean, mean / 9, 300).round(places)


SKEWED = np.random.default_rng(2).lognormal(5.5, 0.9, 300).round()


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (normal(4.3), -99),
        (normal(4.3), 9.9),
        (normal(140, 0), 0),
        (normal(140, 0), 555),
        (normal(58, 0), 99),
        (normal(90), 99.9),
        (SKEWED, 999),
        (SKEWED, -1),
        (np.resize([0, 1], 300), 9),
        (np.resize([1, 2, 3, 4, 5], 300), 9),
    ],
)
def test_a_code_is_asked_about_and_each_answer_settles_it(column, values, code):
    cells, coded = with_code(values, code)
    (question,) = column(*cells).questions
    missing, real = (column(*cells, **way) for way in question.answers.values())
    assert (missing.frame["x"].isna() == (cells == code)).all() and coded.sum() > 10
    assert real.frame["x"].tolist() == cells.tolist()
    assert not missing.questions and not real.questions


def test_codes_at_both_ends_are_found_together(column):
    (question,) = column(*normal(4.3), *[-9, 777, 888, 999] * 2).questions
    assert question.answers["Yes, missing"] == {"missing": ("-9", "777", "888", "999")}


@pytest.mark.parametrize("rows", [30, 200, 3000])
def test_real_measurements_are_not_taken_for_codes(read, rows):
    rng, columns = np.random.default_rng(rows), {}
    for k in range(6):
        columns |= {
            f"capped {k}": rng.integers(40, 100, rows).clip(max=90),
            f"oxygen {k}": (100 - rng.poisson(1.5, rows)).clip(max=99),
            f"floored {k}": rng.lognormal(1, 1, rows).clip(min=2).round(1),
            f"tail {k}": rng.lognormal(3, 1.6, rows).round(),
            f"none {k}": np.where(rng.random(rows) < 0.6, 0, rng.normal(40, 6, rows).round()),
            f"tally {k}": rng.negative_binomial(1, 0.4, rows),
            f"tablet {k}": rng.choice([0, 10, 20, 40, 80], rows),
            f"change {k}": rng.normal(1, 2, rows).round(),
            f"rounded {k}": rng.normal(13, 2, rows).round() * 10,
            f"followed {k}": rng.exponential(20, rows).clip(max=9).round(2),
        }
    described = apply_meaning(read(pd.DataFrame(columns).to_csv(index=False)), {})
    assert not described.questions and not described.notes


@pytest.mark.parametrize("placeholder", ["1899-12-30", "1970-01-01", "9999-12-31", "2001-01-01"])
@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d.%m.%Y 08:30"])
def test_a_placeholder_date_is_asked_about(column, placeholder, spelling):
    days = [*pd.date_range("2016-02-20", periods=60, freq="11D"), *[pd.Timestamp(placeholder)] * 4]
    cells = [day.strftime(spelling) for day in days]
    (question,) = column(*cells).questions
    answered = column(*cells, **question.answers["Yes, missing"])
    assert answered.frame["x"].isna().tolist() == [False] * 60 + [True] * 4 and not answered.questions


@pytest.mark.parametrize(
    ("cells", "typed"),
    [
        (["4,1", "99,9"], "99,9"),
        (["4,1", "99,90"], " 99.9"),
        (["4.1", "-99"], "−99"),
        (["4,1", "9999"], "9 999"),
        (["2018-03-14", "1900-01-01"], "1 Jan 1900"),
        (["Yes", "REFUSED"], "refused"),
    ],
)
def test_a_typed_code_is_read_as_the_cells_are(column, cells, typed):
    assert column(*cells, separator=";", missing=[typed]).frame["x"].isna().tolist() == [False, True]


def test_a_typed_code_that_no_cell_holds_is_reported(column):
    assert column(4.1, 5, missing=["999"]).notes[0].text.startswith("No cell")


def test_a_code_that_no_patient_can_have_needs_no_question(read):
    cells, coded = with_code(normal(135, 0), 999, share=0.2)
    described = apply_meaning(read(pd.DataFrame({"sbp": cells, "ldl": cells}).to_csv(index=False)), {})
    assert (described.frame["sbp"].isna() == coded).all()
    assert [question.column for question in described.questions] == ["ldl"]


def test_a_lettered_code_among_numbers_is_asked_about(column):
    cells = ["250.4", "410", "585"] * 30 + ["V45.1"]
    (question,) = column(*cells).questions
    assert column(*cells, **question.answers["Read as categories"]).frame["x"].tolist() == cells
