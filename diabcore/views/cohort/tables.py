"""Who the patients are: the flow, the centre's profile and the baseline table."""

import pandas as pd

from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.outcomes import definition
from diabcore.data.cohort.profile import Gaps, OutcomeProfile, centre_profile, gaps
from diabcore.data.cohort.rare import FEWEST_IN_A_LEVEL
from diabcore.data.cohort.settings import DatesOutcome, Outcome, Target, years
from diabcore.data.meaning.variable import Variables
from diabcore.formatting import count, decimals, listing, percent, plural
from diabcore.stage import Stage
from diabcore.study.analysis import Analysis
from diabcore.views.cohort.baseline import baseline_table
from diabcore.views.sheet import Compound, Sheet, count_cell, quartiles_cell


def profiles(analysis: Analysis) -> Stage[list[OutcomeProfile]]:
    return analysis.stage(centre_profile, analysis.patients, analysis.study.outcomes)


def baseline(analysis: Analysis, target: Target) -> Stage[Sheet]:
    return analysis.stage(baseline_table, analysis.cohort(target).with_labels(), analysis.study.baseline)


def missing_values(analysis: Analysis, target: Target) -> Stage[Gaps]:
    return analysis.stage(gaps, analysis.cohort(target, with_blanks=True))


def complete_rows_text(analysis: Analysis, target: Target, with_blanks: bool = False) -> str:
    """Which patients a part describes, where leaving out incomplete rows makes two cohorts; otherwise empty."""
    complete, whole = (len(analysis.whole_cohort(target, each).get().X) for each in (False, True))
    if complete == whole:
        return ""
    if with_blanks:
        return f"Incomplete rows count here too, though the models use only the {count(complete)} complete ones."
    return f"The {plural(complete, 'patient')} with every predictor, out of {count(whole)}."


def cohort_sentence(cohort: CohortAt) -> str:
    rate = cohort.rate
    share = f"{percent(rate.value)} (95% interval {percent(rate.low)} to {percent(rate.high)})"
    counted = f"{count(cohort.events)} of {plural(len(cohort.y), 'patient')}"
    if censored := cohort.censored:
        return (
            f"{cohort.target.title}: seen in {counted}. Allowing for the {count(censored)} "
            f"whose follow-up ended sooner, the risk is {share}."
        )
    verb = "have or have had it" if cohort.design == "present" else "developed it"
    return f"{cohort.target.title}: {counted} {verb}, or {share}."


def flow_sheet(cohort: CohortAt) -> Sheet:
    rows = [(step.reason, step.removed or None, step.remaining) for step in cohort.flow]
    frame = pd.DataFrame(rows, columns=["Step", "Excluded", "Remaining"])
    censored = cohort.censored
    note = f"Of those who remain, {count(censored)} were censored before the horizon." if censored else ""
    return Sheet("Flow of patients", frame, {"Excluded": count}, note)


def profile_sheet(outcomes: list[OutcomeProfile]) -> Sheet:
    """A row per outcome, over the whole of follow-up."""
    frame = pd.DataFrame([_profile_row(profile) for profile in outcomes]).dropna(axis=1, how="all")
    formats = dict.fromkeys(frame, count) | {"Share": percent, "Follow-up, years": decimals(1)}
    note = (
        "Onset is the median (IQR) among those who had one. Follow-up is the median by reverse Kaplan–Meier. "
        "Percentages are of all patients, and ignore unequal follow-up."
    )
    return Sheet("Centre profile", frame, formats, note if any(p.timing for p in outcomes) else "")


def _profile_row(profile: OutcomeProfile) -> dict[str, object]:
    def of_all(n: int) -> Compound:
        return count_cell(n, n / profile.patients)

    row: dict[str, object] = {"Outcome": profile.name, "Patients": profile.patients}
    timing = profile.timing
    if timing or profile.before:
        row |= {"At first visit": of_all(profile.before), "After it": of_all(profile.events)}
    if timing is None:
        return row | {"Analysed": profile.at_risk, "Events": profile.events, "Share": profile.share}
    low, middle, high = timing.onset
    return row | {
        "Undated": profile.undated or None,
        "Competing": timing.competing or None,
        "Onset, years": quartiles_cell(low, middle, high, decimals(1)) if profile.events >= FEWEST_IN_A_LEVEL else None,
        "Follow-up, years": timing.follow_up,
    }


def incidence_sheet(outcomes: list[OutcomeProfile]) -> Sheet | None:
    """None if no outcome is timed."""
    rows = [
        (profile.name, years(horizon), estimate, profile.timing.with_undated.get(horizon))
        for profile in outcomes
        if profile.timing
        for horizon, estimate in profile.timing.incidence.items()
    ]
    headings = ["Outcome", "Within", "Incidence", "With undated onsets"]
    frame = pd.DataFrame(rows, columns=headings).dropna(axis=1, how="all")
    note = "Aalen–Johansen estimates with 95% intervals, among all patients free of the outcome at first."
    if headings[-1] in frame:
        note += " Leaving out undated onsets removes only cases; the last column dates them mid-follow-up."
    return Sheet("Cumulative incidence", frame, dict.fromkeys(headings[2:], percent), note) if rows else None


def methods_text(analysis: Analysis, target: Target) -> str:
    """The whole study's outcomes and patients."""
    cohort, study = analysis.cohort(target).get(), analysis.study
    sentences = [_outcome_text(outcome, cohort.variables) for outcome in study.outcomes]
    if study.population.patient:
        sentences.append("Predictors came from each patient's first visit, and the outcome from any visit.")
    if study.population.filters:
        criteria = listing(condition.text(cohort.variables) for condition in study.population.filters)
        sentences.append(f"Patients were included if {criteria}.")
    if any(outcome.horizons for outcome in study.outcomes):
        sentences.append(
            "Cumulative incidence was by Aalen–Johansen. Where patients were censored before a horizon, the others "
            "were weighted by the inverse probability of still being observed, from a Cox model of censoring on "
            "the predictors. A competing event was a non-event."
        )
    return " ".join(sentences)


def predictors_text(analysis: Analysis, target: Target) -> str:
    cohort = analysis.cohort(target).get()
    return f"The candidate predictors were {listing(cohort.variables[name].label for name in cohort.X)}."


def _outcome_text(outcome: Outcome, variables: Variables) -> str:
    horizons = f", at {listing(map(years, outcome.horizons))}," if outcome.horizons else ""
    text = f"{outcome.name}{horizons} was defined as: {definition(outcome, variables)}."
    if outcome.design == "present":
        text += " The design is cross-sectional: probabilities are of having it already."
    if isinstance(outcome, DatesOutcome) and outcome.exclude_short_follow_up:
        text += " Only patients followed beyond the horizon were kept, as in Dagliati et al. (2018)."
    return text
