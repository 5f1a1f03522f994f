"""The models of one target: the one for the clinic, and every model validated beside it."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.data.missing.imputation import ImputationSettings, imputer
from diabcore.errors import InputError
from diabcore.evaluation.result import Validation
from diabcore.evaluation.settings import Resampling
from diabcore.evaluation.validation import held_out_rows, validate
from diabcore.executor import run_task, steps
from diabcore.models.kinds import KINDS, ModelKind
from diabcore.stage import Stage, key_of
from diabcore.study.analysis import Analysis
from diabcore.study.levels import named_fcp

PAPERS_CHOICE = {"kind": "logistic", "select": True, "balance": True}
PAPERS_HORIZON = 3


@dataclass(frozen=True)
class Entry:
    """A model in the comparison."""

    name: str
    balance: bool = False

    @property
    def kind(self) -> ModelKind:
        return KINDS[self.name]

    def __str__(self) -> str:
        return f"{self.kind.label}, balanced" if self.balance else self.kind.label


@dataclass(frozen=True)
class Comparison:
    results: dict[Entry, Validation] = field(default_factory=dict)
    skipped: dict[Entry, str] = field(default_factory=dict)  # and why


@dataclass(frozen=True)
class Plan:
    """Validations to be run in turn. It is a stage's argument, but its own stages are not resolved first."""

    stages: dict[Entry, Stage[Validation]]

    @property
    def key(self) -> str:
        return key_of([(str(entry), stage) for entry, stage in self.stages.items()])

    def run(self) -> Comparison:
        """A model that is refused, or cannot be fitted, is skipped. A bug stops everything."""
        found = Comparison()
        for entry in steps(self.stages):
            try:
                found.results[entry] = self.stages[entry].get()
            except InputError as refusal:
                found.skipped[entry] = str(refusal)
        return found

    def finished(self) -> "Plan":
        return Plan({entry: stage for entry, stage in self.stages.items() if stage.ready})


def clinic_entry(analysis: Analysis) -> Entry:
    settings = analysis.study.clinic
    return Entry(settings.kind, settings.balance and KINDS[settings.kind].can_balance)


def entries(analysis: Analysis) -> list[Entry]:
    """The models compared, the quickest first."""
    settings, clinic = analysis.study.comparison, clinic_entry(analysis)
    every = [Entry(name, balance) for name in KINDS if name in settings.models for balance in (False, True)]
    return [
        entry
        for entry in every
        if not entry.balance or entry == clinic or (settings.with_balanced and entry.kind.can_balance)
    ]


def balanced_as(focus: Entry, results: dict[Entry, Validation]) -> dict[Entry, Validation]:
    """The curves to draw beside one model's. A model's two forms lie almost on top of each other."""
    return {
        entry: result
        for entry, result in results.items()
        if entry.balance == focus.balance or not entry.kind.can_balance
    }


def plan(analysis: Analysis, target: Target) -> Plan:
    return Plan({entry: validation(analysis, target, entry) for entry in entries(analysis)})


def comparison(analysis: Analysis, target: Target) -> Stage[Comparison]:
    return analysis.stage(Plan.run, plan(analysis, target))


def fitted_for_clinic(analysis: Analysis, target: Target) -> Stage[Any]:
    """The model that goes to the clinic, fitted on the whole cohort."""
    entry = clinic_entry(analysis)
    return analysis.stage(_fit, estimator(analysis, entry), analysis.cohort(target), analysis.imputed(target))


def validation(analysis: Analysis, target: Target, entry: Entry) -> Stage[Validation]:
    study, kind, cohort = analysis.study, entry.kind, analysis.cohort(target)
    resampling = study.comparison.resampling
    if (resampling.scheme == "loo" and kind.is_coarse) or (resampling.scheme == "bootstrap" and not kind.is_equation):
        resampling = Resampling()
    if kind.takes_blanks:
        filled = None
    elif resampling.scheme == "holdout":
        filled = analysis.stage(_imputed_from_training, cohort, study.imputation, resampling.holdout_share, study.seed)
    else:
        filled = analysis.imputed(target)
    return analysis.stage(_validate, entry.name, estimator(analysis, entry), cohort, filled, resampling, study.seed)


def papers_target(analysis: Analysis, target: Target) -> Target:
    """The same outcome at the pipeline paper's horizon, if the study has it."""
    wanted = target.replace(horizon=PAPERS_HORIZON)
    return wanted if wanted in analysis.targets and analysis.refusal(wanted) is None else target


def estimator(analysis: Analysis, entry: Entry) -> Any:
    """Unfitted. Each kind takes the study's settings that its constructor names."""
    study = analysis.study
    own = {"balance": entry.balance, "spec": named_fcp(analysis), "random_state": study.seed}
    return entry.kind.make(dict(study.tree) | dict(study.clinic) | own)


def _for_cohort(model: Any, X: pd.DataFrame) -> Any:
    """One study serves several outcomes, and a predictor forced into one may be no predictor of another."""
    settings = model.get_params()
    if "forced" in settings:
        settings["forced"] = tuple(name for name in model.forced if name in X)
    return type(model)(**settings)


def _fit(model: Any, cohort: CohortAt, X: pd.DataFrame) -> Any:
    return run_task(_for_cohort(model, X).fit, X, cohort.y, cohort.weight)


def _validate(
    name: str, model: Any, cohort: CohortAt, filled: pd.DataFrame | None, resampling: Resampling, seed: int
) -> Validation:
    KINDS[name].check_size(int(cohort.known.sum()))
    X = cohort.X if filled is None else filled
    return validate(
        _for_cohort(model, X),
        X,
        cohort.y,
        sample_weight=cohort.weight,
        follow_up=cohort.follow_up,
        groups=cohort.groups,
        seed=seed,
        **dict(resampling),
    )


def _imputed_from_training(cohort: CohortAt, settings: ImputationSettings, share: float, seed: int) -> pd.DataFrame:
    if not cohort.X.isna().any(axis=None):
        return cohort.X
    training = cohort.X[~held_out_rows(cohort.y, cohort.weight, share, seed, cohort.groups)]
    return imputer(settings, seed).fit(training).transform(cohort.X)
