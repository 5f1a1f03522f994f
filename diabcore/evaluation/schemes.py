"""Validation schemes. Whatever sees the outcome is fitted again without the patients that it is judged on.

Each gives a result for each of the refitter's outcomes.
"""

import math
from dataclasses import replace
from itertools import chain

import numpy as np

from diabcore.errors import InputError
from diabcore.evaluation.refit import Attempt, Refitter, final_step, successes
from diabcore.evaluation.result import Round, Validation
from diabcore.evaluation.roc import area, sensitivities
from diabcore.evaluation.settings import Resampling
from diabcore.executor import run_task, run_tasks, steps
from diabcore.models.estimator import HeldOut
from diabcore.models.inputs import refuse_above
from diabcore.models.kinds import kind_of
from diabcore.resampling import bootstrap_counts, first_rows, held_out_share, stratified_folds
from diabcore.workers import CORES

MAX_LEAVE_ONE_OUT = 10_000
MAX_BOOTSTRAP = 50_000
_CELLS_IN_FLIGHT = 40_000_000  # each task holds several copies of its data
_QUICK_CELLS = 30_000  # a fit to so few is over about as soon as it is handed to a worker
_FITS_IN_A_TASK = 10
_MOST_TIES = 0.03  # the share of pairs; leave-one-out ranks a tied pair the wrong way round
_MOST_EMPTY = 0.05  # the share of fits that select no predictor


def run_scheme(refitter: Refitter, plan: Resampling, seed: int) -> list[Validation]:
    if _rarer_outcome(refitter) < 2:
        raise InputError("Validation needs at least two patients with the event and two without.")
    schemes = {"kfold": _kfold, "loo": _leave_one_out, "bootstrap": _bootstrap, "holdout": _holdout}
    return schemes[plan.scheme](refitter, plan, seed)


