"""A published or saved model beside a study's own, on the same patients."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from diabcore.clinic.batch import Batch, read_batch
from diabcore.clinic.external import is_own_cohort, models_at, require_enough
from diabcore.clinic.matching import Matching
from diabcore.clinic.model_file import ModelFile, TargetModel, open_model
from diabcore.clinic.scoring import checked
from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.evaluation.result import Round, Validation
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.comparison import validation
from diabcore.study.models import clinic_entry
from diabcore.study.study import Study


@dataclass(frozen=True, eq=False)
class Rival:
    name: str
    risk: np.ndarray  # for each of the cohort's patients; NaN where it gives none
    notes: tuple[str, ...]
    is_flattered: bool  # it seems to have been fitted on them


def rival_file(analysis: Analysis) -> ModelFile | None:
    return analysis.stage(_opened, analysis.study.rival.model).get() if analysis.study.rival else None


def _opened(text: str) -> ModelFile:
    return open_model(text.encode())


def rival_outcome(analysis: Analysis, target: Target) -> str | None:
    """Which of the rival's outcomes is the target's, once that is known."""
    settings, file = analysis.study.rival, rival_file(analysis)
    if settings is None or file is None:
        return None
    name = settings.outcomes.get(target.id)
    return name if name in file.outcome_names else None


def rival_matching(study: Study) -> Matching:
    """The file is read as the study reads it."""
    matches = dict(study.rival.matches) if study.rival else {}
    return Matching(**matches, reading=study.reading, meanings=study.variables)


def rival_batch(analysis: Analysis, file: ModelFile, name: str) -> Stage[Batch]:
    return analysis.stage(read_batch, file, analysis.source, rival_matching(analysis.study), name)


def rival_at(analysis: Analysis, target: Target) -> Rival | None:
    file, name = rival_file(analysis), rival_outcome(analysis, target)
    if file is None or name is None:
        return None
    return analysis.stage(_risks, file, name, rival_batch(analysis, file, name), analysis.cohort(target)).get()


def rival_model(file: ModelFile, name: str, cohort: CohortAt) -> tuple[TargetModel, list[str]]:
    """The model of the outcome `name` at the cohort's horizon, and notes on it. Refused if it has none."""
    horizon = cohort.target.horizon
    outcome = cohort.outcome.replace(horizons=[horizon]) if horizon else cohort.outcome
    (model,), notes = models_at(file.models_of(name), outcome)
    return model, notes


def _risks(file: ModelFile, name: str, batch: Batch, cohort: CohortAt) -> Rival:
    model, notes = rival_model(file, name, cohort)
    batch.require_ready()
    rows = checked(model, batch).among(cohort.rows)
    risk = np.where(rows.refused, np.nan, model.equation.risk(rows.X, model.at.horizon))
    scored = cohort.y[cohort.known & ~rows.refused]
    require_enough(int(scored.sum()), int((scored == 0).sum()), f" {rows.causes}".rstrip())
    return Rival(
        file.name, risk, tuple(filter(None, [*batch.notes, *notes, rows.causes])), is_own_cohort(model, cohort)
    )


def side_by_side(rival: Rival, local: Mapping[Any, Validation]) -> dict[Any, Validation]:
    """All judged on the patients whom the rival can score. It takes their folds too, so that AUCs are paired."""
    first = next(iter(local.values()))
    rounds = tuple(Round(np.where(np.isnan(each.risk), np.nan, rival.risk), each.fold) for each in first.rounds)
    outside = Validation(first.truth, first.weights, rival.risk, rounds, "External validation", first.event_rate)
    scored = ~np.isnan(rival.risk)
    together = {**local, rival.name: outside}
    return {key: each if scored.all() else each.among(scored) for key, each in together.items()}


def beside_rival(analysis: Analysis, target: Target) -> tuple[Rival, dict[Any, Validation]] | None:
    """The rival, and the clinic's model side by side with it."""
    if (rival := rival_at(analysis, target)) is None:
        return None
    entry = clinic_entry(analysis)
    return rival, side_by_side(rival, {entry: validation(analysis, target, entry).get()})
