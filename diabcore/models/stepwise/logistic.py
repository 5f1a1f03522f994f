"""Logistic regression with stepwise selection."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from diabcore.errors import CannotFit
from diabcore.executor import run_tasks
from diabcore.models import newton
from diabcore.models.estimator import HeldOut, RiskClassifier
from diabcore.models.inputs import require_forced
from diabcore.models.matrix import DesignMatrix, balanced, balancing, known_rows
from diabcore.models.risk import IntervalMethod, RiskModel, logistic
from diabcore.models.stepwise.redundancy import independent_rows
from diabcore.models.stepwise.search import StepwiseSearch

_FOLDS_AT_ONCE = 250
_ALWAYS_SEARCHED = 30  # parameters
_PARAMETERS_PER_INFORMATION = 1.25


@dataclass(frozen=True)
class SelectionStep:
    action: Literal["start", "drop", "add"]
    column: str
    aic: float


class StepwiseLogistic(RiskClassifier):
    """Selects as R's `MASS::stepAIC` does: from the full model, both ways, a category as one term.

    With unequal weights or `balance`, the penalty is 2·trace(H⁻¹J) and the covariance is a sandwich. A
    balanced model's risks are mapped back to the real event rate. Separation is met with Firth's penalty.

    Learned: `equation_`, `full_equation_` (with every candidate, and so with intervals that hold),
    `selected_`, `path_`, `separated_` (columns), `left_out_` (column -> why) and
    `redundant_` (column -> the columns that repeat it, wholly or in part).

    Parameters
    ----------
    balance : fit with the two outcomes weighted to parity.
    select : choose the predictors by AIC. Without it, all are kept.
    forced : predictors that selection may not drop.

    Examples
    --------
    >>> import diabcore as dc, pandas as pd
    >>> X = pd.DataFrame({"hba1c": [6, 7, 8, 9, 10, 11] * 10, "clinic": ["North"] * 30 + ["South"] * 30})
    >>> model = dc.StepwiseLogistic().fit(X, [0, 0, 1, 0, 1, 1] * 10)
    >>> model.selected_
    ['hba1c']
    >>> model.risk(pd.DataFrame({"hba1c": [8.5]})).round(2).tolist()
    [0.5]
    """

    def __init__(self, balance: bool = False, select: bool = True, forced: tuple[str, ...] = ()) -> None:
        self.balance = balance
        self.select = select
        self.forced = forced

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, y, weight = known_rows(*self._training_data(X, y, sample_weight))
        layout, Z = self._layout(frame)
        search, shift = self._search(layout, Z, y, weight[None])
        path = search.run(self._movable(layout))
        (_, full_fit), (terms, final_fit) = path[0], path[-1]
        kept = search.parameters(terms[0])
        beta, covariance, drift = newton.fit(Z[kept], y, search.W[0], _start(final_fit)[kept])
        extra = 0.0
        if not kept.all():
            full, full_covariance, _ = newton.fit(Z, y, search.W[0], _start(full_fit))
            self.full_equation_ = layout.equation(
                np.ones_like(kept), full - shift[0] * np.eye(len(Z))[0], full_covariance, 0.0
            )
            full[kept] -= beta
            extra = _selection_variance(Z, weight, kept, full_covariance + np.outer(full, full))
        beta[0] -= shift[0]
        self.equation_ = layout.equation(kept, beta, covariance, extra)
        if kept.all():
            self.full_equation_ = self.equation_
        self.selected_ = self.equation_.columns
        drifting = layout.owner[kept][1:][abs(drift[1:]) > 0.2 * abs(drift[1:]).max(initial=0)]
        self.separated_ = [layout.columns[term] for term in np.unique(drifting)]
        self.path_ = _steps(layout.columns, path)
        self.left_out_, self.redundant_ = layout.design.unusable, layout.redundant
        return self

    def risk(self, X: Any) -> np.ndarray:
        X = self._as_in_training(X)
        return self.equation_.risk(X)

    def predict_interval(self, X: Any, method: IntervalMethod = "selection") -> pd.DataFrame:
        """`risk`, `low` and `high`. The default allows for the selection; "wald" gives R's interval."""
        X = self._as_in_training(X)
        return self.equation_.predict(X, method=method)

    def leave_one_out(self, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray, seed: int) -> HeldOut:
        """Selection is repeated in every fold. A fold is a row of weights, so a block is solved at once."""
        blocks = np.array_split(np.arange(len(y)), math.ceil(len(y) / _FOLDS_AT_ONCE))
        parts = run_tasks(_leave_out_block, [(self, frame, y, weight, block) for block in blocks])
        return HeldOut(np.concatenate([part.risk for part in parts]), sum((p.selected for p in parts), ()))

    def _layout(self, frame: pd.DataFrame) -> tuple["_Layout", np.ndarray]:
        require_forced(self.forced, frame)
        design = DesignMatrix.learn(frame)
        matrix = design.matrix(frame)
        blocks, redundant = independent_rows(design, matrix, self.forced)
        rows = np.concatenate([[0], *blocks.values()]).astype(int)
        owner = np.repeat(np.arange(-1, len(blocks)), [1, *map(len, blocks.values())])
        return _Layout(design, list(blocks), rows, owner, redundant), matrix[rows]

    def _movable(self, layout: "_Layout") -> np.ndarray:
        return np.array([self.select and name not in self.forced for name in layout.columns], bool)

    def _search(
        self, layout: "_Layout", Z: np.ndarray, y: np.ndarray, W: np.ndarray
    ) -> tuple[StepwiseSearch, np.ndarray]:
        """The search, and how far balancing raises each fit's log-odds."""
        if self._movable(layout).any():
            _refuse_hopeless(len(Z) - 1, y)
        factor = balancing(y, W) if self.balance else np.ones(len(W))
        W = balanced(y, W, factor)
        return StepwiseSearch(Z, y, W, layout.owner, any(map(newton.is_weighted, W))), np.log(factor)


