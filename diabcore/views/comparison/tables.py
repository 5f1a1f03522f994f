"""Tables of validated performance. `Results` are keyed by an Entry, or by a plain label."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.horizon import censoring_weights
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL
from diabcore.errors import InputError
from diabcore.estimate import Estimate, proportion
from diabcore.evaluation.result import Validation
from diabcore.formatting import Format, count, decimals, exact, listing, number, p_value, percent
from diabcore.views.sheet import Sheet

Results = Mapping[Any, Validation]

_MOST_SUBGROUPS = 12
_SHARES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
    "ppv": "PPV",
    "npv": "NPV",
}
FORMATS: dict[str, Format] = {
    **dict.fromkeys(_SHARES.values(), partial(percent, places=0)),
    **dict.fromkeys(("AUC", "MCC", "Calibration intercept", "Calibration slope"), decimals(2)),
    **dict.fromkeys(("Brier score", "With one risk for all", "Net benefit", "Difference in AUC"), decimals(3)),
    **dict.fromkeys(("Observed", "Predicted", "Threshold"), percent),
    "p": p_value,
}


def classification_cells(result: Validation, threshold: float | None = None) -> dict[str, Any]:
    return measure_cells({"auc": result.auc, **result.at(threshold)})


def measure_cells(measures: Mapping[str, Estimate]) -> dict[str, Any]:
    """The pipeline paper's seven measures."""
    return {label: measures[key] for key, label in {"auc": "AUC", **_SHARES, "mcc": "MCC"}.items()}


def metrics_sheet(results: Results, threshold: float | None = None) -> Sheet:
    rows = [{"Model": str(key), **classification_cells(result, threshold)} for key, result in results.items()]
    cut = percent(next(iter(results.values())).threshold(threshold))
    note = f"The threshold is {cut}{(', the event rate' if threshold is None else '')}."
    return Sheet("Performance", pd.DataFrame(rows), FORMATS, f"{note} {validation_note(results)}")


def calibration_sheet(results: Results, threshold: float | None = None) -> Sheet:
    rows = [
        {
            "Model": str(key),
            "Brier score": result.brier,
            "With one risk for all": result.null_brier,
            "Calibration intercept": result.calibration_intercept,
            "Calibration slope": result.calibration_slope,
            "Net benefit": result.at(threshold)["net_benefit"],
        }
        for key, result in results.items()
    ]
    note = (
        "A lower Brier score is better, and a useful model beats giving everyone the event rate. "
        "An intercept above 0 means that predictions are too low; "
        "a slope below 1, that they are too extreme. Net benefit is per patient, at a threshold of "
        f"{percent(next(iter(results.values())).threshold(threshold))}."
    )
    return Sheet("Calibration and net benefit", pd.DataFrame(rows), FORMATS, note)


def validation_note(results: Results) -> str:
    """How the models were validated, naming the exceptions and any fits that failed."""
    methods = [result.method for result in results.values()]
    usual = max(methods, key=methods.count)
    notes = [f"{usual}; 95% intervals in brackets."]
    if any(result.rounds[0].fold is not None for result in results.values()):
        notes.append("A cross-validated AUC compares patients within a fold, and its ROC curve is the folds' mean.")
    for key, result in results.items():
        if result.method != usual:
            notes.append(f"{key}: {result.method}.")
        if result.apparent:
            notes.append(
                f"{key}: the AUC is the apparent {result.apparent.value:.3f} less an optimism of "
                f"{result.optimism:.3f}, and so is its ROC curve; other measures are out-of-bag."
            )
        if result.failed:
            notes.append(f"{key}: {result.failed} of {result.fits} fits failed and are left out.")
    return " ".join(notes)


