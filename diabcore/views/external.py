"""An external validation in sentences and tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from diabcore.clinic.external import External
from diabcore.clinic.model_file import ModelFile, Performance, Spread
from diabcore.clinic.rival import Rival
from diabcore.estimate import proportion
from diabcore.evaluation.result import Validation
from diabcore.formatting import decimals, interval, number, percent, plural
from diabcore.models.terms import Term
from diabcore.study.models import Entry
from diabcore.views.comparison.tables import FORMATS, Results
from diabcore.views.sheet import Compound, Sheet
from diabcore.views.worth import face_value_sentence

_DIFFERENCE = "Standardised difference"
_RATIO, _OWN_RATE = "Observed / predicted", "Rate in the model's cohort"

_Line = tuple[str, Compound | None, Compound | None, float]  # the level, each cohort, and their difference


def external_sentence(result: External) -> str:
    centre, validation = result.centre, result.validation
    return (
        f"{result.model.target.title}: {plural(centre.patients, 'patient')}, {centre.events:,} with the outcome. "
        f"The AUC is {interval(validation.auc, decimals(2))}. The model expects an event rate of "
        f"{percent(result.expected)}, and it is {percent(centre.rate)}. " + _verdict(validation, result.is_flattered)
    )


def rival_sentence(rival: Rival, local: Entry, results: Results) -> str:
    """Of two of the `results`, which are all of the same patients."""
    theirs, gap = results[rival.name], results[local].minus(results[rival.name])
    side = "worse" if gap.value > 0 else "better"
    verdict = f"ranks {side} than" if gap.p_value < 0.05 else "does not rank clearly better or worse than"
    return (
        f"On the same {plural(int(theirs.tested.sum()), 'patient')}, “{rival.name}” {verdict} "
        f"{local.kind.in_a_sentence}: AUC {interval(theirs.auc, decimals(2))} against "
        f"{interval(results[local].auc, decimals(2))}. {_verdict(theirs, rival.is_flattered)}"
    )


def _verdict(validation: Validation, is_flattered: bool) -> str:
    if is_flattered:
        return "These seem to be the patients on whom it was fitted, so the figures flatter it and validate nothing."
    return face_value_sentence(Performance.of(validation))


def events_sheet(result: External) -> Sheet:
    validation, origin = result.validation, result.model.at.origin
    observed = proportion(validation.truth, validation.weights)
    row: dict[str, object] = {"Patients": result.centre.patients, "Events": result.centre.events}
    if result.cohort.target.horizon:
        row["Censored before"] = result.cohort.censored
    row |= {"Observed": observed, "Predicted": result.expected, _RATIO: observed.value / result.expected}
    if origin:
        row[_OWN_RATE] = origin.rate
    return Sheet("Events", pd.DataFrame([row]), {**FORMATS, _RATIO: decimals(2), _OWN_RATE: percent})


def case_mix_sheet(file: ModelFile, result: External) -> Sheet:
    """Only means and shares, so that it describes no single patient."""
    rows, spreads = [], result.model.whole.spreads or file.case_mix
    for term in result.model.equation.terms:
        column, title = result.cohort.X[term.column], file.variables[term.column].title
        compare = _levels if term.levels else _numbers
        for level, *cells in compare(term, spreads.get(term.column, Spread()), column.dropna()):
            rows.append((f"{title}: {level}" if level else title, *cells, column.isna().mean()))
    frame = pd.DataFrame(rows, columns=["Predictor", "The model's cohort", "This cohort", _DIFFERENCE, "Blank here"])
    note = (
        "Means with standard deviations, or shares. A standardised difference beyond 0.5 either way is large. "
        "A cohort that varies less than the model's own tends to show a lower AUC, even if the model is right."
    )
    return Sheet("Case mix", frame, {_DIFFERENCE: decimals(2), "Blank here": lambda share: percent(share, 0)}, note)


def _numbers(term: Term, there: Spread, here: pd.Series) -> Iterator[_Line]:
    def shown(mean: float, sd: float) -> Compound | None:
        return Compound(f"{number(mean)} ({number(sd, 2)})", mean, {"SD": sd}) if np.isfinite(sd) else None

    mean, sd = (np.nan if each is None else each for each in (there.mean, there.sd))
    yield "", shown(mean, sd), shown(here.mean(), here.std()), _standardised(mean, sd**2, here.mean(), here.var())


def _levels(term: Term, there: Spread, here: pd.Series) -> Iterator[_Line]:
    def shown(share: float) -> Compound | None:
        return None if np.isnan(share) else Compound(percent(share, 0), share)

    shares = dict(zip(term.levels, there.shares, strict=False))
    for level in term.levels[1:] if len(term.levels) == 2 else term.levels:
        old, new = shares.get(level, np.nan), (here == level).mean()
        yield level, shown(old), shown(new), _standardised(old, old * (1 - old), new, new * (1 - new))


def _standardised(old_mean: float, old_variance: float, mean: float, variance: float) -> float:
    spread = np.sqrt((old_variance + variance) / 2)
    return (mean - old_mean) / spread if spread > 0 else np.nan
