import io
import re
import zipfile
from itertools import takewhile

import numpy as np
import pandas as pd
import pytest

from diabcore.study.comparison import validation
from diabcore.study.models import Entry
from diabcore.views.report.blocks import Heading, Picture
from diabcore.views.report.bundle import bundle
from diabcore.views.report.contents import contents
from diabcore.views.sheet import Sheet
from diabcore.views.spreadsheet import csv_bytes, workbook_bytes
from tests.cohorts import analysis_of, clinic

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "{=1+1}"]
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def analysis():
    frame = clinic(500)
    frame = frame.assign(insulin=frame.insulin.map({"Yes": MARKUP, "No": "=1+1"}))
    return analysis_of(frame.rename(columns={"hba1c": f"{MARKUP} a"}), name=MARKUP, tree={"max_depth": 3})


@pytest.fixture(scope="module")
def files(analysis):
    return bundle(analysis).get()


@pytest.fixture(scope="module")
def timed():
    """Three horizons that can be analysed and one that cannot, with blanks and a column of centres."""
    frame, rng = clinic(400), np.random.default_rng(0)
    onset, end = rng.exponential(9 * np.exp(4 - frame.hba1c / 2)), rng.uniform(3, 9, len(frame))
    frame = frame.assign(
        years=np.minimum(onset, end).round(2) + 0.01,
        retinopathy=np.where(onset < end, "Yes", "No"),
        centre=rng.choice(["East", "West", "North"], len(frame)),
        sbp=frame.sbp.mask(rng.random(len(frame)) < 0.1),
    )
    outcome = {"kind": "time", "name": "Eyes", "time": "years", "status": "retinopathy", "event": ["Yes"]}
    transport = {"column": "centre", "design": "centre"}
    return analysis_of(
        frame,
        outcomes=[{**outcome, "horizons": [2, 3, 5, 30]}],
        comparison={"models": ["tree"], "resampling": {"folds": 3}, "transport": transport},
        report_extras=["grid"],
    )


def headings(blocks):
    return [block.text for block in blocks if isinstance(block, Heading)]


def leading(blocks):
    return list(takewhile(lambda block: not getattr(block, "starts_page", False), blocks))


def test_the_leading_pages_hold_all_the_horizons_together(timed):
    blocks = leading(contents(timed))
    parts = ["Summary", "Methods", "Eyes", "Patients", "The model", "Nomogram", "Tree", "Validation"]
    assert headings(blocks) == parts
    sheets = [block for block in blocks if isinstance(block, Sheet)]
    assert len({sheet.title for sheet in sheets}) == len(sheets) == 6
    scores = next(sheet.numbers() for sheet in sheets if "AUC" in sheet.frame)
    aucs = {each.horizon: validation(timed, each, Entry("additive")).get().auc.value for each in timed.targets[:3]}
    assert dict(zip(scores["Years"], scores["AUC"], strict=True)) == aucs


def test_the_summary_tells_of_the_harder_test_and_subgroups_count_the_censored(timed):
    blocks = contents(timed)
    assert "each of 3 centres" in blocks[1]
    by_age = next(each for each in blocks if isinstance(each, Sheet) and each.title.startswith("Performance by Age"))
    assert by_age.frame["Patients"].sum() == 400


def test_a_model_fitted_at_each_horizon_is_given_in_full_for_each(timed):
    blocks = contents(timed.changed(clinic={"kind": "logistic"}, report_extras=[]))
    equation = next(block for block in blocks if isinstance(block, Sheet) and block.title == "Equation").numbers()
    assert equation["Years"][equation["Term"] == "Constant"].tolist() == [2, 3, 5]
    captions = [block.caption for block in blocks if isinstance(block, Picture)]
    assert [each.partition(".")[0] for each in captions if each.startswith("Nomogram")] == [
        f"Nomogram, at {horizon} years" for horizon in (5, 2, 3)
    ]


def test_the_checklist_has_each_item_once_and_points_only_to_parts_that_exist(timed, analysis):
    lettered = {3: "abc", 5: "ab", 6: "abc", 8: "abc", 9: "abc", 12: "abcdefg", 18: "aef", 20: "abc", 23: "ab"}
    items = [f"{n}{letter}" for n in range(1, 27) for letter in lettered.get(n, [""])] + ["27a", "27b", "27c"]
    for each in (timed, analysis):
        *blocks, checklist = contents(each)
        named = " ".join([*checklist.frame["Item"], checklist.note.partition("Items")[2]])
        assert sorted(re.findall(r"\d+[a-g]?", named)) == sorted(items)
        places = {place for cell in checklist.frame["In this report"] for place in cell.split("; ") if place}
        parts = headings(blocks)
        assert {place for place in places if not {place, place.removeprefix("Appendix: ")} & set(parts)} == {
            "Outcomes were balanced only where Methods says so"
        }
        assert ("Appendix: Validation by period or centre" in places) == (each is timed)


