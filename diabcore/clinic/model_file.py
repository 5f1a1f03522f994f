"""The model file: all that the Patient page needs, and no patient rows."""

from typing import Literal, Self

from pydantic import Field, model_validator

from diabcore import __version__
from diabcore.data.cohort.settings import Design, Outcome, Population, Target
from diabcore.data.meaning.variable import Variable
from diabcore.data.reading.options import ColumnOptions
from diabcore.errors import InputError
from diabcore.estimate import Estimate
from diabcore.models.cart.tree import Tree
from diabcore.models.fcp.model import FcpModel
from diabcore.models.risk import Equation
from diabcore.record import Record
from diabcore.study.saved import open_saved


class Spread(Record):
    """How a predictor was distributed in the cohort."""

    shares: tuple[float, ...]  # of each of the term's levels, or of equal bins across the range
    quantiles: tuple[float, float, float, float] | None = None  # a number's least, 5%, 95% and greatest


class Origin(Record):
    patients: int = Field(ge=1)
    events: int = Field(ge=0)
    rate: float = Field(ge=0, le=1)


class Performance(Record):
    method: str
    auc: Estimate


class TargetModel(Record):
    target: Target
    design: Design
    equation: Equation
    tree: Tree | None = None
    fcp: FcpModel | None = None
    spreads: dict[str, Spread] = Field(default_factory=dict)
    outcome: Outcome | None = None  # how to find it in another centre's file
    origin: Origin | None = None
    performance: Performance | None = None
    shifted_to: Origin | None = None  # the centre whose event rate the intercept now matches

    @property
    def columns(self) -> list[str]:
        """Those to ask a patient for."""
        splits = self.tree.split_columns if self.tree else ()
        return list(dict.fromkeys([*self.equation.columns, *splits, *(self.fcp.columns if self.fcp else ())]))

    @property
    def columns_with_surrogates(self) -> list[str]:
        return list(dict.fromkeys([*self.columns, *(self.tree.columns if self.tree else ())]))

    @property
    def has_interval(self) -> bool:
        """A published model may come without its covariance."""
        return any(map(any, self.equation.covariance))

    @property
    def average(self) -> float | None:
        centre = self.shifted_to or self.origin
        return centre.rate if centre else None


class ModelFile(Record):
    format: Literal["diabcore-model"] = "diabcore-model"
    version: Literal[1] = 1
    made_with: str = __version__
    name: str
    audience: str  # whom the model is for
    population: Population = Population()
    variables: dict[str, Variable]
    codings: dict[str, ColumnOptions] = Field(default_factory=dict)  # such as 999 for missing, by column
    compared: dict[str, Variable] = Field(default_factory=dict)  # with a number, by a filter or an outcome's rule
    targets: tuple[TargetModel, ...] = Field(min_length=1)
    example: dict[str, float | str] = Field(default_factory=dict)  # an invented patient

    @model_validator(mode="after")
    def _describes_its_columns(self) -> Self:
        if any(name != variable.name for name, variable in self.variables.items()):
            raise InputError("A variable is listed under another's name.")
        if len({model.target.key for model in self.targets}) < len(self.targets):
            raise InputError("An outcome is listed twice.")
        for model in self.targets:
            splits = model.tree.splits() if model.tree else ()
            uses = [(term.column, not term.levels) for term in model.equation.terms]
            uses += [(split.column, split.cutoff is not None) for split in splits]
            uses += [(each.column, not each.levels) for each in (model.fcp.used if model.fcp else ())]
            for column, as_number in uses:
                if column not in self.variables or as_number == bool(self.variables[column].levels):
                    raise InputError(f"It does not describe “{column}” as its models use it.")
        return self

    def model_for(self, target: Target | None) -> TargetModel:
        """The first, if the file does not have that target."""
        return next((model for model in self.targets if model.target == target), self.targets[0])

    def to_json(self) -> str:
        return self.model_dump_json(indent=1)


def open_model(content: bytes) -> ModelFile:
    return open_saved(ModelFile, content)
