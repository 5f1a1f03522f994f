"""Levels that too few patients hold to be modelled, or to be named in anything that is sent on."""

import numpy as np
import pandas as pd

from diabcore.data.meaning.variable import OTHER, Variable
from diabcore.data.reading.levels import regrouped

FEWEST_IN_A_LEVEL = 5


def pooled(column: pd.Series, variable: Variable) -> pd.Series:
    """A category with its rare levels as "Other", unless the user has named them, and with no empty level.

    An "Other" that is itself rare would show a few patients' outcomes, and so would blanks. Those patients join the
    commonest level instead; in an ordered category, a rare level always joins the nearest.
    """
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    levels, codes = column.cat.categories, column.cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    stays = (counts >= FEWEST_IN_A_LEVEL) | (levels.isin(variable.names.values()) & (counts > 0))
    if stays.all():
        return column
    kept, places = levels[stays], np.cumsum(stays) - 1
    if not column.cat.ordered and (OTHER in kept or counts[~stays].sum() >= FEWEST_IN_A_LEVEL):
        kept = kept if OTHER in kept else kept.insert(len(kept), OTHER)
        places[~stays] = kept.get_loc(OTHER)
    elif stays.any() and column.cat.ordered:
        places = np.abs(np.arange(len(levels))[:, None] - np.flatnonzero(stays)).argmin(axis=1)
    elif stays.any():
        places[~stays] = counts[stays].argmax()
    return regrouped(column, places, kept)


def with_pooled_levels(variable: Variable, column: pd.Series) -> Variable:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return variable
    levels = tuple(pooled(column, variable).cat.categories)
    return variable if levels == variable.levels else variable.replace(levels=levels)
