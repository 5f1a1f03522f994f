"""Validation schemes. Whatever sees the outcome is fitted again without the patients that it is judged on."""

from dataclasses import replace
from typing import Any

import numpy as np

from diabcore.data.alignment import common_index
from diabcore.data.cohort.follow_up import FollowUpAt
from diabcore.errors import InputError
from diabcore.evaluation.refit import Attempt, Refitter, successes
from diabcore.evaluation.result import Round, Validation
from diabcore.evaluation.roc import area
from diabcore.evaluation.settings import SCHEME_LABELS, Resampling, Scheme
from diabcore.executor import run_task, run_tasks, steps
from diabcore.formatting import listing
from diabcore.models.estimator import HeldOut
from diabcore.models.inputs import refuse_above, training_data
from diabcore.models.stepwise.logistic import StepwiseLogistic
from diabcore.resampling import bootstrap_counts, first_rows, stratified_folds

MAX_LEAVE_ONE_OUT = 10_000
MAX_BOOTSTRAP = 50_000
_CELLS_IN_FLIGHT = 40_000_000  # each task holds several copies of its data
_FITS_IN_A_TASK = 10
_MOST_TIES = 0.03  # the share of pairs; leave-one-out ranks a tied pair the wrong way round
_MOST_EMPTY = 0.05  # the share of fits that select no predictor


def validate(
    model: Any,
    X: Any,
    y: Any,
    scheme: Scheme = "kfold",
    sample_weight: Any = None,
    *,
    follow_up: FollowUpAt | None = None,
    groups: Any = None,
    seed: int = 0,
    **settings: Any,
) -> Validation:
    """Judge a model on patients whom it was not fitted on.

    Parameters
    ----------
    model : an unfitted scikit-learn classifier or pipeline.
    X : the predictors, with a row for each patient.
    y : 1 (or True) for the event, and 0 otherwise.
    scheme : "kfold", "loo", "bootstrap" (logistic regression only) or "holdout".
    sample_weight : such as the weights of `at_horizon`. Zero leaves a patient out.
    follow_up : goes to a model whose `fit` takes it.
    groups : a label for each row, shared by rows that are copies of each other. No scheme parts them.
    seed : decides the folds and samples.
    settings : `folds` (10), `repeats` (1), `bootstrap_samples` (200) and `holdout_share` (0.3).

    Examples
    --------
    >>> import diabcore as dc, pandas as pd
    >>> X = pd.DataFrame({"hba1c": [6, 7, 8, 9, 10, 11] * 10})
    >>> result = dc.validate(dc.StepwiseLogistic(), X, [0, 0, 1, 0, 1, 1] * 10, folds=5)
    >>> result.method, round(result.auc.value, 1)
    ('5-fold cross-validation', 0.9)
    """
    if scheme not in SCHEME_LABELS:
        raise InputError(f"There is no scheme named {scheme!r}. Choose {listing(SCHEME_LABELS, 'or')}.")
    plan = Resampling.parse({"scheme": scheme, **settings})
    common_index(X=X, y=y, sample_weight=sample_weight, groups=groups, follow_up=follow_up.whole if follow_up else None)
    refitter = Refitter(model, *training_data(X, y, sample_weight), follow_up, _numbered(groups))
    if refitter.groups is not None and refitter.groups.shape != refitter.y.shape:
        raise InputError("`groups` must have a label for each patient.")
    if _rarer_outcome(refitter) < 2:
        raise InputError("Validation needs at least two patients with the event and two without.")
    schemes = {"kfold": _kfold, "loo": _leave_one_out, "bootstrap": _bootstrap, "holdout": _holdout}
    return schemes[scheme](refitter, plan, seed)


def _numbered(groups: Any) -> np.ndarray | None:
    return None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]


def held_out_rows(y: np.ndarray, weight: np.ndarray | None, share: float, seed: int, groups: Any = None) -> np.ndarray:
    """The hold-out set: that share of the events, of the non-events and of the unknown outcomes."""
    if (numbers := _numbered(groups)) is not None:
        first = first_rows(numbers)
        return held_out_rows(y[first], None if weight is None else weight[first], share, seed)[numbers]
    strata, held = _strata(y, weight), np.zeros(len(y), bool)
    order = np.random.default_rng(seed).permutation(len(y))
    for stratum in np.unique(strata):
        rows = order[strata[order] == stratum]
        held[rows[: max(round(share * len(rows)), 1)]] = True
    return held


