import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit

from diabcore.clinic.model_building import model_file
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.study.analysis import open_sample
from diabcore.study.clinic import clinic_fit
from diabcore.views.equation import effects, tables, text
from tests.cohorts import analysis_of, clinic


def fitted(analysis):
    target = analysis.first_usable()
    return clinic_fit(analysis, target).get(), analysis.cohort(target).get()


def test_stepwise_odds_ratios_are_the_full_models_and_equal_statsmodels():
    frame = clinic().assign(shoe=np.random.default_rng(5).normal(41, 2, 900).round())
    fit, cohort = fitted(analysis_of(frame, clinic={"kind": "logistic"}))
    formula = "y ~ age + hba1c + sbp + cholesterol + shoe + insulin + C(smoking, Treatment('Former'))"
    theirs = smf.logit(formula, frame.assign(y=cohort.y)).fit(disp=False)
    ends = pd.concat([theirs.params, theirs.conf_int()], axis=1)
    ratios = {
        (each.column, each.contrast): each.ratio
        for each in effects.ratios(fit.for_inference, cohort, {"smoking": "Former"})
    }
    assert "shoe" not in fit.equation.columns
    for key, expected in {
        ("sbp", "140 vs 130 mmHg"): 10 * ends.loc["sbp"],
        ("smoking", "Current vs Former"): ends.loc["C(smoking, Treatment('Former'))[T.Current]"],
    }.items():
        assert_allclose(list(vars(ratios[key]).values()), np.exp(expected), rtol=1e-5)


def test_odds_ratio_intervals_hold_after_selection():
    slopes, covered = np.array([0.5, 0.2, 0.15, 0.1, 0.1, 0.0]), []
    for seed in range(80):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(300, 6)) + rng.normal(size=(300, 1))).add_prefix("x")
        equation = StepwiseLogistic().fit(X, rng.random(300) < expit(X @ slopes - 1)).full_equation_
        found = np.array([np.ravel(equation.effect(name, [1.0], 0.0)) for name in X])
        covered += list(abs(found[:, 0] - slopes) < 1.96 * found[:, 1])
    assert 0.93 < np.mean(covered) < 0.975


def test_the_printed_equation_gives_the_models_risk():
    analysis = open_sample()
    fit, cohort = fitted(analysis)
    printed = dict(tables.equation_sheet(fit.equation, cohort.variables, (5.0,)).frame.to_numpy())
    assert printed["H at 5 years"] > 0
    patient = cohort.X.head(1)
    score = printed["Constant"] + fit.equation.contributions(patient).sum(axis=None)
    assert 1 - np.exp(-printed["H at 5 years"] * np.exp(score)) == pytest.approx(fit.equation.risk(patient, 5)[0])
    assert len(printed) == 2 + sum(term.size for term in fit.equation.terms)


def test_the_first_nomogram_reads_as_a_diabetologist_expects():
    (retinopathy, _) = model_file(open_sample(), draft=True).get().models
    assert [each.horizon for each in retinopathy.horizons] == [3, 5, 7]
    assert (
        retinopathy.equation.term("hba1c").direction(7, 10)
        == retinopathy.equation.term("duration").direction(3, 20)
        == 1
    )


def test_a_predictor_can_be_forced_dropped_or_kept_straight():
    choices = {"forced": ["alcohol", "absent"], "dropped": ["duration"], "straight": ["hba1c"]}
    fit, _ = fitted(open_sample().changed(clinic=choices))
    assert "alcohol" in fit.equation.columns and "duration" not in fit.equation.columns
    assert fit.equation.term("hba1c").is_straight


@pytest.mark.parametrize("kind", ["additive", "logistic"])
def test_height_weight_and_bmi_are_never_all_in_one_equation(kind):
    fit, cohort = fitted(open_sample("heart").changed(clinic={"kind": kind, "select": False}))
    assert {"height", "weight", "bmi"} - set(fit.equation.columns) == {"weight"}
    assert "other predictors determine it: Weight" in " ".join(text.findings(fit, cohort, ()))


def test_a_ratio_is_never_stated_against_a_value_below_every_patients():
    frame = clinic()
    frame["creatinine_umol"] = np.where(frame.index % 20, 60 + frame.index % 35, 150 + frame.index)
    fit, cohort = fitted(analysis_of(frame, clinic={"kind": "logistic"}))
    contrasts = {each.column: each.contrast for each in effects.ratios(fit.for_inference, cohort, {})}
    assert contrasts["creatinine_umol"] == "200 vs 100 µmol/L"


def test_a_ratio_of_a_graded_number_is_between_grades_that_exist():
    frame = clinic().assign(oedema=[0] * 720 + [0.5] * 135 + [1] * 45)
    fit, cohort = fitted(analysis_of(frame, clinic={"kind": "logistic"}))
    contrasts = {each.column: each.contrast for each in effects.ratios(fit.for_inference, cohort, {})}
    assert contrasts["oedema"] == "0.5 vs 0"


def test_a_two_valued_number_takes_a_reference_and_a_level_stays_text():
    frame = clinic()
    frame = frame.assign(
        insulin=(frame.insulin == "Yes").astype(int), smoking=frame.smoking.replace("Never", "<b>never")
    )
    fit, cohort = fitted(analysis_of(frame, reading={"columns": {"insulin": {"kind": "number"}}}))
    ratio = {
        each.contrast: each.ratio.value
        for ref in ("0", "1")
        for each in effects.ratios(fit.equation, cohort, {"insulin": ref})
    }
    assert ratio["1 vs 0"] == pytest.approx(1 / ratio["0 vs 1"]) and ratio["1 vs 0"] > 1.5
    assert "&lt;b&gt;never" in effects.effect_figures(fit, cohort, {})["smoking"].layout.xaxis.ticktext


def test_a_model_file_holds_no_extreme_and_nothing_of_a_column_that_it_does_not_use():
    frame = clinic().assign(shoe=41.0)
    frame.loc[0, ["shoe", "sbp"]] = 53.77, 231.0
    saved = model_file(analysis_of(frame, predictors={"exclude": ["shoe"]}), draft=True).get()
    assert "53.77" not in saved.to_json()
    assert saved.models[0].spreads["sbp"].quantiles[-1] == saved.models[0].equation.term("sbp").high == 240
