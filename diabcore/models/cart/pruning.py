"""Cost-complexity pruning, with the penalty chosen by cross-validation.

The cost is the squared error of the predicted risk, as in rpart's `anova` method on a 0/1 outcome. Counting
misclassified patients instead would prune away every subgroup whose risk stays below one half.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from diabcore.executor import steps
from diabcore.models.cart.growth import grow, open_node
from diabcore.models.cart.sample import CodedCohort
from diabcore.models.cart.search import TIE
from diabcore.models.cart.settings import Pruning, TreeSettings
from diabcore.models.cart.tree import Node, Tree
from diabcore.resampling import stratified_folds

FOLDS = 10


@dataclass(frozen=True)
class PruningPath:
    """The nested subtrees, smallest first. Errors and penalties are relative to the unsplit tree's error."""

    leaves: np.ndarray
    complexity: np.ndarray  # the least penalty per leaf at which the subtree is best: rpart's CP
    apparent_error: np.ndarray
    held_out_error: np.ndarray
    standard_error: np.ndarray

    @property
    def ceiling(self) -> float:
        """The lowest held-out error plus its standard error."""
        return float((self.held_out_error + self.standard_error)[self.held_out_error.argmin()])

    def choice(self, rule: Pruning) -> int:
        limit = self.ceiling if rule == "one-se" else self.held_out_error.min()
        return int((self.held_out_error <= limit * (1 + TIE)).argmax())


def _cost(node: Node) -> float:
    return node.share * node.gini / 2


def pruned(nodes: list[Node], penalty: float) -> list[Node]:
    """The smallest branch with the least cost plus `penalty` for each leaf. Splits made by hand stay."""
    least: dict[int, float] = {}
    cut = set()
    for node in reversed(nodes):
        least[node.id] = _cost(node) + penalty
        if node.fork:
            below = least[2 * node.id] + least[2 * node.id + 1]
            if node.fork.by_hand or below < least[node.id] * (1 - TIE):
                least[node.id] = below
            else:
                cut.add(node.id)
    kept, reached = [], {nodes[0].id}
    for node in nodes:
        if node.id not in reached:
            continue
        if node.id in cut:
            kept.append(node.as_leaf("pruned"))
        else:
            kept.append(node)
            reached |= {2 * node.id, 2 * node.id + 1}
    return kept


def _weakest_link(nodes: list[Node]) -> float:
    """The least that any branch saves for each leaf that it adds."""
    costs: dict[int, float] = {}
    leaves: dict[int, int] = {}
    for node in reversed(nodes):
        left, right = 2 * node.id, 2 * node.id + 1
        costs[node.id] = costs[left] + costs[right] if node.fork else _cost(node)
        leaves[node.id] = leaves[left] + leaves[right] if node.fork else 1
    return min((_cost(node) - costs[node.id]) / (leaves[node.id] - 1) for node in nodes if node.fork)


def _typical(penalties: np.ndarray) -> list[float]:
    """For each subtree, the geometric middle of the penalties at which it is best."""
    return [math.inf, *np.sqrt(penalties[1:] * penalties[:-1]).tolist()]


def order_free_folds(sample: CodedCohort, seed: int) -> np.ndarray:
    """Folds dealt by what the rows hold, so that their order in the file does not matter."""
    strata = np.where(sample.known, sample.y, 2)
    contents = pd.util.hash_pandas_object(sample.X.assign(**{"": strata}), index=False)
    order = np.lexsort((sample.weight, contents))
    folds = np.empty(len(order), np.intp)
    folds[order] = stratified_folds(strata[order], FOLDS, seed)
    return folds


def pruning_path(sample: CodedCohort, settings: TreeSettings, nodes: list[Node], folds: np.ndarray) -> PruningPath:
    """Grow the tree again without each fold, and score that fold at every penalty."""
    subtrees, penalties = [pruned(nodes, 0)], [0.0]
    while len(subtrees[0]) > 1:
        penalties.insert(0, _weakest_link(subtrees[0]))
        subtrees.insert(0, pruned(subtrees[0], penalties[0]))
    weight = sample.weight / sample.total_weight
    error, squares, cross = np.zeros((3, len(penalties)))
    for fold in steps(np.unique(folds[sample.known])):
        held_out = np.flatnonzero(folds == fold)
        branch = grow(sample, settings, open_node(sample, np.flatnonzero(folds != fold)))
        reached = Tree(nodes=tuple(branch)).descend(sample.columns, held_out)
        leaves, leaf_of = np.unique(reached, return_inverse=True)
        for position, penalty in enumerate(_typical(np.array(penalties))):
            cut = Tree(nodes=tuple(pruned(branch, penalty * branch[0].share)))
            risk = np.array([cut.node(cut.nearest(leaf)).rate.value for leaf in leaves.tolist()])[leaf_of]
            loss = weight[held_out] * (sample.y[held_out] - risk) ** 2
            error[position] += loss.sum()
            squares[position] += loss @ loss
            cross[position] += loss @ weight[held_out]
    variance = squares - 2 * error * cross + error**2 * (weight @ weight)  # the sandwich, expanded
    unsplit = _cost(nodes[0])
    return PruningPath(
        leaves=np.array([(len(subtree) + 1) // 2 for subtree in subtrees]),
        complexity=np.array(penalties) / unsplit,
        apparent_error=np.array([sum(_cost(n) for n in subtree if not n.fork) for subtree in subtrees]) / unsplit,
        held_out_error=error / unsplit,
        standard_error=np.sqrt(np.maximum(variance, 0)) / unsplit,
    )


def penalty_of(path: PruningPath, rule: Pruning, root: Node) -> float:
    return _typical(path.complexity * _cost(root))[path.choice(rule)]
