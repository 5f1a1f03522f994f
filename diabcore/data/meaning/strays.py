"""Slips and values in another unit, in a column whose plausible range is not known."""

import numpy as np
import pandas as pd

_FEWEST_VALUES = 15
_NARROW = 5  # the greatest of a measurement such as a pressure or a weight is within this factor of the least
_GAP, _GAP_IN_A_LONG_TAIL = 4, 1000  # factors between neighbouring values


def strays(column: pd.Series) -> pd.Series:
    """The values above zero that a wide gap parts from those around the median."""
    positive = column[column > 0]
    if positive.max() >= _GAP * positive.min():
        values, median = np.unique(positive), positive.quantile(interpolation="lower")
        usual = _around(median, values, _GAP)
        if len(usual) >= _FEWEST_VALUES and usual[-1] <= _NARROW * usual[0]:
            return (column > 0) & ~column.between(usual[0], usual[-1])
        if len(usual) >= _FEWEST_VALUES:
            return column > _around(median, values, _GAP_IN_A_LONG_TAIL)[-1]
    return pd.Series(False, column.index)


def _around(median: float, values: np.ndarray, gap: float) -> np.ndarray:
    group = np.append(0, np.cumsum(values[1:] >= gap * values[:-1]))
    return values[group == group[values.searchsorted(median)]]
