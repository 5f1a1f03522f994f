"""The tree's tables."""

import pandas as pd

from diabcore.data.meaning.variable import Variables, label_of, title_of
from diabcore.formatting import Format, decimals, p_value, percent
from diabcore.models.cart.inspection import Inspection, Stability, importance
from diabcore.models.cart.search import Candidate
from diabcore.models.cart.split import LEFT, digits
from diabcore.models.cart.tree import Evidence, Fork, Tree
from diabcore.views.sheet import Sheet

_EVIDENCE = ["Improvement", "p", "Adjusted p", "Test"]
_FORMATS: dict[str, Format] = {"Node": str, "Improvement": decimals(4), "p": p_value, "Adjusted p": p_value}
_ADJUSTED = "The adjusted p allows for the cutoffs and predictors tried."


def subgroups_sheet(tree: Tree, variables: Variables) -> Sheet:
    root = tree.node(1)
    rows = [
        {
            "Node": leaf.id,
            "If": tree.rule(leaf.id, variables),
            "Then event rate (95% interval)": leaf.rate,
            "Relative risk": leaf.rate.value / root.rate.value,
            "Patients": leaf.n,
            "Events": leaf.events,
            **({"Censored": leaf.censored} if root.censored else {}),
            "Assumed": leaf.inferred,
        }
        for leaf in sorted(tree.leaves, key=lambda leaf: -leaf.rate.value)
    ]
    frame = pd.DataFrame(rows)
    note = (
        "Relative risk is against the whole cohort. The subgroups were chosen on these same patients, so "
        "expect less extreme rates in new ones."
    )
    if frame["Assumed"].any():
        note += " Assumed: patients who lack a value in the rule, placed by a surrogate or with the larger group."
    else:
        del frame["Assumed"]
    formats: dict[str, Format] = {"Node": str, "Then event rate (95% interval)": percent, "Relative risk": decimals(2)}
    return Sheet("Subgroups", frame, formats, note)


def cutoffs_sheet(tree: Tree, variables: Variables) -> Sheet:
    rows = []
    for node_id, fork in tree.forks.items():
        side, children = tree.riskier_side(node_id), tree.children(node_id)
        condition = fork.split.condition(side, variables) + (" (by hand)" if fork.by_hand else "")
        rates = children[side].rate.value, children[1 - side].rate.value
        rows.append([node_id, tree.rule(node_id, variables), condition, *rates, *_cells(fork.evidence)])
    frame = pd.DataFrame(rows, columns=["Node", "Among", "Higher rate if", "Rate if so", "If not", *_EVIDENCE])
    return Sheet("Cutoffs", frame, _FORMATS | {"Rate if so": percent, "If not": percent}, _ADJUSTED)


def importance_sheet(tree: Tree, variables: Variables) -> Sheet:
    credit = importance(tree)
    shares = credit / credit.to_numpy().sum()
    columns = {"Importance": shares.sum(axis=1), "As a split": shares["split"], "As a surrogate": shares["surrogate"]}
    frame = pd.DataFrame({"Predictor": [label_of(column, variables) for column in shares.index], **columns})
    note = "Each one's share of the tree's improvement. A surrogate earns part of the split it imitates."
    return Sheet("Predictor importance", frame, dict.fromkeys(columns, percent), note)


def competitors_sheet(inspection: Inspection, variables: Variables) -> Sheet:
    rows = [
        [
            label_of(each.split.column, variables),
            each.split.branch(LEFT, variables),
            *_cells(each.evidence),
            _verdict(each),
        ]
        for each in inspection.candidates
    ]
    frame = pd.DataFrame(rows, columns=["Predictor", "Best split", *_EVIDENCE, "Eligible"])
    note = f"The eligible predictor with the largest improvement splits the node. {_ADJUSTED}"
    if any(each.significant and not each.eligible for each in inspection.candidates):
        note += " Unconfirmed: the two groups' own incidence curves do not clearly differ."
    return Sheet("Competing predictors", frame, _FORMATS, note)


def surrogates_sheet(fork: Fork, variables: Variables) -> Sheet:
    rows = [
        [each.split.condition(int(each.flipped), variables), each.agreement, each.adjusted] for each in fork.surrogates
    ]
    frame = pd.DataFrame(rows, columns=["Goes left if", "Agreement", "Gain on the larger side"])
    note = (
        f"A patient with no usable {label_of(fork.split.column, variables)} follows the first of these "
        f"that is known, and failing that goes {('left', 'right')[fork.larger_side]}, with the larger group."
    )
    return Sheet("Surrogates", frame, dict.fromkeys(frame.columns[1:], percent), note)


def stability_sheet(stability: Stability, variables: Variables) -> Sheet:
    rows = [
        [title_of(column, variables), share, stability.cutoffs.get(column)] for column, share in stability.wins.items()
    ]
    if (unsplit := 1 - sum(stability.wins.values())) > 1e-9:
        rows.append(["No split", unsplit, None])
    frame = pd.DataFrame(rows, columns=["Predictor", "Wins", "Best cutoff (95% interval)"])
    note = "The splits above this node are held fixed. Cutoffs are from all samples, won or not."
    return Sheet("Stability", frame, {"Wins": percent, "Best cutoff (95% interval)": digits}, note)


def _cells(evidence: Evidence) -> list[float | str]:
    return [evidence.improvement, evidence.p_value, evidence.p_adjusted, "Fisher" if evidence.exact else "χ²"]


def _verdict(candidate: Candidate) -> str:
    return "Yes" if candidate.eligible else "Unconfirmed" if candidate.significant else "No"
