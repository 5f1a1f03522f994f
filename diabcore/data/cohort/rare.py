"""Levels that too few patients hold to be modelled, or to be named in anything that is sent on."""

import numpy as np
import pandas as pd

from diabcore.data.meaning.variable import OTHER, Variable

FEWEST_IN_A_LEVEL = 5


def pooled(column: pd.Series, variable: Variable) -> pd.Series:
    """A category with its rare levels as "Other", unless the user has named them, and with no empty level.

    They are blank instead if "Other" would itself be rare, or would have no place in an order.
    """
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    levels, codes = column.cat.categories, column.cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    stays = (counts >= FEWEST_IN_A_LEVEL) | (levels.isin(variable.names.values()) & (counts > 0))
    if stays.all():
        return column
    kept = levels[stays]
    has_other = not column.cat.ordered and (OTHER in kept or counts[~stays].sum() >= FEWEST_IN_A_LEVEL)
    if has_other and OTHER not in kept:
        kept = kept.insert(len(kept), OTHER)
    places = np.where(stays, np.cumsum(stays) - 1, kept.get_loc(OTHER) if has_other else -1)
    merged = pd.Categorical.from_codes(np.append(places, -1)[codes], kept, column.cat.ordered)
    return pd.Series(merged, column.index, name=column.name)


def with_pooled_levels(variable: Variable, column: pd.Series) -> Variable:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return variable
    levels = tuple(pooled(column, variable).cat.categories)
    return variable if levels == variable.levels else variable.replace(levels=levels)
