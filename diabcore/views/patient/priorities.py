"""The priorities in words, for the screen and the handout alike."""

import math
from typing import NamedTuple

import pandas as pd

from diabcore.clinic.consultation import Consultation
from diabcore.clinic.goals import GoalsFile, guidelines, limit_in
from diabcore.clinic.priorities import Band, Judged, Priorities, Verdict
from diabcore.clinic.readings import LabResult
from diabcore.data.meaning.vocabulary import concepts
from diabcore.formatting import listing, number, plural, with_unit
from diabcore.views.sheet import Sheet

BAND_TITLES: dict[Band, str] = {
    "today": "Needs attention today",
    "soon": "Needs attention soon",
    "well off": "Well off goal",
    "near": "Near goal, or less urgent",
}
_OTHER_TITLES: dict[Verdict, str] = {
    "held": "Not to be lowered before a review, because a related result is low",
    "low side": "On the low side",
    "needs history": "Not judged, as the goal depends on age and any vascular disease",
    "needs sex": "Not judged, as the goal depends on sex",
    "needs treatment": "Not judged, as it is too low only for someone on insulin or diabetes tablets",
    "within": "Within goal",
    "no goal": "Measured, with no goal set",
}
_STATUSES: dict[Verdict, str] = {"low": "too low", "high": "too high", "held": "high, but a related result is low"}
_GRADES = {
    "never": "no",
    "former": "stopped",
    "current": "yes",
    "normal": "normal",
    "micro": "raised",
    "macro": "very high",
}
_GRADE_GOALS = {"smoking": "not smoking", "albuminuria": "normal"}
# A file's own label may be a code, or may hide which organ is meant.
_NAMES = {
    "egfr": "Kidney function (eGFR)",
    "uacr": "Kidneys (urine albumin/creatinine)",
    "albuminuria": "Kidneys (albumin in urine)",
}


class PriorityRow(NamedTuple):
    label: str
    value: str
    status: str  # of a value that needs a review rather than a goal
    goal: str  # of any other
    advice: str
    reason: str  # for its place, where a model gave it one


def name_of(concept: str) -> str:
    return _NAMES.get(concept) or concepts()[concept].label


def row_for(judged: Judged) -> PriorityRow:
    rank, reason = judged.rank, ""
    if rank.depth is not None:
        reason = "Splits this patient's subgroup"
    elif rank.points >= 0.5:
        reason = f"Adds {plural(math.floor(rank.points + 0.5), 'point')} on the nomogram"
    status = _STATUSES.get(judged.verdict, "") if judged.goal is None else ""
    return PriorityRow(
        name_of(judged.result.concept), _value(judged.result), status, _goal(judged), judged.advice, reason
    )


def headline(plan: Priorities) -> str:
    if plan.excluded:
        who = "anyone under 18" if plan.excluded == "child" else "pregnancy"
        return f"No priorities and no handout: these goals and alerts are not for {who}."
    if plan.factors:
        first = row_for(plan.factors[0])
        return f"First priority: {first.label}{f', {first.status}' if first.status else ''}."
    if plan.others:
        return "No priority among the values entered."
    return "Enter the patient's measurements to see the priorities."


def alert_sentences(alerts: list[Judged]) -> dict[Band, str]:
    """One for each band that has any, the most urgent first."""
    named: dict[Band, list[str]] = {}
    for alert in alerts:
        row = row_for(alert)
        named.setdefault(alert.band or "soon", []).append(f"{row.label} {row.value} is {row.status}")
    return {band: f"{BAND_TITLES[band]}: {'; '.join(values)}." for band, values in named.items()}


