"""What a reviewer may ask about one outcome, beyond its leading pages, and the scenario grid."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from diabcore.clinic.rival import beside_rival
from diabcore.data.cohort.cohort import CohortAt
from diabcore.errors import InputError
from diabcore.study import fuzzy, robustness, trees
from diabcore.study.analysis import Analysis
from diabcore.study.clinic import clinic_fit
from diabcore.study.comparison import balanced_as, comparison, validation
from diabcore.study.grid import Grid
from diabcore.study.models import clinic_entry
from diabcore.views.cohort import imputation
from diabcore.views.cohort.figures import missing_figure
from diabcore.views.cohort.tables import complete_rows_text, flow_sheet, missing_values
from diabcore.views.comparison import grid as grid_views
from diabcore.views.comparison import instability, tables, transport
from diabcore.views.comparison.figures import calibration_figure, decision_figure, roc_figure
from diabcore.views.comparison.text import by_hand_text, skipped_texts
from diabcore.views.equation.effects import effect_figures
from diabcore.views.equation.tables import path_sheet, selection_sheet
from diabcore.views.external import rival_sentence
from diabcore.views.fcp import tables as fuzzy_tables
from diabcore.views.fcp.figures import hierarchy_dot
from diabcore.views.reading import left_out_sheet
from diabcore.views.report.blocks import Block, Picture, across, at, horizons_of, said_once, sheet_at
from diabcore.views.report.outcome import (
    Targets,
    most_demanding,
    nomograms,
    one_for_each_fit,
    sections,
    transport_label,
    tree_pictures,
)
from diabcore.views.report.performance import threshold_note
from diabcore.views.report.printing import graph_svg
from diabcore.views.sample_size import sample_size_sheet, sample_size_text
from diabcore.views.tree import tables as tree_tables

T = TypeVar("T")

_DEMOGRAPHIC = re.compile(r"\b(sex|gender|age|ethnic\w*|race|deprivation)\b", re.IGNORECASE)
_GRID_ROWS, _GRID_MODELS = 15, 6  # as many as a page holds


def appendix(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    parts = {
        "Exclusions and missing values": _data,
        "Sample size": _sample_size,
        "More on the model": _model,
        "Instability": _instability,
        "Performance in subgroups": _subgroups,
        "Validation by period or centre": _transport,
        "Beside a published model": _rival,
        "Other models": _other_models,
        "More on the tree": _tree,
        "Fuzzy Composite Programming": _fcp,
    }
    return sections(analysis, targets, parts)


def demographic_columns(cohort: CohortAt) -> list[str]:
    variables = (cohort.variables[name] for name in tables.subgroup_columns(cohort))
    return [each.name for each in variables if _DEMOGRAPHIC.search(f"{each.concept} {each.label}")]


def grid_blocks(grid: Grid) -> Iterator[Block]:
    for entries in _evenly(grid.entries, _GRID_MODELS):
        part = replace(grid, entries=entries)
        for scenarios in _evenly(grid.scenarios, _GRID_ROWS):
            yield Picture("AUC by scenario.", [grid_views.heat_map(replace(part, scenarios=scenarios))])
        yield grid_views.auc_sheet(part)
    yield grid_views.featured_sheet(grid)
    yield grid_views.skipped_sheet(grid)


def _evenly(items: list[T], most: int) -> list[list[T]]:
    parts = -(-len(items) // most)
    size = -(-len(items) // parts)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _data(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    last = targets[-1]
    cohorts, gaps = {each: analysis.cohort(each).get() for each in targets}, missing_values(analysis, last).get()
    cohort = cohorts[last]
    yield said_once({target: " ".join(each.notes) for target, each in cohorts.items()})
    flows = {target: flow_sheet(each) for target, each in cohorts.items()}
    is_shared = all(each.flow == cohort.flow for each in cohorts.values())
    if any(len(each.flow) > 1 for each in cohorts.values()):
        yield replace(flows[last], note="") if is_shared else across(flows, "")
    yield left_out_sheet(cohort.left_out, cohort.variables)
    yield complete_rows_text(analysis, last, with_blanks=True)
    if len(gaps.shares):
        caption = f"Missing values. {gaps.complete:,} patients have every predictor."
        yield Picture(caption, [missing_figure(gaps, cohort.variables)])
        if "imputation" in analysis.study.report_extras:
            trial = imputation.imputation_trial(analysis, last).get()
            yield from (imputation.trial_sentence(trial), imputation.trial_sheet(trial, cohort.variables))


def _sample_size(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    cohorts = {target: analysis.cohort(target).get() for target in targets}
    yield sample_size_text(most_demanding(analysis, targets))
    yield across({target: sample_size_sheet(cohort) for target, cohort in cohorts.items()})


def _model(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    settings, last = analysis.study.clinic, targets[-1]
    fits = {target: clinic_fit(analysis, target).get() for target in one_for_each_fit(analysis, targets)}
    cohort = analysis.cohort(last).get()
    curved = [term.column for term in fits[last].equation.terms if not term.levels and not term.is_straight]
    if curved:
        figures = effect_figures(fits[last], cohort, settings.references)
        caption = "Effects that were allowed a curve, with 95% bands and the spread of the patients."
        yield Picture(caption, [figure for column, figure in figures.items() if column in curved])
    for target in [*fits][:-1]:
        yield from nomograms(analysis, target)
    if any(fit.path for fit in fits.values()):
        yield across({target: path_sheet(fit, cohort.variables) for target, fit in fits.items()})
    if settings.select and "instability" in analysis.study.report_extras:  # folds share most patients, and vary less
        yield selection_sheet(fits[last], cohort, robustness.clinic_instability(analysis, last).get())
    elif settings.select:
        entry = clinic_entry(analysis)
        sheets = {
            target: selection_sheet(fit, cohort, validation(analysis, target, entry).get())
            for target, fit in fits.items()
        }
        yield across(sheets) if len(sheets) > 1 else sheets[last]


def _instability(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    if "instability" in analysis.study.report_extras:
        last = targets[-1]
        found = robustness.clinic_instability(analysis, last).get()
        sentence = instability.instability_sentence(found)
        yield f"At {horizons_of([last])}: {sentence}" if last.horizon else sentence
        yield Picture(f"{at('Risks over bootstrap refits', last)}.", [instability.instability_figure(found)])


def _subgroups(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    last = targets[-1]
    cohort, threshold = analysis.cohort(last).get(), analysis.study.comparison.threshold
    for column in demographic_columns(cohort):
        result = validation(analysis, last, clinic_entry(analysis)).get()
        yield sheet_at(tables.subgroups_sheet(result, cohort, column, threshold), last)


def _transport(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    entry, last = clinic_entry(analysis), targets[-1]
    if stage := robustness.transport(analysis, last, entry):
        for page in transport.transport_pages(stage.get(), entry):
            yield Picture(f"{at('AUC and calibration in patients who were left out together', last)}.", [page])
        yield sheet_at(transport.transport_sheet(stage.get(), transport_label(analysis)), last)


def _rival(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    entry, threshold = clinic_entry(analysis), analysis.study.comparison.threshold
    results, texts = {}, {}
    for target in targets:
        try:
            if found := beside_rival(analysis, target):
                rival, results[target] = found
                texts[target] = " ".join([rival_sentence(rival, entry, results[target]), *rival.notes])
        except InputError as refusal:
            texts[target] = f"Not available. {refusal.cause}"
    if texts:
        yield said_once(texts)
    if results:
        last = [*results][-1]
        yield across({target: tables.differences_sheet(each, rival.name) for target, each in results.items()})
        sheets = {target: tables.calibration_sheet(each, threshold) for target, each in results.items()}
        yield across(sheets, threshold_note(threshold))
        figures = [roc_figure(results[last]), calibration_figure(results[last])]
        yield Picture(f"{at('ROC curves and calibration on the same patients', last)}.", figures)


def _other_models(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    compared = {target: comparison(analysis, target).get() for target in targets}
    yield said_once({target: " ".join(skipped_texts(found, with_remedies=False)) for target, found in compared.items()})
    yield said_once({target: by_hand_text(analysis, target, found.results) for target, found in compared.items()})
    results = {target: found.results for target, found in compared.items() if found.results}
    if not results:
        return
    last, clinic, threshold = [*results][-1], clinic_entry(analysis), analysis.study.comparison.threshold
    if all(clinic in each and len(each) > 1 for each in results.values()):
        yield across({target: tables.differences_sheet(each, clinic) for target, each in results.items()})
    methods = said_once({target: tables.validation_note(each) for target, each in results.items()})
    for make, note in ((tables.metrics_sheet, methods), (tables.calibration_sheet, "")):
        sheets = {target: make(each, threshold) for target, each in results.items()}
        yield across(sheets, f"{threshold_note(threshold)} {note}")
    drawn = balanced_as(clinic, results[last]) or results[last]
    yield Picture(f"{at('ROC and decision curves', last)}.", [roc_figure(drawn), decision_figure(drawn)])


def _tree(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    variables, last = analysis.patients.get().variables, targets[-1]
    fitted = {target: trees.fitted_tree(analysis, target).get().tree_ for target in targets}
    grown = {target: tree for target, tree in fitted.items() if tree.forks}
    for target, tree in grown.items():
        if target == last or tree.edited:
            yield from tree_pictures(analysis, target)[1 if target == last else 0 :]
    for make in (tree_tables.subgroups_sheet, tree_tables.cutoffs_sheet, tree_tables.importance_sheet) if grown else ():
        sheets = {target: make(tree, variables) for target, tree in grown.items()}
        yield across(sheets, max((sheet.note for sheet in sheets.values()), key=len))


def _fcp(analysis: Analysis, targets: Targets) -> Iterator[Block]:
    last, variables = targets[-1], analysis.patients.get().variables
    spec = fuzzy.fitted_fcp(analysis, last).get().model_.spec
    yield f"{fuzzy_tables.weights_sentence(spec, variables)} {fuzzy_tables.contrary_sentence(spec, variables)}"
    if len(spec.groups()) > 1:
        yield Picture(f"{at('The FCP hierarchy', last)}.", graph_svg(hierarchy_dot(spec, variables)))
    yield sheet_at(fuzzy_tables.model_sheet(spec, variables), last)
