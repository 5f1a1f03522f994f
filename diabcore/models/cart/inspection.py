"""What the search saw at one node: the competing predictors, every cutoff, and how firm the choice is."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from diabcore.estimate import Estimate
from diabcore.executor import run_tasks
from diabcore.models.cart.growth import reopen_node
from diabcore.models.cart.sample import CodedCohort, weights_of
from diabcore.models.cart.search import Candidate, NodeSearch, Scan
from diabcore.models.cart.settings import TreeSettings
from diabcore.models.cart.tree import Tree
from diabcore.resampling import bootstrap_counts

MOST_POINTS, MOST_BARS = 400, 30
SAMPLES, TASKS = 200, 10


@dataclass(frozen=True)
class Profile:
    """One predictor within one node. Levels stand at positions 0, 1, 2, … in the order of the search."""

    column: str
    levels: list[str]
    positions: np.ndarray  # the middles of the bars
    shares: np.ndarray  # of the non-events, then of the events, in each bar
    cutoffs: np.ndarray
    improvements: np.ndarray


@dataclass(frozen=True)
class Inspection:
    candidates: list[Candidate]
    profiles: dict[str, Profile]


@dataclass(frozen=True)
class Stability:
    """Over bootstrap samples of a node's patients. The splits above the node stay as they are."""

    wins: dict[str, float]  # most often first; what is short of 1 is the share with no split
    cutoffs: dict[str, Estimate]  # a number's median best cutoff, with the middle 95% of them


def inspect_node(sample: CodedCohort, settings: TreeSettings, tree: Tree, node_id: int) -> Inspection:
    opened = reopen_node(sample, tree, node_id)
    search = NodeSearch(sample, settings, opened.rows, opened.tallies)
    candidates = list(search.ranked())
    profiles = {each.split.column: _profile(search.scan(each.position), search.weight) for each in candidates}
    return Inspection(candidates, profiles)


def _profile(scan: Scan, weight: float) -> Profile:
    predictor, tried = scan.predictor, np.arange(len(scan.gains))
    weights = np.diff(weights_of(scan.running), prepend=0)
    values = predictor.distinct[scan.codes] if predictor.is_number else np.arange(len(scan.codes))
    cutoffs = (values[:-1] / 2 + values[1:] / 2)[scan.start + tried]
    levels = [] if predictor.is_number else [predictor.levels[code] for code in scan.codes]
    positions, weights = (values, weights) if levels else _bars(values, weights)
    drawn = np.union1d(tried[:: len(tried) // MOST_POINTS + 1], [scan.best, tried[-1]])
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return Profile(predictor.name, levels, positions, shares, cutoffs[drawn], scan.gains[drawn] / weight)


def _bars(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each bar spans the same number of the values' own steps, or rounded data would look like a comb."""
    step = float(np.median(np.diff(values)))
    width = step * np.ceil((values[-1] - values[0] + step) / step / MOST_BARS)
    bar = ((values - values[0] + step / 2) // width).astype(np.intp)
    middles = values[0] - step / 2 + width * (np.arange(bar[-1] + 1) + 0.5)
    return middles, np.array([np.bincount(bar, each) for each in weights])


def node_stability(sample: CodedCohort, settings: TreeSettings, tree: Tree, node_id: int, seed: int) -> Stability:
    rows = reopen_node(sample, tree, node_id).rows
    tasks = [(sample, settings, rows, draws, seed) for draws in np.array_split(range(SAMPLES), TASKS)]
    winners, cutoffs = zip(*chain.from_iterable(run_tasks(_search_again, tasks)), strict=True)
    # Quantiles that are cutoffs themselves, so that each end is one that some sample chose.
    spread = pd.DataFrame(cutoffs).quantile([0.5, 0.025, 0.975], interpolation="nearest")
    wins = pd.Series(winners, dtype=str).value_counts() / SAMPLES
    return Stability(wins.to_dict(), {name: Estimate(*ends) for name, ends in spread.items()})


def _search_again(
    sample: CodedCohort, settings: TreeSettings, rows: np.ndarray, draws: np.ndarray, seed: int
) -> list[tuple[str | None, dict[str, float | None]]]:
    """For each bootstrap sample, the predictor chosen and every number's best cutoff."""
    results: list[tuple[str | None, dict[str, float | None]]] = []
    for draw in draws:
        drawn = rows.repeat(bootstrap_counts(len(rows), draw, seed))
        if not sample.known[drawn].any():
            results.append((None, {}))
            continue
        search = NodeSearch(sample, settings, drawn, sample.tallies(drawn))
        winner = next((candidate for candidate in search.ranked(hopeful_only=True) if candidate.eligible), None)
        scans = (search.scan(each) for each in search.best_gains if sample.predictors[each].is_number)
        cutoffs = {scan.predictor.name: scan.split(scan.best).shown_cutoff for scan in scans}
        results.append((winner.split.column if winner else None, cutoffs))
    return results


def importance(tree: Tree) -> pd.DataFrame:
    """The fall in the cohort's Gini index that rpart credits to each predictor's splits and surrogates."""
    credits = []
    for node_id, fork in tree.forks.items():
        gain = fork.evidence.improvement * tree.node(node_id).share
        credits.append((fork.split.column, gain, 0.0))
        credits += [(each.split.column, 0.0, gain * each.adjusted) for each in fork.surrogates]
    totals = pd.DataFrame(credits, columns=["column", "split", "surrogate"]).groupby("column").sum()
    return totals.loc[totals.sum(axis=1).sort_values(ascending=False, kind="stable").index]
