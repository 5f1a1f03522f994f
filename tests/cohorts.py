"""Small invented cohorts, and the analyses and model files made from them."""

import numpy as np
import pandas as pd

from diabcore.clinic.model_file import TargetModel
from diabcore.data.reading.source import Source
from diabcore.study.analysis import Analysis
from diabcore.study.study import Study

OUTCOME = {"kind": "column", "name": "Retinopathy", "column": "retinopathy", "event": ["Yes"]}
QUICK = {"models": ["logistic", "tree", "fcp"]}


def clinic(n=900, seed=0, shift=0.0):
    """Risk rises with age, HbA1c, pressure, smoking and insulin, and falls with cholesterol."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "patient_id": [f"P{seed}-{i:05}" for i in range(n)],
            "age": rng.integers(30, 85, n),
            "hba1c": rng.normal(8, 1.3, n).round(1),
            "sbp": rng.normal(138, 16, n).round(),
            "cholesterol": rng.normal(190, 30, n).round(),
            "smoking": rng.choice(["Never", "Former", "Current"], n),
            "insulin": rng.choice(["No", "Yes"], n),
        }
    )
    log_odds = (
        shift
        - 1.8
        + 0.03 * (frame.age - 57)
        + 0.8 * (frame.hba1c - 8)
        + 0.02 * (frame.sbp - 138)
        - 0.015 * (frame.cholesterol - 190)
        + 0.6 * (frame.smoking == "Current")
        + 0.9 * (frame.insulin == "Yes")
    )
    return frame.assign(retinopathy=np.where(rng.random(n) < 1 / (1 + np.exp(-log_odds)), "Yes", "No"))


def as_source(frame, name="clinic.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def analysis_of(frame, **settings):
    return Analysis(as_source(frame), Study.parse({"outcomes": [OUTCOME], "comparison": QUICK, **settings}))


def with_changes(model, at=None, **fields):
    """A target's model, with some of its own fields and of its horizon's replaced."""
    results = model.at.replace(**at or {})
    return TargetModel(model.whole.replace(horizons=[results], **fields), results)
