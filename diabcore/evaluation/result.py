"""The result of a validation. Every curve and table of performance is a view of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from diabcore.errors import InputError
from diabcore.estimate import Estimate
from diabcore.evaluation import metrics
from diabcore.evaluation.calibration import CalibrationCurve, calibration_curve
from diabcore.evaluation.roc import Area, Difference, RocCurve, area, checked_scores, roc_curve, sensitivities

ScoredRows = tuple[np.ndarray, np.ndarray, np.ndarray]  # outcomes, risks and weights
_FEWEST_RISKS = 10  # from each fit, for a smooth curve


@dataclass(frozen=True, eq=False)
class Round:
    """One pass over the patients: a risk for each, or NaN, and the fold that it came from."""

    risk: np.ndarray
    fold: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Validation:
    """With several rounds, each measure and each end of its interval is the mean over the rounds."""

    truth: np.ndarray
    weights: np.ndarray
    risk: np.ndarray  # held out, in row order, averaged over repeats; NaN if never held out
    rounds: tuple[Round, ...]  # what the measures are taken from
    method: str
    event_rate: float  # the default threshold
    fits: int = 0
    failed: int = 0  # fits that could not be made; their patients are not scored
    selected: tuple[tuple[str, ...], ...] = ()  # by each fit, if the model selects predictors
    apparent: Area | None = None  # after a bootstrap, the AUC is this less the optimism
    optimism: float = 0.0
    corrected_curve: np.ndarray | None = None  # and these `sensitivities` are the apparent ones less theirs

    @classmethod
    def of(cls, y: Any, risk: Any, sample_weight: Any = None, method: str = "External validation") -> Self:
        """Risks that were made elsewhere, such as by a saved model for another centre's patients."""
        y, risk, weight = checked_scores(y, risk, sample_weight)
        if ((risk < 0) | (risk > 1)).any():
            raise InputError("Risks must lie between 0 and 1.")
        return cls(y, weight, risk, (Round(risk),), method, float(np.average(y, weights=weight)))

    @cached_property
    def area(self) -> Area:
        if self.apparent:
            return replace(self.apparent, value=min(self.apparent.value - self.optimism, 1.0))
        areas = [area(self.truth, each.risk, self._weights(each), each.fold) for each in self.rounds]
        influence = np.mean([each.influence for each in areas], axis=0)
        return Area(float(np.mean([each.value for each in areas])), influence, areas[0].fewest)

    @property
    def auc(self) -> Estimate:
        return self.area.estimate()

    def minus(self, other: "Validation") -> Difference:
        """This AUC less another model's on the same patients."""
        return self.area.minus(other.area)

    @property
    def ranks(self) -> bool:
        """Whether the model tells any patients apart."""
        return abs(self.area.value - 0.5) + float(np.linalg.norm(self.area.influence)) > 1e-9

    @property
    def tested(self) -> np.ndarray:
        """Which patients have a held-out risk, whether or not they were censored."""
        return ~np.isnan(self.rounds[0].risk)

    @property
    def scored(self) -> np.ndarray:
        """Which patients have both a risk and a known outcome."""
        return self._weights(self.rounds[0]) > 0

    @cached_property
    def roc(self) -> RocCurve:
        """The curve whose area is the AUC: like that, it is averaged over folds and rounds, or corrected."""
        pooled = roc_curve(*self._pooled())
        if self.corrected_curve is not None:
            return pooled.through(self.corrected_curve)
        if self.rounds[0].fold is None:
            return pooled
        curves = [sensitivities(self.truth, each.risk, self._weights(each), each.fold) for each in self.rounds]
        return pooled.through(np.mean(curves, axis=0))

    @cached_property
    def brier(self) -> Estimate:
        return self._averaged(metrics.brier)

    @cached_property
    def null_brier(self) -> float:
        """The Brier score of giving every patient the event rate."""
        y, _, weight = self._pooled()
        rate = float(np.average(y, weights=weight))
        return rate * (1 - rate)

    @property
    def skill(self) -> float:
        """The share of `null_brier` that the model removes. At zero or less, one risk for all does as well."""
        return 1 - self.brier.value / self.null_brier if self.ranks else 0.0

    @cached_property
    def calibration_intercept(self) -> Estimate:
        return self._averaged(metrics.calibration_intercept)

    @cached_property
    def calibration_slope(self) -> Estimate:
        return self._averaged(metrics.calibration_slope) if self.ranks else metrics.UNDEFINED

    @cached_property
    def calibration(self) -> list[metrics.CalibrationGroup]:
        """From the first round."""
        y, risk, weight = next(self._scored())
        return metrics.calibration_groups(y, risk if self.ranks else np.full(len(y), risk.mean()), weight)

    @cached_property
    def calibration_curve(self) -> CalibrationCurve | None:
        """From the first round. None for a model with only a few distinct risks, such as a small tree."""
        first = self.rounds[0]
        fits = 1 if first.fold is None else len(np.unique(first.fold))
        distinct = len(np.unique(first.risk[self.scored]))
        if not self.ranks or distinct < min(_FEWEST_RISKS * fits, 0.75 * self.scored.sum()):
            return None
        return calibration_curve(*next(self._scored()))

    def at(self, threshold: float | None = None) -> dict[str, Estimate]:
        """Accuracy, sensitivity, specificity, ppv, npv, mcc and net_benefit; by default at the event rate."""
        each = [metrics.threshold_metrics(*scored, self.threshold(threshold)) for scored in self._scored()]
        return {name: _mean(found[name] for found in each) for name in each[0]}

    def confusion(self, threshold: float | None = None) -> np.ndarray:
        """The shares of patients, indexed by outcome and then by flag."""
        y, risk, weight = self._pooled()
        return metrics.confusion(y, risk >= self.threshold(threshold), weight) / weight.sum()

    def net_benefit(self, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of acting on the model, and of acting for everyone, at each of some ascending thresholds."""
        y, risk, weight = self._pooled()
        rate = np.average(y, weights=weight)
        return metrics.net_benefit(y, risk, weight, thresholds), (rate - thresholds) / (1 - thresholds)

    def threshold(self, chosen: float | None) -> float:
        if chosen is not None and not 0 < chosen < 1:
            raise InputError("The threshold must be a risk between 0 and 1.")
        return self.event_rate if chosen is None else chosen

    def among(self, rows: np.ndarray) -> Self:
        """The same risks, judged on some of the patients."""
        rounds = [Round(each.risk[rows], None if each.fold is None else each.fold[rows]) for each in self.rounds]
        part = {name: getattr(self, name)[rows] for name in ("truth", "weights", "risk")}
        return replace(self, **part, rounds=tuple(rounds), apparent=None, optimism=0.0, corrected_curve=None)

    def _weights(self, each: Round) -> np.ndarray:
        return self.weights * ~np.isnan(each.risk)

    def _scored(self) -> Iterator[ScoredRows]:
        for each in self.rounds:
            rows = self._weights(each) > 0
            yield self.truth[rows], each.risk[rows], self.weights[rows]

    def _pooled(self) -> ScoredRows:
        y, risk, weight = map(np.concatenate, zip(*self._scored(), strict=True))
        return y, risk, weight

    def _averaged(self, measure: Callable[..., Estimate]) -> Estimate:
        return _mean(measure(*scored) for scored in self._scored())


def _mean(estimates: Iterable[Estimate]) -> Estimate:
    return Estimate(*np.mean([astuple(each) for each in estimates], axis=0).tolist())
