"""The models of one target: the logistic model for the clinic, and every model validated beside it."""

from dataclasses import dataclass, field, replace
from typing import Any

from diabcore.data.cohort.cohort import Cohort
from diabcore.data.cohort.settings import Target
from diabcore.data.missing.imputation import ImputationSettings, imputer
from diabcore.errors import InputError
from diabcore.evaluation.result import Validation
from diabcore.evaluation.settings import MODEL_LABELS, ModelName, Resampling
from diabcore.evaluation.validation import held_out_rows, validate
from diabcore.executor import run_task, steps
from diabcore.models import svm
from diabcore.models.inputs import refuse_above
from diabcore.models.kinds import learner
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.models.stepwise.settings import LogisticSettings
from diabcore.stage import Stage, key_of
from diabcore.study.analysis import Analysis
from diabcore.study.fuzzy import fcp_estimator
from diabcore.study.trees import tree_estimator

PAPERS_CHOICE = LogisticSettings(select=True, balance=True)
PAPERS_HORIZON = 3
_AS_RECORDED = ("tree", "fcp")  # these have their own ways with blanks, and no balanced form


@dataclass(frozen=True)
class Entry:
    name: ModelName
    balance: bool = False

    def __str__(self) -> str:
        return MODEL_LABELS[self.name] + (", balanced" if self.balance else "")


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
        """A model that is refused or that fails is skipped."""
        found = Comparison()
        for entry in steps(self.stages):
            try:
                found.results[entry] = self.stages[entry].get()
            except InputError as refusal:
                found.skipped[entry] = str(refusal)
            except Exception as error:  # its message might quote a patient's values
                found.skipped[entry] = f"It could not be fitted ({type(error).__name__})."
        return found

    def finished(self) -> "Plan":
        return Plan({entry: stage for entry, stage in self.stages.items() if stage.ready})


def clinic_entry(analysis: Analysis) -> Entry:
    return Entry("logistic", analysis.study.logistic.balance)


def entries(analysis: Analysis) -> list[Entry]:
    """The models compared, the quickest first."""
    settings = analysis.study.comparison
    every = [Entry(name, balance) for name in MODEL_LABELS for balance in (False, True)]
    return [
        entry
        for entry in every
        if entry.name in settings.models
        and (
            not entry.balance
            or entry == clinic_entry(analysis)
            or (settings.with_balanced and entry.name not in _AS_RECORDED)
        )
    ]


def balanced_as(focus: Entry, results: dict[Entry, Validation]) -> dict[Entry, Validation]:
    """The curves to draw beside one model's. A model's two forms lie almost on top of each other."""
    return {
        entry: result
        for entry, result in results.items()
        if entry.balance == focus.balance or entry.name in _AS_RECORDED
    }


def plan(analysis: Analysis, target: Target) -> Plan:
    return Plan({each: validation(analysis, target, each.name, each.balance) for each in entries(analysis)})


def comparison(analysis: Analysis, target: Target) -> Stage[Comparison]:
    return analysis.stage(Plan.run, plan(analysis, target))


def fitted_logistic(analysis: Analysis, target: Target) -> Stage[StepwiseLogistic]:
    """The model that goes to the clinic, fitted on the whole cohort."""
    return analysis.stage(_fit, _logistic(analysis, analysis.study.logistic.balance), analysis.imputed(target))


def validation(analysis: Analysis, target: Target, name: ModelName, balance: bool = False) -> Stage[Validation]:
    study, resampling = analysis.study, analysis.study.comparison.resampling
    if (resampling.scheme, name) == ("loo", "tree") or (resampling.scheme == "bootstrap" and name != "logistic"):
        resampling = Resampling()
    if name in _AS_RECORDED:
        cohort = analysis.cohort(target)
    elif resampling.scheme == "holdout":
        settings = (study.imputation, resampling.holdout_share, study.seed)
        cohort = analysis.stage(_imputed_from_training, analysis.cohort(target), *settings)
    else:
        cohort = analysis.imputed(target)
    return analysis.stage(_validate, _estimator(analysis, target, name, balance), cohort, resampling, study.seed)


def papers_target(analysis: Analysis, target: Target) -> Target:
    """The same outcome at the pipeline paper's horizon, if the study has it."""
    wanted = target.replace(horizon=PAPERS_HORIZON)
    return wanted if wanted in analysis.targets and analysis.refusal(wanted) is None else target


def _estimator(analysis: Analysis, target: Target, name: ModelName, balance: bool) -> Any:
    if name in _AS_RECORDED:
        return (tree_estimator if name == "tree" else fcp_estimator)(analysis, target)
    if name == "logistic":
        return _logistic(analysis, balance)
    model = learner(name, balance)
    return model if name == "bayes" else model.set_params(random_state=analysis.study.seed)


def _logistic(analysis: Analysis, balance: bool) -> StepwiseLogistic:
    return StepwiseLogistic(balance, analysis.study.logistic.select, analysis.study.logistic.forced)


def _for_cohort(model: Any, cohort: Cohort) -> Any:
    """One study serves several outcomes, and a predictor forced into one may be no predictor of another."""
    if isinstance(model, StepwiseLogistic):
        forced = tuple(name for name in model.forced if name in cohort.X)
        return StepwiseLogistic(model.balance, model.select, forced)
    return model


def _fit(model: StepwiseLogistic, cohort: Cohort) -> StepwiseLogistic:
    return run_task(_for_cohort(model, cohort).fit, cohort.X, cohort.y, cohort.weight)


def _validate(model: Any, cohort: Cohort, resampling: Resampling, seed: int) -> Validation:
    if isinstance(model, svm.CalibratedSvm):
        refuse_above(svm.MAX_PATIENTS, int(cohort.known.sum()), "A kernel SVM")
    return validate(
        _for_cohort(model, cohort),
        cohort.X,
        cohort.y,
        sample_weight=cohort.weight,
        follow_up=cohort.follow_up,
        seed=seed,
        **dict(resampling),
    )


def _imputed_from_training(cohort: Cohort, settings: ImputationSettings, share: float, seed: int) -> Cohort:
    if not cohort.X.isna().any(axis=None):
        return cohort
    training = cohort.X[~held_out_rows(cohort.y, cohort.weight, share, seed)]
    return replace(cohort, X=imputer(settings, seed).fit(training).transform(cohort.X))
