"""An FCP model and its results as tables and sentences."""

import math

import pandas as pd

from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.variable import Variables, label_of, title_of
from diabcore.data.meaning.vocabulary import concepts
from diabcore.evaluation.result import Validation
from diabcore.formatting import decimals, interval, listing, number, percent
from diabcore.models.fcp.spec import Group, Member
from diabcore.study.analysis import Analysis
from diabcore.study.fuzzy import Ranked
from diabcore.views.sheet import Compound, Sheet

OPTIMISM = (
    "The FCP model was set by hand, which validation cannot repeat. If it started from the data, or was tuned "
    "against these results, it has seen the outcome and its validation is optimistic."
)
_CORNERS = ("Lowest", "Likely from", "Likely to", "Highest")


def name_of(member: Member, variables: Variables) -> str:
    return f"{member.name} (group)" if isinstance(member, Group) else label_of(member.column, variables)


def model_sheet(spec: Group, variables: Variables) -> Sheet:
    rows: list[dict[str, object]] = [{"Member": name_of(spec, variables), "Balancing factor": spec.p}]
    for parent, member, weight in spec.walk():
        share = parent.share_of(member)
        row: dict[str, object] = {"Part of": parent.name, "Weight in group": share, "Weight overall": weight}
        if isinstance(member, Group):
            row |= {"Member": name_of(member, variables), "Balancing factor": member.p}
        else:
            levels = "; ".join(f"{level}: {number(value)}" for level, value in member.levels.items())
            row |= {"Member": title_of(member.column, variables), "Best": member.best, "Worst": member.worst}
            row |= {"Measurement error": member.error or None}
            row["Levels"] = Compound(levels, math.nan, member.levels) if levels else None
        rows.append(row)
    headings = ["Member", "Part of", "Weight in group", "Weight overall", "Balancing factor", "Best", "Worst"]
    frame = pd.DataFrame(rows, columns=[*headings, "Levels", "Measurement error"]).dropna(axis=1, how="all")
    formats = dict.fromkeys(("Best", "Worst"), lambda value: number(value, 4))
    note = "Values are scaled from 0 at the best to 1 at the worst, and held there beyond either end."
    return Sheet("FCP model", frame, {**formats, "Weight in group": percent, "Weight overall": percent}, note)


def ranking_sheet(ranked: Ranked) -> Sheet:
    """It lists patients, so it is for the page and never for the report."""
    scores = {"FCP index": ranked.index}
    if (ranked.trapezoids[0] < ranked.trapezoids[-1]).any():
        scores |= zip(_CORNERS, ranked.trapezoids, strict=True)
    frame = pd.DataFrame({"Rank": ranked.rank, "Row of the file": ranked.row, **scores, "Outcome": ranked.outcome})
    return Sheet("Highest-ranked patients", frame, dict.fromkeys(scores, decimals(3)))


def ranking_note(ranked: Ranked, patients: int) -> str:
    some = (
        f"{len(ranked.row)} of the {patients:,} patients, evenly spaced by rank. " if len(ranked.row) < patients else ""
    )
    return f"{some}The index is not a probability."


def weights_sentence(spec: Group, variables: Variables) -> str:
    weights = {member.name: weight for _, member, weight in spec.walk() if not isinstance(member, Group) and weight}
    heaviest = sorted(weights, key=lambda column: -weights[column])[:3]
    named = listing(f"{label_of(column, variables)} ({percent(weights[column], 0)})" for column in heaviest)
    return f"The FCP index rests {('most ' if len(weights) > len(heaviest) else '')}on {named}."


def comparison_sentence(fcp: Validation, logistic: Validation, by_hand: bool) -> str:
    gap = fcp.minus(logistic)
    if gap.high < 0:
        verdict = "logistic regression ranks these patients better"
    elif gap.low > 0:
        verdict = "a lead that proves nothing if FCP has seen the outcome" if by_hand else "FCP is ahead in this cohort"
    else:
        verdict = "neither is shown to rank patients better"
    doubt = ", which may be optimistic," if by_hand else ""
    return f"Its AUC{doubt} is {fcp.auc.value:.2f} against logistic regression's {logistic.auc.value:.2f}: {verdict}."


def idle_sentence(spec: Group, variables: Variables) -> str:
    used = {each.column for each in spec.weighted()}
    idle = [label_of(each.column, variables) for each in spec.indicators() if each.column not in used]
    named = idle if len(idle) <= 8 else [*idle[:6], f"{len(idle) - 6} others"]
    return f"With no weight: {listing(named)}." if idle else ""


def contrary_sentence(spec: Group, variables: Variables) -> str:
    """Names the numbers whose best end is the unhealthy one; empty if there are none."""
    contrary = []
    for each in spec.weighted():
        variable, (best, worst) = variables.get(each.column), each.ends
        concept = concepts().get(variable.concept or "") if variable and not each.levels else None
        if concept and concept.healthy == ("higher" if best < worst else "lower"):
            contrary.append(f"{'higher' if best < worst else 'lower'} {label_of(each.column, variables)}")
    if not contrary:
        return ""
    return (
        f"Against clinical knowledge, this model scores {listing(contrary)} as worse. Treatment, illness or "
        "chance can cause that in data. “Best” and “worst” are never targets for a patient."
    )


def validation_note(fcp: Validation, logistic: Validation, by_hand: bool) -> str:
    methods = fcp.method if fcp.method == logistic.method else f"FCP: {fcp.method}. Logistic: {logistic.method}"
    gap = interval(fcp.minus(logistic), decimals(3))
    fixed = " Your model is the same in every fold, and for every outcome." if by_hand else ""
    return f"{methods}. FCP's AUC minus logistic regression's, with its 95% interval: {gap}.{fixed}"


def methods_text(analysis: Analysis, target: Target) -> str:
    direction = "clinical knowledge, or else of the data" if analysis.study.fcp_starts_clinically else "the data"
    origin = (
        f"Best and worst values were the 5th and 95th percentiles in the direction of {direction}, levels were "
        "scored by their event rates, and the weights came from a logistic fit with no negative slope, "
        "all repeated inside each training fold."
    )
    return (
        "Fuzzy Composite Programming (FCP) combined the predictors by weighted "
        "power means, and ranked patients by Chen's index with its bounds fixed at 0 and 1. A blank was the "
        "trapezoid of the cohort's 5th, 25th, 75th and 95th percentiles. Where a risk was needed, a logistic "
        f"fit mapped the index to one. {OPTIMISM if analysis.study.fcp else origin}"
    )
