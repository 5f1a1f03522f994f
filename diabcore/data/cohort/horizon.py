"""From times and statuses to a weighted yes/no outcome at a horizon."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.alignment import common_index
from diabcore.data.cohort.censoring import fit_censoring
from diabcore.data.cohort.follow_up import COMPETING, EVENT, FollowUp, FollowUpAt
from diabcore.data.cohort.handover import handed_on
from diabcore.data.cohort.settings import years
from diabcore.errors import InputError
from diabcore.formatting import exact, listing, number, percent, plural

FEWEST_FOLLOWED = 10
HEAVIEST, HEAVIEST_SHARE = 50, 0.01  # the most patients one may stand for, or share of the cohort if more
MOST_UNSEEN = 0.15
LEAST_GROUP = 0.01  # of the cohort
_BLANK = "a blank"


def at_horizon(
    time: Any, status: Any, horizon: float, event: Any = 1, competing: Any = None, covariates: Any = None
) -> pd.DataFrame:
    """A row per patient: `event` (1 if it came at or before `horizon`) and `weight`.

    A competing event is a known non-event. A patient censored before the horizon has weight 0; the others have
    the inverse probability of still being observed.

    Parameters
    ----------
    time, status, event, competing : as for `FollowUp`.
    horizon : in the unit of `time`.
    covariates : a table, with categories and blanks as they are, for a Cox model of censoring. Without it, the
        weights come from one Kaplan–Meier curve.

    Examples
    --------
    >>> import diabcore as dc
    >>> rows = dc.at_horizon([1, 2, *[9] * 10], [1, 0, *[0] * 10], horizon=5)
    >>> rows["weight"].round(2).tolist()[:3]
    [1.0, 0.0, 1.1]
    """
    follow_up = FollowUp(time, status, event, competing)
    common_index(time=follow_up, covariates=covariates)
    table = pd.DataFrame(index=range(len(follow_up))) if covariates is None else pd.DataFrame(covariates)
    if len(table) != len(follow_up):
        raise InputError("`time`, `status` and `covariates` must have a row for each patient.")
    if EVENT not in follow_up.status:
        raise InputError(f"No patient's `status` is {event!r}. Pass the event's value as `event`.")
    is_named = not pd.api.types.is_numeric_dtype(pd.Series(status))
    if competing is not None and COMPETING not in follow_up.status and is_named:
        raise InputError(f"No patient's `status` is {competing!r}. Check the spelling of `competing`.")
    seen = follow_up.at(horizon)
    return pd.DataFrame({"event": seen.event.astype(int), "weight": censoring_weights(seen, table)}, follow_up.index)


def censoring_weights(follow_up: FollowUpAt, covariates: pd.DataFrame, in_years: bool = False) -> np.ndarray:
    """Refuses a horizon at which the patients who remain cannot stand for those who left."""
    time, horizon, known = follow_up.whole.time, follow_up.horizon, follow_up.known
    if known.all():
        return np.ones(len(time))
    refusal = f"The follow-up cannot support a horizon of {years(horizon) if in_years else exact(horizon)}"
    longest = number(time.max()) + (" years" if in_years else "")
    if (followed := int((time >= horizon).sum())) < FEWEST_FOLLOWED:
        raise InputError(
            f"{refusal}: it leaves {plural(followed, 'patient')} under observation, and {FEWEST_FOLLOWED} "
            f"are needed. The longest follow-up is {longest}.",
            "Choose a shorter horizon.",
        )
    if group := next(unfollowed_groups(follow_up, covariates), None):
        raise InputError(
            f"{refusal}: nobody with {group.values} in “{group.column}” was followed that long.",
            "Choose a shorter horizon, or leave that predictor out.",
        )
    heaviest, time = max(HEAVIEST, HEAVIEST_SHARE * len(time)), np.minimum(time, horizon)
    weight = known / np.maximum(fit_censoring(time, ~known, covariates).observed(time), 1 / heaviest)
    # Sound weights add up to the cohort. If they are far from it, leaving does not follow Cox's model.
    if abs(1 - weight.mean()) <= MOST_UNSEEN:
        return weight
    weight, unseen = handed_on(time, ~known, covariates, heaviest)
    if (share := max([1 - weight.mean(), *unseen.values()])) > MOST_UNSEEN:
        worst = max(unseen, key=unseen.__getitem__, default=None)
        remedy = f", or leave out “{worst}”, on which follow-up depends most" if worst else ""
        raise InputError(
            f"{refusal}: those followed that long are too few or too unlike the rest to stand for "
            f"{percent(share, 0)} of the patients.",
            f"Choose a shorter horizon{remedy}.",
        )
    return weight


@dataclass(frozen=True)
class Unfollowed:
    """The values of a covariate that no followed patient has. Only their events are known: a risk of 100%."""

    column: str
    values: str
    share: float  # of the cohort, who left with nobody to stand for them
    are_blanks: bool


def unfollowed_groups(follow_up: FollowUpAt, covariates: pd.DataFrame) -> Iterator[Unfollowed]:
    """Those that chance does not explain."""
    left = ~follow_up.known
    decided = (follow_up.whole.time >= follow_up.horizon) | left
    has_left, least = left[decided], max(FEWEST_FOLLOWED, LEAST_GROUP * len(covariates))
    for name, column in covariates[decided].items():
        seen, unseen = column[~has_left], column[has_left]
        blanks = 0 if seen.isna().any() else unseen.isna().sum()
        groups = {_BLANK: (blanks, has_left.mean())}  # a size and its chance of leaving
        if pd.api.types.is_numeric_dtype(column):
            for side, end in (("lowest", unseen[unseen < seen.min()]), ("highest", unseen[unseen > seen.max()])):
                if len(end) >= least:  # leaving may rise smoothly with the number, so judge by the neighbours
                    distance = (column - end.median()).abs().to_numpy(float, na_value=np.inf)
                    neighbours = np.argsort(distance)[len(end) : 3 * len(end)]
                    groups[f"the {side} values"] = len(end), has_left[neighbours].mean()
        else:
            sizes = unseen[~unseen.isin(seen.unique())].value_counts()
            groups |= {f"“{level}”": (size, has_left.mean()) for level, size in sizes[sizes >= least].items()}
        if found := {who: size for who, (size, chance) in groups.items() if size >= least and chance**size < 1e-7}:
            yield Unfollowed(str(name), listing(found, "or"), sum(found.values()) / len(covariates), _BLANK in found)
