"""From the study's settings to an unfitted model of any kind, and the data that it is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from diabcore.data.cohort.cohort import Cohort
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.related import redundant_columns
from diabcore.data.meaning.variable import Variables
from diabcore.data.meaning.vocabulary import concepts
from diabcore.models.kinds import KINDS, ModelKind
from diabcore.stage import Stage, View
from diabcore.study.analysis import Analysis
from diabcore.study.levels import named_fcp

_BY_COLUMN = ("forced", "straight", "directions")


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


def clinic_entry(analysis: Analysis) -> Entry:
    settings = analysis.study.clinic
    return Entry(settings.kind, settings.balance and KINDS[settings.kind].can_balance)


def estimator(analysis: Analysis, entry: Entry) -> Any:
    """Each kind takes those of the study's settings that its constructor names."""
    study, variables = analysis.study, analysis.described.get().variables
    settings = dict(study.tree) | dict(study.clinic)
    settings |= {"balance": entry.balance, "spec": named_fcp(analysis), "random_state": study.seed}
    if entry.kind.is_equation or study.fcp_starts_clinically:
        settings |= {"directions": known_directions(variables), "groups": _clinical_groups(variables)}
    return entry.kind.make(settings)


def known_directions(variables: Variables) -> dict[str, int | tuple[str, str]]:
    """+1 where a higher number is worse, −1 where a lower one is, and a category's best and worst levels."""
    directions: dict[str, int | tuple[str, str]] = {}
    for name, variable in variables.items():
        concept = concepts().get(variable.concept or "")
        if concept is None or concept.healthy is None:
            continue
        if variable.kind == "number":
            directions[name] = 1 if concept.healthy == "lower" else -1
        elif ends := concept.ends_of(tuple(map(variable.code_of, variable.levels))):  # so that no name changes a model
            directions[name] = variable.name_of(ends[0]), variable.name_of(ends[1])
    return directions


def _clinical_groups(variables: Variables) -> dict[str, str]:
    known = {name: concepts().get(variable.concept or "") for name, variable in variables.items()}
    return {name: concept.group.capitalize() for name, concept in known.items() if concept and concept.group}


def for_columns(model: Any, X: pd.DataFrame) -> Any:
    """A copy whose settings name only these columns: a predictor of one outcome may be none of another's."""
    settings = model.get_params()
    for name in _BY_COLUMN:
        if isinstance(named := settings.get(name), Mapping):
            settings[name] = {column: value for column, value in named.items() if column in X}
        elif named:
            settings[name] = tuple(column for column in named if column in X)
    return type(model)(**settings)


def predictors_for(
    analysis: Analysis, target: Target, entry: Entry, filled: Stage[pd.DataFrame] | None = None
) -> Stage[pd.DataFrame]:
    """With blanks filled, by default from the whole cohort, unless the kind has its own way with them."""
    settings, cohort = analysis.study.clinic, analysis.whole_cohort(target)
    filled = None if entry.kind.takes_blanks else filled or analysis.imputed(target)
    choices = (settings.dropped, settings.forced) if entry.kind.is_equation else None
    return View(analysis.store, _predictors, cohort, filled, choices)


def fitted_together(analysis: Analysis, target: Target, entry: Entry) -> list[Target]:
    """The targets that one fit serves: all of an outcome's horizons, for a model that takes follow-up."""
    if not entry.kind.takes_follow_up:
        return [target]
    cohort = analysis.whole_cohort(target).key
    own = [each for each in analysis.targets if each.id == target.id and analysis.whole_cohort(each).key == cohort]
    return [each for each in own if each.key == target.key or analysis.refusal(each) is None]


def _predictors(
    cohort: Cohort, filled: pd.DataFrame | None, choices: tuple[tuple[str, ...], tuple[str, ...]] | None
) -> pd.DataFrame:
    X = cohort.X if filled is None else filled
    if choices is None:
        return X
    dropped, forced = choices
    X = X.drop(columns=list(dropped), errors="ignore")
    return X.drop(columns=redundant_columns(X.columns, cohort.variables, keep=forced))
