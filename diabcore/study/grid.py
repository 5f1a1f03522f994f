"""The scenario grid: every outcome and horizon, by every model, with and without imputation."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from diabcore.data.cohort.settings import Target
from diabcore.data.missing.imputation import METHOD_NAMES, ImputationSettings
from diabcore.estimate import Estimate
from diabcore.executor import steps
from diabcore.formatting import count, decimals
from diabcore.stage import Stage, key_of
from diabcore.study.analysis import Analysis
from diabcore.study.comparison import Entry, clinic_entry, entries, plan
from diabcore.views.comparison.tables import FORMATS, classification_cells
from diabcore.views.sheet import Sheet

_COMPLETE = ImputationSettings(method="complete")
_SIZES = {"Patients": count, "Events": count}


@dataclass(frozen=True)
class Scenario:
    """One row of the grid. It keeps the measures, and no patient's score."""

    target: Target
    blanks: str  # how they were handled
    patients: int | None  # None if there is no cohort
    events: int | None
    cells: dict[Entry, dict[str, Any]]
    methods: dict[Entry, str]
    skipped: dict[Entry, str]


@dataclass(frozen=True)
class Grid:
    entries: list[Entry]
    featured: Entry  # the model whose measures are given in full
    scenarios: list[Scenario]


@dataclass(frozen=True)
class _Request:
    """Keyed by what the grid depends on, so that moving the threshold or editing a tree leaves it be."""

    analysis: Analysis

    @property
    def variants(self) -> list[Analysis]:
        chosen = self.analysis.study.imputation
        filled = ImputationSettings() if chosen == _COMPLETE else chosen
        return [self.analysis.changed(imputation=settings) for settings in (filled, _COMPLETE)]

    @property
    def key(self) -> str:
        plans = [plan(self.variants[0], target) for target in self.analysis.targets]
        return key_of(plans, self.analysis.study.logistic)


def scenario_grid(analysis: Analysis) -> Stage[Grid]:
    return analysis.stage(_run, _Request(analysis))


def auc_sheet(grid: Grid) -> Sheet:
    """The pipeline paper's Table 3."""
    rows = [
        _heading(row, grid) | {str(e): row.cells[e]["AUC"] if e in row.cells else "skipped" for e in grid.entries}
        for row in grid.scenarios
    ]
    methods = [(entry, method) for row in grid.scenarios for entry, method in row.methods.items()]
    by_use = pd.Series([method for _, method in methods], dtype=str).value_counts().index
    notes = [f"{method}." for method in by_use[:1]]
    for method in by_use[1:]:
        named = dict.fromkeys(str(entry) for entry, used in methods if used == method)
        notes.append(f"{method}, in some or all rows: {'; '.join(named)}.")
    formats = dict.fromkeys(map(str, grid.entries), decimals(2)) | _SIZES
    return Sheet("AUC in every scenario", pd.DataFrame(rows), formats, " ".join(notes))


def featured_sheet(grid: Grid) -> Sheet:
    """The pipeline paper's Table 4."""
    rows = [_heading(row, grid) | row.cells.get(grid.featured, {"AUC": "skipped"}) for row in grid.scenarios]
    note = "Patients are flagged at each scenario's own event rate."
    return Sheet(f"{grid.featured} in every scenario", pd.DataFrame(rows), FORMATS | _SIZES, note)


def skipped_sheet(grid: Grid) -> Sheet:
    rows = []
    for row in grid.scenarios:
        for reason in dict.fromkeys(row.skipped.values()):
            models = [str(entry) for entry, why in row.skipped.items() if why == reason]
            rows.append((row.target.title, row.blanks, "All" if not row.cells else "; ".join(models), reason))
    return Sheet("Skipped in the grid", pd.DataFrame(rows, columns=["Outcome", "Blanks", "Models", "Why"]))


def grid_sheets(grid: Grid) -> list[Sheet]:
    return [sheet for make in (auc_sheet, featured_sheet, skipped_sheet) if len((sheet := make(grid)).frame)]


def aucs(grid: Grid) -> list[list[Estimate | None]]:
    return [[row.cells.get(entry, {}).get("AUC") for entry in grid.entries] for row in grid.scenarios]


def _heading(row: Scenario, grid: Grid) -> dict[str, Any]:
    timed = any(each.target.horizon for each in grid.scenarios)
    years = {"Years": row.target.horizon} if timed else {}
    sizes = {"Patients": row.patients, "Events": row.events}
    return {"Outcome": row.target.outcome, **years, "Blanks": row.blanks, **sizes}


def _run(request: _Request) -> Grid:
    analysis, (filled, complete) = request.analysis, request.variants
    work = []
    for target in analysis.targets:
        if filled.refusal(target) is None and filled.cohort(target).get().X.isna().any(axis=None):
            work.append((filled, target, METHOD_NAMES[filled.study.imputation.method]))
            work.append((complete, target, "Complete rows"))
        else:
            work.append((filled, target, "" if filled.refusal(target) else "No blanks"))
    compared, clinic = entries(analysis), clinic_entry(analysis)
    return Grid(compared, clinic if clinic in compared else compared[0], [_row(*each) for each in steps(work)])


def _row(analysis: Analysis, target: Target, blanks: str) -> Scenario:
    found = plan(analysis, target).run()
    cohort = None if analysis.refusal(target) else analysis.cohort(target).get()
    return Scenario(
        target,
        blanks,
        len(cohort.y) if cohort else None,
        cohort.events if cohort else None,
        {entry: classification_cells(result) for entry, result in found.results.items()},
        {entry: result.method for entry, result in found.results.items()},
        found.skipped,
    )
