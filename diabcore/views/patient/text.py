"""One patient's risks in sentences and tables."""

from collections.abc import Collection, Mapping

import pandas as pd

from diabcore.clinic.assessment import Risk, Values
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.clinic.priorities import backwards_columns
from diabcore.data.cohort.settings import years
from diabcore.formatting import count, decimals, exact, listing, number, percent, round_ticks
from diabcore.models.nomogram import Nomogram
from diabcore.views.patient.nomogram import risk_title
from diabcore.views.sheet import Sheet

NO_WHAT_IF = "Some axes reflect treatment rather than cause, so this model has no what-if."


def in_100(risk: float) -> str:
    return "fewer than 1" if risk < 0.005 else "more than 99" if risk > 0.995 else f"about {100 * risk:.0f}"


def outcome_phrase(model: TargetModel) -> str:
    """What patients do, in words that fit the design: a cross-section predicts nothing."""
    name, horizon = model.target.outcome, model.target.horizon
    name = name[0].lower() + name[1:] if name.split()[0].istitle() else name
    if model.whole.design == "present":
        return f"already have, or have had, {name}"
    return f"go on to have {name} " + (f"within {years(horizon)}" if horizon else "during follow-up")


def period_heading(model: TargetModel) -> str:
    if model.at.horizon:
        return f"Within {years(model.at.horizon)}"
    return "Now or earlier" if model.whole.design == "present" else "During follow-up"


def caveats(risk: Risk, measures: Mapping[str, Measure]) -> list[str]:
    model, lines, unsure = risk.model, [], []
    if risk.blanks:
        assumed = "; ".join(
            f"{measures[column].variable.label}: {measures[column].text(value, 3)}"
            for column, value in risk.assumed.items()
        )
        allowed = " The interval allows for that." if model.equation.allows_for_blanks else ""
        unsure.append(f"Assumed for blanks: {assumed}.{allowed}")
    if risk.ranges:
        unsure.append("A range counts as its middle.")
    if risk.could_be:
        low, high = map(percent, risk.could_be)
        unsure.append(f"With the true values, the result could move to anywhere from {low} to {high}.")
    if unsure:
        lines.append(" ".join(unsure))
    if outside := risk.extrapolated:
        ranges = [f"{measures[name].variable.label} ({measures[name].text(ends)})" for name, ends in outside.items()]
        lines.append(f"Extrapolation: this patient is outside the model's range for {listing(ranges)}.")
    if not model.equation.terms:
        lines.append("No predictor earned a place in this model, so every patient gets the cohort's average.")
    return lines


def contrary_axes(model: TargetModel, measures: Mapping[str, Measure], among: Collection[str] | None = None) -> str:
    """A note on the nomogram's axes that reward an unhealthy value, if it has any."""
    columns = [column for column in backwards_columns(model, measures) if among is None or column in among]
    labels = [measures[column].variable.label for column in columns]
    if not labels:
        return ""
    return (
        f"In this model the association with {listing(labels)} runs against clinical knowledge, as treatment or "
        "overlap between predictors can make it do. It is no reason to relax a goal."
    )


def unseen_values(model: TargetModel, consultation: Consultation, values: Values) -> str:
    """What the form shows and a printed nomogram would not: values behind the other risks, and those worked out."""
    measures, own = consultation.measures, model.equation.columns
    others = [column for column in consultation.form.for_risk if column in values and column not in own]
    worked_out = [column for column in own if column in values and column not in consultation.entries]
    lists = {
        "For the other risks": [
            f"{measures[each].variable.label} {measures[each].text(values[each])}" for each in others
        ],
        "Worked out from other values": [measures[column].variable.label for column in worked_out],
    }
    return " ".join(f"{title}: {'; '.join(items)}." for title, items in lists.items() if items)


def provenance(file: ModelFile, model: TargetModel) -> str:
    """Whom the model is for, where it comes from, and how it was validated. `worth_sentence` says how well."""
    parts = [f"{file.audience}."]
    if model.at.origin:
        origin, within = model.at.origin, f" within {years(model.at.horizon)}" if model.at.horizon else ""
        parts.append(f"Fitted on {count(origin.patients)} patients with {count(origin.events)} events{within}.")
    if model.at.performance:
        parts.append(f"Validation: {model.at.performance.method}.")
    if file.citation:
        parts.append(f"From {file.citation}.")
    if model.at.shifted_to:
        centre = model.at.shifted_to
        parts.append(f"Shifted to the event rate of {count(centre.patients)} other patients, {percent(centre.rate)}.")
    return " ".join([*parts, "Not clinically validated."])


def points_table(model: TargetModel, measures: Mapping[str, Measure]) -> Sheet:
    """The nomogram as a table to add up by hand."""
    nomogram, rows = Nomogram(model.equation), list[tuple[str, str, float]]()
    for term in model.equation.terms:
        measure = measures[term.column]
        if term.levels:
            rows += [(measure.title, level, nomogram.points_at(term, level)) for level in term.levels]
        else:
            low, high = map(measure.shown, term.span)
            values = round_ticks(low, high, 8 if term.is_straight else 30)
            rows += [(measure.title, exact(v), nomogram.points_at(term, measure.stored(v))) for v in values]
    for each in model.whole.targets:
        for risk in (0.01, 0.02, 0.05, *(tenth / 10 for tenth in range(1, 10)), 0.95):
            total = nomogram.total_for(risk, each.at.horizon)
            if 0 <= total <= nomogram.most_points:
                rows.append((f"{risk_title(each)}, from total points", f"{number(100 * risk)}%", total))
    frame = pd.DataFrame(rows, columns=["Axis", "Value", "Points"])
    return Sheet("Nomogram points", frame, {"Points": decimals(1)}, "Between two rows, read in proportion.")
