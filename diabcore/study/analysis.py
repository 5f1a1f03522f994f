"""A file and a study, and the stages from the file to each target's cohort."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, TypeVar

import pandas as pd

from diabcore.data.cohort.cohort import Cohort, CohortAt, build_cohort, learnable_at
from diabcore.data.cohort.patients import Patients, select_patients
from diabcore.data.cohort.settings import DatesOutcome, Target, outcome_of
from diabcore.data.meaning.described import Described, apply_meaning
from diabcore.data.missing.imputation import impute
from diabcore.data.reading.findings import Question
from diabcore.data.reading.source import Source
from diabcore.data.reading.table import Table, read_table
from diabcore.errors import InputError
from diabcore.stage import Stage, Store, key_of
from diabcore.study.samples import Sample, samples
from diabcore.study.study import Study

T = TypeVar("T")

_SAMPLE_RESULTS = Store(300_000_000)  # the samples are public, so every tab may share their results


@dataclass(frozen=True)
class Analysis:
    source: Source
    study: Study
    store: Store = field(default_factory=Store)
    sample: Sample | None = None
    changes: tuple[str, ...] = ()  # how the file differs from the one on which a reopened study was made
    used_before: tuple[str, ...] = ()  # the columns that it used then

    @property
    def name(self) -> str:
        return self.study.name or PurePath(self.source.name).stem

    @property
    def key(self) -> str:
        return key_of(self.source, self.study, self.changes)

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.study.targets

    @property
    def questions(self) -> tuple[Question, ...]:
        """Those open on columns that a reopened study used, and that it would now go on without."""
        used = set(self.used_before) - set(self.study.predictors.exclude)
        return tuple(question for question in self.described.get().questions if question.column in used)

    def changed(self, **settings: Any) -> "Analysis":
        return replace(self, study=self.study.replace(**settings))

    def stage(self, function: Callable[..., T], *arguments: Any) -> Stage[T]:
        return Stage(self.store, function, *arguments)

    @cached_property
    def table(self) -> Stage[Table]:
        return self.stage(read_table, self.source, self.study.reading)

    @cached_property
    def described(self) -> Stage[Described]:
        return self.stage(apply_meaning, self.table, self.study.variables)

    @cached_property
    def patients(self) -> Stage[Patients]:
        return self.stage(select_patients, self.described, self.study.population, self.study.outcomes)

    def whole_cohort(self, target: Target, with_blanks: bool = False) -> Stage[Cohort]:
        """The same for all of an outcome's horizons, except under the pipeline paper's rule for short follow-up."""
        study = self.study
        outcome = outcome_of(study.outcomes, target)
        complete_only = study.imputation.method == "complete" and not with_blanks
        by_papers_rule = isinstance(outcome, DatesOutcome) and outcome.exclude_short_follow_up
        followed_beyond = target.horizon if by_papers_rule else None
        choices = (study.outcomes, outcome, study.predictors, complete_only, followed_beyond)
        cohort = self.stage(build_cohort, self.patients, *choices)
        return cohort.known_downstream_as(self._numbers_key, outcome.id, complete_only, followed_beyond)

    def cohort(self, target: Target, with_blanks: bool = False) -> Stage[CohortAt]:
        """`with_blanks` keeps incomplete rows even if the study leaves them out."""
        whole = self.whole_cohort(target, with_blanks)
        view = self.stage(learnable_at, whole.with_labels(), target.horizon)
        return view.known_downstream_as(whole, target.horizon)

    @cached_property
    def _numbers_key(self) -> str:
        """All that decides a cohort's numbers, and none of its names and labels."""
        study = self.study
        choices = {
            name: each.model_dump(exclude={"label"}, exclude_none=True) for name, each in study.variables.items()
        }
        meanings = sorted((name, choice) for name, choice in choices.items() if choice)
        outcomes = [outcome.model_dump(exclude={"name"}) for outcome in study.outcomes]
        return key_of(self.table, meanings, study.population, outcomes, study.predictors)

    def imputed(self, target: Target) -> Stage[pd.DataFrame]:
        """The predictors with their blanks filled, once for all horizons."""
        return self.stage(impute, self.whole_cohort(target), self.study.imputation, self.study.seed)

    def refusal(self, target: Target, discreet: bool = False) -> str | None:
        """Why this target cannot be analysed, if it cannot. `discreet` is for what is sent on."""
        try:
            self.cohort(target).get()
        except InputError as error:
            return error.cause if discreet else str(error)
        return None

    def usable_targets(self) -> list[Target]:
        self.first_usable()
        return [target for target in self.targets if self.refusal(target) is None]

    def predictors(self) -> set[str]:
        """Of any target that has a cohort."""
        cohorts = (self.cohort(target).get() for target in self.targets if self.refusal(target) is None)
        return {column for cohort in cohorts for column in cohort.X}

    def columns_in_use(self) -> set[str]:
        return self.predictors() | {column for outcome in self.study.outcomes for column in outcome.columns}

    def first_usable(self, preferred: Target | None = None) -> Target:
        """`preferred` or else the first target that has a cohort. With none, the first one's refusal."""
        if not self.targets:
            raise InputError("Choose an outcome.")
        ranked = sorted(self.targets, key=lambda target: preferred is None or target.key != preferred.key)
        usable = next((target for target in ranked if self.refusal(target) is None), None)
        return usable or self.cohort(ranked[0]).get().target


def open_sample(key: str | None = None) -> Analysis:
    """A shipped sample with its ready study; the default one if none is named."""
    sample = samples()[key or next(iter(samples()))]
    return Analysis(sample.source(), Study.parse({"name": sample.title, **sample.study}), _SAMPLE_RESULTS, sample)
