"""What to work on first. Goals decide what is listed and in which band; the models only order the last two."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from diabcore.clinic.consultation import Consultation
from diabcore.clinic.goals import AlertRule, GoalsFile, guidelines
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.clinic.ranking import ModelRank, rank_of
from diabcore.clinic.readings import LabResult, PatientFacts, facts_of
from diabcore.data.meaning.vocabulary import concepts
from diabcore.models.terms import Term

Band = Literal["today", "soon", "well off", "near"]
Verdict = Literal[
    "low", "high", "within", "held", "low side", "no goal", "needs sex", "needs history", "needs treatment"
]

BANDS: tuple[Band, ...] = ("today", "soon", "well off", "near")
# Each is checked if any of its concepts was measured.
CHECKS = (
    *(("hba1c",), ("glucose", "glucose_any", "glucose_2h"), ("sbp",), ("dbp",), ("ldl",), ("hdl",)),
    *(("triglycerides",), ("egfr",), ("uacr", "albuminuria"), ("bmi",), ("waist",), ("smoking",)),
)
_KIN = ("glucose", "pressure", "body size")  # the groups in which a low value silences the rest
_GRADES: dict[str, Band] = {"current": "well off", "macro": "well off", "micro": "near"}


class Goal(NamedTuple):
    """In the base unit. A value on `least` is within it, and one on `limit` only if it has both ends."""

    least: float | None = None
    limit: float | None = None


@dataclass(frozen=True)
class Judged:
    result: LabResult
    verdict: Verdict  # "held" is above its goal, but is not to be lowered while one of its kin is low
    goal: Goal | None = None  # an alert has none: what it needs is a review
    band: Band | None = None  # only if it is a priority
    advice: str = ""
    rank: ModelRank = field(default_factory=ModelRank)
    limit_if_vascular: float | None = None  # while it is not known whether there is vascular disease


@dataclass(frozen=True)
class Priorities:
    facts: PatientFacts
    profile: str
    suggested: str | None  # by age
    must_choose: bool  # the profile, before anything is printed
    excluded: Literal["child", "pregnant"] | None
    asian_limits: bool
    factors: list[Judged]  # in order
    others: list[Judged]  # measured, and no priority

    @property
    def alerts(self) -> list[Judged]:
        return [factor for factor in self.factors if factor.band in ("today", "soon")]

    @property
    def not_checked(self) -> list[str]:
        return [keys[0] for keys in CHECKS if not self.facts.of(*keys)]


def priorities(file: ModelFile, model: TargetModel, consultation: Consultation, clinic: GoalsFile) -> Priorities:
    plan, choices = _with_alerts(file, consultation), consultation.choices
    plan = replace(plan, asian_limits=clinic.asian_limits if choices.asian_limits is None else choices.asian_limits)
    if plan.excluded:
        return plan
    facts, alerts = plan.facts, plan.alerts
    limits = {**clinic.limits_for(plan.profile), **choices.changes.get(plan.profile, {})}
    alerted = {alert.result.column for alert in alerts}
    judged = [_judge(result, plan, limits) for result in facts.results if result.column not in alerted]
    judged = [_beside_its_kin(each, alerts, judged) for each in judged]
    listed = [each for each in judged if each.band]
    if file.orders_priorities:
        listed = [replace(each, rank=_rank(each, model, consultation, facts)) for each in listed]
    return replace(plan, factors=alerts + sorted(listed, key=_place), others=[each for each in judged if not each.band])


def alerts_for(file: ModelFile, consultation: Consultation) -> list[Judged]:
    """The first band alone, which no model and no change of a goal alters."""
    return _with_alerts(file, consultation).alerts


def alert_levels(profile: str, is_older: bool, is_treated: bool) -> list[tuple[AlertRule, float]]:
    """The rules that apply to such a patient, each with its level."""
    applies = {None: True, "treated": is_treated, "older": is_older}
    floor = guidelines().profiles[profile].overtreated_below
    return [(rule, floor if rule.level is None else rule.level) for rule in guidelines().alerts if applies[rule.only]]


def risk_goes_on_handout(file: ModelFile, plan: Priorities, consultation: Consultation) -> bool:
    """Unless the clinician says so, not beside a danger that a model misses or rewards, where it would reassure."""
    if consultation.choices.show_risk is not None:
        return consultation.choices.show_risk
    backwards = {column for model in file.targets for column in backwards_columns(model, consultation.measures)}
    return not any(
        each.band == "today" or each.verdict == "low" or each.result.column in backwards for each in plan.alerts
    )


def _with_alerts(file: ModelFile, consultation: Consultation) -> Priorities:
    facts, choices, known = facts_of(consultation), consultation.choices, guidelines()
    suggested = known.profile_at(facts.ages[1]) if facts.ages else None
    chosen = choices.chosen_profile(suggested)
    profile = chosen or suggested or next(iter(known.profiles))
    must_choose = not chosen and (facts.ages is None or facts.ages[1] >= known.levels.choose_from_age)
    plan = Priorities(facts, profile, suggested, must_choose, None, False, [], [])
    if facts.ages and known.profile_at(facts.ages[0]) is None:
        return replace(plan, excluded="child")
    if choices.pregnant:
        return replace(plan, excluded="pregnant")

    is_treated = file.assumes_diabetes if facts.is_treated is None else facts.is_treated
    found: dict[tuple[str, Verdict], Judged] = {}
    for rule, level in alert_levels(profile, _is_older(plan), is_treated):
        side: Verdict = "low" if rule.test == "below" else "high"
        for result in facts.of(*rule.concepts):
            if result.reaches(rule.test, level):
                found.setdefault((result.column, side), Judged(result, side, None, rule.when, rule.advice))
    return replace(plan, factors=list(found.values()))


def _is_older(plan: Priorities) -> bool:
    return plan.profile != "adult" or plan.suggested not in (None, "adult")


def _judge(result: LabResult, plan: Priorities, limits: dict[str, float | None]) -> Judged:
    rules = guidelines().factors[result.concept]
    if result.grade:
        band = _GRADES.get(result.grade)
        return Judged(result, "high", Goal(), band, rules.advice) if band else Judged(result, "within", Goal())
    floor = guidelines().profiles[plan.profile].overtreated_below
    if result.concept == "hba1c" and plan.facts.is_treated is None and result.reaches("below", floor):
        return Judged(result, "needs treatment")
    goals = _goals(result.concept, plan, limits)
    sides = [_side(result, goal) for goal in goals]
    if not goals:
        return Judged(result, "no goal")
    if sides[0] == "within":
        if result.concept == "dbp" and result.reaches("below", guidelines().levels.low_dbp_below):
            return Judged(result, "low side")
        if sides[-1] != "within":
            return Judged(result, "needs history" if result.concept == "ldl" else "needs sex")
        return Judged(result, "within", goals[-1])
    far, goal = rules.well_off, goals[0]
    is_far = far and sides[0] == "high" and result.reaches(far.test, far.level or (goal.limit or 0) + far.over_goal)
    advice = rules.advice_if_low if sides[0] == "low" and rules.advice_if_low else rules.advice
    stricter = goals[-1].limit if result.concept == "ldl" and plan.facts.vascular is None else None
    return Judged(result, sides[0], goal, "well off" if is_far else "near", advice, limit_if_vascular=stricter)


def _side(result: LabResult, goal: Goal) -> Verdict:
    if goal.least is not None and result.reaches("below", goal.least):
        return "low"
    if goal.limit is not None and result.reaches("from" if goal.least is None else "above", goal.limit):
        return "high"
    return "within"


def _goals(key: str, plan: Priorities, limits: dict[str, float | None]) -> list[Goal]:
    """The goal, or, where it hangs on something not given, each that it could be, from the gentlest."""
    facts, asian = plan.facts, "_asian" if plan.asian_limits else ""
    sexes = {True: ["women"], False: ["men"], None: ["men", "women"]}[facts.female]
    if key == "glucose":
        return [Goal(limits["glucose_least"], limits["glucose"])]
    if key in ("hdl", "egfr"):
        names = [f"hdl_{sex}" for sex in sexes] if key == "hdl" else [key]
        return [Goal(least=least) for least in sorted(filter(None, map(limits.get, names)))]
    if key == "waist":
        least_bmi = guidelines().profiles[plan.profile].waist_from_bmi
        if least_bmi and (not facts.of("bmi") or any(bmi.reaches("below", least_bmi) for bmi in facts.of("bmi"))):
            return []
        names = [f"waist_{sex}{asian}" for sex in sexes]
    elif key == "ldl":
        names = _ldl_limits(plan, limits)
    else:
        names = [f"bmi{asian}" if key == "bmi" else key]
    return [Goal(limit=limit) for limit in sorted(filter(None, map(limits.get, names)), reverse=True)]


def _ldl_limits(plan: Priorities, limits: dict[str, float | None]) -> list[str]:
    facts = plan.facts
    if facts.vascular:
        return ["ldl_vascular"]
    names = ["ldl"]
    if _has_another_risk_factor(plan, limits):
        if facts.ages:
            names = ["ldl_at_risk"] if facts.ages[1] >= guidelines().levels.ldl_at_risk_from_age else names
        else:
            names = ["ldl_at_risk"] if _is_older(plan) else ["ldl", "ldl_at_risk"]
    return [*names, "ldl_vascular"] if facts.vascular is None else names


def _has_another_risk_factor(plan: Priorities, limits: dict[str, float | None]) -> bool:
    facts = plan.facts
    measured = facts.of("smoking", "sbp", "dbp", "hdl", "triglycerides", "uacr", "albuminuria", "egfr")
    return bool(
        facts.has("hypertension")
        or facts.has("antihypertensives")
        or any(bmi.reaches("from", guidelines().levels.obese_from_bmi) for bmi in facts.of("bmi"))
        or any(_judge(result, plan, limits).band for result in measured)
    )


def _beside_its_kin(judged: Judged, alerts: list[Judged], rest: list[Judged]) -> Judged:
    """Nothing is to be lowered beside a low, and nothing is praised beside an alert."""
    group = concepts()[judged.result.concept].group
    kin = [each for each in alerts + rest if group in _KIN and concepts()[each.result.concept].group == group]
    # A diastolic range may be low at one end and above its goal at the other.
    low_dbp = guidelines().levels.low_dbp_below
    has_low = any(
        each.verdict == "low" or (each.result.concept == "dbp" and each.result.reaches("below", low_dbp))
        for each in kin
    )
    if judged.verdict == "high" and has_low:
        # 175/58 raises no alert, and must not end as a patient with nothing to do.
        advice = guidelines().factors[judged.result.concept].advice_if_held
        if advice and judged.band == "well off":
            return Judged(judged.result, "held", None, judged.band, advice)
        return Judged(judged.result, "held")
    if judged.verdict == "within" and any(each.band in ("today", "soon") for each in kin):
        return Judged(judged.result, "no goal")
    return judged


def _rank(judged: Judged, model: TargetModel, consultation: Consultation, facts: PatientFacts) -> ModelRank:
    if judged.goal is None or _is_unusual_low(judged):
        return ModelRank()
    return rank_of(
        judged.result, judged.goal.limit or judged.goal.least, model, facts.values, consultation.form.variables
    )


def _is_unusual_low(judged: Judged) -> bool:
    return judged.verdict == "low" and concepts()[judged.result.concept].healthy == "lower"


def _place(judged: Judged) -> tuple[float, ...]:
    comes_first = judged.result.concept == "smoking" or _is_unusual_low(judged)
    return BANDS.index(judged.band or "near"), not comes_first, *judged.rank.order


def backwards_columns(model: TargetModel, measures: Mapping[str, Measure]) -> list[str]:
    return [term.column for term in model.equation.terms if runs_backwards(model, term, measures[term.column])]


def runs_backwards(model: TargetModel, term: Term, measure: Measure) -> bool:
    """Whether it is a known risk factor that gives less risk at the unhealthy end of the usual values."""
    concept = concepts().get(measure.variable.concept or "")
    if concept is None or concept.healthy is None:
        return False
    usual = model.usual_range(term)
    ends = concept.ends_of(term.levels) if term.levels else sorted(usual, reverse=concept.healthy == "higher")
    return bool(ends and term.direction(*ends) < 0)
