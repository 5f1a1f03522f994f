"""The comparison in plain sentences."""

from collections.abc import Iterable

from diabcore.clinic.model_file import Performance
from diabcore.data.cohort.settings import Target
from diabcore.evaluation.result import Validation
from diabcore.formatting import decimals, interval, listing, percent
from diabcore.study import trees
from diabcore.study.analysis import Analysis
from diabcore.study.comparison import Comparison, entries
from diabcore.study.models import Entry
from diabcore.views.fcp.tables import OPTIMISM
from diabcore.views.worth import face_value_sentence, ranking_sentence

_NOTABLE_GAP = 0.01  # in a large cohort, any difference in AUC is significant


def headline(found: Comparison, focus: Entry) -> str:
    """Leads with the model in focus, which starts as the clinic's: the best of many is flattered by being chosen."""
    results, name = found.results, _named(focus)
    if focus in found.skipped:
        return f"{_capital(name)} could not be validated with these settings."
    if focus not in results:
        return f"{_capital(name)} has not been validated yet."
    result = results[focus]
    sentence = f"{ranking_sentence(result.auc, name)} {face_value_sentence(Performance.of(result))}"
    gaps = {entry: other.minus(result) for entry, other in results.items() if other.auc.low > 0.5}
    level = 0.05 / max(len(results) - 1, 1)  # Bonferroni's, for the rivals tried
    better = [entry for entry, gap in gaps.items() if gap.value >= _NOTABLE_GAP and gap.p_value < level]
    if better:
        best = max(better, key=lambda entry: results[entry].auc.value)
        return f"{sentence} {_capital(_named(best))} does better, at {_auc(results[best])}."
    return sentence + (" No other model shown is clearly better." if len(results) > 1 else "")


def threshold_text(result: Validation, threshold: float | None) -> str:
    at, flagged = result.at(threshold), result.confusion(threshold)[:, 1].sum()
    if not result.ranks:
        return f"This model tells no patients apart, so it flags {'everybody' if flagged > 0.5 else 'nobody'}."
    if not flagged:
        return f"No patient's probability reaches {percent(result.threshold(threshold))}."
    return (
        f"This flags {percent(flagged, 0)} of patients, and finds {percent(at['sensitivity'].value, 0)} of "
        f"those with the outcome. Of those flagged, {percent(at['ppv'].value, 0)} have it."
    )


def skipped_texts(found: Comparison, with_remedies: bool = True) -> list[str]:
    """One sentence for each reason."""
    reasons = {str(entry): str(why) if with_remedies else why.cause for entry, why in found.skipped.items()}
    return [
        f"Skipped: {'; '.join(model for model, why in reasons.items() if why == reason)}. {reason}"
        for reason in dict.fromkeys(reasons.values())
    ]


def by_hand_text(analysis: Analysis, target: Target, compared: Iterable[Entry]) -> str:
    """What edits by hand mean for the models compared; empty if there are none."""
    names, sentences = {entry.name for entry in compared}, []
    if "tree" in names and trees.edits_of(analysis, target) and trees.fitted_tree(analysis, target).get().tree_.edited:
        sentences.append(
            "The tree compared here is the one grown without your edits, which cannot be repeated in each fold. "
            f"The edited tree's apparent AUC is {trees.apparent_auc(analysis, target).get():.3f}; "
            "that is measured on the patients it was made from, and so is too high."
        )
    if "fcp" in names and analysis.study.fcp:
        sentences.append(OPTIMISM)
    return " ".join(sentences)


def methods_text(analysis: Analysis, target: Target) -> str:
    study, cohort = analysis.study, analysis.cohort(target).get()
    resampling = study.comparison.resampling
    scheme = {
        "kfold": f"stratified {resampling.folds}-fold cross-validation"
        + (f", repeated {resampling.repeats} times" if resampling.repeats > 1 else "")
        + ", with the AUC comparing patients within a fold",
        "loo": "leave-one-out (out-of-bag for the forest; 10-fold for a model with few distinct risks)",
        "bootstrap": f"bootstrap optimism from {resampling.bootstrap_samples} samples for the "
        "regression models and 10-fold cross-validation for other models",
        "holdout": f"a stratified hold-out set of {resampling.holdout_share:.0%}",
    }[resampling.scheme]
    imputed_from = "the training patients" if resampling.scheme == "holdout" else "the whole cohort"
    sentences = [
        f"The models compared were {listing(map(_named, entries(analysis)))}.",
        f"They were validated by {scheme}; all that sees the outcome was refitted for each fold or sample.",
        (
            f"For a model that needs them filled, blanks were filled once, from {imputed_from}."
            if cohort.X.isna().any(axis=None)
            else ""
        ),
        (
            "Censoring weights entered every measure, and every fit made at one horizon."
            if not cohort.known.all()
            else ""
        ),
        "Intervals and paired tests of the AUC follow DeLong. Calibration was judged by the intercept and slope of "
        "the outcome on the held-out log-odds, and by a spline; usefulness, by net benefit.",
    ]
    return " ".join(filter(None, sentences))


def _auc(result: Validation) -> str:
    return interval(result.auc, decimals(2))


def _named(entry: Entry) -> str:
    return f"{entry.kind.in_a_sentence} (balanced)" if entry.balance else entry.kind.in_a_sentence


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