def confusion_sheet(result: Validation, threshold: float | None = None) -> Sheet:
    """Counts where each patient counts once; otherwise shares."""
    cells = result.confusion(threshold)[::-1, ::-1]
    counted = len(result.rounds) == 1 and not np.ptp(result.weights[result.scored])
    if counted:
        cells = np.rint(cells * result.scored.sum())
    frame = pd.DataFrame(cells, columns=["Flagged", "Not flagged"])
    frame.insert(0, "Patients", ["With the outcome", "Without"])
    why = "averaged over the repeats" if len(result.rounds) > 1 else "weighted for censoring"
    formats = dict.fromkeys(("Flagged", "Not flagged"), count if counted else percent)
    return Sheet("Confusion matrix", frame, formats, "" if counted else f"Shares of all patients, {why}.")


def differences_sheet(results: Results, reference: Any) -> Sheet:
    gaps = {key: result.minus(results[reference]) for key, result in results.items() if key != reference}
    rows = [(str(key), results[key].auc, gap, gap.p_value) for key, gap in gaps.items()]
    note = (
        f"Each model less “{reference}”, on the same patients (DeLong's paired test). "
        "The p-values do not allow for the number of comparisons."
    )
    frame = pd.DataFrame(rows, columns=["Model", "AUC", "Difference in AUC", "p"])
    return Sheet("Differences in AUC", frame, FORMATS, note)


def subgroup_columns(cohort: CohortAt) -> list[str]:
    """Predictors, then any other category, such as a centre, that has few levels and is not the outcome."""
    others = [name for name in cohort.frame.select_dtypes("category") if name not in cohort.X]
    return [
        name
        for name in [*cohort.X, *others]
        if cohort.frame[name].dtype != "category"
        or (
            2 <= len(cohort.frame[name].cat.categories) <= _MOST_SUBGROUPS
            and pd.Series(cohort.y).groupby(cohort.frame[name].array, observed=True).var().max() > 0
        )
    ]


def subgroups_sheet(result: Validation, cohort: CohortAt, column: str, threshold: float | None = None) -> Sheet:
    title, rows, short = cohort.variables[column].title, [], []
    for label, members in _subgroups(cohort.frame[column]):
        if (members & result.scored).sum() < FEWEST_IN_A_LEVEL:
            continue
        weights = result.weights.copy()
        if cohort.follow_up and column not in cohort.X:  # the cohort's weights allow only for its predictors
            try:
                weights[members] = censoring_weights(cohort.follow_up[members], cohort.X[members])
            except InputError:
                short.append(label)
                continue
        part = replace(result, weights=weights).among(members & result.tested)
        cells = classification_cells(part, threshold)
        rows.append(
            {
                "Subgroup": label,
                "Patients": len(part.truth),
                "Events": int(part.truth.sum()),
                "Observed": proportion(part.truth, part.weights),
                "Predicted": np.average(part.rounds[0].risk, weights=part.weights),
                **{name: cells[name] for name in ("AUC", "Sensitivity", "Specificity")},
                "Calibration intercept": part.calibration_intercept,
            }
        )
    note = "The whole cohort's model, judged on each subgroup's held-out patients. One of fewer than five is left out."
    if short:
        note += f" Too few were followed to the horizon in {listing(short)}."
    return Sheet(f"Performance by {title}", pd.DataFrame(rows), FORMATS, note)


def _subgroups(column: pd.Series) -> list[tuple[str, np.ndarray]]:
    """Levels, a few distinct numbers, or thirds; then the blanks."""
    if column.dtype == "category":
        groups = {str(level): column == level for level in column.cat.categories}
    elif column.nunique() <= 3:
        groups = {exact(value): column == value for value in np.sort(column.dropna().unique())}
    else:
        cuts = column.quantile([1 / 3, 2 / 3], interpolation="lower")
        third = np.searchsorted(cuts, column)
        first, second = (number(cut, digits=4) for cut in cuts)
        labels = (f"Up to {first}", f"Over {first}, up to {second}", f"Over {second}")
        groups = {label: column.notna() & (third == each) for each, label in enumerate(labels)}
    return [(label, rows.to_numpy()) for label, rows in [*groups.items(), ("Not recorded", column.isna())]]
