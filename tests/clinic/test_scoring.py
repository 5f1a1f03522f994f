import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.batch import read_batch
from diabcore.clinic.external import shifted, validate_externally
from diabcore.clinic.model_building import model_file
from diabcore.clinic.scoring import scored_file
from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.study.analysis import open_sample
from diabcore.views.spreadsheet import csv_bytes
from tests.cohorts import analysis_of, as_source, clinic


@pytest.fixture
def score(clinic_model):
    return lambda frame: scored_file(clinic_model, read_batch(clinic_model, as_source(frame))).frame


def test_a_file_gets_what_each_patient_gets_alone(clinic_model, score):
    frame, model = clinic(25, seed=3), clinic_model.targets[0]
    scored = score(frame)
    for patient, row in zip(frame.to_dict("records"), scored.itertuples(), strict=True):
        alone = risk_of(model, patient).estimate
        assert (row.risk, row.risk_low, row.risk_high) == pytest.approx((alone.value, alone.low, alone.high))
        assert row.fcp_index == pytest.approx(model.at.fcp.assess(patient).index)


def test_the_files_own_cells_come_back_untouched(clinic_model):
    text = "id;risk;age;hba1c;sbp;cholesterol;smoking;insulin\n007;old;61;7,50;140;200;never ;Y\n"
    scored = scored_file(clinic_model, read_batch(clinic_model, Source("a.csv", text.encode())))
    row = pd.read_csv(io.BytesIO(csv_bytes(scored.frame)), dtype=str).iloc[0]
    assert row[["id", "risk", "hba1c", "insulin"]].tolist() == ["007", "old", "7,50", "Y"]
    patient = {"age": 61, "hba1c": 7.5, "sbp": 140, "cholesterol": 200, "smoking": "Never", "insulin": "Yes"}
    assert float(row["new_risk"]) == pytest.approx(risk_of(clinic_model.targets[0], patient).estimate.value)
    assert "“new_risk”" in scored.notes[0]


def test_other_names_units_and_codings_give_the_same_risks(score):
    frame = clinic(40, seed=3)
    other = frame.assign(
        hba1c=(frame.hba1c - 2.152) / 0.09148,
        insulin=(frame.insulin == "Yes").astype(int),
        smoking=frame.smoking.str.upper(),
    ).rename(columns={"hba1c": "HbA1c (mmol/mol)", "sbp": "Systolic BP", "age": "AGE"})
    assert score(other)["risk"].tolist() == pytest.approx(score(frame)["risk"].tolist())


@pytest.mark.parametrize(
    ("column", "value", "note"),
    [
        ("sbp", 0, "Not scored: Systolic blood pressure is outside 40 to 320 mmHg"),
        ("hba1c", 133, "Not scored: HbA1c is outside 2.5 to 25 %"),
        ("smoking", "Pipe", "Not scored: Smoking is not coded as"),
        ("age", "sixty", "Not scored: Age is not a number"),
        ("hba1c", None, "HbA1c assumed"),
        ("age", 99, "Age extrapolated"),
    ],
)
def test_an_odd_row_has_its_reason_and_spoils_no_other(score, column, value, note):
    frame = clinic(30, seed=3)
    odd = frame.astype({column: object})
    odd.loc[4, column] = value
    scored = score(odd)
    assert scored["note"][4].startswith(note)
    assert np.isnan(scored["risk"][4]) == note.startswith("Not scored")
    assert scored["risk"].drop(4).tolist() == score(frame)["risk"].drop(4).tolist()


def test_a_coding_of_one_and_two_is_not_taken_for_yes_and_no(score):
    frame = clinic(30, seed=3)
    assert score(frame.assign(insulin=frame.insulin.map({"No": 1, "Yes": 2})))["risk"].isna().all()


def test_a_missing_column_is_named(score):
    with pytest.raises(InputError, match="needs “hba1c”"):
        score(clinic(5).drop(columns="hba1c"))


def test_one_large_waist_is_not_taken_for_another_unit():
    file = model_file(open_sample("heart")).get()
    patient = pd.DataFrame([{**file.example, "waist": 50}])
    with pytest.raises(InputError, match="could be in cm or in in"):
        read_batch(file, as_source(patient))


