"""The split kernel beside scikit-learn and rpart."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import against, run_r, seconds
from diabcore import CartClassifier

ROWS, COLUMNS, DEPTH = 200_000, 20, 6
_RPART = """
d <- read.csv("{path}", colClasses = "numeric"); d$y <- factor(d$y)
control <- rpart::rpart.control(maxdepth = {depth}, minsplit = 20, minbucket = 7, cp = -1, xval = 0)
cat(min(replicate(2, system.time(rpart::rpart(y ~ ., d, control = control))[["elapsed"]])))
"""


def cohort(rows: int, rounded: bool) -> tuple[pd.DataFrame, np.ndarray]:
    """Correlated measurements, half of them bearing on the outcome; rounded ones take 100 to 1,000 values."""
    random = np.random.default_rng(0)
    z = 0.9 * random.normal(size=(rows, COLUMNS)) + 0.45 * random.normal(size=(rows, 1))
    y = z[:, ::2] @ np.linspace(0.8, 0.1, COLUMNS // 2) + random.logistic(size=rows) > 1.5
    X = pd.DataFrame(100 + 12 * z).add_prefix("x")
    return X.round({name: position % 3 // 2 for position, name in enumerate(X)}) if rounded else X, y.astype(int)


def kernel(rounded: bool) -> None:
    X, y = cohort(ROWS, rounded)
    work = f"Tree, {ROWS:,} × {COLUMNS}, depth {DEPTH}, {'rounded' if rounded else 'all-distinct'} values"
    ours = CartClassifier(max_depth=DEPTH, alpha=None)
    theirs = DecisionTreeClassifier(max_depth=DEPTH, min_samples_split=20, min_samples_leaf=7)
    taken = seconds(lambda: ours.fit(X, y))
    against(work, taken, "scikit-learn", seconds(lambda: theirs.fit(X, y)), "no surrogates or tests in theirs")
    assert len(ours.tree_.nodes) == theirs.tree_.node_count
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        X.assign(y=y).to_csv(path, index=False)
        against(work, taken, "rpart", float(run_r(_RPART.format(path=path, depth=DEPTH))), "no tests in theirs")


def run() -> None:
    kernel(rounded=True)
    kernel(rounded=False)
