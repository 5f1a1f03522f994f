"""The files that an external validation leaves: its report, its tables and the updated model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from diabcore import __version__
from diabcore.clinic.batch import Batch
from diabcore.clinic.external import ExternalValidation
from diabcore.clinic.model_file import ModelFile
from diabcore.clinic.updating import updated
from diabcore.data.cohort.outcomes import definition
from diabcore.data.cohort.settings import years
from diabcore.formatting import listing, plural
from diabcore.views.cohort.tables import flow_sheet
from diabcore.views.equation.tables import equation_sheet
from diabcore.views.external import case_mix_sheet, events_sheet, external_sentence
from diabcore.views.report.blocks import Block, Heading, across
from diabcore.views.report.performance import performance
from diabcore.views.report.printing import report_html, tables_workbook

EXTERNAL_FILE_NAMES = ("report.html", "tables.xlsx", "model.json")


def external_files(
    file: ModelFile, batch: Batch, outcomes: Sequence[ExternalValidation], with_slope: bool
) -> dict[str, bytes]:
    blocks, model = _contents(file, batch, outcomes), file
    for validated in outcomes:
        model = updated(model, validated, with_slope)
    spread = ", and its spread by the slope at the longest horizon" if with_slope else ""
    blocks += [
        Heading(2, "The updated model"),
        f"The model file beside this report has its level of risk set to this cohort's event rates{spread}. It ranks "
        "patients as before. Every figure above is of the model as it came; the updated one needs patients of its own.",
        *_equations(file, model),
    ]
    contents = (_report(file, blocks).encode(), tables_workbook(blocks), model.to_json().encode())
    return dict(zip(EXTERNAL_FILE_NAMES, contents, strict=True))


def external_report(file: ModelFile, batch: Batch, validated: ExternalValidation) -> str:
    return _report(file, _contents(file, batch, [validated]))


def _equations(old: ModelFile, new: ModelFile) -> Iterator[Block]:
    for before, after in zip(old.models, new.models, strict=True):
        if after != before:
            horizons = tuple(each.horizon for each in after.horizons if each.horizon)
            title = f"{after.name} within {listing(map(years, horizons))}" if horizons else after.name
            yield replace(equation_sheet(after.equation, new.variables, horizons), title=f"Updated equation: {title}")


def _report(file: ModelFile, blocks: list[Block]) -> str:
    return report_html(f"External validation of {file.name}", "The external validation of a prediction model.", blocks)


def _contents(file: ModelFile, batch: Batch, outcomes: Sequence[ExternalValidation]) -> list[Block]:
    source = f" Source: {file.citation}." if file.citation else ""
    return [
        Heading(2, "Summary"),
        *(external_sentence(result) for validated in outcomes for result in validated.results),
        Heading(2, "Methods"),
        f"Whom the model is for: {file.audience}.{source}",
        f"It was applied unchanged to “{batch.table.source.name}” ({plural(len(batch.X), 'row')}) by diabcore "
        f"{__version__}. {' '.join(batch.notes)}",
        "Patients with impossible or contradictory values were left out, as were those for whom the model gives no "
        "risk. Other blanks were filled as the model fills them. Where follow-up ended before the horizon, the "
        "patients who remained were weighted by the inverse of their chance of remaining, from a Cox model of "
        "censoring on the model's predictors. A competing event counts as a known non-event.",
        *(block for validated in outcomes for block in _outcome(file, validated)),
    ]


def _outcome(file: ModelFile, validated: ExternalValidation) -> Iterator[Block]:
    last = validated.results[-1]
    yield Heading(2, last.model.whole.name)
    yield f"Defined here as: {definition(last.cohort.outcome, last.cohort.variables)}."
    yield from validated.notes
    if len(last.cohort.flow) > 1:
        yield replace(flow_sheet(last.cohort), note="")
    yield across({result.model.target: events_sheet(result) for result in validated.results})
    yield case_mix_sheet(file, last)
    yield from performance({result.model.target: result.validation for result in validated.results})
