import io
import zipfile

import numpy as np
import pytest

from diabcore.views.cohort.baseline import baseline_table
from diabcore.views.report.bundle import bundle
from tests.data.cohorts import ILL, clinic, cohort_of, study_of


def wards(**counts):
    return clinic(sum(counts.values())).assign(ward=np.repeat(list(counts), list(counts.values())))


@pytest.mark.parametrize(
    ("counts", "options", "expected"),
    [
        ({"a": 60, "b": 5, "c": 4, "d": 1}, {}, {"a": 60, "b": 5, "Other": 5}),
        ({"a": 30, "b": 40, "c": 3, "d": 1}, {}, {"a": 30, "b": 44}),
        ({"a": 60, "Other": 9, "c": 1}, {}, {"a": 60, "Other": 10}),
        ({"a": 60, "b": 9, "c": 2}, {"names": {"c": "Annexe"}}, {"a": 60, "b": 9, "Annexe": 2}),
        ({"a": 60, "b": 9, "c": 3, "d": 3}, {"kind": "ordinal"}, {"a": 60, "b": 15}),
    ],
)
def test_rare_levels_are_pooled_unless_the_user_has_named_them(counts, options, expected):
    cohort = cohort_of(wards(**counts), ILL, reading={"columns": {"ward": options}})
    assert cohort.X.ward.value_counts().to_dict() == expected
    assert set(cohort.variables["ward"].levels) == set(expected)
    assert bool(cohort.notes) == (expected.keys() != {"a", "b", "Annexe"})


def test_a_level_is_counted_among_the_patients_of_the_outcome():
    frame = wards(a=50, b=40, c=6)
    frame.loc[91:, "ill"] = None
    assert list(cohort_of(frame, ILL).X.ward.cat.categories) == ["a", "b"]


def test_a_column_in_which_one_patient_differs_neither_predicts_nor_is_described():
    analysis = study_of(wards(a=99, b=1), ILL)
    cohort = analysis.cohort(analysis.targets[0]).get()
    assert "ward" in cohort.left_out
    assert "Ward" not in baseline_table(cohort, analysis.study.baseline).frame.to_csv()


def test_what_one_patient_holds_reaches_no_saved_file():
    frame = wards(north=60, south=59, quokka=1).assign(smoking=["Never", "Current"] * 60, site=None, foot="No")
    frame.loc[3, ["smoking", "site", "foot"]] = "quokka"
    frame.loc[50:70, "foot"] = "Yes"
    unanswered = {**ILL, "name": "Foot", "column": "foot"}
    settings = {"comparison": {"models": ["logistic"], "resampling": {"folds": 2}}}
    files = bundle(study_of(frame, ILL, unanswered, **settings)).get()
    with zipfile.ZipFile(io.BytesIO(files.pop("tables.xlsx"))) as book:
        files |= {name: book.read(name) for name in book.namelist()}
    assert b"north" in files["report.html"]
    assert [name for name, content in files.items() if b"quokka" in content] == []
