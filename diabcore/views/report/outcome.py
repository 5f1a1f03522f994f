"""The pages that lead for one outcome: patients, model, nomogram, tree and validation.

`targets` are its usable horizons, the longest last. What cannot show them all together shows the longest.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import pandas as pd

from diabcore.clinic.measure import measures_of
from diabcore.clinic.model_building import model_file
from diabcore.data.cohort.cohort import CohortAt
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.variable import label_of
from diabcore.errors import InputError
from diabcore.evaluation.sample_size import sample_size_for
from diabcore.formatting import percent
from diabcore.study import trees
from diabcore.study.analysis import Analysis
from diabcore.study.clinic import clinic_fit
from diabcore.study.comparison import comparison
from diabcore.study.models import clinic_entry, fitted_together
from diabcore.study.robustness import transport
from diabcore.views.cohort.figures import flow_figure
from diabcore.views.cohort.tables import baseline
from diabcore.views.comparison.transport import transport_sentence
from diabcore.views.equation import text as equation_text
from diabcore.views.equation.effects import ratios_sheet
from diabcore.views.equation.tables import equation_sheet
from diabcore.views.patient.text import contrary_axes
from diabcore.views.report.blocks import Block, Heading, Picture, across, at, horizons_of, said_once, sheet_at
from diabcore.views.report.performance import face_value_text, performance
from diabcore.views.report.printing import nomogram_parts, tree_parts
from diabcore.views.sheet import Sheet
from diabcore.views.tree import text as tree_text

Targets = Sequence[Target]
Part = Callable[[Analysis, Targets], Iterator[Block]]


def sections(analysis: Analysis, targets: Targets, parts: Mapping[str, Part]) -> Iterator[Block]:
    """Each part that has something to say, under its heading."""
    for title, part in parts.items():
        blocks: list[Block] = []
        try:
            for block in part(analysis, targets):
                blocks.append(block)
        except InputError as refusal:
            blocks.append(f"Not available. {refusal.cause}")
        if blocks:
            yield from (Heading(3, title), *blocks)


def lead(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    parts = {"Patients": _patients, "The model": _model, "Nomogram": _nomogram, "Tree": _tree}
    return sections(analysis, targets, {**parts, "Validation": _validation})


def one_for_each_fit(analysis: Analysis, targets: Targets) -> list[Target]:
    """The longest horizon that each of the clinic's equations serves."""
    served = (fitted_together(analysis, target, clinic_entry(analysis)) for target in targets)
    return list(dict.fromkeys(max(group, key=targets.index) for group in served))


def most_demanding(analysis: Analysis, targets: Targets) -> CohortAt:
    """The horizon that needs the most patients."""
    return max((analysis.cohort(target).get() for target in targets), key=lambda each: sample_size_for(each).needed)


def nomograms(analysis: Analysis, target: Target) -> Iterator[Picture]:
    model = model_file(analysis).get().model_for(target)
    if not model.equation.terms:
        return
    measures = measures_of(analysis.cohort(target).get().variables)
    *earlier, last = nomogram_parts(model, measures)
    title = "Nomogram" if model.equation.baselines else at("Nomogram", target)
    yield from (Picture(f"{title}. It continues in the next figure.", svg) for svg in earlier)
    how = "Each value earns the points above it, and the risk stands below their total."
    yield Picture(f"{title}{', continued' if earlier else ''}. {how} {contrary_axes(model, measures)}", last)


def tree_pictures(analysis: Analysis, target: Target) -> list[Picture]:
    tree = trees.fitted_tree(analysis, target).get().tree_
    parts = tree_parts(tree, analysis.cohort(target).get().variables)
    rest = " Its lower branches are in the appendix." if len(parts) > 1 else ""
    title = at("The classification tree", target)
    return [Picture(f"{title}.{rest}" if top == 1 else f"{title}, below node {top}.", parts[top]) for top in parts]


def transport_text(analysis: Analysis, target: Target) -> str:
    """Empty, unless the study tests the model on later patients or other centres, and could."""
    entry = clinic_entry(analysis)
    with suppress(InputError):  # the appendix says why
        if stage := transport(analysis, target, entry):
            return transport_sentence(stage.get(), entry, transport_label(analysis))
    return ""


def transport_label(analysis: Analysis) -> str:
    return label_of(analysis.study.comparison.transport.column or "", analysis.patients.get().variables)


def _patients(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    cohorts, last = {target: analysis.cohort(target).get() for target in targets}, targets[-1]
    yield Picture(f"{at('Flow of patients', last)}.", [flow_figure(cohorts[last])])
    note = "Patients needed are by Riley's criteria, whose assumptions are in the appendix."
    yield across({target: _events_sheet(cohort) for target, cohort in cohorts.items()}, note)
    yield sheet_at(baseline(analysis, last).get(), last)


def _events_sheet(cohort: CohortAt) -> Sheet:
    censored = {"Censored before": cohort.censored} if cohort.target.horizon else {}
    row = {"Patients": len(cohort.y), "Events": cohort.events, **censored, "Event rate": cohort.rate}
    frame = pd.DataFrame([{**row, "Patients needed": sample_size_for(cohort).needed}])
    return Sheet("Events and sample size", frame, {"Event rate": percent})


def _model(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    settings, texts, ratios, equations = analysis.study.clinic, {}, {}, {}
    for target in one_for_each_fit(analysis, targets):
        cohort, fit = analysis.cohort(target).get(), clinic_fit(analysis, target).get()
        findings = equation_text.findings(fit, cohort, settings.dropped)
        texts[target] = " ".join([equation_text.summary_text(fit, cohort), *findings])
        ratios[target] = ratios_sheet(fit, cohort, settings.references)
        equations[target] = equation_sheet(fit.equation, cohort.variables, cohort.outcome.horizons)
    yield said_once(texts)
    for sheets in (ratios, equations):
        yield across(sheets) if len(sheets) > 1 else next(iter(sheets.values()))


def _nomogram(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    yield from nomograms(analysis, targets[-1])
    if others := one_for_each_fit(analysis, targets)[:-1]:
        yield f"The appendix has the nomogram for {horizons_of(others)}."


def _tree(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    last = targets[-1]
    models = {target: trees.fitted_tree(analysis, target).get() for target in targets}
    cohort, tree = analysis.cohort(last).get(), models[last].tree_
    yield " ".join(tree_text.headline(models[target], analysis.cohort(target).get()) for target in targets)
    if tree.edited:
        yield tree_text.edits_text(models[last], cohort.variables)
    if tree.forks:
        yield from tree_pictures(analysis, last)[:1]
        yield "The subgroups were chosen on these same patients, so their rates will be less extreme in new ones."


def _validation(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    clinic, compared = clinic_entry(analysis), {target: comparison(analysis, target).get() for target in targets}
    results = {target: found.results[clinic] for target, found in compared.items() if clinic in found.results}
    if not results:
        yield "The model could not be validated, for the reason that the appendix gives."
        return
    yield f"These figures are for {clinic.kind.in_a_sentence}, in patients it had not seen. {face_value_text(results)}"
    yield from performance(results, analysis.study.comparison.threshold)
    if elsewhere := transport_text(analysis, targets[-1]):
        yield f"{at('A harder test', targets[-1])}. {elsewhere}"
