"""The clinic's model beside its peers, on real cohorts. Needs the extra `bench`, and R with mgcv."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from SurvSet.data import SurvLoader

import diabcore as dc
from benchmarks.harness import heading, row, run_r
from diabcore.models.matrix import DesignMatrix

COHORTS = ("actg", "colon", "cost", "flchain", "follic", "Framingham", "GBSG2", "grace", "LeukSurv", "nwtco")
NOT_PREDICTORS = ["fac_chapter", "fac_sample_yr", "num_sample_yr"]  # flchain's cause of death and enrolment year
MOST_PATIENTS, FOLDS = 1_250, 5
_MGCV = """
d <- read.csv("{path}")
terms <- sapply(grep("^x", names(d), value = TRUE), function(x)
  if (length(unique(d[d$w > 0, x])) >= 10) sprintf("s(%s, k = 5, bs = 'cr')", x) else x)
fit <- mgcv::bam(reformulate(terms, "y"), binomial, d[d$w > 0, ], weights = w, select = TRUE, discrete = TRUE)
cat(predict(fit, d[is.na(d$y), ], type = "response", discrete = FALSE))
"""


class _OnMatrix(ClassifierMixin, BaseEstimator):
    """A peer that needs numbers: blanks filled, numbers standardised, and an indicator for each level."""

    def __init__(self, peer: str) -> None:
        self.peer = peer

    def fit(self, X: pd.DataFrame, y: np.ndarray, sample_weight: np.ndarray | None = None) -> "_OnMatrix":
        weight = np.ones(len(y)) if sample_weight is None else sample_weight
        known = weight > 0
        self.design_ = DesignMatrix.learn(X[known])
        self.rows_ = self._matrix(X[known]), y[known], weight[known] / weight[known].mean()
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        (Z, y, weight), new = self.rows_, self._matrix(X)
        if self.peer == "mgcv":
            references = [block[0] - 1 for block in self.design_.blocks if len(block) > 1]
            table = pd.DataFrame(np.delete(np.vstack([Z, new]), references, axis=1)).add_prefix("x")
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "cohort.csv")
                table.assign(y=pd.Series(y), w=np.pad(weight, (0, len(new)))).to_csv(path, index=False)
                risk = np.array(run_r(_MGCV.format(path=path)).split(), float)
            return np.column_stack([1 - risk, risk])
        if self.peer == "ridge":
            model = GridSearchCV(LogisticRegression(), {"C": np.geomspace(1e-3, 3, 8)}, scoring="neg_log_loss")
        else:
            model = HistGradientBoostingClassifier(learning_rate=0.03, max_depth=3, max_iter=150)
        return model.fit(Z, y, sample_weight=weight).predict_proba(new)

    def _matrix(self, X: pd.DataFrame) -> np.ndarray:
        return self.design_.matrix(X)[1:].T


MODELS = {
    "Additive model": dc.AdditiveModel(),
    "Stepwise": dc.StepwiseLogistic(),
    "Ridge": _OnMatrix("ridge"),
    "Forest": dc.learner("forest"),
    "Boosting": _OnMatrix("boosting"),
    "mgcv": _OnMatrix("mgcv"),
}


def cohort(name: str) -> tuple[pd.DataFrame, dc.FollowUp, float]:
    """A sample of a clinic's size, and the time by which three quarters of its events had come."""
    table = SurvLoader().load_dataset(name)["df"]
    table = table.sample(min(len(table), MOST_PATIENTS), random_state=0).reset_index(drop=True)
    X = table.filter(regex="^(num|fac)_").drop(columns=NOT_PREDICTORS, errors="ignore")
    X = X.astype({column: "category" for column in X if column.startswith("fac_")})
    horizon = float(table["time"][table["event"] == 1].quantile(0.75))
    return X.where(X.notna()), dc.FollowUp(table["time"], table["event"]), horizon


def run() -> None:
    heading("Cohort", "Patients", "Events", *MODELS)
    measures: dict[str, list[tuple[float, ...]]] = {label: [] for label in MODELS}
    for name in COHORTS:
        X, follow_up, horizon = cohort(name)
        weights = {horizon: dc.at_horizon(follow_up.time, follow_up.status, horizon, covariates=X)["weight"]}
        for label, model in MODELS.items():
            found = dc.validate(model, X, follow_up, sample_weight=weights, horizons=[horizon], folds=FOLDS)[horizon]
            inputs = np.mean([len(chosen) for chosen in found.selected] or X.shape[1]) / X.shape[1]
            measures[label].append((found.skill, found.auc.value, abs(found.calibration_slope.value - 1), inputs))
        row(name, f"{len(X):,}", follow_up.at(horizon).event.sum(), *(f"{m[-1][0]:.3f}" for m in measures.values()))
    heading("Model", "Skill", "AUC", "Calibration slope, distance from 1", "Inputs asked for")
    for label, each in measures.items():
        skill, auc, slope, inputs = np.mean(each, axis=0)
        row(label, f"{skill:.3f}", f"{auc:.3f}", f"{slope:.2f}", f"{inputs:.0%}")
