import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diabcore.clinic import assessment
from diabcore.clinic.batch import read_batch
from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.goals import GoalsFile
from diabcore.clinic.model_building import model_file
from diabcore.clinic.model_file import open_model
from diabcore.clinic.scoring import scored_file
from diabcore.errors import InputError
from diabcore.study.samples import samples
from diabcore.study.study_file import open_study, reopen, study_json
from diabcore.views.patient.calculator import calculator_html
from diabcore.views.patient.handout import handout_html
from tests.cohorts import analysis_of, as_source, clinic

RELEASED = Path(__file__).parent / "released"
PATIENT = {"age": 60.0, "hba1c": 9.0, "sbp": 150.0, "smoking": "Current"}


def test_a_model_file_comes_back_to_the_last_digit(clinic_model):
    assert open_model(clinic_model.to_json().encode()) == clinic_model


def test_saved_files_hold_no_patient_and_do_not_grow_with_the_cohort(clinic_analysis, clinic_model):
    assert "P0-0" not in clinic_model.to_json() + study_json(clinic_analysis)
    larger = model_file(analysis_of(clinic(9000), tree={"max_depth": 1})).get()
    assert len(larger.to_json()) < 1.1 * len(clinic_model.to_json())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not whole JSON"),
        (b"\x80\x04pickle", "not whole JSON"),
        (b"[" * 20_000, "not whole JSON"),
        (b"[1, 2]", "not a diabcore model file"),
        (b'{"format": "diabcore-study"}', "it is a study file"),
        (b'{"format": "diabcore-model", "version": 3}', "newer diabcore"),
        (b'{"format": "diabcore-model", "version": 1}', "damaged"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_refused_in_words(content, message):
    with pytest.raises(InputError, match=message):
        open_model(content)


def damaged(data, text):
    """One value, anywhere in a JSON document, removed or replaced."""
    document = holder = json.loads(text)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 7))):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([..., None, "", "x", -1, 0, 0.5, 1e300, float("nan"), [], {}, True]))
    if holder[key] is ...:
        del holder[key]
    return json.dumps(document).encode()


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_model_file_either_works_or_is_refused(clinic_model, data):
    with suppress(InputError):
        file = open_model(damaged(data, clinic_model.to_json()))
        model, consultation = file.targets[0], Consultation(form_of(file))
        consultation.load(PATIENT)
        values = consultation.read()[0]
        assert "</html>" in calculator_html(file)
        consultation.choices.profile = "frail"
        assert "</html>" in handout_html(file, model, consultation, GoalsFile())
        assert 0 <= assessment.risk_of(model, values).estimate.value <= 1
        assert len(scored_file(file, read_batch(file, as_source(clinic(5)))).frame) == 5


@settings(max_examples=60)
@given(st.data())
def test_a_damaged_study_file_either_works_or_is_refused(data):
    original = analysis_of(clinic(150))
    with suppress(InputError):
        saved = open_study(damaged(data, study_json(original)))
        assert model_file(reopen(saved, original.source)).get().targets


def test_a_study_on_its_own_file_is_the_same_analysis(clinic_analysis):
    tuned = clinic_analysis.changed(seed=7, tree={"max_depth": 2}, variables={"sbp": {"label": "Pressure"}})
    assert reopen(open_study(study_json(tuned).encode()), tuned.source).key == tuned.key


def test_next_years_export_reruns_and_names_each_changed_column(clinic_analysis):
    frame = clinic(seed=1).drop(columns="sbp")
    frame = frame.assign(
        hba1c=((frame.hba1c - 2.152) / 0.09148).round(),
        smoking=frame.smoking.replace("Former", "Ex"),
        grade=range(len(frame)),
    )
    rerun = reopen(open_study(study_json(clinic_analysis).encode()), as_source(frame))
    assert rerun.changes == (
        "“grade” is new, and is left out.",
        "“hba1c” was in %, and is now in mmol/mol.",
        "“sbp” is no longer in the file.",
        "“smoking” has gained the level Ex and lost the level Former.",
    )
    assert rerun.predictors() == {"age", "hba1c", "cholesterol", "smoking", "insulin"}


def holds_all_of(now, then):
    if isinstance(then, dict):
        return all(key in now and holds_all_of(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds_all_of, now, then))
    return now == then


def test_a_version_1_study_keeps_every_setting_and_its_stepwise_model():
    content = (RELEASED / "study-1.json").read_bytes()
    now, then = open_study(content).model_dump(mode="json"), json.loads(content)
    assert holds_all_of(now["study"]["clinic"], {"kind": "logistic", **then["study"].pop("logistic")})
    assert holds_all_of(now, {**then, "version": 2})


def test_a_version_1_model_opens_whole():
    content = (RELEASED / "model-1.json").read_bytes()
    now, then = open_model(content).model_dump(mode="json"), json.loads(content)
    for model, old in zip(now["models"], then.pop("targets"), strict=True):
        (results,) = model["horizons"]
        target = {"outcome": model["name"], "horizon": results["horizon"]}
        assert holds_all_of({**model, **results, "target": target}, old)
    assert holds_all_of(now, {**then, "version": 2})


def test_a_version_1_model_takes_its_stored_fill_for_a_blank():
    model = open_model((RELEASED / "model-1.json").read_bytes()).targets[0]
    blank, typed = (assessment.risk_of(model, values) for values in ({"duration": 9}, {"duration": 9, "hba1c": 7.1}))
    assert blank.estimate == typed.estimate


def test_a_released_model_gives_the_risk_of_its_stored_equation():
    content = (RELEASED / "model-1.json").read_bytes()
    file, stored = open_model(content), json.loads(content)["targets"][0]["equation"]
    log_odds = stored["intercept"]
    for term in stored["terms"]:
        value, coefficients = file.example[term["column"]], term["coefficients"]
        log_odds += coefficients[term["levels"].index(value)] if term["levels"] else coefficients[0] * value
    risk = assessment.risk_of(file.targets[0], file.example).estimate.value
    assert risk == pytest.approx(1 / (1 + 2.718281828459045**-log_odds))


def test_a_released_study_still_runs_with_its_edits():
    analysis = reopen(open_study((RELEASED / "study-1.json").read_bytes()), samples()["simulated"].source())
    assert model_file(analysis).get().targets[0].at.tree.edited


def test_the_released_files_of_version_2_open_whole():
    model, study = ((RELEASED / f"{name}-2.json").read_bytes() for name in ("model", "study"))
    file = open_model(model)
    assert holds_all_of(json.loads(file.to_json()), json.loads(model))
    analysis = reopen(open_study(study), samples()["simulated"].source())
    assert holds_all_of(json.loads(study_json(analysis))["study"], json.loads(study)["study"])
    assert [target.horizon for target in analysis.targets] == [target.at.horizon for target in file.targets]


def test_a_new_unit_stops_a_rerun_whose_study_holds_numbers_in_the_old_one(clinic_analysis):
    filtered = clinic_analysis.changed(population={"filters": [{"column": "hba1c", "comparison": ">", "value": 6}]})
    frame = clinic(seed=1).assign(hba1c=lambda frame: ((frame.hba1c - 2.152) / 0.09148).round())
    with pytest.raises(InputError, match="now in mmol/mol, but the study holds numbers for it in %"):
        reopen(open_study(study_json(filtered).encode()), as_source(frame))
