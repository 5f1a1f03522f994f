"""From an analysis to its model file."""

from contextlib import suppress

import numpy as np
import pandas as pd

from diabcore.clinic.consultation import serves_priorities
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import HorizonResults, ModelFile, Origin, OutcomeModel, Performance, Spread, TargetModel
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.related import WORKED_OUT_FROM, columns_by_concept
from diabcore.data.meaning.variable import Variables
from diabcore.data.reading.options import ColumnOptions
from diabcore.errors import InputError
from diabcore.executor import steps
from diabcore.formatting import listing, number, rounded_outwards
from diabcore.models.terms import Term
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.clinic import clinic_fit
from diabcore.study.comparison import validation
from diabcore.study.fuzzy import fitted_fcp
from diabcore.study.models import clinic_entry, fitted_together
from diabcore.study.trees import fitted_tree

_BINS, _FEWEST_IN_A_BIN = 24, 5
_LOWEST_MEDIAN_HBA1C = 6.0  # %, in a cohort of people with diabetes
_QUICK_PATIENTS = 50_000  # above this, a draft does not wait for the tree and FCP either
# What a column's values mean. Date orders and decimal marks belong to one file, and are not carried over.
_CODING = {"names", "missing", "detection_limits", "keep_missing_codes", "keep_codes"}


def model_file(analysis: Analysis, draft: bool = False) -> Stage[ModelFile]:
    """A `draft` has the risks at once, without their validation."""
    return analysis.stage(_assemble, analysis, draft)


def bare_model(analysis: Analysis, target: Target) -> TargetModel:
    """The equation alone: no tree, FCP or validation."""
    results = HorizonResults(horizon=target.horizon, awaits_validation=True)
    return TargetModel(_outcome_model(analysis, target, [results]), results)


def _assemble(analysis: Analysis, draft: bool) -> ModelFile:
    targets = analysis.usable_targets()
    results = {target: _results(analysis, target, draft) for target in steps(targets)}
    served = dict.fromkeys(tuple(fitted_together(analysis, target, clinic_entry(analysis))) for target in targets)
    models = [_outcome_model(analysis, group[0], [results[target] for target in group]) for group in served]
    patients = analysis.patients.get()
    used = {column for model in models for each in model.targets for column in each.columns_with_surrogates}
    used |= _sources_of(used, patients.variables)
    variables = {
        name: variable
        for name, variable in patients.variables.items()
        if name in used or (serves_priorities(variable) and name not in patients.questions)
    }
    example = analysis.sample.example if analysis.sample else {}
    return ModelFile(
        name=analysis.name,
        audience=_audience(analysis, targets[0]),
        assumes_diabetes=not _is_mostly_without_diabetes(patients.frame, patients.variables),
        population=analysis.study.population,
        variables=variables,
        compared={
            name: patients.variables[name] for name in analysis.study.compared_columns if name in patients.variables
        },
        codings={
            name: ColumnOptions(**options.model_dump(include=_CODING))
            for name, options in analysis.study.reading.columns.items()
            if name in variables or name in analysis.columns_in_use()
        },
        models=tuple(models),
        example={column: value for column, value in example.items() if column in variables},
    )


def _results(analysis: Analysis, target: Target, draft: bool) -> HorizonResults:
    cohort = analysis.cohort(target).get()
    tree = fcp = performance = None
    if not draft or len(cohort.y) <= _QUICK_PATIENTS:
        tree = fitted_tree(analysis, target).get().tree_
        with suppress(InputError):  # its own page names the fault; the risk does not depend on it
            fcp = fitted_fcp(analysis, target).get().model_
    if not draft:
        with suppress(InputError):  # the file then says that it is not validated, and no risk is printed from it
            performance = Performance.of(validation(analysis, target, clinic_entry(analysis)).get())
    return HorizonResults(
        horizon=target.horizon,
        tree=tree,
        fcp=fcp,
        origin=Origin(patients=len(cohort.y), events=cohort.events, rate=cohort.rate.value),
        performance=performance,
        awaits_validation=performance is None,
    )


def _outcome_model(analysis: Analysis, target: Target, horizons: list[HorizonResults]) -> OutcomeModel:
    cohort, equation = analysis.whole_cohort(target).get(), clinic_fit(analysis, target).get().equation
    model = OutcomeModel(
        name=target.outcome, design=cohort.design, equation=equation, horizons=tuple(horizons), outcome=cohort.outcome
    )
    terms = {term.column: term for term in equation.terms}
    asked = dict.fromkeys(column for each in model.targets for column in each.columns)
    # A model says nothing of patients older or younger than its own, even where age earned no place in it.
    if age := columns_by_concept(cohort.X, cohort.variables).get("age"):
        asked[age] = None
    spreads = {
        name: _spread(cohort.X[name], terms.get(name))
        for name in asked
        if name in terms or cohort.X[name].dtype.kind == "f"
    }
    return model.replace(spreads=spreads)


def _is_mostly_without_diabetes(frame: pd.DataFrame, variables: Variables) -> bool:
    column = columns_by_concept(variables, variables).get("hba1c")
    if column is None or (measure := Measure(variables[column], "%")).concept is None:
        return False
    return bool(measure.shown(frame[column].median()) < _LOWEST_MEDIAN_HBA1C)


def _sources_of(columns: set[str], variables: Variables) -> set[str]:
    """The columns from which any of these can be worked out, such as height and weight for a BMI."""
    held = columns_by_concept(variables, variables)
    sources = (needs for key, needs in WORKED_OUT_FROM.items() if held.get(key) in columns)
    return {held[key] for needs in sources if set(needs) <= set(held) for key in needs}


def _spread(column: pd.Series, term: Term | None) -> Spread:
    """Rounded, and with nothing in a bin of very few, so that it describes no one patient."""
    if term and term.levels:
        return Spread(shares=tuple(column.value_counts(normalize=True).reindex(term.levels, fill_value=0).round(3)))
    values = column.dropna().to_numpy()
    counts = np.histogram(values, _BINS, term.span)[0] if term else np.array([])
    least, most = rounded_outwards(values.min(), values.max())
    low, high = np.clip(rounded_outwards(*np.quantile(values, [0.05, 0.95])), least, most).tolist()
    return Spread(
        shares=tuple((np.where(counts < _FEWEST_IN_A_BIN, 0, counts) / len(values)).round(3)),
        quantiles=(least, low, high, most),
        mean=float(f"{values.mean():.4g}"),
        sd=float(f"{values.std(ddof=1):.3g}"),
    )


def _audience(analysis: Analysis, target: Target) -> str:
    cohort = analysis.cohort(target).get()
    traits = [condition.text(cohort.variables) for condition in analysis.study.population.filters]
    for name, variable in cohort.variables.items():
        if variable.concept == "age" and name in cohort.X and not variable.levels:
            youngest, oldest = map(number, rounded_outwards(cohort.X[name].min(), cohort.X[name].max()))
            traits.insert(0, f"aged {youngest} to {oldest}")
    return f"Patients like those of “{analysis.name}”" + (f" ({listing(traits)})" if traits else "")
