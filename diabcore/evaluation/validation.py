"""Judging a model on patients whom it was not fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from diabcore.data.alignment import common_index
from diabcore.data.cohort.follow_up import CENSORED, EVENT, FollowUp, FollowUpAt
from diabcore.data.cohort.horizon import censoring_weights
from diabcore.errors import InputError
from diabcore.evaluation.refit import Refitter, final_step
from diabcore.evaluation.result import Validation
from diabcore.evaluation.schemes import outcome_strata, run_scheme
from diabcore.evaluation.settings import SCHEME_LABELS, Resampling, Scheme
from diabcore.executor import steps
from diabcore.formatting import listing
from diabcore.models.inputs import as_weights, training_data
from diabcore.models.kinds import kind_of
from diabcore.resampling import held_out_share


def validate(
    model: Any,
    X: Any,
    y: Any,
    scheme: Scheme = "kfold",
    sample_weight: Any = None,
    *,
    horizons: Sequence[float] | None = None,
    follow_up: FollowUpAt | None = None,
    groups: Any = None,
    strata: Any = None,
    seed: int = 0,
    **settings: Any,
) -> Any:
    """Judge a model on patients whom it was not fitted on: a `Validation`, or a dict with one for each horizon.

    Parameters
    ----------
    model : an unfitted scikit-learn classifier or pipeline.
    X : the predictors, with a row for each patient.
    y : 1 (or True) for the event, and 0 otherwise; or a `FollowUp`.
    scheme : "kfold", "loo", "bootstrap" (regression models only) or "holdout".
    sample_weight : such as the weights of `at_horizon`. Zero leaves a patient out. With `horizons`, a dict of each
        one's censoring weights; by default they come from a Cox model of censoring on `X`.
    horizons : for a `FollowUp`. `AdditiveModel` is fitted once in a fold, on follow-up cut at the longest, and
        scored at each. Any other model is fitted for each, with censoring weights. All get the same folds.
    follow_up : with a 0/1 `y`, goes to a model whose `fit` takes it.
    groups : a label for each row, shared by rows that are copies of each other. No scheme parts them.
    strata : a label for each row, on which folds and the hold-out set are balanced in the place of the outcome.
        The same strata and seed give the same folds.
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
    is_timed = isinstance(y, FollowUp)
    if is_timed != (horizons is not None):
        raise InputError("A `FollowUp` and `horizons`, such as (3, 5, 7), go together: give both or neither.")
    weights = None if is_timed else sample_weight
    whole = follow_up.whole if follow_up else None
    common_index(X=X, y=y, sample_weight=weights, groups=groups, strata=strata, follow_up=whole)
    frame, outcome, weight = training_data(X, y.status == EVENT if is_timed else y, weights)
    labels = _numbered(groups, len(frame), "groups"), _numbered(strata, len(frame), "strata")
    refitter = Refitter(model, frame, outcome[None], weight[None], follow_up, *labels)
    if horizons is None:
        return run_scheme(refitter, plan, seed)[0]
    return _at_horizons(refitter, y, tuple(np.atleast_1d(np.array(horizons, object))), sample_weight, plan, seed)


def follow_up_strata(follow_up: FollowUp, horizons: Sequence[float]) -> np.ndarray:
    """Strata that balance every horizon's folds: between which horizons a patient had the event, or left."""
    times, time = np.sort(horizons), follow_up.time
    event_by, left_by = np.searchsorted(times, time), np.searchsorted(times, time, side="right")
    has_left = (follow_up.status == CENSORED) & (left_by < len(times))
    return np.select([follow_up.status == EVENT, has_left], [event_by, len(times) + 1 + left_by], len(times))


def held_out_rows(
    y: np.ndarray, weight: np.ndarray | None, share: float, seed: int, groups: Any = None, strata: Any = None
) -> np.ndarray:
    """The hold-out set of `validate`: that share of each stratum, or of events, non-events and unknown outcomes."""
    strata = outcome_strata(y, weight) if strata is None else strata
    return held_out_share(strata, share, seed, _numbered(groups, len(y), "groups"))


def _at_horizons(
    refitter: Refitter, follow_up: FollowUp, horizons: tuple[float, ...], weights: Any, plan: Resampling, seed: int
) -> dict[float, Validation]:
    if not horizons:
        raise InputError("Give at least one of `horizons`.")
    seen = [follow_up.at(horizon) for horizon in horizons]
    if weights is None:
        weights = {each.horizon: censoring_weights(each, refitter.X) for each in seen}
    if not (isinstance(weights, Mapping) and weights.keys() >= set(horizons)):
        raise InputError("With `horizons`, `sample_weight` must be a dict with the weights of each.")
    common_index(X=follow_up, **{f"sample_weight[{horizon}]": weights[horizon] for horizon in horizons})
    y = np.array([each.event for each in seen], int)
    weight = np.array([as_weights(weights[horizon], len(follow_up)) for horizon in horizons])
    if refitter.strata is None:
        refitter = replace(refitter, strata=follow_up_strata(follow_up, horizons))
    kind = kind_of(final_step(refitter.model))
    if kind and kind.takes_follow_up:
        refitters = [replace(refitter, y=y, weight=weight, timed=follow_up.until(max(horizons)), horizons=horizons)]
    else:
        refitters = [replace(refitter, y=y[[at]], weight=weight[[at]], follow_up=each) for at, each in enumerate(seen)]
    results = [result for each in steps(refitters) for result in run_scheme(each, plan, seed)]
    return dict(zip(horizons, results, strict=True))


def _numbered(labels: Any, patients: int, name: str) -> np.ndarray | None:
    if labels is None:
        return None
    if np.shape(labels) != (patients,):
        raise InputError(f"`{name}` must have a label for each patient.")
    return np.unique(np.asarray(labels), return_inverse=True)[1]
