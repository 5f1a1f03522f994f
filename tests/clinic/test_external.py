import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from diabcore.clinic.batch import read_batch
from diabcore.clinic.external import ExternalSettings, validate_externally
from diabcore.clinic.model_building import model_file
from diabcore.clinic.model_file import open_model
from diabcore.clinic.published import built_in
from diabcore.clinic.rival import beside_rival
from diabcore.clinic.updating import updated
from diabcore.errors import InputError
from diabcore.study.comparison import validation
from diabcore.study.models import clinic_entry
from diabcore.study.study_file import open_study, reopen, study_json
from diabcore.views.external import case_mix_sheet, external_sentence, rival_sentence
from diabcore.views.report.blocks import Heading
from diabcore.views.report.contents import contents
from diabcore.views.report.external import external_files
from tests.cohorts import analysis_of, as_source, clinic

RECODE, HEART_FAILURE = built_in("recode"), "Heart failure"


def validated(file, frame, name="Retinopathy", **settings):
    return validate_externally(file, name, read_batch(file, as_source(frame)), ExternalSettings.parse(settings))


def test_a_logistic_model_is_judged_as_scikit_learn_and_updated_as_statsmodels_would(clinic_model):
    frame, equation = clinic(2000, seed=5, shift=1.0), clinic_model.targets[0].equation
    y, risk = frame.retinopathy == "Yes", equation.risk(frame)
    found = validated(clinic_model, frame)
    assert found.results[0].validation.auc.value == pytest.approx(roc_auc_score(y, risk))

    log_odds = np.log(risk / (1 - risk))
    level = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=log_odds).fit()
    both = sm.GLM(y, sm.add_constant(log_odds), sm.families.Binomial()).fit()
    for with_slope, fit in ((False, level), (True, both)):
        new = open_model(updated(clinic_model, found, with_slope).to_json().encode()).targets[0]
        np.testing.assert_allclose(new.equation.risk(frame), fit.fittedvalues, atol=1e-6)
        assert new.average == pytest.approx(y.mean())


@pytest.fixture(scope="module")
def followed():
    """Patients whose true hazard of heart failure is steady, with RECODe's score at 0.6 of its slope."""
    rng, n = np.random.default_rng(1), 6000
    frame = pd.DataFrame([RECODE.example] * n).assign(
        age=rng.integers(40, 86, n),
        hba1c_pct=rng.uniform(6, 12, n).round(1),
        anticoagulant=rng.choice(["No", "Yes"], n),
    )
    equation = next(model.equation for model in RECODE.models if model.name == HEART_FAILURE)
    hazard = 0.03 * np.exp(0.6 * equation.score_of_risk(equation.risk(frame)))
    onset, leaves = rng.exponential(1 / hazard), rng.uniform(1, 9, n)
    return frame.assign(years=np.minimum(onset, leaves), failed=(onset < leaves).astype(int)), hazard


def timed(*horizons):
    return {"kind": "time", "name": "Ours", "time": "years", "status": "failed", "event": ["1"], "horizons": horizons}


def test_recode_is_validated_under_censoring_and_updated_to_the_true_risks_at_every_horizon(followed):
    frame, hazard = followed
    found, eligible = validated(RECODE, frame, HEART_FAILURE, outcome=timed(3, 6, 10)), frame.age < 80
    assert [result.model.at.horizon for result in found.results] == [3, 6]
    assert "within 10 years cannot be validated" in found.notes[-1]
    assert found.results[1].centre.patients == eligible.sum()
    assert found.results[1].centre.rate == pytest.approx(1 - np.exp(-6 * hazard[eligible]).mean(), abs=0.02)

    new = updated(RECODE, found, with_slope=True)
    equation = next(model.equation for model in new.models if model.name == HEART_FAILURE)
    for horizon in (3, 6, 10):
        np.testing.assert_allclose(equation.risk(frame, horizon), 1 - np.exp(-horizon * hazard), rtol=0.15)
    assert [model for model in new.models if model.name != HEART_FAILURE] == [*RECODE.models[:4], RECODE.models[5]]

    age = case_mix_sheet(RECODE, found.results[0]).frame.iloc[0]
    assert age["The model's cohort"].text == "62.8 (6.7)"
    assert age["Standardised difference"] == pytest.approx((59.5 - 62.8) / np.sqrt((6.7**2 + 11.5**2) / 2), abs=0.04)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (None, "Say which of the file's columns"),
        (timed(12), "no risk within 12 years"),
        ({"kind": "column", "name": "Ours", "column": "failed", "event": ["1"]}, "by its time or its dates"),
    ],
)
def test_an_outcome_that_cannot_test_the_model_is_refused(followed, outcome, message):
    with pytest.raises(InputError, match=message):
        validated(RECODE, followed[0].head(200), HEART_FAILURE, outcome=outcome)