def outcome_strata(y: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """Non-events, events and unknown outcomes."""
    return y if weight is None else np.where(weight > 0, y, 2)


def _kfold(refitter: Refitter, plan: Resampling, seed: int) -> list[Validation]:
    strata = _strata(refitter)
    # Given strata alone decide the folds, so that every horizon has the same ones.
    most = _rarer_outcome(refitter) if refitter.strata is None else len(strata[_distinct(refitter)]) // 2
    folds = min(plan.folds, most)
    at_once = max(_CELLS_IN_FLIGHT // max(refitter.X.size, 1), 1)
    in_a_task = math.ceil(folds / CORES) if refitter.X.size <= _QUICK_CELLS else 1
    rounds, flat, attempts = [], [], []
    for repeat in steps(range(plan.repeats)):
        fold = stratified_folds(strata, folds, seed + repeat, refitter.groups).astype(np.int8)
        risk, is_flat = np.full(refitter.y.shape, np.nan), np.zeros(folds, bool)
        for numbers in steps(_blocks(folds, at_once)):
            tasks = [(fold, numbers[block]) for block in _blocks(len(numbers), in_a_task)]
            found = run_tasks(refitter.leave_out, tasks)
            for number, attempt in zip(numbers, chain(*found), strict=True):
                risk[:, fold == number] = attempt.risk if isinstance(attempt, HeldOut) else np.nan
                is_flat[number] = isinstance(attempt, HeldOut) and attempt.is_flat
                attempts.append(attempt)
        rounds.append(Round(risk, fold))
        flat.append(is_flat[fold])
    method = f"{folds}-fold cross-validation" + (f", repeated {plan.repeats} times" if plan.repeats > 1 else "")
    return [_without_fold_noise(result, flat) for result in _results(refitter, rounds, method, attempts)]


def _without_fold_noise(result: Validation, flat: list[np.ndarray]) -> Validation:
    """Fits that give everyone one risk differ only by who was left out, so all are judged at the event rate."""
    rounds = zip(result.rounds, flat, strict=True)
    return replace(
        result, rounds=tuple(replace(each, risk=np.where(rows, result.event_rate, each.risk)) for each, rows in rounds)
    )


def _holdout(refitter: Refitter, plan: Resampling, seed: int) -> list[Validation]:
    held = held_out_share(_strata(refitter), plan.holdout_share, seed, refitter.groups)
    found, risk = run_task(refitter.score, ~held, held), np.full(refitter.y.shape, np.nan)
    risk[:, held] = found.risk
    return [
        replace(result, event_rate=float(np.average(result.truth[~held], weights=result.weights[~held])))
        for result in _results(refitter, [Round(risk)], f"Hold-out of {plan.holdout_share:.0%}", [found])
    ]


def _leave_one_out(refitter: Refitter, plan: Resampling, seed: int) -> list[Validation]:
    y, weight = refitter.y[0], refitter.weight[0]
    learned_from = np.flatnonzero(weight) if refitter.timed is None else np.arange(len(y))
    refuse_above(MAX_LEAVE_ONE_OUT, len(learned_from), "Leave-one-out")
    groups = np.arange(len(y)) if refitter.groups is None else refitter.groups
    numbers, first, group = np.unique(groups[learned_from], return_index=True, return_inverse=True)
    attempts: list[Attempt]
    if short_cut := getattr(refitter.model, "leave_one_out", None):
        rows = learned_from[first]  # a short cut cannot leave out several rows, so it is shown no copy
        attempts = [short_cut(refitter.X.iloc[rows], y[rows], weight[rows], seed)]
        risks = getattr(attempts[0], "risk", np.full(len(rows), np.nan))[None]
    else:
        tasks = [(groups, numbers[block]) for block in _blocks(len(numbers), _FITS_IN_A_TASK)]
        attempts = [each for found in run_tasks(refitter.leave_out, tasks) for each in found]
        failed = np.full(len(refitter.y), np.nan)
        risks = np.column_stack([each.risk[:, 0] if isinstance(each, HeldOut) else failed for each in attempts])
    apparent = _apparent(refitter)
    risk = apparent.copy()  # no fit has seen the other patients
    risk[:, learned_from] = risks[:, group]
    method = getattr(refitter.model, "leave_one_out_name", "Leave-one-out")
    results = [replace(each, fits=len(numbers)) for each in _results(refitter, [Round(risk)], method, attempts)]
    empty = sum(not chosen for chosen in results[0].selected) > _MOST_EMPTY * len(numbers)
    return _by_ten_folds(results, refitter, seed) if empty or _is_coarse(apparent[0]) else results


def _bootstrap(refitter: Refitter, plan: Resampling, seed: int) -> list[Validation]:
    """Harrell's optimism corrects the AUC. The other measures use each patient's out-of-bag risk."""
    kind = kind_of(final_step(refitter.model))
    if not (kind and kind.is_equation):
        raise InputError('Bootstrap optimism is for regression models only. Use "kfold" for this model.')
    refuse_above(MAX_BOOTSTRAP, len(refitter.X), "The bootstrap")
    tasks = [(refitter, samples, seed) for samples in _blocks(plan.bootstrap_samples, _FITS_IN_A_TASK)]
    drawn = [each for found in run_tasks(_bootstrap_samples, tasks) for each in found]
    attempts = [attempt for attempt, _ in drawn]
    risk = _mean_risk([each.risk for each in successes(attempts)])
    apparent, optimism = _apparent(refitter), np.nanmean([each for _, each in drawn if each is not None], axis=0)
    method = f"Bootstrap optimism, {len(drawn)} samples"
    results = [
        replace(
            result,
            apparent=area(result.truth, apparent[at], result.weights),
            optimism=float(optimism[at, 0]),
            corrected_curve=sensitivities(result.truth, apparent[at], result.weights) - optimism[at, 1:],
        )
        for at, result in enumerate(_results(refitter, [Round(risk)], method, attempts))
    ]
    return _by_ten_folds(results, refitter, seed) if _is_coarse(apparent[0]) else results


def _bootstrap_samples(refitter: Refitter, samples: np.ndarray, seed: int) -> list[tuple[Attempt, np.ndarray | None]]:
    """Each fit, with its optimism for each outcome: that of the AUC, and then that of the curve."""

    def ranking(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return np.r_[area(y, risk, weight).value, sensitivities(y, risk, weight)]

    rows, found = np.arange(len(refitter.X)), []
    for sample in samples:
        counts = bootstrap_counts(len(rows), int(sample), seed, refitter.groups)
        attempt, optimism = refitter.attempt(np.repeat(rows, counts), slice(None)), None
        if isinstance(attempt, HeldOut):
            outcomes = zip(refitter.y, attempt.risk, refitter.weight, strict=True)
            optimism = np.array([ranking(y, risk, w * counts) - ranking(y, risk, w) for y, risk, w in outcomes])
            attempt = replace(attempt, risk=np.where(counts, np.nan, attempt.risk))
        found.append((attempt, optimism))
    return found


def _by_ten_folds(results: list[Validation], refitter: Refitter, seed: int) -> list[Validation]:
    """Leaving a patient out lowers their risk if they had the event, which decides every tie wrongly."""
    return [
        replace(folded, risk=result.risk, method=f"{folded.method}, as the model gives few distinct risks")
        for result, folded in zip(results, _kfold(refitter, Resampling(), seed), strict=True)
    ]


def _results(refitter: Refitter, rounds: list[Round], method: str, attempts: list[Attempt]) -> list[Validation]:
    """From rounds whose risks have a row for each outcome."""
    fitted, risk = successes(attempts), _mean_risk([each.risk for each in rounds])
    return [
        Validation(
            truth=y,
            weights=weight,
            risk=risk[at],
            rounds=tuple(replace(each, risk=each.risk[at]) for each in rounds),
            method=method,
            event_rate=float(np.average(y, weights=weight)),
            fits=len(attempts),
            failed=len(attempts) - len(fitted),
            selected=tuple(chosen for each in fitted for chosen in each.selected),
        )
        for at, (y, weight) in enumerate(zip(refitter.y, refitter.weight, strict=True))
    ]


def _mean_risk(risks: list[np.ndarray]) -> np.ndarray:
    given = np.sum(~np.isnan(risks), axis=0)
    return np.nansum(risks, axis=0) / np.where(given, given, np.nan)


def _apparent(refitter: Refitter) -> np.ndarray:
    return run_task(refitter.score, slice(None), slice(None)).risk


def _is_coarse(risk: np.ndarray) -> bool:
    sizes = np.unique(risk.round(12), return_counts=True)[1]
    return bool(sizes @ (sizes - 1) > _MOST_TIES * len(risk) * (len(risk) - 1))


def _strata(refitter: Refitter) -> np.ndarray:
    return outcome_strata(refitter.y[0], refitter.weight[0]) if refitter.strata is None else refitter.strata


def _distinct(refitter: Refitter) -> np.ndarray | slice:
    return slice(None) if refitter.groups is None else first_rows(refitter.groups)


def _rarer_outcome(refitter: Refitter) -> int:
    y, known = refitter.y[:, _distinct(refitter)], refitter.weight[:, _distinct(refitter)] > 0
    return int(min((known & (y == outcome)).sum(axis=1).min() for outcome in (0, 1)))


def _blocks(count: int, size: int) -> list[np.ndarray]:
    return np.split(np.arange(count), range(size, count, size))
