"""The clinic's model: its speed beside mgcv and cmprsk, and on long and wide cohorts. Times are processor times."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import diabcore as dc
from benchmarks.harness import against, heading, measured, row, run_r

_R = """
d <- read.csv("{path}"); x <- grep("^x", names(d), value = TRUE); invisible(loadNamespace("{package}"))
cat(min(replicate({repeats}, sum(system.time({fit})[1:2]))))
"""
_BAM = "mgcv::bam(reformulate(sprintf('s(%s, k=5, bs=\"cr\")', x), 'y'), binomial, d, select=TRUE, discrete=TRUE)"
_CRR = "cmprsk::crr(d$time, d$status, as.matrix(d[x]))"


def cohort(rows: int, columns: int, levels: int = 0) -> tuple[pd.DataFrame, np.ndarray, dc.FollowUp]:
    """Correlated measurements, with two slopes, a U and five small effects. Death competes in the follow-up."""
    rng = np.random.default_rng(0)
    z = 0.9 * rng.normal(size=(rows, columns)) + 0.43 * rng.normal(size=(rows, 1))
    score = 0.7 * z[:, 0] + 0.5 * z[:, 1] + 0.2 * z[:, 2] ** 2 + 0.15 * z[:, 3:8].sum(axis=1)
    X = pd.DataFrame(z).add_prefix("x")
    if levels:
        X["site"] = pd.Categorical(rng.integers(levels, size=rows))
    ends = np.array([rng.uniform(1, 12, rows), rng.exponential(30 / np.exp(score)), rng.exponential(50, rows)])
    follow_up = dc.FollowUp(ends.min(axis=0), ends.argmin(axis=0), competing=2)
    return X, (score + rng.logistic(size=rows) > 1.8).astype(int), follow_up


def processor_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def in_r(table: pd.DataFrame, fit: str, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "cohort.csv"), index=False)
        return float(run_r(_R.format(path=path, fit=fit, package=fit.partition("::")[0], repeats=repeats)))


def beside_r() -> None:
    X, y, _ = cohort(12_000, 14)
    ours = processor_seconds(lambda: dc.AdditiveModel().fit(X, y))
    against("Additive model, 12,000 × 14", ours, "mgcv `bam`", in_r(X.assign(y=y), _BAM, 2), "five knots in both")
    X, _, follow_up = cohort(5_000, 14)
    ours = processor_seconds(lambda: dc.AdditiveModel().fit(X, follow_up))
    theirs = in_r(X.assign(time=follow_up.time, status=follow_up.status), _CRR, 1)
    against("Additive model, Fine–Gray, 5,000 × 14", ours, "cmprsk `crr`", theirs, "no curves or shrinkage in theirs")


def at_size(rows: int, columns: int, levels: int = 0) -> None:
    X, y, follow_up = cohort(rows, columns, levels)
    model, repeats = dc.AdditiveModel(), 1 if X.size > 200_000 else 3
    with measured(os.getpid()) as cost:
        times = [processor_seconds(lambda truth=truth: model.fit(X, truth), repeats) for truth in (y, follow_up)]
    size = f"{rows:,} × {columns:,}" + (f", and {levels} levels" if levels else "")
    row(size, *(f"{each:.2g} s" for each in times), f"{cost.gigabytes:.1f} GB", len(model.selected_))


def run() -> None:
    beside_r()
    heading("Patients × columns", "Yes or no", "Fine–Gray", "Peak memory", "Columns kept")
    for size in [(1_000, 20), (5_000, 20), (5_000, 200), (5_000, 10, 40), (5_000, 10, 400), (300, 1_000), (10**6, 20)]:
        at_size(*size)
    X, _, follow_up = cohort(1_000, 20)
    taken = processor_seconds(lambda: dc.validate(dc.AdditiveModel(), X, follow_up, horizons=(3, 5, 7)))
    row("10-fold validation at three horizons, 1,000 × 20", "", f"{taken:.2g} s", "", "")
