"""The clinic's model written out, and how its predictors were chosen."""

from functools import partial

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import Cohort
from diabcore.data.cohort.settings import years
from diabcore.data.meaning.variable import Variable, Variables
from diabcore.evaluation.instability import Instability
from diabcore.evaluation.result import Validation
from diabcore.formatting import decimals, exact, listing, number, percent, plural
from diabcore.models.risk import RiskModel
from diabcore.models.terms import Parameter, Term
from diabcore.study.clinic import ClinicFit
from diabcore.views.sheet import Sheet


def equation_sheet(equation: RiskModel, variables: Variables, horizons: tuple[float, ...] = ()) -> Sheet:
    """All that it takes to work out a risk by hand, at those of its horizons."""
    rows = [("Constant", equation.intercept)]
    for term in equation.terms:
        rows += [(_multiplied(term, each, variables[term.column]), each.coefficient) for each in term.parameters()]
    rows += [(f"H at {years(each.horizon)}", each.hazard) for each in equation.baselines if each.horizon in horizons]
    notes = [
        "Risk = 1 − exp(−H × exp(L))." if equation.baselines else "Probability = 1 / (1 + exp(−L)).",
        "L is the constant, plus each term times its coefficient; a level counts as 1 if it applies.",
    ]
    if curved := [term for term in equation.terms if term.knots]:
        knots = "; ".join(f"{_scale(t, variables[t.column])}: {listing(number(k, 6) for k in t.knots)}" for t in curved)
        notes.append(f"Splines are restricted cubic ones, as R's rms::rcs defines them, with knots at {knots}.")
    frame = pd.DataFrame(rows, columns=["Term", "Coefficient"])
    return Sheet("Equation", frame, {"Coefficient": partial(number, digits=6)}, " ".join(notes))


def path_sheet(fit: ClinicFit, variables: Variables) -> Sheet:
    """Empty, unless the selection was stepwise."""
    rows = [
        (f"{step.action.title()} {variables[step.column].label}" if step.column else "All predictors", step.aic)
        for step in fit.path
    ]
    note = "Each step lowers the AIC as far as one change can."
    return Sheet("Stepwise path", pd.DataFrame(rows, columns=["Step", "AIC"]), {"AIC": decimals(2)}, note)


def selection_sheet(fit: ClinicFit, cohort: Cohort, result: Instability | Validation) -> Sheet:
    shares = {name: np.mean([name in chosen for chosen in result.selected]) for name in fit.candidates}
    rows = [
        (cohort.variables[name].label, "Yes" if name in fit.equation.columns else "No", shares[name])
        for name in sorted(shares, key=lambda name: -shares[name])
    ]
    frame = pd.DataFrame(rows, columns=["Predictor", "In the model", "Selected"])
    refits = "bootstrap refit" if isinstance(result, Instability) else "validation refit"
    note = f"The share of {plural(len(result.selected), refits)} that kept the predictor."
    return Sheet("How often each was selected", frame, {"Selected": partial(percent, places=0)}, note)


def _multiplied(term: Term, parameter: Parameter, variable: Variable) -> str:
    if parameter.role == "level":
        return f"{variable.label}: {parameter.of}"
    name = _scale(term, variable)
    return name if parameter.role == "slope" else f"{name}, spline from {number(float(parameter.of or 0), 6)}"


def _scale(term: Term, variable: Variable) -> str:
    if term.log_shift is None:
        return variable.title
    return f"ln({variable.title} + {exact(term.log_shift)})" if term.log_shift else f"ln({variable.title})"
