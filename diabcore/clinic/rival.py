"""A published or saved model beside a study's own, on the same patients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from diabcore.clinic.batch import Batch
from diabcore.clinic.external import is_own_cohort, models_at, require_enough
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.clinic.scoring import checked
from diabcore.data.cohort.cohort import CohortAt
from diabcore.evaluation.result import Round, Validation


@dataclass(frozen=True, eq=False)
class Rival:
    risk: np.ndarray  # for each of the cohort's patients; NaN where it gives none
    notes: tuple[str, ...]
    is_flattered: bool  # it seems to have been fitted on them


def rival_model(file: ModelFile, name: str, cohort: CohortAt) -> tuple[TargetModel, list[str]]:
    """The model of the outcome `name` at the cohort's horizon, and notes on it. Refused if it has none."""
    horizon = cohort.target.horizon
    outcome = cohort.outcome.replace(horizons=[horizon]) if horizon else cohort.outcome
    (model,), notes = models_at(file.models_of(name), outcome)
    return model, notes


def rival_risks(file: ModelFile, name: str, batch: Batch, cohort: CohortAt) -> Rival:
    """`batch` is the cohort's own file."""
    model, notes = rival_model(file, name, cohort)
    rows = checked(model, batch).among(cohort.rows)
    risk = np.where(rows.refused, np.nan, model.equation.risk(rows.X, model.at.horizon))
    scored = cohort.y[cohort.known & ~rows.refused]
    require_enough(int(scored.sum()), int((scored == 0).sum()), f" {rows.causes}".rstrip())
    return Rival(risk, tuple(filter(None, [*notes, rows.causes])), is_own_cohort(model, cohort))


def side_by_side(label: str, rival: Rival, local: Mapping[Any, Validation]) -> dict[Any, Validation]:
    """All judged on the patients whom the rival can score. It takes their folds too, so that AUCs are paired."""
    first = next(iter(local.values()))
    rounds = tuple(Round(np.where(np.isnan(each.risk), np.nan, rival.risk), each.fold) for each in first.rounds)
    outside = Validation(first.truth, first.weights, rival.risk, rounds, "External validation", first.event_rate)
    scored = ~np.isnan(rival.risk)
    return {key: each if scored.all() else each.among(scored) for key, each in {**local, label: outside}.items()}
