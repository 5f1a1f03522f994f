"""The split kernel: every way to part a node on one predictor, and the choice among predictors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diabcore.models.cart.sample import PATIENTS, CodedCohort, CodedPredictor, Tally, weights_of
from diabcore.models.cart.settings import TreeSettings
from diabcore.models.cart.significance import over_cutoffs, over_groupings, split_p
from diabcore.models.cart.split import LEFT, RIGHT, Split
from diabcore.models.cart.tree import Evidence

# Scores this close are a tie, which the first wins. Otherwise rounding, and so row order, would decide.
TIE = 1e-10
PRUNING_ALPHA = 0.05  # a tree that is pruned has no test, save this one against unequal follow-up


def first_best(scores: np.ndarray) -> int:
    if scores.dtype.kind == "i":
        return int(scores.argmax())
    return int((scores >= scores.max() * (1 - TIE)).argmax())


class Scan:
    """One predictor's allowed splits of a node. Split k sends the first `start + k + 1` codes left.

    `gains` are falls in the Gini index times the weight of the patients measured, so blanks count against
    a predictor, as in rpart.
    """

    def __init__(self, predictor: CodedPredictor, tally: Tally, min_child: int) -> None:
        measured = predictor.measured(tally)
        self.predictor, self.codes, sums = predictor, tally.codes[:measured], tally.sums[:, :measured]
        if predictor.nominal:
            weights = weights_of(sums)
            order = np.argsort((weights[1] / weights.sum(axis=0)).round(10), kind="stable")
            self.codes, sums = self.codes[order], sums[:, order]
        self.running = running = sums.cumsum(axis=1, dtype=sums.dtype)
        sizes = running[0] + running[1]
        self.n = int(sizes[-1]) if measured else 0
        self.start, stop = sizes.searchsorted(np.array([min_child, self.n - min_child + 1], sizes.dtype))
        self.left_sizes = sizes[self.start : stop]
        self.gains = _gains(weights_of(running), slice(self.start, stop)) if stop > self.start else np.empty(0)

    @cached_property
    def best(self) -> int:
        return first_best(self.gains)

    def sides(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The sums to the left and to the right."""
        left = self.running[:, self.start + k]
        return left, self.running[:, -1] - left

    def split(self, k: int) -> Split:
        return self.predictor.split(self.codes[: self.start + k + 1], self.codes[self.start + k + 1 :])


def _gains(running: np.ndarray, allowed: slice) -> np.ndarray:
    """The fall in the Gini index 2p(1 − p), times the weight: 2W(E_L − p·W_L)² / (W_L·W_R)."""
    events, total = float(running[1, -1]), float(running[0, -1] + running[1, -1])
    left_events = running[1, allowed].astype(float)
    left = left_events + running[0, allowed]
    left_events -= left * (events / total)
    left_events *= left_events
    left *= total - left
    left_events /= np.maximum(left, 1e-300, out=left)
    left_events *= 2 * total
    return left_events


@dataclass(frozen=True)
class Candidate:
    position: int  # of its predictor
    split: Split
    evidence: Evidence
    significant: bool  # it passes the test in force
    confirmed: bool  # for a timed outcome, the two sides' own incidence passes it too

    @property
    def eligible(self) -> bool:
        return self.significant and self.confirmed


class NodeSearch:
    """All predictors' splits of one node. Tests are run only for the candidates that are asked for."""

    def __init__(self, sample: CodedCohort, settings: TreeSettings, rows: np.ndarray, tallies: list[Tally]) -> None:
        self.sample, self.settings, self.rows, self.tallies = sample, settings, rows, tallies
        self.weight = float(sample.weight[rows].sum())
        self.best_gains = {}
        for position in range(len(tallies)):
            if len(gains := self.scan(position).gains):
                self.best_gains[position] = float(gains.max()) / self.weight

    def scan(self, position: int) -> Scan:
        """Made afresh each time: keeping every predictor's would take more time than it saves."""
        return Scan(self.sample.predictors[position], self.tallies[position], self.settings.min_child)

    def ranked(self, hopeful_only: bool = False) -> Iterator[Candidate]:
        """Each predictor's best split, by falling improvement."""
        for position in sorted(self.best_gains, key=lambda each: -round(self.best_gains[each], 14)):
            scan = self.scan(position)
            if not hopeful_only or self._may_pass(scan):
                yield self._candidate(position, scan)

    def _may_pass(self, scan: Scan) -> bool:
        """Before the costly allowance for the cutoffs tried, which can only raise p."""
        tests = len(self.best_gains) if self.settings.adjust else 1
        return self.settings.alpha is None or split_p(*scan.sides(scan.best))[0] * tests < self.settings.alpha

    def _candidate(self, position: int, scan: Scan) -> Candidate:
        settings = self.settings
        split, sides = scan.split(scan.best), scan.sides(scan.best)
        evidence = self.evidence(scan, *sides)
        p = evidence.deciding_p(settings.adjust)
        significant = evidence.improvement > 1e-14 and (settings.alpha is None or p < settings.alpha)
        confirmed = True
        if significant and self.sample.follow_up is not None and (settings.alpha or settings.prune):
            p = self._incidence_p(split, *sides)
            p = self._adjusted(p, scan) if settings.alpha and settings.adjust else p
            confirmed = p < (settings.alpha or PRUNING_ALPHA)
        return Candidate(position, split, evidence, significant, confirmed)

    def evidence(self, scan: Scan, left: np.ndarray, right: np.ndarray) -> Evidence:
        p, exact = split_p(left, right)
        gain = _gains(weights_of(np.column_stack([left, left + right])), slice(1))[0]
        return Evidence(improvement=gain / self.weight, p_value=p, p_adjusted=self._adjusted(p, scan), exact=exact)

    def _adjusted(self, p: float, scan: Scan) -> float:
        nominal = scan.predictor.nominal
        searched = over_groupings(p, len(scan.codes)) if nominal else over_cutoffs(p, scan.left_sizes, scan.n)
        return min(searched * len(self.best_gains), 1.0)

    def _incidence_p(self, split: Split, left: np.ndarray, right: np.ndarray) -> float:
        """The test again on the two sides' own incidence; 1 unless that points the way the weights do.

        Weights rest on a model of censoring, and a wrong one makes short follow-up look like risk. Here
        each side's known patients are instead weighted up to its own estimate, which needs no such model.
        """
        side = split.sides(self.sample.columns[split.column][self.rows])
        own, rates = [], []
        for taken, sums in ((LEFT, left), (RIGHT, right)):
            rows = self.rows[side == taken]
            rates.append(self.sample.rate(rows).value)
            weights = len(rows) * np.array([1 - rates[-1], rates[-1]])
            own.append(np.r_[sums[PATIENTS], weights, weights**2 / np.maximum(sums[PATIENTS], 1)])
        (a, b), (c, d) = weights_of(left).tolist(), weights_of(right).tolist()
        return split_p(*own)[0] if (a * d - b * c) * (rates[RIGHT] - rates[LEFT]) > 0 else 1.0
