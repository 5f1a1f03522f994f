"""How blanks among the predictors are filled. An imputer sees the predictors and nothing else."""

from typing import TYPE_CHECKING, Literal

import pandas as pd

from diabcore.data.cohort.cohort import Cohort
from diabcore.record import Record

if TYPE_CHECKING:
    from diabcore.data.missing.typical import TypicalImputer

Method = Literal["median", "mean", "missforest", "complete"]
METHOD_NAMES: dict[Method, str] = {
    "median": "Median",
    "mean": "Mean",
    "missforest": "missForest",
    "complete": "Complete rows only",
}
METHODS_TRIED: tuple[Method, ...] = ("mean", "median", "missforest")


class ImputationSettings(Record):
    method: Method = "median"


def imputer(settings: ImputationSettings, seed: int) -> "TypicalImputer":
    """An unfitted transformer. A cohort of complete rows has no blanks, so there the median stands by."""
    # Imported here, so that the settings load without scikit-learn.
    from diabcore.data.missing.typical import TypicalImputer

    if settings.method == "missforest":
        from diabcore.data.missing.missforest import MissForestImputer

        return MissForestImputer(random_state=seed)
    return TypicalImputer("mean" if settings.method == "mean" else "median")


def impute(cohort: Cohort, settings: ImputationSettings, seed: int) -> pd.DataFrame:
    return imputer(settings, seed).fit_transform(cohort.X) if cohort.X.isna().any(axis=None) else cohort.X
