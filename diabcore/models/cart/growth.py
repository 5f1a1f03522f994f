"""Growing a branch from a node, until a stopping rule ends each path."""

from dataclasses import dataclass

import numpy as np

from diabcore.models.cart.sample import CodedCohort, Tally
from diabcore.models.cart.search import TIE, NodeSearch
from diabcore.models.cart.settings import TreeSettings
from diabcore.models.cart.split import LEFT, RIGHT, UNKNOWN, Split
from diabcore.models.cart.surrogates import best_surrogates, imitate
from diabcore.models.cart.tree import Evidence, Fork, Node, Stop, Tree


@dataclass(frozen=True)
class OpenNode:
    """A node that has yet to be split or ended."""

    id: int
    rows: np.ndarray
    inferred: np.ndarray  # for each of the rows, whether a split above could not place it by its own value
    tallies: list[Tally]


def open_node(sample: CodedCohort, rows: np.ndarray) -> OpenNode:
    return OpenNode(1, rows, np.zeros(len(rows), bool), sample.tallies(rows))


def reopen_node(sample: CodedCohort, tree: Tree, node_id: int) -> OpenNode:
    """The patients of one of a tree's nodes."""
    rows, inferred, forks = sample.rows, np.zeros(len(sample.y), bool), tree.forks
    for up in range(node_id.bit_length() - 1, 0, -1):
        side, chooser = forks[node_id >> up].sides(sample.columns, rows)
        taken = side == (node_id >> (up - 1)) % 2
        rows, inferred = rows[taken], (inferred | (chooser > 0))[taken]
    return OpenNode(node_id, rows, inferred, sample.tallies(rows))


def grow(sample: CodedCohort, settings: TreeSettings, pending: OpenNode, chosen: Fork | None = None) -> list[Node]:
    """The nodes of the branch, by id. `chosen` gives the split of its top node."""
    nodes, waiting = [], [pending]
    while waiting:
        pending = waiting.pop()
        decision = chosen or _decide(sample, settings, pending)
        chosen = None
        if isinstance(decision, Fork):
            decision, children = _divide(sample, pending, decision, pending.id.bit_length() < settings.max_depth)
            waiting += children
        nodes.append(_node(sample, pending, decision))
    return sorted(nodes, key=lambda node: node.id)


def bare_fork(split: Split, evidence: Evidence, by_hand: bool = False) -> Fork:
    """A fork that does not yet know what to do with blanks."""
    return Fork(split=split, evidence=evidence, larger_side=0, by_hand=by_hand)


def _decide(sample: CodedCohort, settings: TreeSettings, pending: OpenNode) -> Fork | Stop:
    non_events, events = sample.class_sizes(pending.rows)
    if not (non_events and events):
        return "pure"
    if pending.id.bit_length() > settings.max_depth:
        return "depth"
    if non_events + events < settings.min_parent:
        return "min_parent"
    search = NodeSearch(sample, settings, pending.rows, pending.tallies)
    reason: Stop = "not_significant" if search.best_gains else "min_child"
    for candidate in search.ranked(hopeful_only=True):
        if candidate.eligible:
            return bare_fork(candidate.split, candidate.evidence)
        reason = "unconfirmed" if candidate.significant else reason
    return reason


def _divide(sample: CodedCohort, pending: OpenNode, fork: Fork, will_search: bool) -> tuple[Fork, list[OpenNode]]:
    """Find the fork's surrogates and send the patients down it."""
    own_side = fork.split.sides(sample.columns[fork.split.column][pending.rows])
    left, right, blank = (pending.rows.compress(own_side == side) for side in (LEFT, RIGHT, UNKNOWN))
    weights = float(sample.weight[left].sum()), float(sample.weight[right].sum())
    smaller, unplaced = sample.by_class(min(left, right, key=len)), sample.by_class(blank)
    imitations, sums = [], []
    for predictor, tally in zip(sample.predictors, pending.tallies, strict=True):
        counted = sample.count(predictor, smaller, tally.codes)
        rest = tally.sums - counted
        if len(blank):
            rest -= sample.count(predictor, unplaced, tally.codes)
        sides = (counted, rest) if len(left) <= len(right) else (rest, counted)
        if predictor.name != fork.split.column and (imitation := imitate(predictor, tally, *sides)):
            imitations.append(imitation)
        if will_search:
            sums.append(sides[LEFT])
    larger_side = RIGHT if weights[RIGHT] > weights[LEFT] * (1 + TIE) else LEFT
    fork = fork.model_copy(update={"surrogates": best_surrogates(imitations, *weights), "larger_side": larger_side})

    side, chooser = fork.sides(sample.columns, pending.rows)
    inferred = pending.inferred | (chooser > 0)
    children = [
        OpenNode(2 * pending.id + taken, pending.rows.compress(side == taken), inferred.compress(side == taken), [])
        for taken in (LEFT, RIGHT)
    ]
    late = sample.by_class(pending.rows.compress((chooser > 0) & (side == LEFT)))
    for predictor, tally, to_left in zip(sample.predictors, pending.tallies, sums, strict=False):
        if len(blank):
            to_left += sample.count(predictor, late, tally.codes)
        children[LEFT].tallies.append(Tally(tally.codes, to_left).without_empty())
        children[RIGHT].tallies.append(Tally(tally.codes, tally.sums - to_left).without_empty())
    return fork, children


def _node(sample: CodedCohort, pending: OpenNode, decision: Fork | Stop) -> Node:
    non_events, events = sample.class_sizes(pending.rows)
    weight = sample.weight.take(pending.rows)
    total = float(weight.sum())
    rate = min(float(weight @ sample.y.take(pending.rows)) / total, 1)
    return Node(
        id=pending.id,
        n=len(pending.rows),
        events=events,
        censored=len(pending.rows) - non_events - events,
        inferred=int(np.count_nonzero(pending.inferred)),
        rate=sample.rate(pending.rows),
        share=min(total / sample.total_weight, 1),
        gini=min(2 * rate * (1 - rate), 0.5),
        fork=decision if isinstance(decision, Fork) else None,
        stop=None if isinstance(decision, Fork) else decision,
    )
