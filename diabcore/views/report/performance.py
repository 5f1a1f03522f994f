"""One model's validation at all of an outcome's horizons, whether internal or external."""

from collections.abc import Iterator, Mapping

import pandas as pd

from diabcore.clinic.model_file import Performance
from diabcore.data.cohort.settings import Target, years
from diabcore.evaluation.result import Validation
from diabcore.formatting import percent
from diabcore.views.comparison.figures import calibration_figure, decision_figure, roc_figure
from diabcore.views.comparison.tables import FORMATS, classification_cells, validation_note
from diabcore.views.report.blocks import Block, Picture, across, horizons_of, said_once
from diabcore.views.sheet import Sheet
from diabcore.views.worth import face_value_sentence

_CALIBRATION = "observed against predicted risk, in groups and smoothed, over the spread of the risks"


def face_value_text(results: Mapping[Target, Validation]) -> str:
    return said_once({target: face_value_sentence(Performance.of(result)) for target, result in results.items()})


def performance(results: Mapping[Target, Validation], threshold: float | None = None) -> Iterator[Block]:
    named = {years(target.horizon) if target.horizon else "Model": result for target, result in results.items()}
    scores = {target: _one_row("Discrimination and calibration", _scores(each)) for target, each in results.items()}
    yield across(
        scores,
        f"{validation_note(named)} A calibration intercept above 0 means that the risks are too low, and a slope "
        "below 1 that they are too extreme. A lower Brier score is better.",
    )
    last = [*results][-1]
    calibration = [calibration_figure({name: result}) for name, result in named.items()]
    roc, decision = roc_figure(named), decision_figure({[*named][-1]: results[last]})
    if len(results) == 1:
        yield Picture(f"Calibration ({_CALIBRATION}) and the ROC curve.", [*calibration, roc])
        yield Picture("The decision curve.", [decision.update_layout(height=300)])
    else:
        yield Picture(f"Calibration: {_CALIBRATION}.", calibration)
        yield Picture(f"ROC curves, and the decision curve at {horizons_of([last])}.", [roc, decision])
    flags = {
        target: _one_row("Flagging patients at a threshold", _threshold_cells(result, threshold))
        for target, result in results.items()
    }
    yield across(flags, threshold_note(threshold))


def _threshold_cells(result: Validation, threshold: float | None) -> dict[str, object]:
    cells = classification_cells(result, threshold)
    return {
        "Threshold": result.threshold(threshold),
        **{name: cells[name] for name in ("Sensitivity", "Specificity", "PPV", "NPV")},
        "Net benefit": result.at(threshold)["net_benefit"],
    }


def threshold_note(threshold: float | None) -> str:
    origin = (
        "is the event rate, and not a clinical choice" if threshold is None else f"of {percent(threshold)} was chosen"
    )
    return f"The threshold {origin}. Net benefit is per patient."


def _scores(result: Validation) -> dict[str, object]:
    return {
        "AUC": result.auc,
        "Calibration intercept": result.calibration_intercept,
        "Calibration slope": result.calibration_slope,
        "Brier score": result.brier,
        "With one risk for all": result.null_brier,
    }


def _one_row(title: str, cells: Mapping[str, object]) -> Sheet:
    return Sheet(title, pd.DataFrame([cells]), FORMATS)
