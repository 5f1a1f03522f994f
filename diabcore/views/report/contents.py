"""The report from end to end: summary, methods, each outcome's leading pages, and the appendix."""

import platform
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version

import pandas as pd

from diabcore import __version__
from diabcore.clinic.rival import beside_rival
from diabcore.data.cohort.settings import Target
from diabcore.errors import InputError
from diabcore.executor import steps
from diabcore.formatting import listing
from diabcore.study.analysis import Analysis
from diabcore.study.comparison import comparison
from diabcore.study.grid import scenario_grid
from diabcore.study.models import clinic_entry
from diabcore.views.cohort import imputation
from diabcore.views.cohort import tables as profile
from diabcore.views.cohort.figures import incidence_figure
from diabcore.views.comparison import text as comparison_text
from diabcore.views.equation import text as equation_text
from diabcore.views.external import rival_sentence
from diabcore.views.fcp import tables as fuzzy_tables
from diabcore.views.reading import changes_sheet
from diabcore.views.report.appendix import appendix, demographic_columns, grid_blocks
from diabcore.views.report.blocks import Block, Heading, Picture
from diabcore.views.report.checklist import checklist_sheet
from diabcore.views.report.outcome import lead, most_demanding, transport_text
from diabcore.views.sample_size import sample_size_text
from diabcore.views.sheet import Compound, Sheet
from diabcore.views.tree import text as tree_text

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn")
_LIMITS = (
    "Validation was within this cohort, and was not clinical. The models describe associations, not the effects of "
    "treatment. The checklist at the end lists what only the authors can supply."
)


def contents(analysis: Analysis) -> list[Block]:
    outcomes, extras = _by_outcome(analysis), analysis.study.report_extras
    leads: list[Block] = []
    appendices: list[Block] = []
    for name in steps(outcomes):
        for target in steps(outcomes[name]):  # the slow part, which the progress bar should follow
            comparison(analysis, target).get()
        leads += [Heading(2, name), *lead(analysis, outcomes[name])]
        appendices += [Heading(2, f"Appendix: {name}"), *appendix(analysis, outcomes[name])]
    if "grid" in extras:
        appendices += [Heading(2, "Appendix: Every scenario"), *grid_blocks(scenario_grid(analysis).get())]
    longest = [targets[-1] for targets in outcomes.values()]
    checklist = checklist_sheet(
        has_subgroups=any(demographic_columns(analysis.cohort(target).get()) for target in longest),
        has_clusters=any(transport_text(analysis, target) for target in longest),
    )
    return [
        Heading(2, "Summary"),
        *_summary(analysis),
        _LIMITS,
        Heading(2, "Methods"),
        *_methods(analysis),
        *leads,
        Heading(2, "Appendix: Further methods", starts_page=True),
        *_further_methods(analysis),
        Heading(2, "Appendix: Outcomes and follow-up"),
        *_follow_up(analysis),
        *appendices,
        Heading(2, "Appendix: Reporting checklist", starts_page=True),
        checklist,
    ]


def _by_outcome(analysis: Analysis) -> dict[str, list[Target]]:
    outcomes: dict[str, list[Target]] = {}
    for target in analysis.usable_targets():
        outcomes.setdefault(target.outcome, []).append(target)
    return {name: sorted(targets, key=lambda each: each.horizon or 0) for name, targets in outcomes.items()}


def _summary(analysis: Analysis) -> Iterator[str]:
    for targets in _by_outcome(analysis).values():
        events = profile.cohort_sentence(analysis.cohort(targets[-1]).get())
        verdict = comparison_text.headline(comparison(analysis, targets[-1]).get(), clinic_entry(analysis))
        harder = transport_text(analysis, targets[-1])
        yield f"{events} {verdict} {harder} {sample_size_text(most_demanding(analysis, targets))}"
        with suppress(InputError):  # the appendix says why not
            if found := beside_rival(analysis, targets[-1]):
                yield rival_sentence(found[0], clinic_entry(analysis), found[1])
    for target in analysis.targets:
        if refusal := analysis.refusal(target, discreet=True):
            yield f"{target.title} was not analysed. {refusal}"


def _methods(analysis: Analysis) -> Iterator[Block]:
    yield analysis.sample.credit if analysis.sample else f"The data were read from {analysis.source.name}."
    if analysis.changes:
        yield f"This file differs from the one on which the study was set up: {' '.join(analysis.changes)}"
    yield _described(analysis, profile.methods_text)
    yield _described(analysis, profile.predictors_text, imputation.methods_text)
    yield _described(analysis, equation_text.methods_text)
    yield _described(analysis, comparison_text.methods_text)


def _further_methods(analysis: Analysis) -> Iterator[Block]:
    yield _described(analysis, tree_text.methods_text)
    yield _described(analysis, fuzzy_tables.methods_text)
    described, used = analysis.described.get(), analysis.columns_in_use()
    yield changes_sheet(replace(described, notes=tuple(note for note in described.notes if note.column in used)))
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    rows = {
        "Software": f"diabcore {__version__}; Python {platform.python_version()}; {libraries}",
        "Seed": Compound(str(analysis.study.seed), analysis.study.seed),
        "SHA-256 of the data": analysis.source.digest,
    }
    yield Sheet("Record of the run", pd.DataFrame([rows]))


def _described(analysis: Analysis, *describers: Callable[[Analysis, Target], str]) -> str:
    """What holds for several targets is said once, and names them if it does not hold for all."""
    targets, sentences = analysis.usable_targets(), []
    for describe in describers:
        applies: dict[str, list[Target]] = {}
        for target in targets:
            with suppress(InputError):  # a model that could not be fitted says so among the results
                applies.setdefault(describe(analysis, target), []).append(target)
        for text, own in applies.items():
            partly = {target.outcome for target in targets if target not in own}
            names = dict.fromkeys(target.title if target.outcome in partly else target.outcome for target in own)
            sentences.append(f"{listing(names)}: {text}" if partly else text)
    return " ".join(sentences)


def _follow_up(analysis: Analysis) -> Iterator[Block]:
    outcomes = profile.profiles(analysis).get()
    if any(profile.complete_rows_text(analysis, target) for target in analysis.usable_targets()):
        yield "This part also counts the patients who lack a predictor, whom the models leave out."
    yield profile.profile_sheet(outcomes)
    if incidence := profile.incidence_sheet(outcomes):
        yield from (Picture("Cumulative incidence.", [incidence_figure(outcomes, outcomes[0].name)]), incidence)
