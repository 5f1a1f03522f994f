"""missForest beside R's, and what it costs to impute once ahead of cross-validation."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from benchmarks.harness import against, row, run_r, seconds
from diabcore import MissForestImputer, StepwiseLogistic, validate
from diabcore.data.missing.imputation import METHOD_NAMES, ImputationSettings, imputer
from diabcore.study.analysis import open_sample

_MISSFOREST = """
library(missForest); invisible(loadNamespace("ranger")); set.seed(1)
d <- read.csv("{folder}/holes.csv")
cat(min(replicate({repeats}, system.time(filled <<- missForest(d, num.threads = 1)$ximp)[["elapsed"]])))
write.csv(filled, "{folder}/filled.csv", row.names = FALSE)
"""


def measurements(rows: int) -> pd.DataFrame:
    """Ten noisy views of three hidden traits; one is skewed and one holds an interaction."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 3)) @ random.normal(size=(3, 10)) + 0.7 * random.normal(size=(rows, 10))
    X[:, 1] = np.exp(X[:, 1] / 3)
    X[:, 2] += X[:, 5] * X[:, 6] / 3
    return pd.DataFrame(X).add_prefix("x")


def against_r(rows: int, repeats: int) -> None:
    """Five columns are 20% blank. R takes a minute or more at 20,000 rows."""
    truth = measurements(rows)
    holes = truth.mask((np.random.default_rng(1).random(truth.shape) < 0.2) & (np.arange(10) < 5))
    with tempfile.TemporaryDirectory() as folder:
        holes.to_csv(Path(folder, "holes.csv"), index=False)
        their_time = float(run_r(_MISSFOREST.format(folder=Path(folder).as_posix(), repeats=repeats)))
        theirs = pd.read_csv(Path(folder, "filled.csv"))
    ours = MissForestImputer().fit_transform(holes)
    our_error, their_error = (((each - truth)[holes.isna()] ** 2).mean() ** 0.5 for each in (ours, theirs))
    our_time = seconds(lambda: MissForestImputer().fit_transform(holes), repeats)
    note = f"RMSE {(our_error / their_error).mean() - 1:+.1%} against R's; ours on one core"
    against(f"missForest, {rows:,} × 10", our_time, "R missForest", their_time, note)


def once_against_in_each_fold(sample: str, seeds: int = 6) -> None:
    """Stepwise logistic regression's 10-fold AUC, with a further fifth of every predictor blanked."""
    analysis = open_sample(sample)
    cohort = analysis.cohort(analysis.first_usable()).get()
    for method in ("median", "missforest"):
        gaps = []
        for seed in range(seeds):
            X = cohort.X.mask(np.random.default_rng(seed).random(cohort.X.shape) < 0.2)
            filler = imputer(ImputationSettings(method=method), seed)
            rest = {"y": cohort.y, "sample_weight": cohort.weight, "seed": seed}
            once = validate(StepwiseLogistic(), filler.fit_transform(X), **rest)
            gaps.append(once.minus(validate(make_pipeline(filler, StepwiseLogistic()), X, **rest)).value)
        note = f"AUC {np.mean(gaps):+.4f} ({min(gaps):+.4f} to {max(gaps):+.4f} over {seeds} seeds)"
        row(f"{METHOD_NAMES[method]} once, {sample} sample", "", "inside each fold", "", "", note)


def run() -> None:
    against_r(1_000, repeats=3)
    against_r(20_000, repeats=1)
    for sample in ("heart", "simulated"):
        once_against_in_each_fold(sample)
