"""Predictors as a matrix of numbers, for the models that need one."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from diabcore.errors import InputError
from diabcore.models.inputs import as_frame
from diabcore.models.risk import Predictor

MAX_PARAMETERS = 400
MAX_CELLS = 60_000_000


@dataclass(frozen=True)
class Design:
    """Blanks are filled, numbers standardised, and each level of a category gets an indicator."""

    predictors: tuple[Predictor, ...]
    scaling: dict[str, tuple[float, float]]  # a number's mean and standard deviation
    unusable: dict[str, str]  # column -> why

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> Self:
        predictors, scaling, unusable = [], {}, {}
        for name, column in frame.items():
            predictor = _describe(column)
            if predictor is None:
                unusable[name] = "has the same value in every patient" if column.count() else "has no values"
                continue
            predictors.append(predictor)
            if not predictor.levels:
                values = predictor.values(frame)
                scaling[name] = (float(values.mean()), float(values.std()))
        return cls(tuple(predictors), scaling, unusable)

    @property
    def blocks(self) -> list[np.ndarray]:
        """Each predictor's rows of the matrix."""
        ends = np.cumsum([1, *(max(len(each.levels), 1) for each in self.predictors)])
        return [np.arange(*ends[position : position + 2]) for position in range(len(self.predictors))]

    def frame(self, X: Any) -> pd.DataFrame:
        return as_frame(X, [each.column for each in self.predictors])

    def matrix(self, X: Any) -> np.ndarray:
        """A column for each patient. The first row is all ones."""
        frame, blocks = self.frame(X), self.blocks
        size = 1 + sum(map(len, blocks))
        if size > MAX_PARAMETERS or size * len(frame) > MAX_CELLS:
            widest = max(self.predictors, key=lambda each: len(each.levels))
            hint = f", such as {widest.column} with {len(widest.levels):,} levels" if widest.levels else ""
            raise InputError(
                f"{size - 1:,} numbers and levels are too many for this model with {len(frame):,} patients. "
                f"Leave out some predictors{hint}."
            )
        matrix = np.ones((size, len(frame)))
        for predictor, block in zip(self.predictors, blocks, strict=True):
            values = predictor.values(frame)
            if predictor.levels:
                matrix[block] = values == np.arange(len(block))[:, None]
            else:
                centre, spread = self.scaling[predictor.column]
                matrix[block] = (values - centre) / spread
        return matrix


def balancing(y: np.ndarray, weight: np.ndarray) -> Any:
    """The factor on events' weights that brings the two outcomes to parity; one for each row of `weight`."""
    return (weight @ (1 - y)) / (weight @ y)


def balanced(y: np.ndarray, weight: np.ndarray, factor: Any) -> np.ndarray:
    """Weights with events counted `factor` times, and the same total as before."""
    scaled = weight * np.where(y == 1, np.expand_dims(factor, -1), 1.0)
    return scaled * (weight.sum(-1, keepdims=True) / scaled.sum(-1, keepdims=True))


def known_rows(frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The patients whose outcome is known, with weights that average 1."""
    known = weight > 0
    return frame if known.all() else frame[known], y[known], weight[known] / weight[known].mean()


def _describe(column: pd.Series) -> Predictor | None:
    if column.dtype == "category":
        counts = column.value_counts(sort=False).loc[lambda count: count > 0]
        if len(counts) < 2:
            return None
        return Predictor(column=column.name, levels=tuple(counts.index), fill=counts.idxmax())
    values = column.to_numpy()
    values = values[~np.isnan(values)]
    if not len(values) or np.ptp(values) <= 1e-12 * abs(values[0]):
        return None
    return Predictor(column=column.name, fill=np.median(values), low=values.min(), high=values.max())
