"""Small studies built the way a user's are: from the text of a file."""

import numpy as np
import pandas as pd

from diabcore.data.cohort.named import NamedOutcome
from diabcore.data.cohort.settings import Population
from diabcore.data.reading.source import Source
from diabcore.study.analysis import Analysis
from diabcore.study.study import Study

ILL = {"kind": "column", "name": "Ill", "column": "ill", "event": ["Yes"]}


def study_of(frame, *outcomes, **settings):
    text = frame if isinstance(frame, str) else frame.to_csv(index=False)
    return Analysis(Source("clinic.csv", text.encode()), Study.parse({"outcomes": outcomes, **settings}))


def cohort_of(frame, *outcomes, **settings):
    analysis = study_of(frame, *outcomes, **settings)
    return analysis.cohort(analysis.targets[0]).get()


def clinic(n=400, seed=0):
    rng = np.random.default_rng(seed)
    marker = rng.normal(size=n).round(3)
    ill = rng.logistic(size=n) < marker - 1
    columns = {"marker": marker, "ward": rng.choice(["north", "south"], n), "ill": np.where(ill, "Yes", "No")}
    return pd.DataFrame(columns)


def exclusions(flow):
    return {step.reason: step.removed for step in flow[1:]}


def named_outcome(described, *words, **options):
    return NamedOutcome(*words, **options).within(described, Population())
