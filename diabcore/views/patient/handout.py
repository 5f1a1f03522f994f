"""The page that a patient takes home."""

from datetime import date
from typing import Any

import pandas as pd

from diabcore.clinic.assessment import Risk, Values, falling_with_time, risk_of
from diabcore.clinic.checks import why_no_risk
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.goals import GoalsFile, guidelines
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.clinic.priorities import BANDS, Priorities, backwards_columns, priorities, risk_goes_on_handout
from diabcore.data.cohort.settings import Target
from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.views.markup import render
from diabcore.views.patient.people import people_svg
from diabcore.views.patient.priorities import BAND_TITLES, headline, name_of, other_lines, profile_hint, row_for
from diabcore.views.patient.text import in_100, outcome_phrase, period_heading, provenance
from diabcore.views.sheet import Sheet
from diabcore.views.worth import worth_sentence


def why_no_handout(plan: Priorities, consultation: Consultation) -> str:
    """Empty if it may be printed."""
    if refusals := consultation.read(real=True)[1]:
        return next(iter(refusals.values()))
    return headline(plan) if plan.excluded else profile_hint(plan)


def handout_html(file: ModelFile, model: TargetModel, consultation: Consultation, clinic: GoalsFile) -> str:
    """From the patient's real values only. An example patient's is stamped as one."""
    plan, choices = priorities(file, model, consultation, clinic), consultation.choices
    if reason := why_no_handout(plan, consultation):
        raise InputError(reason)
    left_off = [each for each in plan.factors if each.result.column in choices.left_off and each not in plan.alerts]
    bands = {
        band: [row_for(each) for each in plan.factors if each.band == band and each not in left_off] for band in BANDS
    }
    lines = other_lines(plan, consultation)
    if left_off:
        lines.insert(0, ("To discuss another time", "; ".join(name_of(each.result.concept) for each in left_off) + "."))
    goals = [guidelines().profiles[plan.profile].label]
    if plan.asian_limits:
        goals.append("Asian limits for BMI and waist")
    if choices.changes.get(plan.profile) or clinic.changes.get(plan.profile):
        goals.append("with your care team's changes")
    return render(
        "handout.html",
        is_example=consultation.whose == "example",
        today=date.today().isoformat(),
        goals="; ".join(goals),
        contact=clinic.contact,
        bands={band: rows for band, rows in bands.items() if rows},
        titles=BAND_TITLES,
        lines=lines,
        risk=_risk_part(file, model, consultation, plan.facts.values)
        if risk_goes_on_handout(file, plan, consultation)
        else None,
    )


def _risk_part(
    file: ModelFile, on_show: TargetModel, consultation: Consultation, values: Values
) -> dict[str, Any] | None:
    added = consultation.choices.added_outcomes
    models = [
        each
        for each in file.targets
        if each.risk_may_be_printed and (each.whole.on_handout or each.whole.name in added)
    ]
    risks = {each.target: risk for each in models if (risk := risk_of(each, values))}
    if not risks:
        return None
    without = [each for each in models if each.target not in risks]
    models = [each for each in models if each.target in risks]
    # Each outcome is spoken of at the horizon on show, or else at its longest.
    by_horizon = sorted(models, key=lambda each: (each.at.horizon == on_show.at.horizon, each.at.horizon or 0))
    leading = {each.target.outcome: each for each in [*models, *by_horizon]}
    first = next(iter(leading.values()))
    single = risks[first.target] if len(leading) == 1 else None

    doubts = _doubts(risks, consultation)
    if single and single.could_be:
        low, high = (_per_100(end) for end in single.could_be)
        doubts.append(f"With your exact values it could be anywhere from {low} to {high}.")
    for name, each in {each.target.outcome: each for each in without if each.target.outcome not in leading}.items():
        doubts.append(
            " ".join([f"There is no estimate for {name}.", *why_no_risk(each, values, consultation.measures)])
        )
    worth: dict[str, list[str]] = {}
    for name, each in leading.items():
        worth.setdefault(worth_sentence(each), []).append(name)
    return {
        "sentence": single and f"Of 100 people with results like yours, {_cell(single)} {outcome_phrase(first)}.",
        "people": single and people_svg(single.estimate.value),
        "table": _table(models, risks) if len(models) > 1 else None,
        "doubts": doubts,
        "worth": [f"{listing(names)}: {text}" if len(worth) > 1 else text for text, names in worth.items()],
        "source": provenance(file, first)
        if single
        else ". ".join(filter(None, [file.audience, file.citation, "Not clinically validated."])),
    }


def _doubts(risks: dict[Target, Risk], consultation: Consultation) -> list[str]:
    measures, doubts = consultation.measures, []

    def labels(columns: list[str]) -> str:
        return listing(measures[column].variable.label for column in dict.fromkeys(columns))

    if any(risk.estimate.low < risk.estimate.high for risk in risks.values()):
        doubts.append("The true number is likely to lie in the range in brackets.")
    else:
        doubts.append("This model does not say how far off its numbers may be.")
    assumed = {
        column: f"{measures[column].variable.label} ({measures[column].text(value, 3)})"
        for risk in risks.values()
        for column, value in risk.assumed.items()
    }
    if assumed:
        doubts.append(f"Not known, and so assumed: {listing(assumed.values())}.")
    if any(risk.ranges for risk in risks.values()):
        doubts.append("A result given as a range counts as its middle.")
    if unusual := [column for risk in risks.values() for column in risk.extrapolated]:
        doubts.append(f"No one in the study had values like yours for {labels(unusual)}, so it is less sure.")
    if falling := falling_with_time(dict(risks)):
        doubts.append(f"For {listing(falling)}, the estimates for different lengths of time disagree.")
    if backwards := [column for risk in risks.values() for column in backwards_columns(risk.model, measures)]:
        doubts.append(
            f"In this model the link with {labels(backwards)} runs against medical knowledge. "
            "That is no reason to relax a goal."
        )
    return doubts


def _table(models: list[TargetModel], risks: dict[Target, Risk]) -> Sheet:
    """Outcomes down, horizons across."""
    cells: dict[str, dict[str, str]] = {}
    for model in sorted(models, key=lambda each: each.at.horizon or 0):
        heading = "Already have, or have had" if model.whole.design == "present" else period_heading(model)
        cells.setdefault(heading, {})[model.target.outcome] = _cell(risks[model.target])
    outcomes = list(dict.fromkeys(model.target.outcome for model in models))
    return Sheet(
        "Your risk", pd.DataFrame(cells, index=outcomes).reset_index(names="Of 100 people with results like yours")
    )


def _cell(risk: Risk) -> str:
    value, low, high = risk.estimate.value, risk.estimate.low, risk.estimate.high
    return f"{in_100(value)} ({_per_100(low)} to {_per_100(high)})" if low < high else in_100(value)


def _per_100(risk: float) -> str:
    return "under 1" if risk < 0.005 else "over 99" if risk > 0.995 else f"{100 * risk:.0f}"