def other_lines(plan: Priorities, consultation: Consultation) -> list[tuple[str, str]]:
    """A title and a list for each kind of value that is no priority, and for what was not checked."""
    lines = [("Main aim", guidelines().profiles[plan.profile].aim)]
    for verdict, title in _OTHER_TITLES.items():
        rows = [row_for(each) for each in plan.others if each.verdict == verdict]
        items = [f"{row.label}: {row.value}{f' (goal: {row.goal})' if row.goal else ''}" for row in rows]
        lines.append((title, "; ".join(items)))
    unreadable = [consultation.form.variables[column].label for column in plan.facts.unreadable]
    lines.append(("Not judged, as the unit or coding is not known", "; ".join(unreadable)))
    lines.append(("Not checked", "; ".join(map(name_of, plan.not_checked))))
    return [(title, f"{text}.") for title, text in lines if text]


def clinician_notes(plan: Priorities) -> list[str]:
    notes, facts = [], plan.facts
    if facts.of("creatinine") and not facts.of("egfr"):
        notes.append("Enter the age and sex, or the eGFR, for the creatinine to be judged.")
    is_overtreated = any(each.result.concept == "hba1c" and each.verdict == "low" for each in plan.alerts)
    if is_overtreated and facts.is_treated is None:
        notes.append("Insulin or tablets are left blank, so the patient is taken to be treated.")
    if backwards := [name_of(each.result.concept) for each in plan.factors if each.rank.backwards]:
        notes.append(f"An association with {listing(backwards)} runs against clinical knowledge, and orders nothing.")
    return notes


def profile_hint(plan: Priorities) -> str:
    if not plan.must_choose or plan.excluded:
        return ""
    label = guidelines().profiles[plan.profile].label
    if plan.facts.ages is None:
        return f"Enter the age, or choose the goals, before printing. Until then the list uses “{label}”."
    return (
        f"From {number(guidelines().levels.choose_from_age)}, choose the goals before printing. Age suggests “{label}”."
    )


def goals_sheet(profile: str, clinic: GoalsFile, consultation: Consultation) -> Sheet:
    rows, own = [], consultation.choices.changes.get(profile, {})
    for name, (usual, source) in guidelines().limits_for(profile).items():
        limit, level = guidelines().limits[name], usual
        for changes, whose in ((clinic.changes.get(profile, {}), "This clinic"), (own, "For this patient")):
            if name in changes:
                level, source = changes[name], whose
        unit = unit_on_show(limit.concept, consultation)
        shown = "no number" if level is None else with_unit(_limit(limit.concept, unit, level), unit)
        rows.append((limit.label, shown, source))
    note = "An AI model gathered these figures, and no clinician has reviewed them."
    return Sheet("Goals", pd.DataFrame(rows, columns=["Goal", "Level", "Source"]), note=note)


def unit_on_show(concept: str, consultation: Consultation) -> str:
    measures = consultation.measures.values()
    units = (measure.unit for measure in measures if measure.concept and measure.concept.key == concept)
    return next(units, concepts()[concept].units[0])


def _value(result: LabResult) -> str:
    if result.grade:
        return _GRADES[result.grade]
    unit = result.measure.unit
    fewest, most = guidelines().factors[result.concept].places[unit]
    return with_unit(" to ".join(dict.fromkeys(_digits(end, fewest, most) for end in result.ends)), unit)


def _goal(judged: Judged) -> str:
    result, goal = judged.result, judged.goal
    if goal is None or result.grade:
        return _GRADE_GOALS.get(result.concept, "") if judged.band else ""
    unit = result.measure.unit
    least, limit = (None if end is None else _limit(result.concept, unit, end) for end in goal)
    if judged.limit_if_vascular and judged.limit_if_vascular != goal.limit:
        stricter = _limit(result.concept, unit, judged.limit_if_vascular)
        return f"{with_unit(f'below {limit}', unit)}, or below {stricter} with vascular disease"
    if least and limit:
        return with_unit(f"{least} to {limit}", unit)
    return f"{with_unit(least, unit)} or more" if least else with_unit(f"below {limit}", unit)


def _limit(concept: str, unit: str, level: float) -> str:
    return _digits(limit_in(unit, concept, level), *guidelines().factors[concept].places[unit])


def _digits(value: float, fewest: int, most: int) -> str:
    return f"{value:.{fewest if value == round(value, fewest) else most}f}"
