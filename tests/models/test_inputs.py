import numpy as np
import pandas as pd
import pytest

from diabcore.errors import InputError
from diabcore.models.inputs import as_frame, level_codes, training_data

X = pd.DataFrame({"age": [50, 60, 70, 80]})
Y = [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, [1, 2, 1, 2], None), "must be 1"),
        ((X, ["no", "yes", "no", "yes"], None), "must be 1"),
        ((X, [0, 1, None, 1], None), "missing values"),
        ((X, [0, 1], None), "one value for each"),
        ((X, [0, 0, 0, 0], None), "with and without"),
        ((X, Y, [1, 0, 1, 0]), "with and without"),
        ((X, Y, [1, -1, 1, 1]), "zero or more"),
        ((X, Y, [1, np.nan, 1, 1]), "finite"),
        ((X, Y, [1, 1]), "each of the 4"),
        (([1, 2, 3, 4], Y, None), "must be a table"),
        ((X.assign(age=np.inf), Y, None), "age holds an infinite"),
        ((X.assign(seen=pd.Timestamp("2020")), Y, None), "seen holds dates"),
        ((pd.concat([X, X], axis=1), Y, None), "named age"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        training_data(*arguments)


def test_every_kind_of_column_becomes_a_number_or_a_category():
    frame = as_frame(
        pd.DataFrame(
            {
                "nullable": pd.array([1, None], "Int64"),
                "flag": [True, None],
                "text": ["None", None],
                "grade": pd.Categorical([2, 1], [2, 1], ordered=True),
            }
        )
    )
    assert list(map(str, frame.dtypes)) == ["float64", "float64", "category", "category"]
    assert frame.isna().sum().tolist() == [1, 1, 1, 0]
    assert frame["grade"].cat.ordered and list(frame["grade"].cat.categories) == ["2", "1"]


@pytest.mark.parametrize("values", [[2, 1, 7], [2.0, 1.0, np.nan], ["2", "1", None], ["2", 1, 7.5]])
def test_a_code_finds_its_level_however_it_is_typed(values):
    assert level_codes(pd.Series(values), ("1", "2")).tolist() == [1, 0, -1]
