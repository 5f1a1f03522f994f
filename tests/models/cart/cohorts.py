"""Seeded cohorts for the tree's tests."""

import numpy as np
import pandas as pd


def mixed(seed, n=300, blank=0.0):
    """Numbers on several scales, a nominal and an ordinal predictor, all bearing on the outcome."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(n, 5)) + 0.7 * random.normal(size=(n, 1))
    stages = ["I", "II", "III", "IV", "V"]
    X = pd.DataFrame(
        {
            "sbp": (135 + 12 * z[:, 0]).round(),
            "tiny": 1e-6 * z[:, 1],
            "huge": 1e9 + 1e3 * z[:, 2],
            "site": pd.Categorical(np.array(list("cadb"))[np.digitize(z[:, 3], [-1, 0, 1])]),
            "stage": pd.Categorical.from_codes(np.digitize(z[:, 4], [-1, 0, 1, 2]), stages, ordered=True),
        }
    )
    y = (z @ [1, 0.5, 0.5, 0.5, 0.5] + random.logistic(size=n) > 0.5).astype(int)
    return X.mask(random.random(X.shape) < blank), y


def noise(seed, n=165, columns=7):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n, columns))).add_prefix("x")
    return X, (random.random(n) < 1 / 3).astype(int)