def _kfold(refitter: Refitter, plan: Resampling, seed: int) -> Validation:
    folds = min(plan.folds, _rarer_outcome(refitter))
    at_once = max(_CELLS_IN_FLIGHT // max(refitter.X.size, 1), 1)
    rounds, attempts = [], []
    for repeat in steps(range(plan.repeats)):
        strata = _strata(refitter.y, refitter.weight)
        fold = stratified_folds(strata, folds, seed + repeat, refitter.groups).astype(np.int8)
        risk = np.full(len(fold), np.nan)
        for numbers in steps(_blocks(folds, at_once)):
            found = run_tasks(refitter.leave_out, [(fold, [number]) for number in numbers])
            for number, (attempt,) in zip(numbers, found, strict=True):
                risk[fold == number] = attempt.risk if isinstance(attempt, HeldOut) else np.nan
                attempts.append(attempt)
        rounds.append(Round(risk, fold))
    method = f"{folds}-fold cross-validation" + (f", repeated {plan.repeats} times" if plan.repeats > 1 else "")
    return _result(refitter, rounds, method, attempts)


def _holdout(refitter: Refitter, plan: Resampling, seed: int) -> Validation:
    held = held_out_rows(refitter.y, refitter.weight, plan.holdout_share, seed, refitter.groups)
    found, risk = run_task(refitter.score, ~held, held), np.full(len(held), np.nan)
    risk[held] = found.risk
    result = _result(refitter, [Round(risk)], f"Hold-out of {plan.holdout_share:.0%}", [found])
    return replace(result, event_rate=float(np.average(refitter.y[~held], weights=refitter.weight[~held])))


def _leave_one_out(refitter: Refitter, plan: Resampling, seed: int) -> Validation:
    known = np.flatnonzero(refitter.weight)
    refuse_above(MAX_LEAVE_ONE_OUT, len(known), "Leave-one-out")
    groups = np.arange(len(refitter.y)) if refitter.groups is None else refitter.groups
    numbers, first, group = np.unique(groups[known], return_index=True, return_inverse=True)
    attempts: list[Attempt]
    if short_cut := getattr(refitter.model, "leave_one_out", None):
        rows = known[first]  # a short cut cannot leave out several rows, so it is shown no copy
        attempts = [short_cut(refitter.X.iloc[rows], refitter.y[rows], refitter.weight[rows], seed)]
        risks = getattr(attempts[0], "risk", np.full(len(rows), np.nan))
    else:
        tasks = [(groups, numbers[block]) for block in _blocks(len(numbers), _FITS_IN_A_TASK)]
        attempts = [each for found in run_tasks(refitter.leave_out, tasks) for each in found]
        risks = np.array([each.risk[0] if isinstance(each, HeldOut) else np.nan for each in attempts])
    apparent = _apparent(refitter)
    risk = apparent.copy()  # no fit has seen an unknown outcome
    risk[known] = risks[group]
    method = getattr(refitter.model, "leave_one_out_name", "Leave-one-out")
    result = replace(_result(refitter, [Round(risk)], method, attempts), fits=len(numbers))
    empty = sum(not chosen for chosen in result.selected) > _MOST_EMPTY * len(numbers)
    return _by_ten_folds(result, refitter, seed) if empty or _is_coarse(apparent) else result


def _bootstrap(refitter: Refitter, plan: Resampling, seed: int) -> Validation:
    """Harrell's optimism corrects the AUC. The other measures use each patient's out-of-bag risk."""
    if not isinstance(refitter.final, StepwiseLogistic):
        raise InputError('Bootstrap optimism is for logistic regression only. Use "kfold" for this model.')
    y, weight = refitter.y, refitter.weight
    refuse_above(MAX_BOOTSTRAP, len(y), "The bootstrap")
    tasks = [(refitter, samples, seed) for samples in _blocks(plan.bootstrap_samples, _FITS_IN_A_TASK)]
    drawn = [each for found in run_tasks(_bootstrap_samples, tasks) for each in found]
    attempts = [attempt for attempt, _ in drawn]
    risk = _mean_risk([each.risk for each in successes(attempts)])
    apparent = _apparent(refitter)
    result = replace(
        _result(refitter, [Round(risk)], f"Bootstrap optimism, {len(drawn)} samples", attempts),
        apparent=area(y, apparent, weight),
        optimism=float(np.nanmean([optimism for _, optimism in drawn])),
    )
    return _by_ten_folds(result, refitter, seed) if _is_coarse(apparent) else result


def _bootstrap_samples(refitter: Refitter, samples: np.ndarray, seed: int) -> list[tuple[Attempt, float]]:
    y, weight, found = refitter.y, refitter.weight, []
    for sample in samples:
        counts = bootstrap_counts(len(y), int(sample), seed, refitter.groups)
        attempt, optimism = refitter.attempt(np.repeat(np.arange(len(y)), counts), slice(None)), np.nan
        if isinstance(attempt, HeldOut):
            optimism = area(y, attempt.risk, weight * counts).value - area(y, attempt.risk, weight).value
            attempt = replace(attempt, risk=np.where(counts, np.nan, attempt.risk))
        found.append((attempt, optimism))
    return found


def _by_ten_folds(result: Validation, refitter: Refitter, seed: int) -> Validation:
    """Leaving a patient out lowers their risk if they had the event, which decides every tie wrongly."""
    folded = _kfold(refitter, Resampling(), seed)
    return replace(folded, risk=result.risk, method=f"{folded.method}, as the model gives few distinct risks")


def _result(refitter: Refitter, rounds: list[Round], method: str, attempts: list[Attempt]) -> Validation:
    fitted = successes(attempts)
    return Validation(
        truth=refitter.y,
        weights=refitter.weight,
        risk=_mean_risk([each.risk for each in rounds]),
        rounds=tuple(rounds),
        method=method,
        event_rate=float(np.average(refitter.y, weights=refitter.weight)),
        fits=len(attempts),
        failed=len(attempts) - len(fitted),
        selected=tuple(chosen for each in fitted for chosen in each.selected),
    )


def _mean_risk(risks: list[np.ndarray]) -> np.ndarray:
    given = np.sum(~np.isnan(risks), axis=0)
    return np.nansum(risks, axis=0) / np.where(given, given, np.nan)


def _apparent(refitter: Refitter) -> np.ndarray:
    return run_task(refitter.score, slice(None), slice(None)).risk


def _is_coarse(risk: np.ndarray) -> bool:
    sizes = np.unique(risk.round(12), return_counts=True)[1]
    return bool(sizes @ (sizes - 1) > _MOST_TIES * len(risk) * (len(risk) - 1))


def _strata(y: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    return y if weight is None else np.where(weight > 0, y, 2)


def _rarer_outcome(refitter: Refitter) -> int:
    rows = slice(None) if refitter.groups is None else first_rows(refitter.groups)
    return int(np.bincount(refitter.y[rows][refitter.weight[rows] > 0], minlength=2).min())


def _blocks(count: int, size: int) -> list[np.ndarray]:
    return np.split(np.arange(count), range(size, count, size))