def risk_line(score: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """The intercept and slope that turn a score into log-odds. A constant score has no slope."""
    equation = StepwiseLogistic(select=False).fit(score[:, None], y, weight).equation_
    return equation.intercept, equation.terms[0].coefficients[0] if equation.terms else 0.0


@dataclass(frozen=True)
class _Layout:
    """How the parameters that can be estimated relate to the predictors."""

    design: DesignMatrix
    columns: list[str]  # one for each term
    rows: np.ndarray  # each parameter's row of the design's matrix
    owner: np.ndarray
    redundant: dict[str, tuple[str, ...]]

    def equation(self, kept: np.ndarray, beta: np.ndarray, covariance: np.ndarray, extra: float) -> RiskModel:
        """The fit in the predictors' own units."""
        rows = self.rows[kept]
        intercept, used = (rows == 0).astype(float), []
        for predictor, block in zip(self.design.terms, self.design.blocks, strict=True):
            centre, spread = self.design.scaling.get(predictor.column, (0.0, 1.0))
            conversion = (block[:, None] == rows) / spread
            if conversion.any():
                intercept -= centre * conversion[0]
                used.append((predictor, conversion))
        whole = np.vstack([intercept, *(conversion for _, conversion in used)])
        return RiskModel(
            intercept=intercept @ beta,
            terms=tuple(each.replace(coefficients=(rule @ beta).tolist()) for each, rule in used),
            covariance=(whole @ covariance @ whole.T).tolist(),
            selection_variance=extra,
        )


def _refuse_hopeless(parameters: int, y: np.ndarray) -> None:
    """Past this line the search fits noise: its risks are worse than giving every patient the event rate."""
    most = max(_ALWAYS_SEARCHED, int(_PARAMETERS_PER_INFORMATION * len(y) * y.var()))
    if parameters > most:
        raise CannotFit(
            f"Stepwise selection would only fit noise: the predictors have {parameters:,} parameters, and this many "
            f"patients and events can bear about {most:,}.",
            "Use fewer predictors, or a model that shrinks.",
        )


def _start(fits: newton.Fits) -> np.ndarray:
    return np.zeros_like(fits.coefficients[0]) if fits.separated[0] else fits.coefficients[0]


def _selection_variance(Z: np.ndarray, weight: np.ndarray, kept: np.ndarray, doubt: np.ndarray) -> float:
    """The mean of rᵀ·doubt·r, where r is the part of a patient's predictors that the kept ones miss."""
    moments = newton.gram(Z, weight[None])[0] / len(weight)
    unexplained = moments - moments[:, kept] @ np.linalg.solve(moments[np.ix_(kept, kept)], moments[kept])
    return max(float(np.sum(doubt * unexplained)), 0.0)


def _steps(columns: list[str], path: list[tuple[np.ndarray, newton.Fits]]) -> list[SelectionStep]:
    steps = [SelectionStep("start", "", float(path[0][1].aic[0]))]
    for (before, _), (after, fits) in pairwise(path):
        term = int((before != after).argmax())
        steps.append(SelectionStep("add" if after[0, term] else "drop", columns[term], float(fits.aic[0])))
    return steps


def _leave_out_block(
    model: StepwiseLogistic, frame: pd.DataFrame, y: np.ndarray, weight: np.ndarray, block: np.ndarray
) -> HeldOut:
    layout, Z = model._layout(frame)
    W = weight * (np.arange(len(y)) != block[:, None])
    W *= (len(y) - 1) / W.sum(axis=1, keepdims=True)
    # A patient who alone has some level takes a parameter away with them, and needs a fit of their own.
    leverage = np.einsum("ij,ij->j", np.linalg.solve(Z @ Z.T, Z[:, block]), Z[:, block])
    alone = leverage > 1 - 1e-6
    risk, selected = np.empty(len(block)), []
    for fold in np.flatnonzero(alone):
        fitted = clone(model).fit(frame, y, W[fold])
        risk[fold] = fitted.risk(frame.iloc[block[[fold]]])[0]
        selected.append(tuple(fitted.selected_))
    if not alone.all():
        search, shift = model._search(layout, Z, y, W[~alone])
        terms, fits = search.run(model._movable(layout))[-1]
        for fold in np.flatnonzero(fits.separated):
            kept = search.parameters(terms[fold])
            fits.coefficients[fold, kept] = newton.firth(Z[kept], y, search.W[fold])[0]
        risk[~alone] = logistic(np.vecdot(fits.coefficients, Z[:, block[~alone]].T) - shift)
        selected += [tuple(layout.columns[term] for term in np.flatnonzero(row)) for row in terms]
    return HeldOut(risk, tuple(selected))
