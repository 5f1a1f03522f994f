import io
import zipfile

import pandas as pd
import pytest

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.batch import read_batch
from diabcore.clinic.scoring import scored_file
from diabcore.data.reading.source import Source
from diabcore.views.scored import scored_csv, scored_workbook

LINES = [
    "id;number;risk;age;hba1c;sbp;cholesterol;smoking;insulin",
    '007;123456789012;"a;b";61;7,50;140;200;never;Y',
    "008;123456789013;=1+1;61;7,5;140;200;never;Y",
]


def as_text(scored):
    return b"".join(scored_csv(scored))


@pytest.fixture(scope="module")
def scored(clinic_model):
    return scored_file(clinic_model, read_batch(clinic_model, Source("a.csv", "\n".join(LINES).encode())))


def test_text_comes_back_with_its_cells_separator_and_decimal_mark(clinic_model, scored):
    lines = as_text(scored).decode("utf-8-sig").splitlines()
    assert all(new.startswith(old.replace("=", "'=") + ";") for old, new in zip(LINES, lines, strict=True))
    patient = {"age": 61, "hba1c": 7.5, "sbp": 140, "cholesterol": 200, "smoking": "Never", "insulin": "Yes"}
    risks = pd.read_csv(io.BytesIO(as_text(scored)), sep=";", decimal=",")["new_risk"]
    assert risks.tolist() == pytest.approx([risk_of(clinic_model.targets[0], patient).estimate.value] * 2)


def test_a_workbook_shows_the_same_cells_and_has_no_formula(scored):
    content = scored_workbook(scored)
    cells = pd.read_excel(io.BytesIO(content), engine="calamine", dtype=object)
    assert cells.iloc[0, :5].tolist() == ["007", "123456789012", "a;b", 61, 7.5]
    assert cells["risk"][1] == "=1+1"
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert cells["new_risk"].tolist() == pytest.approx(scored.frame["new_risk"].tolist())


def test_a_stored_number_gets_no_exponent(clinic_model):
    frame = pd.read_csv(io.StringIO("\n".join(LINES)), sep=";", decimal=",").astype({"number": float})
    batch = read_batch(clinic_model, Source("a.parquet", frame.to_parquet()))
    assert b",123456789012," in as_text(scored_file(clinic_model, batch))
