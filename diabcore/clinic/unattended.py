"""An external validation from a few words, with nobody at the screen."""

from collections.abc import Sequence
from dataclasses import replace

from diabcore.clinic.batch import Batch
from diabcore.clinic.external import (
    ExternalSettings,
    ExternalValidation,
    own_outcome,
    testable_filters,
    validate_externally,
)
from diabcore.clinic.model_file import ModelFile
from diabcore.data.cohort.conditions import quoted
from diabcore.data.cohort.named import NamedOutcome
from diabcore.data.cohort.settings import Outcome, Population, Unanswered
from diabcore.data.meaning.vocabulary import squeezed
from diabcore.errors import InputError


def validate_named(
    file: ModelFile,
    batch: Batch,
    settings: ExternalSettings,
    named: NamedOutcome | None = None,
    predicts: str | None = None,
    horizons: Sequence[float] = (),
) -> tuple[list[ExternalValidation], list[str]]:
    """The named outcome, or else each that the file holds as the model defines it; and why any could not be."""
    if stray := sorted(set(settings.scopes) - {condition.column for condition in testable_filters(file, batch)}):
        raise InputError(f"The model has no filter on {quoted(stray, 'or')}, or the file has no such column.")
    names = file.outcome_names
    outcomes: dict[str, Outcome] = {}
    if named:
        name = outcome_called(file, predicts or named.outcome) if len(names) > 1 else names[0]
        named = replace(named, horizons=horizons or (file.horizons_of(name) if named.time else ()))
        outcomes[name] = named.within(batch.described, settings.visits or Population())
    else:
        for name in [predicts] if predicts else names:
            if outcome := own_outcome(file, name, batch):
                outcomes[name] = outcome.replace(horizons=horizons) if horizons and outcome.horizons else outcome
    if not outcomes:
        raise Unanswered(
            f"Which of the file's columns holds {quoted([predicts] if predicts else names, 'or')}?", ("outcome",)
        )

    validated, refusals = [], []
    for name, outcome in outcomes.items():
        try:
            validated.append(validate_externally(file, name, batch, settings.replace(outcome=outcome)))
        except Unanswered:
            raise
        except InputError as error:
            refusals.append(str(error))
    if not validated:
        raise InputError(refusals[0])
    return validated, refusals


def outcome_called(file: ModelFile, text: str) -> str:
    names = file.outcome_names
    found = [name for name in names if squeezed(name) == squeezed(text)]
    if not found:
        raise Unanswered(f"Which of the model's outcomes is “{text}”: {quoted(names, 'or')}?", ("predicts",))
    return found[0]
