"""What the report says, in the order of the TRIPOD+AI checklist. The workbook takes its tables."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version

import pandas as pd
import plotly.graph_objects as go

from diabcore import __version__
from diabcore.clinic.measure import Measure
from diabcore.clinic.model_building import target_model
from diabcore.clinic.priorities import contrary_axes
from diabcore.data.cohort.settings import Target
from diabcore.errors import InputError
from diabcore.executor import steps
from diabcore.formatting import listing
from diabcore.study import fuzzy, trees
from diabcore.study.analysis import Analysis
from diabcore.study.clinic import clinic_fit
from diabcore.study.comparison import balanced_as, comparison
from diabcore.study.grid import Grid
from diabcore.study.models import clinic_entry
from diabcore.views.cohort import figures as cohort_figures
from diabcore.views.cohort import imputation
from diabcore.views.cohort import tables as profile
from diabcore.views.comparison import figures as performance
from diabcore.views.comparison import tables as performance_tables
from diabcore.views.comparison import text as comparison_text
from diabcore.views.comparison.grid import grid_sheets, heat_map
from diabcore.views.equation import text as equation_text
from diabcore.views.equation.effects import ratios_sheet
from diabcore.views.equation.tables import equation_sheet, path_sheet
from diabcore.views.fcp import tables as fuzzy_tables
from diabcore.views.fcp.figures import hierarchy_dot
from diabcore.views.patient.nomogram import draw_nomogram
from diabcore.views.reading import changes_sheet, left_out_sheet
from diabcore.views.sheet import Sheet
from diabcore.views.tree import tables as tree_tables
from diabcore.views.tree import text as tree_text
from diabcore.views.tree.drawing import inline_svg, tree_dot

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class ForAuthors:
    """What the checklist asks for and no program can know."""

    text: str


@dataclass(frozen=True)
class Picture:
    caption: str
    drawing: go.Figure | str  # or SVG


Block = Heading | ForAuthors | Picture | Sheet | str


def contents(analysis: Analysis, grid: Grid | None) -> list[Block]:
    targets = analysis.usable_targets()
    results = [block for target in steps(targets) for block in _results(analysis, target)]
    blocks: list[Block] = [
        Heading(2, "Summary"),
        *summary(analysis),
        Heading(2, "Introduction"),
        ForAuthors("The clinical question, who will use the model and when, and the models that exist already."),
        Heading(2, "Methods"),
        *_data(analysis),
        *methods(analysis),
        ForAuthors(
            "Where and when the data were collected; how outcomes and predictors were measured, and whether blind "
            "to each other; treatments received; why this number of patients; how fairness was assessed; and "
            "ethical approval."
        ),
        Heading(2, "Open science"),
        _record(analysis),
        ForAuthors(
            "Funding, conflicts of interest, protocol, registration, how the data can be had, and how patients "
            "and the public were involved."
        ),
        *_centre(analysis),
        *results,
        *([Heading(2, "Results: every scenario"), Picture("AUC by scenario", heat_map(grid))] if grid else ()),
        *(grid_sheets(grid) if grid else ()),
        Heading(2, "Discussion"),
        "These models were validated only within this cohort, and not clinically. They describe associations, not "
        "the effects of treatment.",
        ForAuthors("Interpretation, limitations, and how the model could be used and checked in practice."),
    ]
    return [block for block in blocks if block and not (isinstance(block, Sheet) and block.frame.empty)]


def summary(analysis: Analysis) -> list[str]:
    """A paragraph for each target."""
    paragraphs = []
    for target in analysis.targets:
        if refusal := analysis.refusal(target, discreet=True):
            paragraphs.append(f"{target.title} was not analysed. {refusal}")
        else:
            verdict = comparison_text.headline(comparison(analysis, target).get(), clinic_entry(analysis))
            paragraphs.append(f"{profile.cohort_sentence(analysis.cohort(target).get())} {verdict}")
    return paragraphs


def methods(analysis: Analysis) -> list[str]:
    """From the settings used. What holds for several targets is said once, and names them if not for all."""
    targets, paragraphs = analysis.usable_targets(), []
    modelling = (part.methods_text for part in (imputation, equation_text, tree_text, comparison_text, fuzzy_tables))
    for describe in (profile.methods_text, profile.predictors_text, *modelling):
        applies: dict[str, list[str]] = {}
        for target in targets:
            with suppress(InputError):  # a model that could not be fitted says so among the results
                applies.setdefault(describe(analysis, target), []).append(target.title)
        for text, titles in applies.items():
            paragraphs.append(text if len(titles) == len(targets) else f"{listing(titles)}. {text}")
    return paragraphs


def _data(analysis: Analysis) -> Iterator[Block]:
    yield analysis.sample.credit if analysis.sample else f"The data were read from {analysis.source.name}."
    if analysis.changes:
        yield f"This file differs from the one on which the study was set up: {' '.join(analysis.changes)}"
    described, used = analysis.described.get(), analysis.columns_in_use()
    notes = [note for note in described.notes if note.column in used]
    yield changes_sheet(replace(described, notes=tuple(notes)))


def _record(analysis: Analysis) -> Sheet:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    rows = {
        "Software": f"diabcore {__version__}; Python {platform.python_version()}; {libraries}",
        "Seed": str(analysis.study.seed),
        "SHA-256 of the data": analysis.source.digest,
    }
    return Sheet("Record of the run", pd.DataFrame(rows.items(), columns=["Item", "Value"]))


def _centre(analysis: Analysis) -> Iterator[Block]:
    if len(analysis.targets) > 1 or analysis.targets[0].horizon:
        outcomes = profile.profiles(analysis).get()
        yield from (Heading(2, "Results: the centre"), profile.profile_sheet(outcomes))
        if incidence := profile.incidence_sheet(outcomes):
            yield Picture("Cumulative incidence", cohort_figures.incidence_figure(outcomes, outcomes[0].name))
            yield incidence


def _results(analysis: Analysis, target: Target) -> Iterator[Block]:
    yield Heading(2, f"Results: {target.title}")
    parts = {
        "Participants": _participants,
        "Subgroups": _tree,
        "The risk model": _equation,
        "Fuzzy Composite Programming": _fcp,
        "Performance": _performance,
    }
    for title, part in parts.items():
        yield Heading(3, title)
        try:
            yield from part(analysis, target)
        except InputError as refusal:
            yield f"Not available. {refusal}"


def _participants(analysis: Analysis, target: Target) -> Iterator[Block]:
    cohort, gaps = analysis.cohort(target).get(), profile.missing_values(analysis, target).get()
    yield " ".join([profile.cohort_sentence(cohort), *cohort.notes])
    yield from (profile.flow_sheet(cohort), profile.baseline(analysis, target).get())
    yield f"{gaps.complete:,} of the {len(cohort.y):,} patients have every predictor."
    if len(gaps.shares):
        yield Picture("Missing values", cohort_figures.missing_figure(gaps, cohort.variables))
    yield left_out_sheet(cohort.left_out, cohort.variables)


def _tree(analysis: Analysis, target: Target) -> Iterator[Block]:
    cohort, model = analysis.cohort(target).get(), trees.fitted_tree(analysis, target).get()
    yield " ".join([tree_text.headline(model, cohort), *tree_text.dropped_texts(model, cohort.variables)])
    if model.tree_.forks:
        yield Picture(
            "The classification tree",
            inline_svg(tree_dot(model.tree_, cohort.variables, sideways=len(model.tree_.leaves) > 6)),
        )
        for sheet in (tree_tables.subgroups_sheet, tree_tables.cutoffs_sheet, tree_tables.importance_sheet):
            yield sheet(model.tree_, cohort.variables)


def _equation(analysis: Analysis, target: Target) -> Iterator[Block]:
    cohort, fit, settings = analysis.cohort(target).get(), clinic_fit(analysis, target).get(), analysis.study.clinic
    yield " ".join([equation_text.summary_text(fit, cohort), *equation_text.findings(fit, cohort, settings.dropped)])
    yield equation_sheet(fit.equation, cohort.variables, cohort.outcome.horizons)
    if fit.equation.terms:
        yield ratios_sheet(fit, cohort, settings.references)
        saved = target_model(analysis, target)
        measures = {name: Measure(variable) for name, variable in cohort.variables.items()}
        yield Picture(f"Nomogram. {contrary_axes(saved, measures)}", draw_nomogram(saved, measures).svg)
    yield path_sheet(fit, cohort.variables)


def _fcp(analysis: Analysis, target: Target) -> Iterator[Block]:
    spec, variables = fuzzy.fitted_fcp(analysis, target).get().model_.spec, analysis.patients.get().variables
    yield f"{fuzzy_tables.weights_sentence(spec, variables)} {fuzzy_tables.contrary_sentence(spec, variables)}"
    if len(spec.groups()) > 1:
        yield Picture("The FCP hierarchy", inline_svg(hierarchy_dot(spec, variables)))
    yield fuzzy_tables.model_sheet(spec, variables)


def _performance(analysis: Analysis, target: Target) -> Iterator[Block]:
    found, clinic = comparison(analysis, target).get(), clinic_entry(analysis)
    threshold = analysis.study.comparison.threshold
    yield " ".join([comparison_text.headline(found, clinic), *comparison_text.skipped_texts(found)])
    yield comparison_text.by_hand_text(analysis, target, found.results)
    if not found.results:
        return
    reference = clinic if clinic in found.results else next(iter(found.results))
    yield Picture("ROC curves", performance.roc_figure(balanced_as(reference, found.results), reference, threshold))
    yield performance_tables.metrics_sheet(found.results, threshold)
    yield performance_tables.differences_sheet(found.results, reference)
    yield Picture("Calibration", performance.calibration_figure({reference: found.results[reference]}))
    yield performance_tables.calibration_sheet(found.results, threshold)
    yield Picture("Decision curves", performance.decision_figure(balanced_as(reference, found.results), reference))
