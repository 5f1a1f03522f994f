"""How far patients' risks move when a model is made again from a bootstrap sample (Riley and Collins 2023)."""

import math
from dataclasses import dataclass

import numpy as np

from diabcore.evaluation.refit import Attempt, Refitter, successes
from diabcore.evaluation.schemes import MAX_BOOTSTRAP
from diabcore.executor import run_task, run_tasks
from diabcore.models.inputs import refuse_above
from diabcore.resampling import bootstrap_counts

SAMPLES = 200
_FITS_IN_A_TASK = 5
_MOST_SCORED = 2_000
_MOST_GROUPS, _FEWEST_IN_A_GROUP = 20, 20


@dataclass(frozen=True, eq=False)
class Instability:
    """By groups of patients with similar risks, so that it describes nobody."""

    fits: int
    mean_move: float  # the mean distance of a refit's risk from the model's own
    given: np.ndarray  # each group's mean risk from the model itself, rising
    percentiles: np.ndarray  # the group's mean of each patient's 2.5th, 25th, 75th and 97.5th, in four rows
    selected: tuple[tuple[str, ...], ...]  # by each refit, if the model selects predictors


def instability(refitter: Refitter, seed: int, samples: int = SAMPLES) -> Instability:
    patients = len(refitter.X)
    refuse_above(MAX_BOOTSTRAP, patients, "The bootstrap")
    scored = np.random.default_rng(seed).permutation(patients)[:_MOST_SCORED]
    blocks = np.array_split(np.arange(samples), math.ceil(samples / _FITS_IN_A_TASK))
    found = run_tasks(_refits, [(refitter, block, scored, seed) for block in blocks])
    fitted = successes([each for block in found for each in block])
    refits = np.array([each.risk[0] for each in fitted])
    given = run_task(refitter.score, slice(None), scored).risk[0]

    count = min(max(len(given) // _FEWEST_IN_A_GROUP, 2), _MOST_GROUPS)
    groups = np.array_split(np.argsort(given), count)
    percentiles = np.percentile(refits, [2.5, 25, 75, 97.5], axis=0)
    return Instability(
        fits=len(refits),
        mean_move=float(abs(refits - given).mean()),
        given=np.array([given[rows].mean() for rows in groups]),
        percentiles=np.column_stack([percentiles[:, rows].mean(axis=1) for rows in groups]),
        selected=tuple(chosen for each in fitted for chosen in each.selected),
    )


def _refits(refitter: Refitter, samples: np.ndarray, scored: np.ndarray, seed: int) -> list[Attempt]:
    rows = np.arange(len(refitter.X))
    counts = (bootstrap_counts(len(rows), int(sample), seed, refitter.groups) for sample in samples)
    return [refitter.attempt(rows.repeat(each), scored) for each in counts]
