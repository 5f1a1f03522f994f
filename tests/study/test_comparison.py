from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from diabcore.data.reading.source import Source
from diabcore.errors import CannotFit
from diabcore.evaluation.validation import held_out_rows
from diabcore.models.bayes import NaiveBayes
from diabcore.models.cart.settings import Edit
from diabcore.models.kinds import KINDS
from diabcore.study import grid, trees
from diabcore.study.analysis import Analysis, open_sample
from diabcore.study.comparison import comparison, entries, validation
from diabcore.study.models import Entry
from diabcore.study.study import Study
from diabcore.views.comparison import tables as performance_tables
from diabcore.views.comparison.figures import roc_figure
from diabcore.views.comparison.grid import grid_sheets, heat_map
from diabcore.views.comparison.text import by_hand_text, headline, skipped_texts
from tests.data.cohorts import study_of

LOGISTIC = Entry("logistic")
QUICK = {"models": ("logistic", "bayes"), "with_balanced": False, "resampling": {"folds": 3}}


def patients(n=300, strength=1.0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "sbp": rng.normal(135, 18, n).round(),
            "noise": rng.normal(5, 1, n).round(2),
            "ward": rng.choice(["<b>east", "west"], n),
        }
    )
    risk = expit(strength * ((frame["sbp"] - 135) / 15 + (frame["ward"] == "west")) - 1.5)
    return frame.assign(ulcer=np.where(rng.random(n) < risk, "yes", "no"))


def opened(frame, **settings):
    outcome = {"kind": "column", "name": "Ulcer", "column": "ulcer", "event": ["yes"]}
    study = Study.parse({"outcomes": [outcome], "comparison": QUICK, "clinic": {"kind": "logistic"}, **settings})
    analysis = Analysis(Source("clinic.csv", frame.to_csv(index=False).encode()), study)
    return analysis, analysis.targets[0]


def test_five_models_run_by_default_and_the_papers_eight_on_request():
    analysis = open_sample()
    assert [entry.name for entry in entries(analysis)] == ["additive", "logistic", "tree", "fcp", "forest"]
    eight = {Entry(name, balance) for name in ("logistic", "bayes", "svm", "forest") for balance in (False, True)}
    widened = analysis.study.comparison.with_papers_eight(True)
    assert eight < set(entries(analysis.changed(comparison=widened)))
    assert widened.with_papers_eight(False) == analysis.study.comparison


def test_the_clinics_model_is_compared_even_when_balanced_forms_are_off():
    analysis, _ = opened(patients(), clinic={"kind": "logistic", "balance": True})
    assert entries(analysis) == [Entry("logistic", True), LOGISTIC, Entry("bayes")]


def test_the_threshold_is_no_part_of_any_fit():
    analysis, target = opened(patients())
    moved = analysis.changed(comparison={**QUICK, "threshold": 0.4})
    assert comparison(moved, target).key == comparison(analysis, target).key
    assert grid.scenario_grid(moved).key == grid.scenario_grid(analysis).key
    assert grid.scenario_grid(analysis.changed(seed=1)).key != grid.scenario_grid(analysis).key


def test_a_model_too_slow_is_skipped_with_its_reason(monkeypatch):
    monkeypatch.setitem(KINDS, "svm", replace(KINDS["svm"], most_patients=100))
    found = comparison(*opened(patients(), comparison={**QUICK, "models": ("logistic", "svm")})).get()
    assert list(found.results) == [LOGISTIC]
    assert skipped_texts(found) == ["Skipped: SVM. SVM would take too long: it is limited to 100 patients."]


def test_a_bug_in_one_model_stops_the_comparison_and_is_not_stored(monkeypatch):
    stage = comparison(*opened(patients()))
    with monkeypatch.context() as broken, pytest.raises(KeyError):
        broken.setattr(NaiveBayes, "fit", lambda *_: {}["bug"])
        stage.get()
    assert list(stage.get().results) == [LOGISTIC, Entry("bayes")]


def test_a_hold_out_set_is_imputed_from_the_training_rows_alone():
    frame = patients()
    frame.loc[::5, "sbp"] = np.nan
    held = held_out_rows((frame["ulcer"] == "yes").to_numpy(int), None, 0.3, 0)
    shifted = frame.assign(sbp=frame["sbp"] + 40 * held)
    settings = {**QUICK, "resampling": {"scheme": "holdout"}}
    risks = [validation(*opened(each, comparison=settings), Entry("logistic")).get().risk for each in (frame, shifted)]
    blank = held & frame["sbp"].isna()
    assert np.isfinite(risks[0][blank]).all()
    assert_allclose(risks[0][blank], risks[1][blank])


def test_under_the_bootstrap_other_models_are_cross_validated_and_the_table_says_so():
    settings = {**QUICK, "resampling": {"scheme": "bootstrap", "bootstrap_samples": 20}}
    note = performance_tables.metrics_sheet(comparison(*opened(patients(), comparison=settings)).get().results).note
    assert "Naive Bayes: 10-fold" in note and "less an optimism of" in note


@pytest.mark.parametrize(
    ("strength", "words"), [(1, "picks the right one"), (0, "did not rank clearly better than chance")]
)
def test_the_headline_claims_only_what_the_interval_supports(strength, words):
    assert words in headline(comparison(*opened(patients(strength=strength))).get(), LOGISTIC)


