"""An invented clinic whose true risks are known. No row describes a real person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

SEED = 1
CLOSED = pd.Timestamp("2020-12-31")
MISSING = {"duration": 0.024, "bmi": 0.001, "hba1c": 0.169, "cholesterol": 0.341, "triglycerides": 0.362}
# The yearly hazard of a typical patient, and log hazard ratios per unit away from that patient.
TYPICAL = {"age": 63, "duration": 8, "bmi": 29, "hba1c": 7.5, "hypertension": 0, "smoker": 0, "male": 0}
HAZARDS = {
    "retinopathy": (0.0080, {"hba1c": 0.45, "duration": 0.07, "hypertension": 0.5}),
    "neuropathy": (0.0100, {"hba1c": 0.35, "duration": 0.05, "age": 0.03, "smoker": 0.7}),
    "nephropathy": (0.0068, {"hba1c": 0.30, "bmi": 0.08, "hypertension": 0.8, "smoker": 0.6}),
    "death": (0.012, {"age": 0.08, "smoker": 0.6, "male": 0.3}),
    "leaving": (0.035, {"age": -0.03, "smoker": 0.5}),
}
COMPLICATIONS = ("retinopathy", "neuropathy", "nephropathy")
YEARS_BEFORE = 2.0  # of hazard run before the first visit, which sets how many arrive with a complication
UNDATED = 0.03


@dataclass(frozen=True, eq=False)
class SimulatedClinic:
    frame: pd.DataFrame  # as the clinic would export it
    hazards: pd.DataFrame  # each patient's constant yearly hazards

    def true_risk(self, complication: str, horizon: float) -> np.ndarray:
        """The chance of an onset within `horizon` years and before death, for each patient."""
        either = self.hazards[complication] + self.hazards["death"]
        return (self.hazards[complication] / either * -np.expm1(-either * horizon)).to_numpy()


def simulated_clinic(n: int = 943, seed: int = SEED) -> SimulatedClinic:
    """Laid out like the cohort of Dagliati et al. (2018), with its predictors and missing rates."""
    rng = np.random.default_rng(seed)
    frame = _first_visits(n, rng)
    factors = frame.assign(
        hypertension=frame.hypertension == "Yes", smoker=frame.smoking == "Current", male=frame.sex == "Male"
    )
    hazards = pd.DataFrame(
        {
            name: base * np.exp(sum(slope * (factors[key] - TYPICAL[key]) for key, slope in slopes.items()))
            for name, (base, slopes) in HAZARDS.items()
        }
    )
    waits = rng.exponential(1 / hazards.to_numpy())
    days = pd.DataFrame(np.ceil(waits * 365.25), columns=hazards.columns)
    end = np.minimum(days[["death", "leaving"]].min(axis=1), (CLOSED - frame.first_visit).dt.days)

    def date(offset: pd.Series) -> pd.Series:
        return frame.first_visit + pd.to_timedelta(offset, unit="D")

    for name in COMPLICATIONS:
        earlier = rng.random(n) < -np.expm1(-hazards[name] * YEARS_BEFORE)
        onset = days[name].mask(earlier, -np.floor(rng.random(n) * np.minimum(frame.duration, 5) * 365))
        frame[name] = np.where(onset <= end, "Yes", "No")
        frame[f"{name}_date"] = date(onset.where((onset <= end) & (rng.random(n) > UNDATED)))
    frame["death_date"] = date(days.death.where(days.death <= end))
    frame["last_contact"] = date(end)
    for name, share in MISSING.items():
        frame.loc[rng.permutation(n)[: round(share * n)], name] = np.nan
    return SimulatedClinic(frame, hazards)


def _first_visits(n: int, rng: np.random.Generator) -> pd.DataFrame:
    age = np.clip(rng.normal(63, 10, n), 30, 89).round()
    duration = np.minimum(rng.gamma(1.6, 5 * np.exp((age - 63) / 60)), age - 25)
    weight, lipids = rng.normal(size=(2, n))
    hba1c = 4.8 + np.exp(rng.normal(0.75 + 0.015 * duration + 0.08 * weight, 0.42))
    hypertensive = rng.logistic(size=n) < 0.3 + 0.05 * (age - 63) + 0.5 * weight
    return pd.DataFrame(
        {
            "patient_id": [f"SIM-{number:04}" for number in range(1, n + 1)],
            "first_visit": pd.Timestamp("2005-01-01") + pd.to_timedelta(rng.integers(0, 4383, n), unit="D"),
            "sex": rng.choice(["Female", "Male"], n, p=[0.43, 0.57]),
            "age": age.astype(int),
            "duration": duration.round(1),
            "bmi": (29 * np.exp(0.16 * np.clip(weight, -3, 4))).round(1),
            "hba1c": np.minimum(hba1c, 15).round(1),
            "cholesterol": (185 * np.exp(0.19 * lipids)).round(),
            "triglycerides": (130 * np.exp(0.15 * weight + 0.2 * lipids + rng.normal(0, 0.35, n))).round(),
            "hypertension": np.where(hypertensive, "Yes", "No"),
            "smoking": rng.choice(["Never", "Former", "Current"], n, p=[0.52, 0.29, 0.19]),
        }
    )
