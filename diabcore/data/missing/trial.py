"""How well each method recovers known values that were blanked on purpose (Dagliati et al. 2018)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.data.missing.imputation import METHODS_TRIED, ImputationSettings, Method, imputer
from diabcore.errors import InputError
from diabcore.executor import steps

FEWEST_ROWS = 30
MOST_ROWS = 20_000
_MOST_REPEATS = 5


@dataclass(frozen=True)
class ColumnErrors:
    """By method: the RMSE of a number, or the share wrong of a category, which has no `span`."""

    column: str
    missing: float  # the share blank in the cohort
    tested: int
    errors: dict[Method, float]
    span: float | None

    def normalised(self, method: Method) -> float:
        return self.errors[method] / (self.span or 1)


@dataclass(frozen=True)
class Trial:
    rows: int
    repeats: int
    columns: tuple[ColumnErrors, ...]

    def average(self, method: Method) -> float:
        """The normalised error over all columns, each counting by its share of the cohort's blanks."""
        errors = [each.normalised(method) for each in self.columns]
        return float(np.average(errors, weights=[each.missing for each in self.columns]))


def compare_imputers(X: pd.DataFrame, seed: int) -> Trial:
    """Blank the complete rows at each column's own missing rate, and score each method's answers."""
    rates = X.isna().mean()
    rates = rates[rates > 0]
    truth = X.dropna()
    if rates.empty:
        raise InputError("No predictor has blanks, so there is nothing to compare.")
    if len(truth) < FEWEST_ROWS:
        raise InputError(
            f"Comparing the methods takes {FEWEST_ROWS} patients with no blanks, and there are {len(truth)}.",
            "Leave out the predictors that are most often blank.",
        )
    random = np.random.default_rng(seed)
    truth = truth.sample(min(len(truth), MOST_ROWS), random_state=random).reset_index(drop=True)
    # One blanking of a small cohort says little, so it is repeated.
    repeats = int(np.clip(5000 // len(truth), 1, _MOST_REPEATS))
    blanks = (rates * len(truth)).round().clip(1, len(truth) - 1).astype(int)
    loss = pd.DataFrame(0.0, index=rates.index, columns=list(METHODS_TRIED))
    for _ in steps(range(repeats)):
        holes = truth.copy()
        for column, count in blanks.items():
            holes[column] = truth[column].mask(random.permutation(len(truth)) < count)
        for method in METHODS_TRIED:
            filled = imputer(ImputationSettings(method=method), seed).fit_transform(holes)
            loss[method] += [_loss(filled[column], truth[column]) for column in rates.index]
    columns = []
    for column, count in (blanks * repeats).items():
        span = float(np.ptp(truth[column])) if pd.api.types.is_numeric_dtype(truth[column]) else None
        errors = (loss.loc[column] / count) ** (1 if span is None else 0.5)
        columns.append(ColumnErrors(column, float(rates[column]), count, errors.to_dict(), span))
    return Trial(len(truth), repeats, tuple(columns))


def _loss(filled: pd.Series, truth: pd.Series) -> float:
    return float(((filled - truth) ** 2 if pd.api.types.is_numeric_dtype(truth) else filled != truth).sum())
