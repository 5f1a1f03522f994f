"""The page that a patient takes home."""

from datetime import date

from diabcore.clinic.assessment import extrapolated, falling_with_time, risk_of
from diabcore.clinic.consultation import Consultation
from diabcore.clinic.model_file import ModelFile, TargetModel
from diabcore.clinic.priorities import priorities
from diabcore.errors import InputError
from diabcore.formatting import listing
from diabcore.views.markup import render
from diabcore.views.patient.people import people_svg
from diabcore.views.patient.text import in_100, outcome_phrase, provenance


def handout_html(file: ModelFile, model: TargetModel, consultation: Consultation, with_risk: bool = True) -> str:
    """From the patient's real values only. An example patient's is stamped as one."""
    values, refusals = consultation.read(real=True)
    if refusals:
        raise InputError(next(iter(refusals.values())))
    plan, risk = priorities(model, consultation), risk_of(model, values) if with_risk else None
    answer = None
    if risk:
        value, low, high = risk.estimate.value, risk.estimate.low, risk.estimate.high
        assumed = listing(consultation.form.variables[term.column].label for term in risk.assumed)
        doubts = [
            f"The true number is likely to be from {100 * low:.0f} to {100 * high:.0f}." if low < high else "",
            f"A typical value was used for {assumed}, so it is less sure than that." if assumed else "",
            "Some of your values are unlike any in the study behind it." if extrapolated(model, values) else "",
            "Estimates for other lengths of time disagree with this one."
            if model.target.outcome in falling_with_time({each.target: risk_of(each, values) for each in file.targets})
            else "",
        ]
        answer = {
            "sentence": f"Of 100 people with results like yours, {in_100(value)} {outcome_phrase(model)}.",
            "doubts": " ".join(filter(None, doubts)),
            "people": people_svg(value),
        }
    return render(
        "handout.html",
        is_example=consultation.whose == "example",
        today=date.today().isoformat(),
        answer=answer,
        factors=[factor for factor in plan.factors if factor.column not in consultation.struck],
        all_on_target=plan.all_on_target,
        on_target=listing(plan.on_target),
        source=provenance(file, model),
    )
