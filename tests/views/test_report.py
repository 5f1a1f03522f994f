import io
import re
import zipfile

import pandas as pd
import pytest

from diabcore.study.comparison import validation
from diabcore.study.models import Entry
from diabcore.views.report.bundle import bundle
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


def test_the_report_has_every_part_in_the_checklists_order(files):
    parts = re.findall(r"<h[23] [^>]*>([^<]*)", files["report.html"].decode())
    assert parts == [
        *("Summary", "Introduction", "Methods", "Open science", "Results: Retinopathy", "Participants"),
        *("Subgroups", "The logistic model", "Fuzzy Composite Programming", "Performance", "Discussion"),
    ]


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
    metrics = next(sheet for sheet in sheets.values() if "AUC" in sheet and "Sensitivity" in sheet)
    assert metrics["AUC"][0] == pytest.approx(
        validation(analysis, analysis.targets[0], Entry("logistic")).get().auc.value, abs=1e-14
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
