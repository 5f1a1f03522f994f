"""Filling blanks with a typical value, and the handling of frames that all imputers share."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from diabcore.data.tabular import TableEstimator
from diabcore.errors import InputError


class TypicalImputer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Fills a number with the training mean or median, and a category with its commonest level."""

    def __init__(self, method: Literal["median", "mean"] = "median") -> None:
        self.method = method

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` is never looked at."""
        X = self._learn_columns(X)
        if X.columns.has_duplicates or X.empty:
            raise InputError("Imputation needs at least one row, and columns with different names.")
        self.levels_: dict[Any, pd.Index] = {}
        for name, column in X.infer_objects().items():
            if column.isna().all():
                raise InputError(f"“{name}” has no values, so there is nothing to fill it from.")
            if column.dtype.kind in "mM":
                raise InputError(f"“{name}” holds dates or times, which cannot be filled.")
            if column.dtype.kind not in "iuf":
                codes, levels = pd.factorize(column)
                commonest_first = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
                self.levels_[name] = pd.Index(levels[commonest_first].tolist(), dtype=object)
        self.typical_ = np.array([self._typical(name, self._coded(name, X)) for name in X])
        return self

    def transform(self, X: Any) -> Any:
        """A copy with the blanks filled. Known values, and columns not seen in training, are untouched."""
        return self._output(X, self._estimates(self._matrix(self._as_in_training(X))))

    def _output(self, X: Any, estimates: np.ndarray) -> Any:
        """A frame for a frame, and an array for an array."""
        filled = self._written(self._as_in_training(X), estimates)
        if not isinstance(X, pd.DataFrame):
            return filled.to_numpy()
        # `set_output` names the columns by position, so it must get them in the training order.
        asked = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return filled if asked == "default" else filled[self._columns]

    def _estimates(self, matrix: np.ndarray) -> np.ndarray:
        np.copyto(matrix, self.typical_, where=np.isnan(matrix))
        return matrix

    def _typical(self, name: Any, values: np.ndarray) -> float:
        if name in self.levels_:
            return 0.0
        return float(np.nanmean(values) if self.method == "mean" else np.nanmedian(values))

    def _matrix(self, X: pd.DataFrame) -> np.ndarray:
        return np.array([self._coded(name, X) for name in self._columns]).T

    def _coded(self, name: Any, X: pd.DataFrame) -> np.ndarray:
        """Numbers, or the positions of levels; NaN for a blank or a level not seen in training."""
        if name not in X:
            raise InputError(f"The imputer needs the column “{name}”, which the data do not have.")
        if name in self.levels_:
            codes, levels = pd.factorize(X[name])
            positions = np.append(self.levels_[name].get_indexer(levels.astype(object)), -1)[codes]
            return np.where(positions < 0, np.nan, positions)
        try:
            values = X[name].to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(f"“{name}” held numbers in training, and now holds something else.") from None
        if np.isinf(values).any():
            raise InputError(f"“{name}” holds an infinite value.")
        return values

    def _written(self, X: pd.DataFrame, estimates: np.ndarray) -> pd.DataFrame:
        filled = X.copy(deep=False)
        for name, values in zip(self._columns, estimates.T, strict=True):
            column = X[name]
            blank = column.isna().to_numpy()
            if not blank.any():
                continue
            if name not in self.levels_:
                filled[name] = np.where(blank, values, self._coded(name, X))
                continue
            codes, levels = values[blank].astype(int), self.levels_[name]
            if isinstance(column.dtype, pd.CategoricalDtype):
                lacking = [level for level in levels[np.unique(codes)] if level not in column.cat.categories]
                column = column.cat.add_categories(lacking) if lacking else column.copy()
            else:
                column = column.astype(object)
            column.iloc[np.flatnonzero(blank)] = levels.to_numpy()[codes]
            filled[name] = column.infer_objects()
        return filled
