"""The logistic model in full: odds ratios, equation, selection, and what limits it."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.estimate import Z95, Estimate
from diabcore.evaluation.result import Validation
from diabcore.formatting import decimals, exact, listing, number, p_value, percent, plural
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.views.sheet import Sheet

_EVENTS_PER_PARAMETER = 10  # the customary least
_SINGULAR = {"years": "year", "%": "percentage point"}


@dataclass(frozen=True)
class OddsRatio:
    predictor: str
    contrast: str  # "per 10 mmHg", "Current vs Never"
    ratio: Estimate
    p: float


def odds_ratios(model: StepwiseLogistic, cohort: CohortAt) -> list[OddsRatio]:
    equation, ratios = model.equation_, []
    for term in equation.terms:
        variable = cohort.variables[term.column]
        if term.levels:
            effects = equation.effect(term.column, term.levels[1:], term.levels[0])
            contrasts = [f"{level} vs {term.levels[0]}" for level in term.levels[1:]]
        else:
            step = _sensible_step(cohort.X[term.column])
            effects = equation.effect(term.column, [step], 0.0)
            unit = _SINGULAR.get(variable.unit, variable.unit) if step == 1 else variable.unit
            contrasts = [f"per {exact(step)} {unit}"]
        for contrast, slope, error in zip(contrasts, *effects, strict=True):
            ratio, p = Estimate(math.nan), math.nan  # a level that another predictor repeats
            if error > 0:
                ends = np.exp(np.clip(slope + np.array([0, -Z95, Z95]) * error, -700, 700))
                ratio, p = Estimate(*ends.tolist()), math.erfc(abs(slope) / error / math.sqrt(2))
            ratios.append(OddsRatio(variable.label, contrast.strip(), ratio, p))
    return ratios


def odds_ratios_sheet(model: StepwiseLogistic, cohort: CohortAt) -> Sheet:
    rows = [(each.predictor, each.contrast, each.ratio, each.p) for each in odds_ratios(model, cohort)]
    note = "Each is adjusted for the others, and is an association, not the effect of a change."
    if model.select:
        note += " The Wald intervals and p-values do not allow for the selection, and so overstate certainty."
    frame = pd.DataFrame(rows, columns=["Predictor", "Contrast", "Odds ratio", "p"])
    return Sheet("Odds ratios", frame, {"Odds ratio": _ratio, "p": p_value}, note)


def equation_sheet(model: StepwiseLogistic, cohort: CohortAt) -> Sheet:
    rows = [("Constant", model.equation_.intercept)]
    for term in model.equation_.terms:
        variable = cohort.variables[term.column]
        names = [f"{variable.label}: {level}" for level in term.levels] or [variable.title]
        rows += [(name, each.coefficient) for name, each in zip(names, term.parameters(), strict=True)]
    note = (
        "Probability = 1 / (1 + exp(−L)), where L is the constant, plus each number times its coefficient, "
        "plus the coefficient of each level that applies."
    )
    frame = pd.DataFrame(rows, columns=["Term", "Coefficient"])
    return Sheet("Equation", frame, {"Coefficient": partial(number, digits=6)}, note)


def path_sheet(model: StepwiseLogistic, cohort: CohortAt) -> Sheet:
    rows = [("All predictors", model.path_[0].aic)]
    rows += [(f"{s.action.title()} {cohort.variables[s.column].label}", s.aic) for s in model.path_[1:]]
    note = "Each step lowers the AIC as far as one change can." if model.select else "Selection is off."
    return Sheet("Stepwise path", pd.DataFrame(rows, columns=["Step", "AIC"]), {"AIC": decimals(2)}, note)


def selection_sheet(model: StepwiseLogistic, cohort: CohortAt, result: Validation) -> Sheet:
    shares = {name: np.mean([name in chosen for chosen in result.selected]) for name in cohort.X}
    rows = [
        (
            cohort.variables[name].label,
            "Forced" if name in model.forced else "Yes" if name in model.selected_ else "No",
            shares[name],
        )
        for name in sorted(shares, key=lambda name: -shares[name])
    ]
    frame = pd.DataFrame(rows, columns=["Predictor", "In the model", "Selected"])
    note = f"The share of {plural(len(result.selected), 'refit')} in the validation that kept the predictor."
    return Sheet("How often each was selected", frame, {"Selected": partial(percent, places=0)}, note)


def summary_text(model: StepwiseLogistic, cohort: CohortAt) -> str:
    """What the model keeps, and whether there were events enough."""
    kept = listing(cohort.variables[name].label for name in model.selected_)
    others = int(cohort.known.sum()) - cohort.events
    rarer = plural(min(cohort.events, others), "event" if cohort.events <= others else "non-event")
    parameters = max(model.candidate_parameters_, 1)
    each = min(cohort.events, others) / parameters
    verdict = (
        f"which meets the customary {_EVENTS_PER_PARAMETER}"
        if each >= _EVENTS_PER_PARAMETER
        else f"short of the customary {_EVENTS_PER_PARAMETER}, so expect overfitting: choose fewer predictors"
    )
    return (
        (f"The model uses {kept}." if kept else "No predictor earns its place, so everyone gets the same risk.")
        + f" With {rarer} for {plural(parameters, 'candidate parameter')}, there are "
        + f"{math.floor(each * 10) / 10:,.1f} for each, {verdict}."
    )


def caveats(model: StepwiseLogistic, cohort: CohortAt) -> list[str]:
    def labels(names: list[str] | tuple[str, ...]) -> str:
        return listing(cohort.variables[name].label for name in names)

    notes = [f"{labels([name])} is left out: it {why}." for name, why in model.left_out_.items()]
    for name, others in model.redundant_.items():
        fate = "loses the levels that repeat" if name in model.selected_ else "is left out: it repeats"
        notes.append(f"{labels([name])} {fate} {labels(others)}.")
    if model.separated_:
        notes.append(
            f"Some values of {labels(model.separated_)} always, or never, go with the outcome (separation). "
            "Firth's penalty keeps the estimates finite, but they remain very uncertain."
        )
    return notes


def _sensible_step(column: pd.Series) -> float:
    """The largest of 1, 5, 10, 50 … (or 0.5, 0.1 …) that is not much above one standard deviation."""
    limit = 1.25 * column.std()
    step = 10.0 ** math.floor(math.log10(limit))
    step *= 5 if 5 * step <= limit else 1
    return 1.0 if step < 1 and (column.dropna() % 1 == 0).all() else step


def _ratio(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 10 else number(value, 2) if 1e-4 < value < 1e6 else f"{value:.0e}"