def test_the_headline_names_a_model_that_is_clearly_better():
    frame = patients().assign(ulcer=lambda it: np.where(abs(it["noise"] - 5) > 1, "yes", "no"))
    found = comparison(*opened(frame, predictors={"include": ["noise"]})).get()
    assert "Naive Bayes does better" in headline(found, LOGISTIC)


def test_subgroups_share_out_every_patient_including_the_blanks():
    frame = patients()
    frame.loc[:19, "sbp"] = np.nan
    analysis, target = opened(frame)
    cohort, result = analysis.cohort(target).get(), validation(analysis, target, Entry("logistic")).get()
    assert performance_tables.subgroup_columns(cohort) == ["sbp", "noise", "ward"]
    table = performance_tables.subgroups_sheet(result, cohort, "sbp").frame
    assert table[["Patients", "Events"]].sum().tolist() == [300, cohort.events]
    assert table.iloc[-1][["Subgroup", "Patients"]].tolist() == ["Not recorded", 20]
    assert table["Predicted"].iloc[-1] == pytest.approx(result.risk[:20].mean())


def test_a_subgroup_that_is_no_predictor_is_weighted_by_its_own_follow_up():
    rng = np.random.default_rng(0)
    site = np.repeat(["old", "restless", "new"], [1500, 1200, 150])
    onset = rng.exponential(20, len(site))
    leaves = np.select([site == "old", site == "restless"], [30, rng.exponential(5, len(site))], 3)
    frame = pd.DataFrame({"years": np.minimum(onset, leaves), "ill": 1 * (onset <= leaves), "site": site})
    outcome = {"kind": "time", "name": "Ill", "time": "years", "status": "ill", "event": ["1"], "horizons": [5]}
    frame["x"] = rng.normal(size=len(site))
    analysis = study_of(frame, outcome, predictors={"exclude": ["site"]}, comparison=QUICK)
    (target,) = analysis.targets
    result, cohort = validation(analysis, target, LOGISTIC).get(), analysis.cohort(target).get()
    sheet = performance_tables.subgroups_sheet(result, cohort, "site")
    assert sheet.frame["Subgroup"].tolist() == ["old", "restless"]
    assert_allclose(sheet.numbers()["Observed"], 1 - np.exp(-5 / 20), atol=0.025)
    assert "followed to the horizon in new" in sheet.note


def test_an_edited_tree_is_reported_as_apparent_and_never_validated():
    analysis, target = opened(patients())
    edited = trees.with_edit(analysis, target, Edit(action="split", node=1, column="noise"))
    assert validation(edited, target, Entry("tree")).key == validation(analysis, target, Entry("tree")).key
    assert by_hand_text(analysis, target, [Entry("tree")]) == ""
    assert "apparent AUC" in by_hand_text(edited, target, [Entry("tree")])


def test_the_roc_figure_marks_the_thresholds_point():
    results = comparison(*opened(patients())).get().results
    (point,) = roc_figure(results, LOGISTIC, 0.4).select_traces({"mode": "markers"})
    flagged, y = results[LOGISTIC].risk >= 0.4, results[LOGISTIC].truth == 1
    assert (*point.x, *point.y) == pytest.approx((flagged[~y].mean(), flagged[y].mean()))


def test_the_grid_has_every_scenario_and_one_without_a_cohort_does_not_sink_it():
    sample = open_sample("simulated")
    outcome = sample.study.outcomes[0].replace(horizons=(0.01, 5))
    analysis = sample.changed(outcomes=(outcome,), comparison=QUICK)
    found = grid.scenario_grid(analysis).get()
    aucs, featured, skipped = (sheet.frame for sheet in grid_sheets(found))
    assert aucs["Blanks"].tolist() == ["", "Median", "Complete rows"]
    assert found.scenarios[2].patients < found.scenarios[1].patients
    on_the_page = validation(analysis, analysis.targets[1], Entry("logistic")).get()
    assert aucs["Logistic regression"].tolist()[:2] == ["skipped", on_the_page.auc]
    assert featured["PPV"][1] == validation(analysis, analysis.targets[1], Entry("additive")).get().at()["ppv"]
    assert "At least 10" in skipped["Why"].item()
    assert heat_map(found).data[0].z[1][1] == on_the_page.auc.value


@pytest.mark.parametrize("spec", [None, {"children": [{"column": "age", "best": 40, "worst": 80}]}])
def test_the_grid_says_that_an_fcp_model_set_by_hand_is_flattered(spec):
    analysis = open_sample("retinopathy").changed(fcp=spec, comparison={**QUICK, "models": ("fcp",)})
    assert ("optimistic" in grid_sheets(grid.scenario_grid(analysis).get())[0].note) == bool(spec)


def test_the_clinic_model_is_fitted_once_in_a_fold_for_all_horizons_and_shares_its_folds():
    analysis = open_sample().changed(comparison={"resampling": {"folds": 3}})
    results = [validation(analysis, target, Entry("additive")).get() for target in analysis.targets[:3]]
    assert (np.diff([each.risk for each in results], axis=0) > 0).all()
    rival = validation(analysis, analysis.targets[1], LOGISTIC).get()
    assert (rival.rounds[0].fold == results[1].rounds[0].fold).all()


def test_a_learner_that_cannot_be_validated_leaves_the_clinics_model_standing(monkeypatch):
    def decline(*_, **__):
        raise CannotFit("Too few.")

    monkeypatch.setattr(NaiveBayes, "fit", decline)
    found = comparison(*opened(patients(), clinic={"kind": "additive"})).get()
    assert found.skipped[Entry("bayes")].cause == "Too few." and Entry("additive") in found.results
