"""Predictors as a matrix of numbers, for the models that need one."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from diabcore.models.inputs import as_frame
from diabcore.models.terms import Term, too_many_parameters

MAX_PARAMETERS = 400
MAX_CELLS = 60_000_000


@dataclass(frozen=True)
class DesignMatrix:
    """Blanks are filled, numbers standardised, and each level of a category gets an indicator."""

    terms: tuple[Term, ...]
    scaling: dict[str, tuple[float, float]]  # a number's mean and standard deviation
    unusable: dict[str, str]  # column -> why

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> Self:
        terms, scaling, unusable = [], {}, {}
        for name, column in frame.items():
            term = Term.learn(column)
            if term is None:
                unusable[name] = "has the same value in every patient" if column.count() else "has no values"
                continue
            terms.append(term)
            if not term.levels:
                values = term.filled(term.read(frame))
                scaling[name] = (float(values.mean()), float(values.std()))
        return cls(tuple(terms), scaling, unusable)

    @property
    def blocks(self) -> list[np.ndarray]:
        """Each term's rows of the matrix."""
        ends = np.cumsum([1, *(each.size for each in self.terms)])
        return [np.arange(*ends[position : position + 2]) for position in range(len(self.terms))]

    def frame(self, X: Any) -> pd.DataFrame:
        return as_frame(X, [each.column for each in self.terms])

    def matrix(self, X: Any) -> np.ndarray:
        """A column for each patient. The first row is all ones."""
        frame, blocks = self.frame(X), self.blocks
        size = 1 + sum(map(len, blocks))
        if size > MAX_PARAMETERS or size * len(frame) > MAX_CELLS:
            raise too_many_parameters(self.terms, len(frame))
        matrix = np.ones((size, len(frame)))
        for term, block in zip(self.terms, blocks, strict=True):
            centre, spread = self.scaling.get(term.column, (0.0, 1.0))
            matrix[block] = (term.basis(term.filled(term.read(frame))) - centre) / spread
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
