"""The clinic's model in sentences."""

from collections.abc import Iterable

from diabcore.data.cohort.cohort import Cohort
from diabcore.data.cohort.settings import Target
from diabcore.formatting import listing
from diabcore.study.analysis import Analysis
from diabcore.study.clinic import ClinicFit, clinic_fit

_MOST_NAMED = 10


def summary_text(fit: ClinicFit, cohort: Cohort) -> str:
    if not fit.equation.terms:
        return "No predictor earns its place, so everyone gets the same risk."
    widest_first = sorted(fit.equation.terms, key=lambda term: term.extremes()[0] - term.extremes()[1])
    kept = _labels((term.column for term in widest_first), cohort)
    return f"The model uses {len(widest_first)} of the {len(fit.candidates)} candidate predictors: {kept}."


def findings(fit: ClinicFit, cohort: Cohort, dropped: tuple[str, ...]) -> list[str]:
    """What a reader of the model would not guess."""
    notes = []
    if spare := [name for name in cohort.X if name not in (*fit.candidates, *dropped)]:
        notes.append(f"Left out, since other predictors determine it: {_labels(spare, cohort)}.")
    if backwards := [name for name, reason in fit.left_out.items() if reason == "backwards"]:
        notes.append(
            f"Left out, for running against clinical knowledge without clear evidence: {_labels(backwards, cohort)}."
        )
    for name, others in fit.repeated.items():
        fate = "loses the levels that repeat" if name in fit.equation.columns else "is left out: it repeats"
        notes.append(f"{_labels([name], cohort)} {fate} {_labels(others, cohort)}.")
    if fit.separated:
        notes.append(
            f"Some values of {_labels(fit.separated, cohort)} always, or never, go with the outcome (separation). "
            "Firth's penalty keeps the estimates finite, but they remain very uncertain."
        )
    if fit.non_proportional:
        notes.append(
            f"The effect of {_labels(fit.non_proportional, cohort)} clearly changes with time, and the model has its "
            "average. Check the calibration at each horizon."
        )
    return notes


def methods_text(analysis: Analysis, target: Target) -> str:
    settings, cohort = analysis.study.clinic, analysis.cohort(target).get()
    fit = clinic_fit(analysis, target).get()
    if fit.is_shrunk:
        sentences = _additive_text(fit, settings.select)
    else:
        how = (
            "with stepwise selection by AIC, in both directions from the full model"
            if settings.select
            else "on all candidates"
        )
        sentences = [f"The risk model is a logistic regression {how}."]
        if settings.balance:
            sentences.append(
                "It was fitted with the outcomes weighted to parity, and its risks mapped back to the event rate."
            )
    choices = {
        "Always kept": settings.forced,
        "Never used": settings.dropped,
        "Kept straight": settings.straight if fit.is_shrunk else (),
    }
    for choice, columns in choices.items():
        if own := [name for name in columns if name in cohort.X]:
            sentences.append(f"{choice}: {_labels(own, cohort)}.")
    return " ".join(sentences)


def _additive_text(fit: ClinicFit, selects: bool) -> list[str]:
    link = "logistic"
    if fit.equation.baselines:
        link = "Fine–Gray" if fit.has_competing_event else "Cox"
    sentences = [
        f"The risk model is an additive {link} model"
        + (", with follow-up cut at the longest horizon." if fit.equation.baselines else "."),
        "Skewed measurements were logged, and each number had a straight line plus a natural-spline departure from it.",
        "Coefficients were shrunk by ridge penalties chosen by marginal likelihood.",
        "A blank took its expected value given the patient's other values.",
    ]
    if selects:
        sentences.append(
            "The weakest terms were dropped for as long as 98% of the fit's χ² remained, as was any known risk "
            "factor that ran backwards without clear evidence."
        )
    return sentences


def _labels(columns: Iterable[str], cohort: Cohort) -> str:
    labels = [cohort.variables[name].label for name in columns]
    if len(labels) > _MOST_NAMED + 1:
        labels = [*labels[:_MOST_NAMED], f"{len(labels) - _MOST_NAMED} others"]
    return listing(labels)
