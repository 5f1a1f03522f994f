"""The one place where predictors, outcomes and weights are checked and typed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from diabcore.data.alignment import common_index
from diabcore.data.reading.levels import regrouped
from diabcore.errors import CannotFit, InputError
from diabcore.formatting import exact, listing


def as_frame(X: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Columns of float64, or categories with text levels. With `columns`, only those, in that order."""
    if not isinstance(X, pd.DataFrame):
        if np.ndim(X) != 2:
            raise InputError("The predictors must be a table, with one row for each patient.")
        X = pd.DataFrame(X).add_prefix("x")
    if X.columns.inferred_type != "string":
        X = X.rename(columns=str)
    if X.columns.has_duplicates:
        raise InputError(f"More than one predictor is named {X.columns[X.columns.duplicated()][0]}.")
    names = list(X.columns if columns is None else columns)
    if absent := [name for name in names if name not in X]:
        raise InputError(f"The model needs {listing(absent)}, which the data do not have.")
    given = {name: X[name] for name in names}
    typed = {name: _typed(column) for name, column in given.items()}
    if names == list(X.columns) and all(typed[name] is given[name] for name in names):
        return X.copy(deep=False)
    return pd.DataFrame(typed, index=X.index, copy=False)


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column that a model knows as a number; NaN where it is blank."""
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"{column.name} must hold numbers, but holds text.") from None


def level_codes(column: pd.Series, levels: Sequence[str], unknown: int = -1) -> np.ndarray:
    """Each value's position in `levels`; -1 for a blank, and `unknown` for a level that is not among them."""
    values = _categorical(column).array
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([place_of.get(level, -1) for level in values.categories.tolist()], int)
    if column.dtype.kind == "f" and len(places) > 1 and (places < 0).all():
        raise InputError(f"{column.name} holds numbers, but the model knows it as {listing(levels[:5], 'or')}.")
    return np.append(np.where(places < 0, unknown, places), -1)[values.codes]


def as_outcome(y: Any, rows: int | None = None) -> np.ndarray:
    """0 and 1. Any other coding is refused, because the event would have to be guessed."""
    if y is None:
        raise InputError("This requires y to be passed, but the target y is None.")
    values = np.asarray(y)
    if values.ndim != 1 or rows not in (None, len(values)):
        raise InputError("The outcome must have exactly one value for each patient.")
    if pd.isna(values).any():
        raise InputError("The outcome has missing values. Leave those patients out.")
    if not ((values == 0) | (values == 1)).all():
        raise InputError("The outcome must be 1 (or True) for the event and 0 (or False) otherwise.")
    return values.astype(int, copy=False)


def as_weights(weights: Any, rows: int) -> np.ndarray:
    """One weight for each patient; ones if none are given. Zero marks an unknown outcome."""
    if weights is None:
        return np.ones(rows)
    values = as_vector(weights, rows, "The weights")
    if not (np.isfinite(values).all() and (values >= 0).all()):
        raise InputError("The weights must be finite, and zero or more.")
    if rows and not values.any():
        raise CannotFit("Every weight is zero, so no patient's outcome is known.")
    return values


def as_vector(values: Any, rows: int, what: str) -> np.ndarray:
    try:
        vector = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers.") from None
    if vector.shape != (rows,):
        raise InputError(f"{what} must have one value for each of the {rows:,} patients.")
    return vector


def require_both_outcomes(y: np.ndarray, weight: np.ndarray) -> None:
    if not (weight @ y > 0 and weight @ (1 - y) > 0):
        raise CannotFit("There must be patients both with and without the event, not just one class.")


def require_forced(forced: Sequence[str], frame: pd.DataFrame) -> None:
    if absent := [name for name in forced if name not in frame]:
        raise InputError(f"{listing(absent)} cannot be forced in: not among the predictors.")


def refuse_above(limit: int, patients: int, work: str) -> None:
    if patients > limit:
        raise InputError(f"{work} would take too long here: it is limited to {limit:,} patients.")


def training_data(X: Any, y: Any, weights: Any) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """All three checked against each other, with both outcomes present."""
    common_index(X=X, y=y, sample_weight=weights)
    frame = as_frame(X)
    outcome, weight = as_outcome(y, len(frame)), as_weights(weights, len(frame))
    require_both_outcomes(outcome, weight)
    return frame, outcome, weight


def _typed(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        held = pd.api.types.infer_dtype(column)
        if held in ("empty", "boolean", "integer", "floating", "mixed-integer-float", "decimal"):
            column = pd.Series(as_numbers(column), column.index, name=column.name)
    if column.dtype.kind in "mM":
        raise InputError(f"{column.name} holds dates or times. Turn it into a number, such as years.")
    if column.dtype.kind not in "biuf":
        return _categorical(column)
    if column.dtype != float:
        column = column.astype(float)
    if np.isinf(column.to_numpy()).any():
        raise InputError(f"{column.name} holds an infinite value.")
    return column


def _categorical(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype("category")
    if pd.api.types.is_string_dtype(column.dtype.categories):
        return column
    # 2, 2.0 and "2" are one level, so that a code is recognised however a later file types it.
    names = [level if isinstance(level, str) else _level_name(level) for level in column.cat.categories]
    places, levels = pd.factorize(pd.Index(names, dtype=str))
    return regrouped(column, places, levels)


def _level_name(level: Any) -> str:
    return exact(float(level)) if isinstance(level, float | bool) else str(level)
