"""scikit-learn's contract for the columns of a table, which every model and imputer shares."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from diabcore.errors import InputError


class TableEstimator(BaseEstimator):
    """Takes blanks and categories. Columns match by name between two frames, and otherwise by position."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _learn_columns(self, X: Any) -> pd.DataFrame:
        table = _as_table(X)
        self._keep_columns(table.columns, by_name=isinstance(X, pd.DataFrame))
        return table

    def _keep_columns(self, columns: Iterable[Any], by_name: bool = True) -> None:
        self._columns, self._by_name = list(columns), by_name
        self.n_features_in_ = len(self._columns)
        if by_name and all(isinstance(name, str) for name in self._columns):
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    def _as_in_training(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        table = _as_table(X)
        if self._by_name and isinstance(X, pd.DataFrame):
            return table
        if table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table.set_axis(self._columns, axis=1).infer_objects()


def _as_table(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    try:
        # A list may mix numbers and text, which NumPy would turn all into text.
        values = check_array(X, dtype=object if isinstance(X, list | tuple) else None, ensure_all_finite=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The predictors must be a table, with one row for each patient. {error}") from None
    return pd.DataFrame(values).infer_objects().add_prefix("x")