def test_a_model_of_earlier_years_is_validated_on_the_later_ones():
    def cohort(seed):
        return clinic(900, seed).assign(year=np.arange(900) % 9 + 2007)

    early = {"filters": [{"column": "year", "comparison": "<=", "value": 2011}]}
    settings = {"reading": {"columns": {"year": {"kind": "number"}}}, "predictors": {"exclude": ["year"]}}
    file = model_file(analysis_of(cohort(0), population=early, **settings)).get()

    def patients(frame, **scopes):
        return validated(file, frame, scopes=scopes).results[0].centre.patients

    assert patients(cohort(0).query("year > 2011")) == patients(cohort(0)) == 400
    assert patients(cohort(1)) == 500
    assert (patients(cohort(1), year="outside"), patients(cohort(1), year="all")) == (400, 900)
    own = validated(file, cohort(0), scopes={"year": "within"})
    assert "validate nothing" in external_sentence(own.results[0])
    assert updated(file, own, with_slope=True).targets[0].at.performance == file.targets[0].at.performance


def as_rival(file, **settings):
    return {"model": file.replace(name="Saved").to_json(), "outcomes": {"Retinopathy": "Retinopathy"}, **settings}


def test_a_saved_model_stands_beside_a_local_one_on_the_patients_whom_both_can_score(clinic_model):
    frame = clinic(400, seed=7).astype({"retinopathy": object})
    frame.loc[:19, "retinopathy"], frame.loc[15:24, "sbp"] = None, 0
    analysis = analysis_of(frame, rival=as_rival(clinic_model))
    entry, both = clinic_entry(analysis), frame[25:]
    rival, results = beside_rival(analysis, analysis.targets[0])
    np.testing.assert_allclose(results["Saved"].risk, clinic_model.targets[0].equation.risk(both))
    assert results["Saved"].truth.tolist() == results[entry].truth.tolist() == (both.retinopathy == "Yes").tolist()
    gap, alone = results["Saved"].minus(results[entry]), results[entry].auc
    assert gap.high - gap.low < alone.high - alone.low, "unpaired, it would be wider than either"
    assert rival.notes == ("Not scored: Systolic blood pressure is outside 40 to 320 mmHg (5 rows).",)


@pytest.mark.parametrize(("scheme", "patients"), [("holdout", 120), ("bootstrap", 400)])
def test_a_local_model_keeps_its_own_figures_beside_a_saved_one(clinic_model, scheme, patients):
    settings = {"resampling": {"scheme": scheme, "bootstrap_samples": 20}}
    analysis = analysis_of(clinic(400, seed=7), comparison=settings, clinic={"kind": "logistic"})
    analysis = analysis.changed(rival=as_rival(clinic_model))
    target, entry = analysis.targets[0], clinic_entry(analysis)
    local, (rival, results) = validation(analysis, target, entry).get(), beside_rival(analysis, target)
    assert (results[entry].auc, results[entry].event_rate) == (local.auc, local.event_rate)
    assert f"On the same {patients} patients" in rival_sentence(rival, entry, results)


def test_a_rerun_reports_the_rival_as_it_was_matched_or_says_why_it_cannot(clinic_model):
    frame = clinic(200, seed=7)
    coded = frame.assign(drug=frame.insulin.map({"No": "a", "Yes": "b"})).drop(columns="insulin")
    matches = {"columns": {"insulin": "drug"}, "levels": {"insulin": {"a": "No", "b": "Yes"}}}
    rival = as_rival(clinic_model, matches=matches)
    analysis = analysis_of(coded, rival=rival, comparison={"models": ["logistic"]}, clinic={"kind": "logistic"})
    saved = open_study(study_json(analysis).encode())
    rerun = reopen(saved, analysis.source)
    risks = beside_rival(rerun, rerun.targets[0])[0].risk
    np.testing.assert_allclose(risks, clinic_model.targets[0].equation.risk(frame))
    assert sum("On the same 200 patients, “Saved”" in str(block) for block in contents(rerun)) == 2
    blocks = contents(reopen(saved, as_source(coded.drop(columns="drug"))))
    assert "“drug”" in blocks[blocks.index(Heading(3, "Beside a published model")) + 1]


def test_the_tables_give_observed_against_predicted_and_the_updated_equation(clinic_model):
    frame = clinic(1000, seed=5, shift=1.0)
    files = external_files(
        clinic_model, read_batch(clinic_model, as_source(frame)), [validated(clinic_model, frame)], True
    )
    sheets = pd.read_excel(io.BytesIO(files["tables.xlsx"]), None, header=3, engine="calamine").values()
    events, equation = (next(each for each in sheets if heading in each) for heading in ("Observed", "Coefficient"))
    ratio = (frame.retinopathy == "Yes").mean() / clinic_model.targets[0].equation.risk(frame).mean()
    assert events["Observed / predicted"][0] == pytest.approx(ratio)
    assert equation["Coefficient"][0] == pytest.approx(open_model(files["model.json"]).targets[0].equation.intercept)
