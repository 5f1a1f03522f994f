"""The lessons, computed by the same core as every analysis, on a public sample or on seeded noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.meaning.variable import Variable
from diabcore.evaluation.metrics import confusion, threshold_metrics
from diabcore.evaluation.result import Validation
from diabcore.evaluation.roc import auc
from diabcore.evaluation.validation import validate
from diabcore.formatting import exact, number, percent
from diabcore.models.additive.classifier import AdditiveModel
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.cart.inspection import Profile, inspect_node
from diabcore.models.cart.sample import CodedCohort
from diabcore.models.fcp.classifier import FcpClassifier
from diabcore.models.fcp.model import FcpAssessment, FcpModel
from diabcore.models.fcp.spec import Group, Indicator
from diabcore.models.forest import RandomForest
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.study.analysis import open_sample

_SAMPLE = open_sample("screening")  # public, so its store may serve a whole classroom
_TARGET = _SAMPLE.targets[0]
CUT_PREDICTORS = ("age", "waist", "hdl", "height")
NOISE_COLUMNS = 10
NOISE_COHORTS, NOISE_PATIENTS, SCREENED, DRAWS = 100, 165, 1000, 200


def variable(column: str) -> Variable:
    return _SAMPLE.cohort(_TARGET).get().variables[column]


def cutoff_profile(column: str) -> Profile:
    return _SAMPLE.stage(_search_measured, _SAMPLE.cohort(_TARGET), column).get()


def cutoff_sentence(profile: Profile, position: int) -> str:
    cohort, cutoff = _SAMPLE.cohort(_TARGET).get(), profile.cutoffs[position]
    values, best = cohort.X[profile.column], int(profile.improvements.argmax())
    below, above = (percent(cohort.y[side].mean(), 0) for side in (values <= cutoff, values > cutoff))
    share = percent(profile.improvements[position] / profile.improvements[best], 0)
    verdict = (
        "No cutoff of this predictor leaves the two sides purer, so CART takes this one."
        if position == best
        else f"That is {share} of the best improvement. CART tries every cutoff and keeps the peak."
    )
    return (
        f"Up to {exact(cutoff)} {variable(profile.column).unit}, {below} have diabetes; above it, "
        f"{above}. The Gini index falls by {number(profile.improvements[position], 3)}. {verdict}"
    )


def noise_trees(predictors: int, adjust: bool) -> np.ndarray:
    """The number of subgroups that a tree finds at p < 0.05, in each of many cohorts of pure noise."""
    return _SAMPLE.stage(_grow_on_noise, predictors, adjust).get()


def noise_sentence(subgroups: np.ndarray, adjust: bool) -> str:
    found = f"{np.sum(subgroups > 1)} of {len(subgroups)} trees find “significant” subgroups in pure noise."
    if adjust:
        return f"{found} Allowing for the search keeps the promise of p < 0.05: at most about 5."
    return f"{found} p < 0.05 promises 5, but it was the smallest of many p-values that was kept."


@dataclass(frozen=True)
class Screening:
    held_out: Validation
    measures: dict[str, float]
    people: np.ndarray  # among those screened, by outcome and then by flag


def screening(threshold: float, prevalence: float) -> Screening:
    """Held-out risks, with the patients weighted so that this share of them has diabetes."""
    held = _held_out("logistic")
    y, risk = held.truth[held.scored], held.risk[held.scored]
    weight = np.where(y, prevalence / y.sum(), (1 - prevalence) / (1 - y).sum())
    measures = {name: each.value for name, each in threshold_metrics(y, risk, weight, threshold).items()}
    return Screening(held, measures, SCREENED * confusion(y, risk >= threshold, weight))


def screening_sentence(result: Screening) -> str:
    caught, cleared, right = (percent(result.measures[name], 0) for name in ("sensitivity", "specificity", "ppv"))
    return (
        f"Sensitivity is {caught} and specificity {cleared}. Of those flagged, {right} have diabetes. "
        "Prevalence moves that last figure, and never the curve."
    )


def oversampled(before_splitting: bool, event_rate: float) -> Validation:
    """A forest's cross-validation on pure noise, with the events counted up to parity."""
    return _SAMPLE.stage(_validate_on_noise, before_splitting, event_rate).get()


def oversampling_sentence(result: Validation, before_splitting: bool, event_rate: float) -> str:
    found = (
        f"On pure noise the forest scores an AUC of {result.auc.value:.2f}, and its risks average "
        f"{percent(result.risk.mean(), 0)} where the truth is {percent(event_rate, 0)}."
    )
    if before_splitting:
        return f"{found} It is tested on copies of the very patients that it was trained on."
    return f"{found} With no tested patient seen in training, the AUC is 0.5 give or take chance."


@dataclass(frozen=True)
class SmallClinic:
    seen: Validation  # on the patients that the model was fitted on
    unseen: Validation


def small_clinic(patients: int, shrink: bool) -> SmallClinic:
    """A model fitted on a few of the sample's adults, with columns of noise among their real ones."""
    return _SAMPLE.stage(_fit_on_few, _SAMPLE.cohort(_TARGET), patients, shrink).get()


