"""A model file, written by hand, with every kind of axis: straight, logged, U-shaped and levels."""

import numpy as np

from diabcore.clinic.model_file import HorizonResults, ModelFile, OutcomeModel, Spread
from diabcore.data.meaning.variable import Variable
from diabcore.models.risk import Baseline, RiskModel
from diabcore.models.terms import Term

PATIENT = {
    **{"age": 62, "duration": 9, "hba1c": 8.44, "bmi": 31, "uacr": 40, "marker": 3, "smoking": "Former"},
    **{"sbp": 148, "dbp": 84, "cholesterol": 190},
}
_NUMBERS = {
    "age": ("Age", "years"),
    "duration": ("Duration", "years"),
    "hba1c": ("HbA1c", "%"),
    "bmi": ("BMI", "kg/m²"),
    "uacr": ("Albuminuria", "mg/g"),
    "sbp": ("Systolic", "mmHg"),
    "dbp": ("Diastolic", "mmHg"),
    "cholesterol": ("Cholesterol", "mg/dL"),
    "glucose": ("Glucose", "mg/dL"),
    "weight": ("Weight", "kg"),
    "height": ("Height", "cm"),
}


def line(column, low, high, *coefficients, **shape):
    return Term(column=column, low=low, high=high, fill=(low + high) / 2, coefficients=coefficients, **shape)


def curved_model(*more_terms):
    """Kidney disease at 3, 5 and 7 years, and a stroke that has already happened, which takes `more_terms`."""
    terms = (
        line("age", 30, 85, 0.02),
        line("duration", 0, 40, 0.015),
        line("hba1c", 5, 14, 0.1, 0.3, knots=(6, 8, 11)),
        line("bmi", 16, 45, -0.16, 0.3, knots=(19, 26, 36)),
        line("uacr", 0, 3000, 0.3, log_shift=1),
        line("marker", 0.5, 40, -0.2, 0.15, log_shift=0, knots=(0, 1, 3)),
        Term(column="smoking", levels=("Never", "Former", "Current"), coefficients=(0, 0.2, 0.6), fill="Never"),
    )
    size = 1 + sum(term.size for term in terms)
    kidney = OutcomeModel(
        name="Kidney disease",
        design="follow-up",
        equation=RiskModel(
            intercept=-0.5,
            terms=terms,
            baselines=[Baseline(horizon=t, hazard=0.03 * t**1.2, variance=0.04) for t in range(1, 8)],
            covariance=(1e-6 * np.eye(size)).tolist(),
        ),
        horizons=[HorizonResults(horizon=years) for years in (3, 5, 7)],
        spreads={"bmi": Spread(shares=(0.05, 0.2, 0.3, 0.2, 0.12, 0.08, 0.03, 0.02))},
    )
    pressures = (line("sbp", 90, 200, 0.02), line("dbp", 50, 120, 0.01), line("cholesterol", 100, 350, -0.004))
    stroke = RiskModel(intercept=-4.5, terms=(*pressures, *more_terms))
    variables = {
        key: Variable(name=key, label=label, kind="number", unit=unit, concept=key)
        for key, (label, unit) in _NUMBERS.items()
    }
    variables["marker"] = Variable(name="marker", label="Marker </script><b>", kind="number")
    variables["smoking"] = Variable(name="smoking", label="Smoking", kind="category", levels=terms[-1].levels)
    return ModelFile(
        name="Curves",
        audience="Invented patients",
        variables=variables,
        models=(kidney, OutcomeModel(name="Stroke", design="present", equation=stroke)),
    )
