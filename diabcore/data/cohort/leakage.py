"""Signs that a column is an outcome, or a part of one, under another name."""

import numpy as np
import pandas as pd

from diabcore.formatting import number

# A group in which all share one outcome is suspect if it is this large, holds this share of
# those with that outcome, and is this unlikely by chance.
FEWEST, LEAST_SHARE, CHANCE = 15, 0.10, 1e-8
NEAR_COPY, NEAR_COPY_LEVELS = 0.97, 0.93  # AUCs that no single number, or category, honestly reaches
JUMP = 0.7  # beside a definition's cutoff the rate falls below this; a risk factor's fades gradually
NEAR_MISS, NEAR_MISS_KIN = 0.85, 0.7  # AUCs that one column seldom reaches, and one that is known to define it does
NEARLY_ALL, LARGE_SHARE = 0.95, 0.25  # of a group who have the outcome, and of those with it who are in the group


def gives_away(column: pd.Series, event: np.ndarray) -> str | None:
    """How the column, by its values or its blanks, settles the outcome for many patients, if it does."""
    present = column.notna().to_numpy()
    if min(event.sum(), (~event).sum()) < FEWEST / 2 or not present.any():
        return None
    for rows, state in ((present, "recorded"), (~present, "blank")):
        for outcome, who in ((event, "have it"), (~event, "are free of it")):
            if outcome[rows].all() and _suspect(rows.sum(), outcome):
                return f"it is {state} only for patients who {who}"
    if _blanks_auc(present, event) >= NEAR_COPY_LEVELS:
        return "it is blank for nearly all who have it or nearly all who do not, and for few others"
    column, event = column[present], event[present]
    if event.all() or not event.any():
        return None
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    distinct, events, sizes = _tally(column, event)
    for hits, outcome, verdict in ((events, event, "has it"), (sizes - events, ~event, "is free of it")):
        if is_category:
            pure = np.where(hits == sizes, sizes, 0)
            if _suspect(pure.max(), outcome):
                return f"every patient with “{column.cat.categories[distinct[pure.argmax()]]}” {verdict}"
            continue
        for side, order in (("below", slice(None)), ("above", slice(None, None, -1))):
            if (edge := _sharp_edge(hits[order], sizes[order], outcome)) is not None:
                return f"every patient {side} {number(distinct[order][edge])} {verdict}"
    close = _auc(events, sizes) >= (NEAR_COPY_LEVELS if is_category else NEAR_COPY)
    return "the two agree almost perfectly" if close and not _is_too_fine(column, sizes) else None


def nearly_gives_away(column: pd.Series, event: np.ndarray, is_kin: bool = False) -> str | None:
    """How the column tells more of the outcome than one risk factor does. `is_kin` if it often defines it."""
    present = column.notna().to_numpy()
    if min(event.sum(), (~event).sum()) < FEWEST:
        return None
    if (auc := _blanks_auc(present, event)) >= NEAR_MISS_KIN:
        return f"whether it is blank has an AUC of {auc:.2f}"
    column, event = column[present], event[present]
    if min(event.sum(), (~event).sum()) < FEWEST:
        return None
    _, events, sizes = _tally(column, event)
    if _is_too_fine(column, sizes):
        return None
    if (auc := _auc(events, sizes)) >= (NEAR_MISS_KIN if is_kin else NEAR_MISS):
        return f"alone it has an AUC of {auc:.2f}"
    for order in (slice(None), slice(None, None, -1)):
        hits, size = np.cumsum(events[order]), np.cumsum(sizes[order])
        group = (hits >= NEARLY_ALL * size) & (hits >= max(2 * FEWEST, LARGE_SHARE * event.sum()))
        if group.any() and event.mean() < JUMP:
            return f"its values pick out {int(size[group].max()):,} patients of whom nearly all have it"
    return None


def _tally(column: pd.Series, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each value, with its events and its patients: numbers in their order, and levels' codes by their event rate."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.cat.codes.to_numpy() if is_category else column.to_numpy()
    distinct, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    events = np.bincount(group, event)
    order = np.argsort(events / sizes) if is_category else slice(None)
    return distinct[order], events[order], sizes[order]


def _is_too_fine(column: pd.Series, sizes: np.ndarray) -> bool:
    """So many levels would fit any outcome."""
    return isinstance(column.dtype, pd.CategoricalDtype) and len(sizes) > max(2, len(column) / 20)


def _auc(events: np.ndarray, sizes: np.ndarray) -> float:
    """In whichever direction is higher; a half if there are too few patients to tell."""
    others = sizes - events
    if min(events.sum(), others.sum()) < FEWEST / 2:
        return 0.5
    auc = float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))
    return max(auc, 1 - auc)


def _blanks_auc(present: np.ndarray, event: np.ndarray) -> float:
    return _auc(np.bincount(present, event, 2), np.bincount(present, minlength=2))


def _suspect(size: int, outcome: np.ndarray) -> bool:
    return size >= max(FEWEST, LEAST_SHARE * outcome.sum()) and outcome.mean() ** size < CHANCE


def _sharp_edge(hits: np.ndarray, sizes: np.ndarray, outcome: np.ndarray) -> int | None:
    """The first value at which not all have the outcome, if many lie before it and the rate then drops."""
    edge = int(np.argmax(hits < sizes))
    size = sizes[:edge].sum()
    beside = slice(edge, edge + 1 + np.searchsorted(np.cumsum(sizes[edge:]), max(20, size / 4)))
    return edge if _suspect(size, outcome) and hits[beside].sum() < JUMP * sizes[beside].sum() else None


def restates_time(column: pd.Series, time: np.ndarray, censored: np.ndarray) -> bool:
    """The follow-up in another unit, the year of entry where all are followed to one date, or another event's time.

    That last is the same as this one's in those who had neither.
    """
    if not pd.api.types.is_float_dtype(column):
        return False
    pairs = pd.DataFrame({"column": column.to_numpy(), "time": time})
    return any(
        abs(among.corr("spearman", min_periods=20).iloc[0, 1]) > least
        for among, least in ((pairs, 0.9), (pairs[censored], 0.98))
    )


def dated_by(column: pd.Series, dates: pd.DataFrame) -> str | None:
    """The date column that is filled in when, and mostly only when, a two-level column takes one level."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or len(column.cat.categories) != 2:
        return None
    codes = column.cat.codes.to_numpy()
    for name, date in dates.loc[:, dates.notna().mean() < 0.9].items():
        dated = date.notna().to_numpy()
        for level in (codes == 0, codes == 1):
            both = (dated & level).sum()
            if both >= max(0.98 * dated.sum(), 0.7 * level.sum()) and _suspect(both, level):
                return str(name)
    return None
