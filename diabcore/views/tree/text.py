"""The tree in plain sentences."""

from functools import partial

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.variable import Variables, label_of
from diabcore.formatting import count, exact, listing, p_value, percent, plural, with_unit
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.cart.inspection import SAMPLES, Inspection, Stability
from diabcore.models.cart.settings import Edit, TreeSettings
from diabcore.models.cart.split import digits
from diabcore.models.cart.tree import Node
from diabcore.study.analysis import Analysis
from diabcore.study.trees import apparent_auc, fitted_tree

NEAREST = 3


def headline(model: CartClassifier, cohort: CohortAt) -> str:
    tree, root = model.tree_, model.tree_.node(1)
    if not root.fork:
        return f"The tree finds no subgroups for “{cohort.target.title}”: {_why_leaf(root, model.settings_)}."
    highest, whole = max(tree.leaves, key=lambda leaf: leaf.rate.value), partial(percent, places=0)
    return (
        f"“{cohort.target.title}” is most common where {tree.rule(highest.id, cohort.variables)}: "
        f"{whole(highest.rate.value)} of {plural(highest.n, 'patient')} (95% interval "
        f"{whole(highest.rate.low)} to {whole(highest.rate.high)}), against {whole(root.rate.value)} overall."
    )


def nearest_text(inspection: Inspection, settings: TreeSettings, variables: Variables) -> str:
    """The predictors that came closest to splitting a node."""
    name = "adjusted p" if settings.adjust else "p"
    ranked = sorted(inspection.candidates, key=lambda each: each.evidence.deciding_p(settings.adjust))
    nearest = [
        f"{each.split.condition(0, variables)} ({name} {p_value(each.evidence.deciding_p(settings.adjust))})"
        for each in ranked[:NEAREST]
    ]
    return f"Nearest to a split: {'; '.join(nearest)}." if nearest else ""


def node_text(node: Node, settings: TreeSettings) -> str:
    allowing = f"allowing for the {count(node.censored)} censored before the horizon, " if node.censored else ""
    text = (
        f"{plural(node.n, 'patient')}, {plural(node.events, 'event')}: {allowing}an event rate of "
        f"{percent(node.rate.value)} (95% interval {percent(node.rate.low)} to {percent(node.rate.high)})."
    )
    if node.inferred:
        text += (
            f" The rule holds for {count(node.n - node.inferred)} by their own values; {count(node.inferred)} "
            "lacked one, and followed a surrogate split or the larger group."
        )
    return text if node.fork else f"{text} Splitting stops here, as {_why_leaf(node, settings)}."


def _why_leaf(node: Node, settings: TreeSettings) -> str:
    known = " with a known outcome" if node.censored else ""
    reasons = {
        "pure": f"all the patients{known} have the same outcome",
        "depth": f"the depth limit of {settings.max_depth} is reached",
        "min_parent": f"there are fewer than {settings.min_parent:,} patients{known}",
        "min_child": f"no split leaves {plural(settings.min_child, 'patient')}{known} on each side",
        "not_significant": f"no split is significant at {_test(settings)}"
        if settings.alpha
        else "no split improves on it",
        "unconfirmed": "the best split's two groups do not differ clearly once their unequal follow-up is allowed for",
        "pruned": "what grew below was pruned, for it did not predict held-out patients clearly better",
        "collapsed": "the node was collapsed by hand",
    }
    return reasons[str(node.stop)]


def stability_text(stability: Stability, column: str, variables: Variables) -> str:
    text = (
        f"{label_of(column, variables)} splits this node in {percent(stability.wins.get(column, 0), 0)} of "
        f"{SAMPLES} bootstrap samples of its patients."
    )
    if cutoff := stability.cutoffs.get(column):
        ends = f"{digits(cutoff.low)} and {with_unit(digits(cutoff.high), variables[column].unit)}"
        text += f" In 95% of them its best cutoff lies between {ends}."
    return text


def edit_text(edit: Edit, variables: Variables) -> str:
    if edit.column is None:
        return f"{edit.action} node {edit.node}"
    where = f"at {digits(edit.cutoff)}" if edit.cutoff is not None else "at its best split"
    where = f"with {listing(edit.levels)} to the left" if edit.levels else where
    return f"split node {edit.node} on {label_of(edit.column, variables)} {where}"


def edits_text(model: CartClassifier, variables: Variables) -> str:
    return f"Edited by hand: {'; '.join(edit_text(edit, variables) for edit in model.applied_)}."


def dropped_texts(model: CartClassifier, variables: Variables) -> list[str]:
    return [f"The edit “{edit_text(edit, variables)}” was dropped. {why}" for edit, why in model.dropped_.items()]


def growth_text(settings: TreeSettings, timed: bool) -> str:
    sentences = [
        f"A classification tree was grown on the unimputed data by the Gini index, to a depth of at most "
        f"{settings.max_depth}, with at least {settings.min_parent:,} patients in a node that was split and "
        f"{settings.min_child:,} in each child; missing values followed surrogate splits."
    ]
    if settings.alpha:
        allowance = "allowing" if settings.adjust else "with no allowance"
        sentences.append(
            f"A split required {_test(settings)} (Pearson's χ², or Fisher's exact test where an expected "
            f"count was below 5), {allowance} for the cutoffs and predictors tried."
        )
    if settings.prune:
        size = "the smallest size within one standard error of" if settings.prune == "one-se" else "the size with"
        sentences.append(f"The tree was pruned to {size} the lowest Brier score in 10-fold cross-validation.")
    if timed:
        sentences.append(
            "Splits and tests used the censoring weights, and a node's rate is its own cumulative incidence."
        )
    return " ".join(sentences)


def _test(settings: TreeSettings) -> str:
    return f"{'adjusted ' if settings.adjust else ''}p < {exact(settings.alpha or 1)}"


def methods_text(analysis: Analysis, target: Target) -> str:
    model, cohort = fitted_tree(analysis, target).get(), analysis.cohort(target).get()
    sentences = [growth_text(model.settings_, timed=cohort.follow_up is not None)]
    if model.tree_.edited:
        sentences += [
            edits_text(model, cohort.variables),
            "Validation cannot repeat such choices, so validated figures are those of the unedited tree; the "
            f"edited tree's AUC of {apparent_auc(analysis, target).get():.2f} is apparent only.",
        ]
    return " ".join(sentences + dropped_texts(model, cohort.variables))
