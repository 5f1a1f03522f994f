"""A saved model held against another centre's outcomes, and shifted to that centre's event rate."""

from dataclasses import dataclass, replace

import numpy as np

from diabcore.clinic.batch import Batch
from diabcore.clinic.model_file import ModelFile, Origin, TargetModel
from diabcore.clinic.scoring import scores
from diabcore.data.cohort.cohort import FEWEST_EVENTS, cohort_with, view_at
from diabcore.data.cohort.patients import select_patients
from diabcore.data.cohort.settings import Population
from diabcore.data.meaning.variable import Variable
from diabcore.errors import InputError
from diabcore.estimate import Z95
from diabcore.evaluation.result import Validation

_RISK = "\0risk"  # no file's column has this name


@dataclass(frozen=True)
class External:
    validation: Validation
    centre: Origin

    @property
    def expected(self) -> float:
        """The event rate that the model expects."""
        return float(np.average(self.validation.risk, weights=self.validation.weights))


def validate_externally(file: ModelFile, model: TargetModel, batch: Batch) -> External | None:
    """On the rows that could be scored. None if the file lacks the columns that define the outcome."""
    frame = batch.described.frame
    if model.whole.outcome is None or not set(model.whole.outcome.columns) <= set(frame):
        return None
    risk = scores(file, model, batch)["risk"]
    # The predictors go in as the model knows them, for the model of censoring.
    covariates = {f"\0{name}": name for name in batch.X if batch.X[name].notna().any()}
    variables = {
        **batch.described.variables,
        **{alias: file.variables[name].replace(name=alias) for alias, name in covariates.items()},
        _RISK: Variable(name=_RISK, label="Risk", kind="number"),
    }
    frame = frame.assign(**{alias: batch.X[name] for alias, name in covariates.items()}, **{_RISK: risk})
    described = replace(batch.described, frame=frame, variables=variables)
    patients = select_patients(described, _population(file.population, set(frame)), [model.whole.outcome])
    horizon = model.target.horizon
    followed_beyond = horizon if getattr(model.whole.outcome, "exclude_short_follow_up", False) else None
    observed = view_at(
        cohort_with(patients, model.whole.outcome, list(covariates), followed_beyond=followed_beyond), horizon
    )
    scored = observed.frame[_RISK].notna().to_numpy()
    y, weight = observed.y[scored], None if observed.weight is None else observed.weight[scored]
    events = int(y.sum())
    if min(events, observed.known[scored].sum() - events) < FEWEST_EVENTS:
        raise InputError(
            f"The file has outcomes, but too few to check the model on: it needs {FEWEST_EVENTS} patients "
            "with the event and as many without."
        )
    validation = Validation.of(y, observed.frame[_RISK][scored], weight)
    return External(validation, Origin(patients=len(y), events=events, rate=validation.event_rate))


def shifted(file: ModelFile, model: TargetModel, external: External) -> ModelFile:
    """The intercept moves until the mean risk is the centre's event rate, and carries that move's uncertainty."""
    shift = external.validation.calibration_intercept
    equation = model.equation.shifted(shift.value, ((shift.high - shift.low) / (2 * Z95)) ** 2)
    horizons = [each.replace(shifted_to=external.centre) if each == model.at else each for each in model.whole.horizons]
    moved = model.whole.replace(equation=equation, horizons=horizons)
    return file.replace(models=[moved if each == model.whole else each for each in file.models])


def _population(original: Population, columns: set[str]) -> Population:
    """As much of the model's own choice of patients as this file's columns allow."""
    return Population(
        filters=tuple(condition for condition in original.filters if condition.column in columns),
        patient=original.patient if original.patient in columns else None,
        visit_order=original.visit_order if original.visit_order in columns else None,
        rows_are_patients=original.rows_are_patients,
    )
