"""From an analysis to its model file."""

from contextlib import suppress

import numpy as np
import pandas as pd

from diabcore.clinic.consultation import serves_priorities
from diabcore.clinic.model_file import HorizonResults, ModelFile, Origin, OutcomeModel, Performance, Spread, TargetModel
from diabcore.data.cohort.settings import Target
from diabcore.data.reading.options import ColumnOptions
from diabcore.errors import InputError
from diabcore.executor import steps
from diabcore.formatting import listing, number
from diabcore.models.terms import Term
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.comparison import clinic_entry, fitted_for_clinic, validation
from diabcore.study.fuzzy import fitted_fcp
from diabcore.study.trees import fitted_tree

_BINS = 24
# What a column's values mean. Date orders and decimal marks belong to one file, and are not carried over.
_CODING = {"names", "missing", "detection_limits", "keep_missing_codes", "keep_codes"}


def model_file(analysis: Analysis) -> Stage[ModelFile]:
    return analysis.stage(_assemble, analysis)


def target_model(analysis: Analysis, target: Target) -> Stage[TargetModel]:
    return analysis.stage(_target_model, analysis, target)


def _assemble(analysis: Analysis) -> ModelFile:
    targets = analysis.usable_targets()
    models = tuple(target_model(analysis, target).get() for target in steps(targets))
    patients = analysis.patients.get()
    used = {column for model in models for column in model.columns_with_surrogates}
    variables = {
        name: variable
        for name, variable in patients.variables.items()
        if name in used or (serves_priorities(variable) and name not in patients.questions)
    }
    example = analysis.sample.example if analysis.sample else {}
    return ModelFile(
        name=analysis.name,
        audience=_audience(analysis, targets[0]),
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
        models=tuple(model.whole for model in models),
        example={column: value for column, value in example.items() if column in variables},
    )


def _target_model(analysis: Analysis, target: Target) -> TargetModel:
    cohort = analysis.cohort(target).get()
    equation = fitted_for_clinic(analysis, target).get().equation_
    fcp = performance = None
    with suppress(InputError):  # its own page names the fault; the risk does not depend on it
        fcp = fitted_fcp(analysis, target).get().model_
    with suppress(InputError):
        performance = Performance.of(validation(analysis, target, clinic_entry(analysis)).get())
    terms = {term.column: term for term in equation.terms}
    results = HorizonResults(
        horizon=target.horizon,
        tree=fitted_tree(analysis, target).get().tree_,
        fcp=fcp,
        origin=Origin(patients=len(cohort.y), events=cohort.events, rate=cohort.rate.value),
        performance=performance,
        awaits_validation=performance is None,
    )
    spreads = {
        str(name): _spread(column, terms.get(str(name)))
        for name, column in cohort.X.items()
        if name in terms or column.dtype.kind == "f"
    }
    whole = OutcomeModel(
        name=target.outcome,
        design=cohort.design,
        equation=equation,
        horizons=(results,),
        spreads=spreads,
        outcome=cohort.outcome,
    )
    return TargetModel(whole, results)


def _spread(column: pd.Series, term: Term | None) -> Spread:
    if term and term.levels:
        return Spread(shares=tuple(column.value_counts(normalize=True).reindex(term.levels, fill_value=0).round(3)))
    values = column.dropna().to_numpy()
    counts = np.histogram(values, _BINS, term.span)[0] if term else np.array([])
    return Spread(
        shares=tuple((counts / len(values)).round(3)), quantiles=tuple(np.quantile(values, [0, 0.05, 0.95, 1]))
    )


def _audience(analysis: Analysis, target: Target) -> str:
    cohort = analysis.cohort(target).get()
    traits = [condition.text(cohort.variables) for condition in analysis.study.population.filters]
    for name, variable in cohort.variables.items():
        if variable.concept == "age" and name in cohort.X and not variable.levels:
            youngest, oldest = (number(age, 2) for age in cohort.X[name].agg(["min", "max"]))
            traits.insert(0, f"aged {youngest} to {oldest}")
    return f"Patients like those of “{analysis.name}”" + (f" ({listing(traits)})" if traits else "")
