"""Whom an analysis takes in and what it leaves out, as lines for a terminal."""

from diabcore.data.cohort.follow_up import EVENT, FollowUp
from diabcore.data.cohort.outcomes import definition
from diabcore.data.cohort.settings import years
from diabcore.formatting import listing
from diabcore.study.analysis import Analysis


def whom_analysed(analysis: Analysis) -> list[str]:
    lines, usable = list(analysis.changes), analysis.usable_targets()
    for outcome in analysis.study.outcomes:
        cohorts = [analysis.cohort(target).get() for target in usable if target.id == outcome.id]
        if cohorts:
            cohort = cohorts[0]
            events = (cohort.truth.status == EVENT).sum() if isinstance(cohort.truth, FollowUp) else cohort.events
            timed = listing(f"{at.events:,} within {years(at.target.horizon)}" for at in cohorts if at.target.horizon)
            details = [
                f"Defined as: {definition(outcome, cohort.variables)}.",
                *(f"Excluded: {step.reason} ({step.removed:,})." for step in cohort.flow[1:]),
                *(
                    f"Left out “{name}”: {reason}."
                    for name, reason in cohort.left_out.items()
                    if name not in outcome.columns
                ),
                *dict.fromkeys(note for at in cohorts for note in at.notes),
            ]
            counted = f"{outcome.name}: {len(cohort.y):,} patients, {events:,} with the outcome"
            lines += [f"{counted} ({timed})" if timed else counted, *(f"  {detail}" for detail in details)]
    refused = (target for target in analysis.targets if target not in usable)
    return [*lines, *(f"{target.title} was not analysed. {analysis.refusal(target)}" for target in refused)]
