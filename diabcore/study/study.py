"""Every setting of an analysis, and no data."""

from pydantic import Field

from diabcore.data.imputation import ImputationSettings
from diabcore.data.meaning import VariableChoice
from diabcore.data.reading.options import ReadOptions
from diabcore.data.settings import Outcome, Population, PredictorChoice, Target
from diabcore.evaluation.settings import ComparisonSettings
from diabcore.models.cart.settings import Edit, TreeSettings
from diabcore.models.fcp_model import Group
from diabcore.models.settings import LogisticSettings
from diabcore.record import Record


class Study(Record):
    name: str = ""
    reading: ReadOptions = ReadOptions()
    variables: dict[str, VariableChoice] = Field(default_factory=dict)
    population: Population = Population()
    outcomes: tuple[Outcome, ...] = ()
    predictors: PredictorChoice = PredictorChoice()
    imputation: ImputationSettings = ImputationSettings()
    tree: TreeSettings = TreeSettings()
    tree_edits: dict[str, tuple[Edit, ...]] = Field(default_factory=dict)  # by the target's key
    logistic: LogisticSettings = LogisticSettings()
    comparison: ComparisonSettings = ComparisonSettings()
    fcp: Group | None = None  # None: fitted to the data
    seed: int = Field(default=0, ge=0, lt=2**31)

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(
            Target(outcome=outcome.name, horizon=horizon)
            for outcome in self.outcomes
            for horizon in outcome.horizons or (None,)
        )