def test_a_refusal_keeps_its_cause_and_loses_its_instruction(timed):
    assert "Choose a shorter horizon" in timed.refusal(timed.targets[-1])
    body = bundle(timed).get()["report.html"].decode().partition("<h1>")[2]
    assert body.count("The longest follow-up is") == 2  # in the summary, and under the grid
    assert not re.search(
        r"Choose |\b[Cc]lick|Drag |sidebar|[A-Z][a-z]+ page", re.sub("(?s)<script.*?</script>", "", body)
    )


def test_no_chart_carries_the_risks_of_single_patients(files):
    assert b'customdata":' not in files["report.html"].partition(b"<h1>")[2]


def test_slow_analyses_join_the_report_when_the_study_asks_and_not_because_they_were_run():
    frame = clinic(120)[["hba1c", "sbp", "age", "retinopathy"]]
    plain = analysis_of(
        frame.assign(sbp=frame.sbp.mask(frame.index % 10 == 0)),
        clinic={"kind": "logistic", "select": False},
        comparison={"models": ["logistic"]},
    )
    full = plain.changed(report_extras=["imputation", "instability"])
    with_them, without = ({each.title for each in contents(one) if isinstance(each, Sheet)} for one in (full, plain))
    assert with_them - without == {"Imputation errors"}
    assert set(headings(contents(full))) - set(headings(contents(plain))) == {"Instability"}


def test_every_number_in_every_sheet_is_stored_as_a_number(timed, files):
    numeric = re.compile(r"(n = |<)?[-−\d.,]*\d%?( \(.*\))?|.*: \d+\.\d+(;.*)?")
    for book in (files, bundle(timed).get()):
        sheets = pd.read_excel(io.BytesIO(book["tables.xlsx"]), None, header=3, dtype=object, engine="calamine")
        assert len(sheets) > 15
        cells = [(name, cell) for name, sheet in sheets.items() for cell in sheet.to_numpy().ravel()]
        assert [each for each in cells if isinstance(each[1], str) and numeric.fullmatch(each[1])] == []


def test_the_report_records_its_settings_and_data_but_no_patient(analysis, files):
    report = files["report.html"].decode()
    assert "depth of at most 3" in report
    assert analysis.source.digest in report
    assert not any(b"P0-0" in content for content in files.values())


def test_users_text_stays_text(files):
    assert b"<img src=x" not in files["report.html"]
    assert b"&lt;img src=x" in files["report.html"]


def test_the_workbook_has_the_pages_numbers_unrounded(analysis, files):
    sheets = pd.read_excel(io.BytesIO(files["tables.xlsx"]), None, header=3, engine="calamine")
    metrics = next(sheet for sheet in sheets.values() if "AUC" in sheet and "Brier score" in sheet)
    assert metrics["AUC"][0] == pytest.approx(
        validation(analysis, analysis.targets[0], Entry("additive")).get().auc.value, abs=1e-14
    )


def test_text_is_never_a_formula_in_a_workbook():
    content = workbook_bytes([("=1", Sheet("=2", pd.DataFrame({"=3": FORMULAS}), note="=4"))])
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        assert not any(re.search(rb"<f[ >]", book.read(name)) for name in book.namelist())
    assert pd.read_excel(io.BytesIO(content), 1, header=3, engine="calamine")["=3"].tolist() == FORMULAS


def test_text_is_never_a_formula_in_a_csv_but_numbers_stay_numbers():
    frame = pd.DataFrame({"=name": [*FORMULAS[:5], "-1,5", "-"], "number": -1.5})
    back = pd.read_csv(io.BytesIO(csv_bytes(frame)))
    assert back["'=name"].tolist() == [f"'{text}" for text in FORMULAS[:5]] + ["-1,5", "-"]
    assert (back["number"] == -1.5).all()


def test_names_and_stray_remarks_reach_no_saved_file():
    frame = clinic(400).astype({"sbp": object})
    frame = frame.assign(
        surname=[f"Secret{i % 128}" for i in frame.index], postcode=[f"SECRET {i % 60}" for i in frame.index]
    )
    frame.loc[5, "sbp"] = "see letter to Mrs Secret"
    files = bundle(analysis_of(frame)).get()
    assert b"1 cell cannot be read as a number" in files["report.html"]
    assert not any(re.search(rb"Secret\d|SECRET \d|Mrs Secret", content) for content in files.values())
