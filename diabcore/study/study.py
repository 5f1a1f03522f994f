"""Every setting of an analysis, and no data."""

from typing import Literal

from pydantic import Field, field_validator

from diabcore.data.cohort.settings import BaselineSettings, Outcome, Population, PredictorChoice, Target, targets_of
from diabcore.data.meaning.described import VariableChoice
from diabcore.data.missing.imputation import ImputationSettings
from diabcore.data.reading.options import ReadOptions
from diabcore.errors import InputError
from diabcore.evaluation.settings import ComparisonSettings
from diabcore.models.cart.settings import Edit, TreeSettings
from diabcore.models.fcp.spec import Group
from diabcore.models.settings import ClinicSettings
from diabcore.record import Record

ReportExtra = Literal["grid", "imputation", "instability"]


class Matches(Record):
    """How a file holds what a model needs, by the model's name for a column."""

    columns: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    levels: dict[str, dict[str, str]] = Field(default_factory=dict)  # the level for each of the file's codes
    everyone: dict[str, str] = Field(default_factory=dict)  # the level that all share, where there is no column


class RivalSettings(Record):
    """A published or saved model, to be set beside the cohort's own."""

    outcomes: dict[str, str | None] = Field(default_factory=dict)  # its name for each of the study's, by id
    matches: Matches = Matches()
    model: str  # the text of its model file, so that a rerun needs nothing else


class Study(Record):
    name: str = ""
    reading: ReadOptions = ReadOptions()
    variables: dict[str, VariableChoice] = Field(default_factory=dict)
    population: Population = Population()
    outcomes: tuple[Outcome, ...] = ()
    predictors: PredictorChoice = PredictorChoice()
    baseline: BaselineSettings = BaselineSettings()
    imputation: ImputationSettings = ImputationSettings()
    tree: TreeSettings = TreeSettings()
    tree_edits: dict[str, tuple[Edit, ...]] = Field(default_factory=dict)  # by the target's key
    clinic: ClinicSettings = ClinicSettings()
    comparison: ComparisonSettings = ComparisonSettings()
    fcp: Group | None = None  # None: fitted to the data
    fcp_starts_clinically: bool = True  # a fitted one takes its directions and groups from the vocabulary
    report_extras: tuple[ReportExtra, ...] = ()  # slow analyses, which the report holds only if asked
    rival: RivalSettings | None = None
    seed: int = Field(default=0, ge=0, lt=2**31)

    @field_validator("outcomes")
    @classmethod
    def _distinct(cls, outcomes: tuple[Outcome, ...]) -> tuple[Outcome, ...]:
        if len({outcome.name for outcome in outcomes}) < len(outcomes):
            raise InputError("Two outcomes have the same name. Rename one of them.")
        taken: set[str] = set()
        unique = []
        for outcome in outcomes:  # a new outcome may take the name that another one started with
            while outcome.id in taken:
                outcome = outcome.replace(id=f"{outcome.id}+")
            taken.add(outcome.id)
            unique.append(outcome)
        return tuple(unique)

    @property
    def compared_columns(self) -> list[str]:
        """Those that a filter or an outcome compares with a number, which means something only in one unit."""
        conditions = [*self.population.filters, *(each for outcome in self.outcomes for each in outcome.conditions)]
        return [condition.column for condition in conditions if condition.comparison != "is"]

    @property
    def targets(self) -> tuple[Target, ...]:
        return targets_of(self.outcomes)
