"""What to work on first. Clinical targets decide what is listed; the models only put it in order."""

from collections.abc import Mapping
from dataclasses import dataclass

from diabcore.clinic.assessment import Values, point_of, row_of
from diabcore.clinic.consultation import Consultation, is_female
from diabcore.clinic.measure import Measure, Value
from diabcore.clinic.model_file import TargetModel
from diabcore.data.meaning.vocabulary import Bounds, Concept, concepts
from diabcore.formatting import listing, number
from diabcore.models.nomogram import Nomogram

_USUAL_ORDER = ("smoking", "sbp", "dbp", "hba1c", "glucose", "ldl", "cholesterol", "uacr", "bmi", "waist")
_STANDS_FOR = {"weight": "bmi"}  # weight has no target of its own
_WRONG_SIDE = "This is outside your range, though not in the usual direction. Ask your care team what it means."


@dataclass(frozen=True)
class Factor:
    column: str
    label: str
    value: str
    target: str
    advice: str
    reason: str  # for its place in the order


@dataclass(frozen=True)
class Priorities:
    factors: list[Factor]  # off target, in order
    on_target: list[str]
    notes: list[str]  # for the clinician
    all_on_target: bool


def priorities(model: TargetModel, consultation: Consultation) -> Priorities:
    """From the patient's real values, never from those being tried."""
    values, measures = consultation.read(real=True)[0], consultation.measures
    evidence, against = _evidence(model, values, measures)
    ranked, on_target, unjudged = [], [], []
    for column, value in _with_bmi(consultation, values).items():
        measure = measures[column]
        concept, label = concepts().get(measure.variable.concept or ""), measure.variable.label
        if concept is None or not concept.modifiable or concept.treatment or concept.key in _STANDS_FOR:
            continue
        if f"+{concept.key}" in values and column != f"+{concept.key}":
            continue  # it was entered again, in a form that can be judged
        low, high = target_of(consultation, column)
        side = _side(concept, measure, value, (low, high))
        if side is None:
            unjudged.append(label)
        elif side == "within":
            on_target.append(label)
        else:
            # A patient who is underweight, or has low glucose, must not get the advice for the other end.
            usual = side == ("above" if concept.healthy == "lower" else "below")
            place = (*_USUAL_ORDER, concept.key).index(concept.key)
            rank, reason = evidence.get(concept.key if usual else "", ((2, place), "Not ranked by the models"))
            low = _floor(concept, measure) if side == "below" and low is None else low
            target = "Not smoking" if measure.variable.levels else _range_text(low, high, measure.unit)
            advice = concept.advice if usual else _WRONG_SIDE
            ranked.append((rank, Factor(column, label, measure.text(value), target, advice, reason)))
    factors = [factor for _, factor in sorted(ranked, key=lambda pair: pair[0])]
    chosen = {column: place for place, column in enumerate(consultation.order)}
    factors.sort(key=lambda factor: chosen.get(factor.column, len(chosen)))

    notes = [f"{_contrary(against)} It orders nothing here."] if against else []
    if unjudged:
        notes.append(f"Judge {listing(unjudged)} yourself: the model does not say what unit or coding that is in.")
    by_sex = [m.variable.label for c, m in measures.items() if c in values and m.concept and m.concept.target_for_women]
    if by_sex and _is_female(consultation) is None:
        notes.append(f"Sex is not given, so men's targets are used for {listing(by_sex)}.")
    return Priorities(factors, on_target, notes, all_on_target=bool(on_target) and not (factors or unjudged))


def contrary_axes(model: TargetModel, measures: Mapping[str, Measure]) -> str:
    """A sentence on the nomogram's axes that reward an unhealthy value, if it has any."""
    labels = [
        measures[term.column].variable.label
        for term in model.equation.terms
        if (concept := measures[term.column].concept) and concept.modifiable and not term.levels
        if (term.direction(*term.span) > 0) != (concept.healthy == "lower")
    ]
    return _contrary(labels) if labels else ""


def _contrary(labels: list[str]) -> str:
    return (
        f"In this cohort the association with {listing(labels)} runs against clinical knowledge, as treatment or "
        "overlap between predictors can make it do. It is no reason to relax a target."
    )


