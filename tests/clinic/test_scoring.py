import numpy as np
import pandas as pd
import pytest

from diabcore.clinic.assessment import risk_of
from diabcore.clinic.batch import read_batch
from diabcore.clinic.external import validate_externally
from diabcore.clinic.levels import usual_levels
from diabcore.clinic.matching import Matching
from diabcore.clinic.model_building import model_file
from diabcore.clinic.published import built_in
from diabcore.clinic.scoring import scored_file
from diabcore.data.meaning.variable import Variable
from diabcore.errors import InputError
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


def test_the_studys_code_for_missing_applies_to_a_scored_file():
    frame = clinic().rename(columns={"hba1c": "marker"})
    frame.loc[:40, "marker"] = 999
    file = model_file(analysis_of(frame, reading={"columns": {"marker": {"missing": ["999"]}}})).get()
    notes = scored_file(file, read_batch(file, as_source(frame))).frame["note"]
    assert set(notes[:41]) == {"Marker assumed"}


def test_a_code_for_missing_within_a_long_tail_is_not_scored_as_a_value():
    frame = clinic()
    frame["marker"] = np.exp(frame.pop("hba1c") - 3.5 + np.random.default_rng(1).normal(0, 0.1, len(frame))).round(1)
    assert frame.marker.max() > 999
    file = model_file(analysis_of(frame)).get()
    frame.loc[:19, "marker"] = 999
    notes = scored_file(file, read_batch(file, as_source(frame))).frame["note"]
    assert set(notes[:20]) == {"Not scored: Marker seems to be a code for missing"}


def test_an_impossible_value_does_not_meet_a_models_rule_for_its_outcome():
    frame = clinic().drop(columns="retinopathy")
    rule = {"kind": "rule", "name": "Kidney", "conditions": [{"column": "egfr", "comparison": "<", "value": 80}]}
    frame["egfr"] = 150 - frame.age + np.random.default_rng(1).integers(-40, 40, len(frame))
    file = model_file(analysis_of(frame, outcomes=[rule])).get()
    frame.loc[:29, "egfr"] = 0
    centre = validate_externally(file, "Kidney", read_batch(file, as_source(frame))).results[0].centre
    assert (centre.patients, centre.events) == (len(frame) - 30, (frame.egfr[30:] < 80).sum())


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


RECODE = built_in("recode")


def recode_scores(rows, **matching):
    batch = read_batch(RECODE, as_source(pd.DataFrame(rows)), Matching.parse(matching))
    return scored_file(RECODE, batch).frame


def without(*names):
    return {name: value for name, value in RECODE.example.items() if name not in names}


@pytest.mark.parametrize(
    ("levels", "heading", "codes", "meant"),
    [
        ("female male", "sex", "M F", "male female"),
        ("M F", "sex", "Woman man", "F M"),
        ("female male", "is_male", "1 0", "male female"),
        ("female male", "sex", "0 1", "? ?"),
        ("female male", "sex", "1 2", "? ?"),
        ("female male", "sexo", "H M", "? ?"),
        ("No Yes", "x", "T F", "Yes No"),
        ("No Yes", "x", "M F", "? ?"),
        ("No Yes", "x", "1 0 9", "Yes No ?"),
        ("No Yes", "x", "0 1 2", "? ? ?"),
        ("1 2", "x", "Yes No", "? ?"),
        ("0 1", "x", "Y N", "1 0"),
        ("1 2 3 Other", "x", "0 1 2", "? ? ?"),
    ],
)
def test_the_usual_codes_match_and_no_other_is_guessed(levels, heading, codes, meant):
    variable = Variable(name="x", label="X", kind="category", levels=levels.split())
    found = usual_levels(dict.fromkeys(codes.split(), 10), variable, heading)
    assert [found.get(code, "?") for code in codes.split()] == meant.split()


def test_what_the_user_says_of_columns_units_and_codes_gives_the_same_risks():
    expected = recode_scores([RECODE.example]).filter(like="risk_")
    row = without("sex", "black", "creatinine_mgdl") | {"g": 2, "lab 7": 0.9 * 88.42}
    with pytest.raises(InputError, match="needs “sex”"):
        recode_scores([row])
    said = {"columns": {"sex": "g", "creatinine_mgdl": "lab 7"}, "everyone": {"black": "No"}}
    said |= {"units": {"creatinine_mgdl": "µmol/L"}}
    scored = scored_file(RECODE, read_batch(RECODE, as_source(pd.DataFrame([row])), Matching.parse(said)))
    assert "Not scored: Sex is not coded as Male or Female (1 row)." in scored.notes
    found = recode_scores([row], **said, levels={"sex": {"2": "Female"}}).filter(like="risk_")
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_one_outcome_asks_only_for_its_own_columns():
    source = as_source(pd.DataFrame([without("statin")]))
    assert [read_batch(RECODE, source, outcome=name).is_ready for name in ("Kidney failure", None)] == [True, False]


def test_a_former_smoker_is_not_a_current_one():
    found = recode_scores([without("current_smoker") | {"smoking": habit} for habit in ("never", "Ex-smoker", "daily")])
    expected = recode_scores([RECODE.example | {"current_smoker": answer} for answer in (0, 0, 1)])
    pd.testing.assert_frame_equal(found.filter(like="risk_"), expected.filter(like="risk_"))


def test_a_unit_that_is_not_evident_is_asked():
    with pytest.raises(InputError, match="“ACR” could be in mg/g or in mg/mmol"):
        recode_scores([without("uacr_mg_g") | {"ACR": 5}])


def test_recode_scores_no_row_outside_its_ranges_or_with_a_blank():
    scored = recode_scores([RECODE.example, RECODE.example | {"age": 80}, RECODE.example | {"uacr_mg_g": None}])
    assert scored["risk_kidney_failure_within_10_years"].notna().tolist() == [True, False, False]
    assert scored["risk_loss_of_pressure_sensation_within_10_years"].notna().tolist() == [True, False, True]
    assert scored["note_kidney_failure_within_10_years"].tolist() == [
        "",
        "Not scored: Age is outside the model's range of 40 to 79 years",
        "Not scored: Urine albumin/creatinine is blank",
    ]


def test_a_column_that_the_file_lacks_is_worked_out_from_its_relatives():
    egfr = 142 * (0.9 / 0.7) ** -1.2 * 0.9938**64 * 1.012
    found = recode_scores([without("creatinine_mgdl") | {"eGFR": egfr}]).filter(like="risk_")
    np.testing.assert_allclose(found, recode_scores([RECODE.example]).filter(like="risk_"))


def test_an_unseen_level_is_scored_as_other_where_the_model_has_it():
    frame = clinic().replace({"smoking": {"Current": "Other"}})
    file = model_file(analysis_of(frame)).get()
    rows = frame.iloc[[0, 0, 0]].assign(smoking=["Other", "Pipe", "Never"])
    scored = scored_file(file, read_batch(file, as_source(rows))).frame
    assert scored["risk"][0] == scored["risk"][1] != scored["risk"][2]
    assert ["scored as Other" in note for note in scored["note"]] == [False, True, False]
