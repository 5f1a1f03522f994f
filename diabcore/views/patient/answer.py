"""The answer for one patient. The screen and the printed nomogram show this same markup."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from diabcore.clinic.assessment import Risk, Values, falling_with_time, point_of, risk_of
from diabcore.clinic.checks import why_no_risk
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.clinic.priorities import alerts_for
from diabcore.data.cohort.settings import Target, years
from diabcore.formatting import listing, percent
from diabcore.views.markup import render
from diabcore.views.patient.course import course_svg
from diabcore.views.patient.people import people_svg
from diabcore.views.patient.priorities import alert_sentences
from diabcore.views.patient.text import caveats, contrary_axes, in_100, outcome_phrase, period_heading
from diabcore.views.worth import worth_sentence

Risks = Mapping[Target, Risk | None]

_MARKS = {"*": "With values assumed.", "†": "Extrapolated.", "‡": "From a model that does no better than the average."}


@dataclass(frozen=True)
class Cell:
    """A target in the table of all risks."""

    place: int  # among the file's targets
    title: str
    equation: int  # among the file's models
    horizon: int  # among that model's horizons
    risk: Risk | None
    marks: str


def risk_table(file: ModelFile, risks: Risks) -> dict[str, Any]:
    """Outcomes down, horizons across."""
    places = [(e, h) for e, whole in enumerate(file.models) for h in range(len(whole.horizons))]
    rows: dict[str, dict[str, Cell]] = {}
    for place, model in enumerate(file.targets):
        risk, skill = risks.get(model.target), model.at.performance and model.at.performance.skill
        applies = (risk and risk.blanks, risk and risk.extrapolated, isinstance(skill, float) and skill <= 0)
        marks = "".join(mark for mark, it_does in zip(_MARKS, applies, strict=True) if it_does)
        cell = Cell(place, model.target.title, *places[place], risk, marks)
        rows.setdefault(model.whole.name, {})[period_heading(model)] = cell
    used = "".join(cell.marks for row in rows.values() for cell in row.values())
    notes = [f"{mark} {meaning}" for mark, meaning in _MARKS.items() if mark in used]
    if falling := falling_with_time(risks):
        notes.append(f"A risk cannot fall with time: for {listing(falling)}, the models disagree about this patient.")
    headings = dict.fromkeys(
        period_heading(model) for model in sorted(file.targets, key=lambda each: each.at.horizon or 0)
    )
    return {"headings": list(headings), "rows": rows, "note": " ".join(notes)}


def answer_html(
    file: ModelFile, model: TargetModel, consultation: Consultation, values: Values, refusals: Mapping[str, str]
) -> str:
    measures, targets = consultation.measures, [each.target for each in file.targets]
    risks = {} if refusals else {each.target: risk_of(each, values) for each in file.targets}
    risk, lines = risks.get(model.target), []
    if risk:
        sentence = f"Of 100 patients like this one, {in_100(risk.estimate.value)} {outcome_phrase(model)}."
        lines = caveats(risk, measures)
    elif refusals:
        sentence = f"No result: {next(iter(refusals.values()))}"
    elif any(column in values for column in model.equation.columns):
        sentence = " ".join(["No risk is given.", *why_no_risk(model, values, measures)])
    else:
        sentence = "Enter the patient's values."
    return render(
        "answer.html",
        model=model,
        place=targets.index(model.target),
        equation=next(place for place, whole in enumerate(file.models) if whole is model.whole),
        horizon=[at.horizon for at in model.whole.horizons].index(model.at.horizon),
        risk=risk and risk.estimate,
        sentence=sentence,
        figure=risk and _figure(risk, risks),
        table=risk_table(file, risks) if len(targets) > 1 else None,
        whose=_whose(consultation),
        alerts=alert_sentences(alerts_for(file, consultation)),
        what_if=_what_if(model, consultation, values),
        lines=lines,
        worth=worth_sentence(model),
        percent=percent,
    )


def _whose(consultation: Consultation) -> str:
    if consultation.loaded_as:
        return f"{consultation.loaded_as} in the model's own cohort, at the first visit."
    return "Example patient, with invented values." if consultation.whose == "example" else ""


def _figure(risk: Risk, risks: Risks) -> tuple[str, str]:
    """Its SVG and its caption: the risk over time where the model has more than one time, and otherwise 100 people."""
    model = risk.model
    average = "" if model.average is None else percent(model.average)
    within = f" within {years(model.at.horizon)}" if model.at.horizon else ""
    caption = f"The cohort's average{within} is {average}." if average else ""
    if len(model.equation.baselines) > 1:
        horizons = [at.horizon for at in model.whole.horizons if at.horizon]
        return course_svg(model.equation.over_time(point_of(risk.values)), horizons, joined=True), caption
    own = {t.horizon: r.estimate for t, r in risks.items() if r and t.horizon and t.outcome == model.target.outcome}
    if len(own) > 1:
        return course_svg(own, list(own), joined=False), caption
    return people_svg(risk.estimate.value, model.average), average and f"Dashed line: the cohort's average, {average}."


def _what_if(model: TargetModel, consultation: Consultation, values: Values) -> str | None:
    """None unless other values are being tried."""
    if consultation.today is None:
        return None
    measured, refusals = consultation.read(real=True)
    tried = {
        column: f"{measure.variable.label} {measure.text(values[column]) if column in values else 'blank'}"
        for column, measure in consultation.measures.items()
        if values.get(column) != measured.get(column)
    }
    if not tried:
        return "What if: drag a marker or type another value. The measured values are kept."
    before = None if refusals else risk_of(model, measured)
    compared = f" With the measured values the risk is {percent(before.estimate.value)}." if before else ""
    caution = contrary_axes(model, consultation.measures, among=tried)
    caution = caution or "A difference is an association, not the effect of a treatment."
    return f"What if: {listing(tried.values())}.{compared} {caution}"