def target_of(consultation: Consultation, column: str) -> Bounds:
    """The clinician's target or else the guideline's, in the unit on show. Both ends count as within it."""
    measure = consultation.measure(column)
    if column in consultation.targets:
        low, high = (None if end is None else round(measure.shown(end), 6) for end in consultation.targets[column])
        return low, high
    if measure.concept is None or measure.variable.levels:
        return None, None
    return measure.concept.target_range(measure.unit, female=bool(_is_female(consultation)))


def _is_female(consultation: Consultation) -> bool | None:
    entries = consultation.entries if consultation.today is None else consultation.today
    sexes = [name for name, variable in consultation.form.variables.items() if variable.concept == "sex"]
    answers = (is_female(entries[name].text) for name in sexes if name in entries)
    return next((answer for answer in answers if answer is not None), None)


def _with_bmi(consultation: Consultation, values: Values) -> Values:
    """In the form's order. A measured weight and height give a BMI that was left blank."""
    point = dict(values)
    bmi, weight, height = (consultation.in_base_unit(key, values) for key in ("bmi", "weight", "height"))
    if weight and height and not bmi:
        columns = (name for name, each in consultation.measures.items() if each.concept and each.concept.key == "bmi")
        point[next(columns)] = round(weight[1] / (height[1] / 100) ** 2, 1)
    return {column: point[column] for column in consultation.form.variables if column in point}


def _side(concept: Concept, measure: Measure, value: Value, target: Bounds) -> str | None:
    """None if it cannot be judged. A range is within its target only if both of its ends are."""
    if isinstance(value, str):
        return {True: "within", False: "above", None: None}[concept.healthy_level(value)]
    if target == (None, None):
        return None
    ends = [float(measure.entry(end)) for end in (value if isinstance(value, tuple) else (value,))]
    low, high = _floor(concept, measure) if target[0] is None else target[0], target[1]
    if high is not None and max(ends) > high:
        return "above"
    return "below" if low is not None and min(ends) < low else "within"


def _floor(concept: Concept, measure: Measure) -> float | None:
    return concept.too_low and round(concept.convert(concept.too_low, concept.units[0], measure.unit))


def _range_text(low: float | None, high: float | None, unit: str) -> str:
    ends = " to ".join(number(end, 4) for end in (low, high) if end is not None)
    ends += unit if unit == "%" else f" {unit}"
    return ends + (" or lower" if low is None else " or higher" if high is None else "")


def _evidence(
    model: TargetModel, values: Values, measures: dict[str, Measure]
) -> tuple[dict[str, tuple[tuple[int, float], str]], list[str]]:
    """Each concept's best rank with its reason, and the variables whose association has the wrong sign."""
    point, nomogram = point_of(values), Nomogram(model.equation)
    found: list[tuple[tuple[int, float], str, str, bool]] = []  # rank, reason, column, whether risk rises with it
    if model.at.tree:
        for depth, step in enumerate(model.at.tree.path(row_of(values, model.at.tree.columns))):
            if step.how == "value":
                # For a category, "higher" means this patient's level, which is judged below.
                rises = step.riskier if step.split.cutoff is None else bool(model.at.tree.riskier_side(step.node))
                found.append(((0, depth), "Splits this patient's subgroup", step.column, rises))
    for term in model.equation.terms:
        if (value := point.get(term.column)) is not None and (not term.levels or value in term.levels):
            points = nomogram.points_at(term, value)
            rises = points > 0 if term.levels else term.direction(*term.span) > 0
            found.append(((1, -points), f"{points:z.0f} points on the nomogram", term.column, rises))

    evidence, against = {}, []
    for rank, reason, column, rises in sorted(found, reverse=True):
        concept, value = measures[column].concept, point[column]
        if concept is None or not concept.modifiable:
            continue
        if isinstance(value, str) and concept.healthy_level(value) is not False:
            continue
        if rises == (concept.healthy == "lower"):
            evidence[_STANDS_FOR.get(concept.key, concept.key)] = rank, reason
        else:
            against.append(measures[column].variable.label)
    return evidence, list(dict.fromkeys(against))
