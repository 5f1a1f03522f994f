"""The FCP model of one target: fitted to the data, or as the study sets it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.variable import OTHER, Variables
from diabcore.data.meaning.vocabulary import concepts
from diabcore.errors import InputError
from diabcore.executor import run_task
from diabcore.formatting import listing
from diabcore.models.fcp.classifier import FcpClassifier, suggested_indicator
from diabcore.models.fcp.model import rank_index
from diabcore.models.fcp.spec import PAPER_TABLE, Group, Indicator
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.models import Entry, estimator, known_directions


@dataclass(frozen=True)
class Ranked:
    """Some patients, the highest index first. Ranks, and rows of the file, count from 1."""

    rank: np.ndarray
    row: np.ndarray
    index: np.ndarray
    trapezoids: np.ndarray
    outcome: np.ndarray  # "Event", "No event" or "Not known"


@dataclass(frozen=True)
class Ranking:
    highest: Ranked
    spread: Ranked  # evenly, from the first rank to the last


def fitted_fcp(analysis: Analysis, target: Target) -> Stage[FcpClassifier]:
    return analysis.stage(_fit, analysis.cohort(target), estimator(analysis, Entry("fcp")))


def ranking(analysis: Analysis, target: Target) -> Stage[Ranking]:
    return analysis.stage(_rank, fitted_fcp(analysis, target), analysis.cohort(target))


def misfits(spec: Group, cohort: CohortAt) -> list[tuple[Indicator, str]]:
    """The indicators with any weight that this cohort cannot supply, each with the reason."""
    return [(each, reason) for each in spec.weighted() if (reason := _misfit(each, cohort))]


def levels_in(cohort: CohortAt, column: str) -> list[str]:
    """Empty, unless the column is a categorical predictor."""
    is_category = column in cohort.X and cohort.X[column].dtype == "category"
    return cohort.X[column].cat.categories.tolist() if is_category else []


def new_indicator(cohort: CohortAt, column: str, group: Group) -> Indicator:
    """With its ends from the data, and the average weight of the group that it will join."""
    known = known_directions(cohort.variables).get(column)
    indicator = suggested_indicator(cohort.X[column], cohort.y, cohort.weight, known)
    if indicator is None:
        raise InputError(f"“{column}” is the same for every patient.")
    return indicator.replace(weight=float(np.mean([child.weight for child in group.children])))


def paper_matches(cohort: CohortAt) -> dict[str, str | None]:
    """For each of the paper's indicators, the numeric predictor that the vocabulary matches to it."""
    matched = {cohort.variables[column].concept: column for column in cohort.X.select_dtypes("number")}
    return {key: matched.get(key) for key in PAPER_TABLE}


def from_paper(columns: Mapping[str, str | None], variables: Variables) -> Group:
    """The paper's table on the user's columns, in their units. Indicators with no column are left out."""
    children = []
    for key, (weight, best, worst, unit) in PAPER_TABLE.items():
        if (column := columns.get(key)) is None:
            continue
        concept, given = concepts()[key], variables[column].unit
        wanted = concept.unit_named(given) if given and unit else unit if len(concept.units) == 1 else None
        if wanted is None:
            raise InputError(
                f"To stand for {concept.label}, “{column}” must be in {listing(concept.units, 'or')}.",
                "Set its unit on the Data page.",
            )
        best, worst = (concept.convert(end, unit, wanted) for end in (best, worst))
        children.append(Indicator(column=column, weight=weight, best=best, worst=worst))
    if not children:
        raise InputError("Choose a column for at least one of the paper's indicators.")
    return Group.parse({"children": children})


@contextmanager
def in_labels(variables: Variables) -> Iterator[None]:
    """A model's messages quote column names; users know the labels."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for column, variable in variables.items():
            message = message.replace(f"“{column}”", f"“{variable.label}”")
        raise InputError(message) from None


def _misfit(indicator: Indicator, cohort: CohortAt) -> str | None:
    column = indicator.column
    if column not in cohort.variables:
        return f"The FCP model uses “{column}”, which this file does not have."
    name, levels = f"“{cohort.variables[column].label}”", levels_in(cohort, column)
    if column not in cohort.X:
        return f"The FCP model uses {name}, which is not a predictor here ({cohort.left_out[column]})."
    if bool(levels) != bool(indicator.levels):
        kinds = ("a number", "a category") if levels else ("a category", "a number")
        return f"The FCP model takes {name} for {kinds[0]}, but here it is {kinds[1]}."
    valued = (*indicator.levels, OTHER)  # Other counts as blank
    if strangers := [f"“{level}”" for level in levels if level not in valued]:
        return f"The FCP model gives no value to {listing(strangers[:5])} in {name}."
    return None


def _fit(cohort: CohortAt, model: FcpClassifier) -> FcpClassifier:
    if isinstance(model.spec, Group) and (faults := misfits(model.spec, cohort)):
        raise InputError(" ".join([*(reason for _, reason in faults[:3]), "Mend it on the Fuzzy page."]))
    return run_task(clone(model).fit, cohort.X, cohort.y, cohort.weight)


def _rank(fitted: FcpClassifier, cohort: CohortAt) -> Ranking:
    trapezoids = fitted.model_.trapezoids(cohort.X)
    index = rank_index(trapezoids)
    order, known = np.argsort(-index, kind="stable"), cohort.known

    def at(places: np.ndarray) -> Ranked:
        rows = order[places]
        outcome = np.where(known[rows], np.where(cohort.y[rows], "Event", "No event"), "Not known")
        return Ranked(places + 1, cohort.rows[rows] + 1, index[rows], trapezoids[:, rows], outcome)

    evenly = np.unique(np.linspace(0, len(order) - 1, 120).round().astype(int))
    return Ranking(at(np.arange(min(len(order), 100))), at(evenly))
