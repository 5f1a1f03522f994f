"""Signs that a column is an outcome, or a part of one, under another name."""

import numpy as np
import pandas as pd

from diabcore.formatting import exact

# A group in which all share one outcome is suspect if it is this large, holds this share of
# those with that outcome, and is this unlikely by chance.
FEWEST, LEAST_SHARE, CHANCE = 15, 0.10, 1e-8
NEAR_COPY, NEAR_COPY_LEVELS = 0.97, 0.93  # AUCs that no single number, or category, honestly reaches
JUMP = 0.7  # beside a definition's cutoff the rate falls below this; a risk factor's fades gradually


def gives_away(column: pd.Series, event: np.ndarray) -> str | None:
    """How the column settles the outcome for many patients, if it does."""
    present = column.notna().to_numpy()
    if min(event.sum(), (~event).sum()) < FEWEST / 2 or not present.any():
        return None
    if event[present].all() and _suspect(present.sum(), event):
        return "it is recorded only for patients who have it"
    column, event = column[present], event[present]
    if event.all() or not event.any():
        return None
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.cat.codes.to_numpy() if is_category else column.to_numpy()
    distinct, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    events = np.bincount(group, event)
    for hits, outcome, verdict in ((events, event, "has it"), (sizes - events, ~event, "is free of it")):
        if is_category:
            pure = np.where(hits == sizes, sizes, 0)
            if _suspect(pure.max(), outcome):
                return f"every patient with “{column.cat.categories[distinct[pure.argmax()]]}” {verdict}"
            continue
        for side, order in (("below", slice(None)), ("above", slice(None, None, -1))):
            if (edge := _sharp_edge(hits[order], sizes[order], outcome)) is not None:
                return f"every patient {side} {exact(distinct[order][edge])} {verdict}"
    if is_category:
        if len(sizes) > max(2, len(event) / 20):  # so many levels would fit any outcome
            return None
        by_rate = np.argsort(events / sizes)
        events, sizes = events[by_rate], sizes[by_rate]
    others = sizes - events
    auc = events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum())
    enough = min(events.sum(), others.sum()) >= FEWEST / 2
    close = max(auc, 1 - auc) >= (NEAR_COPY_LEVELS if is_category else NEAR_COPY)
    return "the two agree almost perfectly" if enough and close else None


def _suspect(size: int, outcome: np.ndarray) -> bool:
    return size >= max(FEWEST, LEAST_SHARE * outcome.sum()) and outcome.mean() ** size < CHANCE


def _sharp_edge(hits: np.ndarray, sizes: np.ndarray, outcome: np.ndarray) -> int | None:
    """The first value at which not all have the outcome, if many lie before it and the rate then drops."""
    edge = int(np.argmax(hits < sizes))
    size = sizes[:edge].sum()
    beside = slice(edge, edge + 1 + np.searchsorted(np.cumsum(sizes[edge:]), max(20, size / 4)))
    return edge if _suspect(size, outcome) and hits[beside].sum() < JUMP * sizes[beside].sum() else None


def restates_time(column: pd.Series, time: np.ndarray) -> bool:
    """The follow-up in another unit, or the year of entry where all are followed to one date."""
    if not pd.api.types.is_float_dtype(column):
        return False
    pairs = pd.DataFrame({"column": column.to_numpy(), "time": time})
    return bool(abs(pairs.corr("spearman", min_periods=20).iloc[0, 1]) > 0.9)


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
