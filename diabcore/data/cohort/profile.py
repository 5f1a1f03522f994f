"""A centre's profile, and the shapes of a cohort's values and gaps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.follow_up import CENSORED, COMPETING, EVENT, FollowUp, still_followed
from diabcore.data.cohort.horizon import FEWEST_FOLLOWED
from diabcore.data.cohort.outcomes import PREVALENT, UNDATED, History, history
from diabcore.data.cohort.patients import Patients
from diabcore.data.cohort.settings import Outcome
from diabcore.errors import InputError
from diabcore.estimate import Estimate, proportion
from diabcore.formatting import round_ticks

CURVE_POINTS, BINS, LEVELS_SHOWN, PATTERNS_SHOWN, GAPS_SHOWN = 200, 16, 15, 8, 25


@dataclass(frozen=True, eq=False)
class Timing:
    """Times are in years."""

    competing: int
    onset: np.ndarray  # quartiles, among those who had the event
    follow_up: float  # the median, by reverse Kaplan–Meier
    curve: pd.DataFrame  # time, at_risk, risk, low, high, and is_round for the few times at which to print at_risk
    incidence: dict[float, Estimate] = field(default_factory=dict)  # at the horizons that follow-up reaches
    with_undated: dict[float, Estimate] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class OutcomeProfile:
    name: str
    patients: int
    before: int  # had it at the first visit
    undated: int
    at_risk: int
    events: int
    share: Estimate  # events among those at risk, which ignores censoring
    timing: Timing | None


def centre_profile(patients: Patients, outcomes: Sequence[Outcome]) -> list[OutcomeProfile]:
    profiles = []
    for outcome in outcomes:
        with suppress(InputError):  # a faulty outcome is refused when it is itself the target
            profiles.append(_profile(patients, outcome))
    return profiles


def _profile(patients: Patients, outcome: Outcome) -> OutcomeProfile:
    past = history(patients, outcome)
    selection = past.selection(patients)
    removed = {step.reason: step.removed for step in selection.flow}
    kept, event = selection.kept, past.status[selection.kept] == EVENT
    return OutcomeProfile(
        outcome.name,
        patients=len(kept),
        before=removed.get(PREVALENT, 0),
        undated=removed.get(UNDATED, 0),
        at_risk=len(event),
        events=int(event.sum()),
        share=proportion(event),
        timing=_timing(past, kept, outcome.horizons) if outcome.horizons and event.any() else None,
    )


def _timing(past: History, kept: np.ndarray, horizons: tuple[float, ...]) -> Timing:
    everyone = np.asarray(past.time)
    time, status = everyone[kept], past.status[kept]
    ordered = np.sort(time)
    end = ordered[-min(FEWEST_FOLLOWED, len(time))]  # beyond it the curve rests on too few
    ticks = np.round(round_ticks(0, end, 7), 9)
    follow_up, grid = FollowUp.coded(time, status), np.union1d(np.linspace(0, end, CURVE_POINTS), ticks)
    curve = pd.DataFrame([vars(point) for point in follow_up.curve(grid)]).rename(columns={"value": "risk"})
    curve = curve.assign(time=grid, at_risk=len(time) - np.searchsorted(ordered, grid), is_round=np.isin(grid, ticks))
    onset = np.quantile(time[status == EVENT], [0.25, 0.5, 0.75])
    reached = np.array([h for h in horizons if h <= end or follow_up.at(h).known.all()])
    timing = Timing(int((status == COMPETING).sum()), onset, _median_follow_up(time, status), curve)
    if len(reached):
        timing.incidence.update(zip(reached, follow_up.curve(reached), strict=True))
        earlier = list(past.excluded.values())[: list(past.excluded).index(UNDATED)]
        if (undated := past.excluded[UNDATED] & ~np.any(earlier, axis=0)).any():
            guess = np.where(everyone[undated] > 0, everyone[undated] / 2, onset[1])
            counted = FollowUp.coded(np.r_[time, guess], np.r_[status, np.full(len(guess), EVENT)])
            timing.with_undated.update(zip(reached, counted.curve(reached), strict=True))
    return timing


def _median_follow_up(time: np.ndarray, status: np.ndarray) -> float:
    left = status == CENSORED
    time = np.where(left, time, np.nextafter(time, -1))  # at a tie, an event comes first
    times, followed = still_followed(time, left, np.ones(len(time)))
    return float(times[np.argmax(followed[1:] <= 0.5)]) if followed[-1] <= 0.5 else np.nan


def distribution(cohort: CohortAt, name: str) -> pd.DataFrame:
    """The share of each outcome group (columns 1 and 0) by level, or by the middle of a bin.

    The shares use the censoring weights. The far tails, whose bins would each be one patient, have none.
    """
    used = cohort.frame[name].notna().to_numpy() & cohort.known
    column = cohort.frame[name][used]
    if isinstance(column.dtype, pd.CategoricalDtype):
        keys = column
    elif column.nunique() <= BINS:
        keys = column.to_numpy()
    else:
        low, high = column.quantile([0.005, 0.995])
        width = (high - low) / BINS or (column.max() - column.min()) / BINS
        # A round width, so that rounded measurements fall evenly into the bins.
        tens = 10 ** np.floor(np.log10(width))
        width = tens * min(step for step in (1, 2, 5, 10) if step * tens >= width * 0.8)
        first, last, bins = (np.floor(each / width + 1e-9) for each in (low, high, column.to_numpy()))
        keys = np.where((bins >= first) & (bins <= last), (bins + 0.5) * width, np.nan)
    weight = cohort.weight[used]
    table = pd.DataFrame({1: weight * cohort.y[used], 0: weight * (1 - cohort.y[used])}, index=column.index)
    shares = table.groupby(keys, observed=True).sum() / table.sum()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return shares[shares.sum(axis=1).rank(method="first", ascending=False) <= LEVELS_SHOWN]
    return shares


@dataclass(frozen=True, eq=False)
class Gaps:
    shares: pd.Series  # missing, by column that has gaps, most first
    patterns: pd.DataFrame  # the commonest sets of those columns missing together, indexed by patients
    complete: int  # patients with every predictor


def gaps(cohort: CohortAt) -> Gaps:
    blank = cohort.frame[list(cohort.characteristics)].isna()
    shares = blank.mean().sort_values(ascending=False, kind="stable")
    shares = shares[shares > 0].head(GAPS_SHOWN)
    bits = 1 << np.arange(len(shares))
    pattern = pd.Series(blank[shares.index].to_numpy() @ bits)
    common = pattern[pattern > 0].value_counts().head(PATTERNS_SHOWN)
    patterns = pd.DataFrame(common.index.to_numpy(int)[:, None] & bits > 0, common.to_numpy(), shares.index)
    return Gaps(shares, patterns, int(cohort.X.notna().all(axis=1).sum()))
