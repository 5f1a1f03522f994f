"""The scenario grid: every outcome and horizon, by every model, with and without imputation."""

from dataclasses import dataclass, replace

from diabcore.data.cohort.settings import Target
from diabcore.data.missing.imputation import ImputationSettings, Method
from diabcore.estimate import Estimate
from diabcore.executor import steps
from diabcore.stage import Stage, key_of
from diabcore.study.analysis import Analysis
from diabcore.study.comparison import entries, plan
from diabcore.study.models import Entry, clinic_entry

_COMPLETE = ImputationSettings(method="complete")


@dataclass(frozen=True)
class Scenario:
    """One row of the grid. It keeps the measures, and no patient's score."""

    target: Target
    blanks: Method | None  # how they were handled; None if there are none
    patients: int | None  # None if there is no cohort
    events: int | None
    measures: dict[Entry, dict[str, Estimate]]
    methods: dict[Entry, str]
    skipped: dict[Entry, str]


@dataclass(frozen=True)
class Grid:
    entries: list[Entry]
    featured: Entry  # the model whose measures are given in full
    scenarios: list[Scenario]
    fcp_is_by_hand: bool = False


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
        return key_of(plans)


class _NamedAfresh(Stage[Grid]):
    """A finished grid outlives a renaming, so the names in it are those of the study that asks for it."""

    def __init__(self, request: _Request) -> None:
        super().__init__(request.analysis.store, _run, request)
        self._request = request
        self.downstream_key = key_of(self.key, request.analysis)

    def get(self) -> Grid:
        grid = super().get()
        return replace(grid, scenarios=[self._renamed(row) for row in grid.scenarios])

    def _renamed(self, row: Scenario) -> Scenario:
        analysis = self._request.variants[row.blanks == "complete"]
        target = next(each for each in analysis.targets if each.key == row.target.key)
        refusal = analysis.refusal(target, discreet=True) if row.patients is None else None
        return replace(row, target=target, skipped=dict.fromkeys(row.skipped, refusal) if refusal else row.skipped)


def scenario_grid(analysis: Analysis) -> Stage[Grid]:
    return _NamedAfresh(_Request(analysis))


def _run(request: _Request) -> Grid:
    analysis, (filled, complete) = request.analysis, request.variants
    work: list[tuple[Analysis, Target, Method | None]] = []
    for target in analysis.targets:
        if filled.refusal(target) is None and filled.cohort(target).get().X.isna().any(axis=None):
            work.append((filled, target, filled.study.imputation.method))
            work.append((complete, target, "complete"))
        else:
            work.append((filled, target, None))
    compared, clinic = entries(analysis), clinic_entry(analysis)
    return Grid(compared, clinic, [_row(*each) for each in steps(work)], analysis.study.fcp is not None)


def _row(analysis: Analysis, target: Target, blanks: Method | None) -> Scenario:
    found = plan(analysis, target).run()
    cohort = None if analysis.refusal(target) else analysis.cohort(target).get()
    return Scenario(
        target,
        blanks,
        len(cohort.y) if cohort else None,
        cohort.events if cohort else None,
        {entry: {"auc": result.auc, **result.at()} for entry, result in found.results.items()},
        {entry: result.method for entry, result in found.results.items()},
        {entry: refusal.cause for entry, refusal in found.skipped.items()},
    )
