"""An analysis with nobody at the screen: what would be a question there stops it here."""

from diabcore.data.cohort.conditions import require_columns
from diabcore.data.cohort.named import NamedOutcome
from diabcore.data.cohort.settings import Unanswered
from diabcore.errors import InputError
from diabcore.study.analysis import Analysis


def with_named_outcome(analysis: Analysis, named: NamedOutcome) -> Analysis:
    described = analysis.described.get()
    require_columns(analysis.study.predictors.exclude, described.variables)
    return analysis.changed(outcomes=[named.within(described, analysis.study.population)])


def require_answers(analysis: Analysis) -> None:
    """A target that has too few patients is passed over, but not one that waits for an answer."""
    for question in analysis.questions:
        raise Unanswered(f"“{question.column}” has a new question. {question.in_full}")
    for target in analysis.targets:
        try:
            analysis.cohort(target).get()
        except Unanswered:
            raise
        except InputError:
            continue
