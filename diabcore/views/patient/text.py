"""One patient's risks in sentences and tables."""

from collections.abc import Mapping

import pandas as pd

from diabcore.clinic.assessment import Risk, Values, extrapolated, falling_with_time, point_of, risk_of
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.data.cohort.settings import years
from diabcore.estimate import Estimate
from diabcore.formatting import count, decimals, exact, interval, listing, number, percent, round_ticks
from diabcore.models.nomogram import Nomogram
from diabcore.views.sheet import Sheet


def in_100(risk: float) -> str:
    return "fewer than 1" if risk < 0.005 else "more than 99" if risk > 0.995 else f"about {100 * risk:.0f}"


def outcome_phrase(model: TargetModel) -> str:
    """What patients do, in words that fit the design: a cross-section predicts nothing."""
    name, horizon = model.target.outcome, model.target.horizon
    name = name[0].lower() + name[1:] if name.split()[0].istitle() else name
    if model.whole.design == "present":
        return f"already have, or have had, {name}"
    return f"go on to have {name} " + (f"within {years(horizon)}" if horizon else "during follow-up")


def caveats(model: TargetModel, risk: Risk, values: Values, measures: Mapping[str, Measure]) -> list[str]:
    lines = []
    if risk.could_be:
        assumed = [
            f"{measures[column].variable.label}: {measures[column].text(value)}"
            for column, value in model.equation.assumed(point_of(values)).items()
            if value is not None
        ]
        basis = f"Assumed for blanks: {'; '.join(assumed)}." if assumed else "A range counts as its middle."
        low, high = map(percent, risk.could_be)
        lines.append(f"{basis} With the true values, the result could move to anywhere from {low} to {high}.")
    if outside := extrapolated(model, values):
        ranges = [f"{measures[name].variable.label} ({measures[name].text(ends)})" for name, ends in outside.items()]
        lines.append(f"Extrapolation: this patient is outside the model's range for {listing(ranges)}.")
    if not model.equation.terms:
        lines.append("No predictor earned a place in this model, so every patient gets the cohort's average.")
    elif model.at.performance and model.at.performance.auc.low <= 0.5:
        lines.append("In validation this model did not clearly beat chance: the cohort's average may serve as well.")
    return lines


def provenance(file: ModelFile, model: TargetModel) -> str:
    """Whom the model is for, where it comes from, and how well it validated."""
    parts = [f"{file.audience}."]
    if model.at.origin:
        parts.append(
            f"Fitted on {count(model.at.origin.patients)} patients with {count(model.at.origin.events)} events."
        )
    if model.at.performance:
        parts.append(f"AUC {interval(model.at.performance.auc, decimals(2))}, {model.at.performance.method}.")
    if model.at.shifted_to:
        centre = model.at.shifted_to
        parts.append(f"Shifted to the event rate of {count(centre.patients)} other patients, {percent(centre.rate)}.")
    return " ".join([*parts, "Not clinically validated."])


def all_risks(file: ModelFile, values: Values) -> Sheet:
    """Outcomes down, horizons across."""
    cells: dict[str, dict[str, Estimate | str]] = {}
    marks_used = set()
    risks = {model.target: risk_of(model, values) for model in file.targets}
    for model in sorted(file.targets, key=lambda model: model.target.horizon or 0):
        horizon, risk = model.target.horizon, risks[model.target]
        heading = {"present": "Now or earlier", "follow-up": "During follow-up"}[model.whole.design]
        cell = interval(risk.estimate, percent) if risk else "needs values"
        for mark, applies in (("*", risk and risk.assumed), ("†", risk and extrapolated(model, values))):
            if applies:
                cell += f" {mark}"
                marks_used.add(mark)
        cells.setdefault(f"Within {years(horizon)}" if horizon else heading, {})[model.target.outcome] = cell
    outcomes = list(dict.fromkeys(model.target.outcome for model in file.targets))
    frame = pd.DataFrame(cells, index=outcomes).reset_index(names="Outcome")
    marks = {"*": "with values assumed", "†": "extrapolated"}
    used = [f"{mark} {meaning}." for mark, meaning in marks.items() if mark in marks_used]
    if falling := falling_with_time(risks):
        used.append(f"A risk cannot fall with time: for {listing(falling)}, the models disagree about this patient.")
    return Sheet("All outcomes", frame, note=" ".join(["Each is a model of its own, with its 95% interval.", *used]))


def points_table(model: TargetModel, measures: Mapping[str, Measure]) -> Sheet:
    """The nomogram as a table to add up by hand."""
    nomogram, rows = Nomogram(model.equation), list[tuple[str, str, float]]()
    for term in model.equation.terms:
        measure = measures[term.column]
        if term.levels:
            rows += [(measure.title, level, nomogram.points_at(term, level)) for level in term.levels]
        else:
            low, high = map(measure.shown, term.span)
            values = round_ticks(low, high, 8)
            rows += [(measure.title, exact(v), nomogram.points_at(term, measure.stored(v))) for v in values]
    for risk in (0.01, 0.02, 0.05, *(tenth / 10 for tenth in range(1, 10)), 0.95):
        total = nomogram.total_for(risk, model.at.horizon)
        if 0 <= total <= nomogram.most_points:
            rows.append(("Probability, from total points", f"{number(100 * risk)}%", total))
    frame = pd.DataFrame(rows, columns=["Axis", "Value", "Points"])
    return Sheet("Nomogram points", frame, {"Points": decimals(1)}, "Points are linear between a number's rows.")
