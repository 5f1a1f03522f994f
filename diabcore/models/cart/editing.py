"""Changing a fitted tree by hand."""

from collections.abc import Sequence

import numpy as np

from diabcore.errors import InputError
from diabcore.formatting import plural
from diabcore.models.cart.growth import OpenNode, bare_fork, grow, reopen_node
from diabcore.models.cart.pruning import pruned
from diabcore.models.cart.sample import CodedCohort, CodedPredictor
from diabcore.models.cart.search import NodeSearch
from diabcore.models.cart.settings import Edit, TreeSettings
from diabcore.models.cart.split import LEFT, RIGHT, Split
from diabcore.models.cart.tree import Fork, Tree, is_within


def edit_of(tree: Tree, node_id: int, action: str, **split: object) -> Edit:
    """An edit of one of this tree's nodes. A split takes `column`, and perhaps `cutoff` or `levels`."""
    above = tuple(turn.column for turn, _ in tree.turns(node_id))
    return Edit.parse({"action": action, "node": node_id, "above": above, **split})


def in_force(edits: Sequence[Edit]) -> list[Edit]:
    """Those that no later edit has replaced."""
    kept: list[Edit] = []
    for edit in edits:
        kept = [earlier for earlier in kept if not is_within(earlier.node, edit.node)] + [edit]
    return kept


def edited_tree(tree: Tree, edit: Edit, sample: CodedCohort, settings: TreeSettings, penalty: float | None) -> Tree:
    """Below a new split the tree grows by its usual rules. An edit that does not fit raises InputError."""
    if edit.node not in tree.by_id or edit.above != tuple(turn.column for turn, _ in tree.turns(edit.node)):
        raise InputError("The tree no longer has that subgroup.")
    if edit.action == "collapse":
        node = tree.node(edit.node)
        branch = [node.as_leaf("collapsed") if node.fork else node]
    else:
        opened = reopen_node(sample, tree, edit.node)
        chosen = _chosen_fork(edit, sample, settings, opened) if edit.action == "split" else None
        branch = grow(sample, settings, opened, chosen)
        branch = branch if penalty is None else pruned(branch, penalty)
    kept = [node for node in tree.nodes if not is_within(node.id, edit.node)]
    return Tree(nodes=tuple(sorted(kept + branch, key=lambda node: node.id)))


def _chosen_fork(edit: Edit, sample: CodedCohort, settings: TreeSettings, opened: OpenNode) -> Fork:
    if edit.column not in sample.columns:
        raise InputError("That predictor is no longer in the analysis.")
    search, position = NodeSearch(sample, settings, opened.rows, opened.tallies), sample.position(edit.column)
    too_few = InputError(f"Each side of a split needs at least {plural(settings.min_child, 'patient')}.")
    if position not in search.best_gains:
        raise too_few
    scan, tally = search.scan(position), opened.tallies[position]
    if edit.cutoff is None and not edit.levels:
        split = scan.split(scan.best)
    else:
        split = _typed_split(edit, scan.predictor, np.sort(scan.codes))
    side = split.sides(scan.predictor.decoded(tally.codes))
    left, right = (tally.sums[:, side == taken].sum(axis=1) for taken in (LEFT, RIGHT))
    if min(left[0] + left[1], right[0] + right[1]) < settings.min_child:
        raise too_few
    # Whoever types a cutoff has seen the data, so its p is adjusted as if it had been searched for.
    return bare_fork(split, search.evidence(scan, left, right), by_hand=True)


def _typed_split(edit: Edit, predictor: CodedPredictor, present: np.ndarray) -> Split:
    if predictor.is_number != (edit.cutoff is not None):
        raise InputError("That predictor is now " + ("a number." if predictor.is_number else "a category."))
    if predictor.is_number:
        return Split(column=predictor.name, cutoff=edit.cutoff)
    if not set(edit.levels) <= set(predictor.levels):
        raise InputError("That predictor no longer has all of those levels.")
    levels = [predictor.levels[code] for code in present] if predictor.nominal else predictor.levels
    left = tuple(level for level in levels if level in edit.levels)
    right = tuple(level for level in levels if level not in edit.levels)
    if not left or not right:
        raise InputError("Each side of a split needs at least one level.")
    return Split(column=predictor.name, left=left, right=right)
