"""The tree of one target: grown, edited and inspected."""

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.errors import InputError
from diabcore.evaluation.roc import auc
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.cart.editing import in_force
from diabcore.models.cart.inspection import Inspection, Stability, inspect_node, node_stability
from diabcore.models.cart.sample import CodedCohort
from diabcore.models.cart.settings import Edit, TreeSettings
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.study.levels import TO_CODES, TO_NAMES, edit_in


def fitted_tree(analysis: Analysis, target: Target) -> Stage[CartClassifier]:
    """With the target's edits; `.tree_.edited` says whether they changed it."""
    sample = _sample(analysis, target)
    grown = analysis.stage(_grow, sample, analysis.study.tree, analysis.study.seed)
    edits = edits_of(analysis, target)
    return analysis.stage(CartClassifier.edited, grown, edits, sample) if edits else grown


def edits_of(analysis: Analysis, target: Target) -> tuple[Edit, ...]:
    return tuple(edit_in(analysis, edit, TO_NAMES) for edit in analysis.study.tree_edits.get(target.key, ()))


def with_edits(analysis: Analysis, target: Target, edits: tuple[Edit, ...]) -> Analysis:
    every = analysis.study.tree_edits | {target.key: tuple(edit_in(analysis, edit, TO_CODES) for edit in edits)}
    return analysis.changed(tree_edits={key: made for key, made in every.items() if made})


def with_edit(analysis: Analysis, target: Target, edit: Edit) -> Analysis:
    """One more edit, or an InputError that says why it cannot be made. To regrow is to forget a branch's edits."""
    kept = in_force((*edits_of(analysis, target), edit))
    changed = with_edits(analysis, target, tuple(each for each in kept if each.action != "regrow"))
    if reason := fitted_tree(changed, target).get().dropped_.get(edit):
        raise InputError(reason)
    return changed


def inspection(analysis: Analysis, target: Target, node_id: int) -> Stage[Inspection]:
    return analysis.stage(_inspect, fitted_tree(analysis, target), _sample(analysis, target), node_id)


def stability(analysis: Analysis, target: Target, node_id: int) -> Stage[Stability]:
    model, sample = fitted_tree(analysis, target), _sample(analysis, target)
    return analysis.stage(_bootstrap, model, sample, node_id, analysis.study.seed)


def apparent_auc(analysis: Analysis, target: Target) -> Stage[float]:
    """On the patients that the tree was grown on, and so too high."""
    return analysis.stage(_apparent_auc, fitted_tree(analysis, target), analysis.cohort(target))


def _sample(analysis: Analysis, target: Target) -> Stage[CodedCohort]:
    return analysis.stage(_code, analysis.cohort(target))


def _code(cohort: CohortAt) -> CodedCohort:
    return CodedCohort(cohort.X, cohort.y, cohort.weight, cohort.follow_up)


def _grow(sample: CodedCohort, settings: TreeSettings, seed: int) -> CartClassifier:
    return CartClassifier(**dict(settings), random_state=seed).fit_sample(sample)


def _inspect(model: CartClassifier, sample: CodedCohort, node_id: int) -> Inspection:
    return inspect_node(sample, model.settings_, model.tree_, node_id)


def _bootstrap(model: CartClassifier, sample: CodedCohort, node_id: int, seed: int) -> Stability:
    return node_stability(sample, model.settings_, model.tree_, node_id, seed)


def _apparent_auc(model: CartClassifier, cohort: CohortAt) -> float:
    return auc(cohort.y, model.risk(cohort.X), sample_weight=cohort.weight).value