def overfitting_sentence(clinic: SmallClinic, shrink: bool) -> str:
    highest = clinic.unseen.calibration[-1]
    found = (
        f"The AUC is {clinic.seen.auc.value:.2f} on its own patients and {clinic.unseen.auc.value:.2f} on new ones. "
        f"The new tenth at highest risk are told {percent(highest.predicted, 0)}, and "
        f"{percent(highest.observed.value, 0)} have diabetes."
    )
    if shrink:
        return f"{found} Shrinkage believes each effect only as far as the data can bear it out."
    if clinic.unseen.calibration_slope.value > 0.8:
        return f"{found} With this many patients, even a plain fit has few accidents to learn."
    return f"{found} With few patients, a plain fit learns their accidents and is too sure of itself."


def three_patients(p: float) -> dict[str, FcpAssessment]:
    """Three indicators of equal weight, each running from 0 (best) to 1 (worst)."""
    indicators = tuple(Indicator(column=name, best=0, worst=1, error=0.1) for name in "abc")
    model = FcpModel(spec=Group(p=p, children=indicators))
    patients = {
        "Middling on all three": (0.45, 0.45, 0.45),
        "Two good, one very bad": (0.05, 0.05, 1),
        "Two good, one unknown": (0.05, 0.05, None),
    }
    return {name: model.assess(dict(zip("abc", values, strict=True))) for name, values in patients.items()}


def sampled_aucs(patients: int) -> dict[str, np.ndarray]:
    """Two fixed models' AUCs in many samples of held-out patients, half of whom have diabetes."""
    return {name: _SAMPLE.stage(_draw_aucs, name, patients).get() for name in ("logistic", "fcp")}


def balance_sentence(scores: dict[str, FcpAssessment]) -> str:
    middling, uneven, _ = scores.values()
    offset = "offset" if uneven.index < middling.index else "no longer offset"
    return f"Two good values {offset} a very bad one, and an unknown value widens the trapezoid."


def sampling_sentence(aucs: dict[str, np.ndarray], patients: int) -> str:
    low, high = np.quantile(aucs["fcp"], [0.025, 0.975])
    wins = percent((aucs["fcp"] > aucs["logistic"]).mean(), 0)
    return (
        f"With {patients} patients, one FCP model scores anywhere from about {low:.2f} to {high:.2f}, and "
        f"beats logistic regression in {wins} of samples."
    )


def _search_measured(cohort: CohortAt, column: str) -> Profile:
    """Without the blanks, which would scale the improvement down from what a student works out by hand."""
    measured = cohort.X[column].notna().to_numpy()
    sample = CodedCohort(cohort.X.loc[measured, [column]], cohort.y[measured])
    stump = CartClassifier(max_depth=1).fit_sample(sample)
    return inspect_node(sample, stump.settings_, stump.tree_, 1).profiles[column]


def _noise(seed: int, patients: int, predictors: int, event_rate: float) -> tuple[pd.DataFrame, np.ndarray]:
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(predictors, patients)).T).add_prefix("x")
    return X, (np.arange(patients) < round(patients * event_rate)).astype(int)


def _grow_on_noise(predictors: int, adjust: bool) -> np.ndarray:
    tree = CartClassifier(max_depth=2, adjust=adjust)
    cohorts = (_noise(seed, NOISE_PATIENTS, predictors, 1 / 3) for seed in range(NOISE_COHORTS))
    return np.array([len(tree.fit(X, y).tree_.forks) + 1 for X, y in cohorts])


def _validate_on_noise(before_splitting: bool, event_rate: float) -> Validation:
    X, y = _noise(0, 1200, 7, event_rate)
    if before_splitting:  # the faulty order, which exists nowhere else
        rows = np.r_[np.flatnonzero(y == 0), np.resize(np.flatnonzero(y), np.sum(y == 0))]
        X, y = X.iloc[rows], y[rows]
    return validate(RandomForest(balance=not before_splitting, trees=25, min_leaf=3), X, y, folds=5)


def _fit_on_few(cohort: CohortAt, patients: int, shrink: bool) -> SmallClinic:
    X = pd.concat([cohort.X, _noise(0, len(cohort.y), NOISE_COLUMNS, 0)[0]], axis=1)
    seen = np.random.default_rng(0).permutation(len(X)) < patients
    model = (AdditiveModel() if shrink else StepwiseLogistic(select=False)).fit(X[seen], cohort.y[seen])
    return SmallClinic(*(Validation.of(cohort.y[rows], model.risk(X[rows])) for rows in (seen, ~seen)))


def _held_out(name: str) -> Validation:
    return _SAMPLE.stage(_hold_out, _SAMPLE.cohort(_TARGET), name).get()


def _hold_out(cohort: CohortAt, name: str) -> Validation:
    model = FcpClassifier() if name == "fcp" else StepwiseLogistic()
    return validate(model, cohort.X, cohort.y, "holdout", holdout_share=0.5)


def _draw_aucs(name: str, patients: int) -> np.ndarray:
    """The samples are the same for every model."""
    held, random = _held_out(name), np.random.default_rng(0)
    sides = [np.flatnonzero(held.scored & (held.truth == outcome)) for outcome in (0, 1)]
    samples = np.hstack([random.choice(side, (DRAWS, patients // 2)) for side in sides])
    return np.array([auc(held.truth[rows], held.risk[rows]).value for rows in samples])
