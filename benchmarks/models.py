"""Leave-one-out, the AUC and the pipeline paper's grid, each beside the usual way. All on one core."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.harness import against, run_r, seconds
from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.simulation import simulated_clinic
from diabcore.evaluation.roc import auc
from diabcore.evaluation.settings import PAPERS_MODELS
from diabcore.evaluation.validation import validate
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.study.analysis import Analysis, open_sample
from diabcore.study.comparison import comparison

SAMPLED_FOLDS = 3

LEAVE_ONE_OUT_IN_R = """
full <- function(rows) do.call(glm, list(y ~ ., "binomial", rows))
stepwise <- function(rows) MASS::stepAIC(full(rows), direction = "both", trace = 0)
one <- function(i) predict(stepwise(d[-i, ]), d[i, ], type = "response")
taken <- system.time(answer <- sapply(seq_len(nrow(d)), one))
"""
AUC_IN_R = """
interval <- function() pROC::ci.auc(pROC::roc(d$y, d$score, direction = "<", levels = 0:1), method = "delong")
answer <- interval()
taken <- do.call(pmin, replicate(3, system.time(interval()), simplify = FALSE))
"""


def run() -> None:
    with threadpool_limits(1):
        leave_one_out()
        large_auc()
        papers_grid()


def leave_one_out() -> None:
    frame = simulated_clinic(978).frame
    X = frame[["age", "duration", "bmi", "hba1c", "cholesterol"]]
    X = X.fillna(X.median()).assign(sex=frame["sex"], hypertension=frame["hypertension"])
    y = (frame["retinopathy"] == "Yes").astype(int)
    theirs, risks = _in_r(X.assign(y=y), LEAVE_ONE_OUT_IN_R)
    gap = abs(validate(StepwiseLogistic(), X, y, "loo").risk - risks).max()
    ours = seconds(lambda: validate(StepwiseLogistic(), X, y, "loo"))
    against("Stepwise leave-one-out, 978 × 7", ours, "R glm + stepAIC", theirs, f"risks within {gap:.0e}")


def large_auc() -> None:
    rng = np.random.default_rng(0)
    y = (rng.random(1_000_000) < 0.2).astype(int)
    score = rng.normal(y)
    theirs, interval = _in_r(pd.DataFrame({"y": y, "score": score}), AUC_IN_R)
    found = auc(y, score)
    gap = abs(interval - [found.low, found.value, found.high]).max()
    against("AUC with interval, 1,000,000", seconds(lambda: auc(y, score)), "pROC", theirs, f"within {gap:.0e}")


def papers_grid() -> None:
    """Three complications at three horizons by eight models, as in the paper's Table 3."""
    sample = open_sample("simulated")
    settings = {"models": PAPERS_MODELS, "with_balanced": True, "resampling": {"scheme": "loo"}}
    analysis = Analysis(sample.source, sample.study.replace(comparison=settings, clinic={"kind": "logistic"}))
    ours = theirs = 0.0
    for target in analysis.targets:
        cohort = replace(analysis.cohort(target).get(), X=analysis.imputed(target).get())
        theirs += _plain_loop(cohort)
        ours += seconds(comparison(analysis, target).get, repeats=1)
        if skipped := comparison(analysis, target).get().skipped:
            raise RuntimeError(f"Not every model ran: {skipped}")
    note = f"the loop is timed on {SAMPLED_FOLDS} folds of each cell"
    against("The paper's grid by leave-one-out", ours, "scikit-learn + statsmodels", theirs, note)


def _in_r(data: pd.DataFrame, code: str) -> tuple[float, np.ndarray]:
    """R's own time for the work, without start-up or reading, and its answer."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        data.to_csv(path, index=False)
        report = 'cat(format(c(taken[["elapsed"]], answer), digits = 15))'
        printed = run_r(f'd <- read.csv("{path.as_posix()}", stringsAsFactors = TRUE)\n{code}\n{report}')
    taken, *answer = map(float, printed.split())
    return taken, np.array(answer)


def _plain_loop(cohort: CohortAt) -> float:
    """The time that refitting every model for every patient would take."""
    known = cohort.known
    terms = [pd.get_dummies(cohort.X[[name]], drop_first=True, dtype=float).to_numpy()[known] for name in cohort.X]
    X, y = np.hstack(terms), cohort.y[known]
    weight = cohort.weight[known]
    start = time.perf_counter()
    for left in range(SAMPLED_FOLDS):
        rows = np.arange(len(y)) != left
        scaled = (X - X[rows].mean(axis=0)) / X[rows].std(axis=0)
        for factor in (1, (weight @ (1 - y)) / (weight @ y)):
            w = (weight * factor**y)[rows]
            _plain_stepwise([term[rows] for term in terms], y[rows], w / w.mean())
            machine = CalibratedClassifierCV(SVC(), cv=3, ensemble=False)
            for model in (GaussianNB(), machine, RandomForestClassifier(min_samples_leaf=10)):
                model.fit(scaled[rows], y[rows], sample_weight=w / w.mean()).predict_proba(scaled[[left]])
    return (time.perf_counter() - start) * len(y) / SAMPLED_FOLDS


def _plain_stepwise(terms: list[np.ndarray], y: np.ndarray, weight: np.ndarray) -> set[int]:
    def aic(kept: set[int]) -> float:
        design = np.column_stack([np.ones(len(y)), *(terms[term] for term in kept)])
        return sm.GLM(y, design, sm.families.Binomial(), freq_weights=weight).fit().aic

    kept = set(range(len(terms)))
    best = aic(kept)
    while True:
        score, term = min((aic(kept ^ {term}), term) for term in range(len(terms)))
        if score >= best:
            return kept
        best, kept = score, kept ^ {term}