def test_external_validation_equals_scikit_learn_and_the_shift_restores_the_rate(clinic_model, score):
    frame, model = clinic(2000, seed=5, shift=1.0), clinic_model.targets[0]
    y = frame.retinopathy == "Yes"
    external = validate_externally(clinic_model, model, read_batch(clinic_model, as_source(frame)))
    assert external.validation.auc.value == pytest.approx(roc_auc_score(y, score(frame)["risk"]))
    assert external.expected < y.mean() - 0.1

    moved = shifted(clinic_model, model, external)
    assert scored_file(moved, read_batch(moved, as_source(frame))).frame["risk"].mean() == pytest.approx(y.mean())
    assert moved.targets[0].equation.terms == model.equation.terms


def test_external_validation_of_a_timed_outcome_allows_for_censoring():
    analysis = open_sample("simulated")
    analysis = analysis.changed(outcomes=[each.replace(horizons=[5]) for each in analysis.study.outcomes])
    file = model_file(analysis).get()
    external = validate_externally(file, file.targets[0], read_batch(file, analysis.source))
    assert external.centre.rate == pytest.approx(file.targets[0].at.origin.rate, abs=0.005)
    assert external.centre.rate > external.centre.events / external.centre.patients


def test_a_file_without_outcomes_has_no_validation(clinic_model):
    batch = read_batch(clinic_model, as_source(clinic(50).drop(columns="retinopathy")))
    assert validate_externally(clinic_model, clinic_model.targets[0], batch) is None


def test_codes_shifted_by_one_are_refused_rather_than_swapped():
    frame = clinic().assign(insulin=lambda frame: frame.insulin.map({"No": 1, "Yes": 2}))
    file = model_file(analysis_of(frame, reading={"columns": {"insulin": {"kind": "category"}}})).get()
    batch = read_batch(file, as_source(frame.assign(insulin=frame.insulin - 1)))
    assert scored_file(file, batch).frame["risk"].isna().all()


def test_a_column_on_another_scale_is_not_scored_as_it_stands(score):
    with pytest.raises(InputError, match="could be in mg/dL or in mmol/L"):
        score(clinic(50).assign(cholesterol=lambda frame: frame.cholesterol * 4))


def test_filters_mark_outsiders_and_follow_the_files_unit():
    frame = clinic(1200).query("hba1c > 4.5")
    only_high = {"filters": [{"column": "hba1c", "comparison": ">", "value": 7.55}]}
    file = model_file(analysis_of(frame, population=only_high)).get()
    batch = read_batch(file, as_source(frame.assign(hba1c=(frame.hba1c - 2.152) / 0.09148)))
    outsiders = scored_file(file, batch).frame["note"].str.contains("outside the model's filter: HbA1c > 7.55 %")
    assert outsiders.tolist() == (frame.hba1c < 7.55).tolist()
    assert validate_externally(file, file.targets[0], batch).centre.patients == (frame.hba1c > 7.55).sum()


def test_the_studys_code_for_missing_applies_to_a_scored_file():
    frame = clinic().rename(columns={"hba1c": "marker"})
    frame.loc[:40, "marker"] = 999
    file = model_file(analysis_of(frame, reading={"columns": {"marker": {"missing": ["999"]}}})).get()
    notes = scored_file(file, read_batch(file, as_source(frame))).frame["note"]
    assert set(notes[:41]) == {"Marker assumed"}


def test_codes_that_were_given_names_are_scored_by_code_or_by_name():
    named = clinic()
    coded = named.assign(smoking=named.smoking.map({"Never": 1, "Former": 2, "Current": 3}))
    coded.loc[0, "smoking"] = named.loc[0, "smoking"] = None
    reading = {"columns": {"smoking": {"names": {"1": "Never", "2": "Former", "3": "Current"}}}}
    file = model_file(analysis_of(coded, reading=reading)).get()
    assert file.variables["smoking"].levels == ("Never", "Former", "Current")
    by_code, by_name = (scored_file(file, read_batch(file, as_source(frame))).frame for frame in (coded, named))
    assert by_code["risk"].tolist() == by_name["risk"].tolist()
    assert by_code["note"][0] == "Smoking assumed"
