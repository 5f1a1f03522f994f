"""The comparison of imputation methods for one target, and the words for the method in use."""

import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.variable import Variables
from diabcore.data.missing.imputation import METHOD_NAMES, METHODS_TRIED, Method
from diabcore.data.missing.trial import Trial, compare_imputers
from diabcore.formatting import count, decimals, percent, plural
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.views.sheet import Sheet

_FILLING: dict[Method, str] = {
    "median": "takes the median, or a category's commonest level.",
    "mean": "takes the mean, or a category's commonest level.",
    "missforest": "is estimated from the other predictors by missForest, with 100 extremely randomised trees for each. "
    "The outcome plays no part.",
}


def imputation_trial(analysis: Analysis, target: Target) -> Stage[Trial]:
    """Slow, as it runs missForest. Raises InputError if there are no blanks, or too few complete rows."""
    return analysis.stage(_compare, analysis.cohort(target, with_blanks=True), analysis.study.seed)


def trial_sentence(trial: Trial) -> str:
    errors = {method: trial.average(method) for method in METHODS_TRIED}
    simple = min(errors["mean"], errors["median"])
    gain = 1 - errors["missforest"] / simple if simple else 0.0
    if gain < 0.02:
        return "On average, missForest recovered the blanked values no better than the mean or the median."
    return f"On average, missForest's error was {percent(gain, 0)} below the better of the mean and the median."


def trial_sheet(trial: Trial, variables: Variables) -> Sheet:
    rows = []
    for each in trial.columns:
        measures = {"Share wrong": each.errors}
        if each.span is not None:
            measures = {"RMSE": each.errors, "RMSE / range": {m: each.normalised(m) for m in METHODS_TRIED}}
        about = {"Predictor": variables[each.column].title, "Missing": each.missing, "Values tested": each.tested}
        for measure, errors in measures.items():
            rows.append({**about, "Error": measure, **{METHOD_NAMES[m]: error for m, error in errors.items()}})
            about = {"Predictor": variables[each.column].title}
    times = f", {trial.repeats} times over" if trial.repeats > 1 else ""
    note = (
        f"Among {plural(trial.rows, 'patient')} with no blanks, each predictor was blanked at random at its "
        f"own missing rate{times}. Lower is better. Real blanks are seldom random, so errors may be larger."
    )
    formats = {METHOD_NAMES[method]: decimals(3) for method in METHODS_TRIED}
    return Sheet("Imputation errors", pd.DataFrame(rows), {**formats, "Missing": percent, "Values tested": count}, note)


def methods_text(analysis: Analysis, target: Target) -> str:
    method = analysis.study.imputation.method
    if not analysis.cohort(target, with_blanks=True).get().X.isna().any(axis=None):
        return "No predictor has missing values."
    if method == "complete":
        return "Patients who lack any predictor are left out."
    others = f"For other models, a missing predictor {_FILLING[method]}"
    return f"The additive model, the tree and FCP take the data with their blanks. {others}"


def _compare(cohort: CohortAt, seed: int) -> Trial:
    return compare_imputers(cohort.X, seed)
