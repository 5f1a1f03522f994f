"""The model file: all that the Patient page needs, and no patient rows."""

import math
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from diabcore import __version__
from diabcore.clinic.migration import model_file_2
from diabcore.data.cohort.settings import Design, Outcome, Population, Target
from diabcore.data.meaning.variable import OTHER, Variable
from diabcore.data.meaning.vocabulary import concepts
from diabcore.data.reading.options import ColumnOptions
from diabcore.errors import InputError
from diabcore.estimate import Estimate
from diabcore.models.cart.tree import Tree
from diabcore.models.fcp.model import FcpModel
from diabcore.models.risk import RiskModel
from diabcore.models.terms import Term
from diabcore.record import Record
from diabcore.study.saved import check_size, open_saved

if TYPE_CHECKING:
    from diabcore.evaluation.result import Validation


class Spread(Record):
    """How a predictor was distributed in the cohort."""

    shares: tuple[float, ...] = ()  # of each of the term's levels, or of equal bins across the range
    mean: float | None = None
    sd: float | None = None
    quantiles: tuple[float, float, float, float] | None = None  # a number's least, 5%, 95% and greatest


class Origin(Record):
    patients: int = Field(ge=1)
    events: int = Field(ge=0)
    rate: float = Field(ge=0, le=1)


class Performance(Record):
    method: str
    auc: Estimate
    skill: float | None = None  # the share of the Brier score of one risk for all that it removes; not in version 1
    slope: Estimate | None = None  # of calibration
    intercept: Estimate | None = None

    @classmethod
    def of(cls, result: "Validation") -> Self:
        def defined(estimate: Estimate) -> Estimate | None:
            return None if math.isnan(estimate.low) else estimate

        return cls(
            method=result.method,
            auc=defined(result.auc) or Estimate(0.5, 0.0, 1.0),
            skill=result.skill,
            slope=defined(result.calibration_slope),
            intercept=defined(result.calibration_intercept),
        )


class HorizonResults(Record):
    """What a model has for one of its horizons. An untimed outcome has one of these, with no horizon."""

    horizon: float | None = Field(None, gt=0)  # in years
    tree: Tree | None = None
    fcp: FcpModel | None = None
    origin: Origin | None = None
    performance: Performance | None = None
    awaits_validation: bool = False  # it was fitted here, and has not been, or could not be, validated
    shifted_to: Origin | None = None  # the centre whose event rate the model now matches


class OutcomeModel(Record):
    """One equation. A stepwise model serves one horizon, so an outcome may have several of these."""

    name: str = Field(pattern=r"\S")
    design: Design
    equation: RiskModel
    horizons: tuple[HorizonResults, ...] = Field((HorizonResults(),), min_length=1)
    spreads: dict[str, Spread] = Field(default_factory=dict)
    outcome: Outcome | None = None  # how to find it in another centre's file
    strict_ranges: bool = False  # a number outside its term's range gets no risk, rather than an extrapolated one
    on_handout: bool = True  # unless the clinician decides otherwise

    @model_validator(mode="after")
    def _has_its_horizons(self) -> Self:
        if not self.equation.baselines and len(self.horizons) > 1:
            raise InputError(f"The equation for “{self.name}” has no baselines, so it can serve only one horizon.")
        for each in self.horizons:
            self.equation.risk_of_score(0.0, each.horizon)
        return self

    @property
    def targets(self) -> list["TargetModel"]:
        return [TargetModel(self, at) for at in self.horizons]


class TargetModel(NamedTuple):
    """An outcome's model, seen at one of its horizons."""

    whole: OutcomeModel
    at: HorizonResults

    @property
    def target(self) -> Target:
        name, outcome = self.whole.name, self.whole.outcome
        return Target(id=outcome.id if outcome else name, outcome=name, horizon=self.at.horizon)

    @property
    def equation(self) -> RiskModel:
        return self.whole.equation

    @property
    def columns(self) -> list[str]:
        """Those to ask a patient for."""
        splits = self.at.tree.split_columns if self.at.tree else ()
        return list(dict.fromkeys([*self.equation.columns, *splits, *(self.at.fcp.columns if self.at.fcp else ())]))

    @property
    def columns_with_surrogates(self) -> list[str]:
        return list(dict.fromkeys([*self.columns, *(self.at.tree.columns if self.at.tree else ())]))

    def usual_range(self, term: Term) -> tuple[float, float]:
        """Of a number: the middle nine tenths of the cohort, or else the term's whole range."""
        spread = self.whole.spreads.get(term.column)
        return spread.quantiles[1:3] if spread and spread.quantiles else term.span

    @property
    def has_interval(self) -> bool:
        """A published model may come without its covariance."""
        return self.equation.covariance is not None

    @property
    def risk_may_be_printed(self) -> bool:
        """Not while its own cohort has yet to show that it beats one risk for all."""
        skill = self.at.performance.skill if self.at.performance else None
        return not self.at.awaits_validation and (skill is None or skill > 0)

    @property
    def average(self) -> float | None:
        centre = self.at.shifted_to or self.at.origin
        return centre.rate if centre else None


class ModelFile(Record):
    format: Literal["diabcore-model"] = "diabcore-model"
    version: Literal[2] = 2
    made_with: str = __version__
    name: str
    audience: str  # whom the model is for
    citation: str = ""  # of a published model
    orders_priorities: bool = True  # both are false where coefficients describe treatment rather than cause
    allows_what_if: bool = True
    assumes_diabetes: bool = True  # so that a patient whose treatment is blank counts as treated
    case_mix: dict[str, Spread] = Field(default_factory=dict)  # of a published model's cohort, for every outcome
    population: Population = Population()
    variables: dict[str, Variable]
    codings: dict[str, ColumnOptions] = Field(default_factory=dict)  # such as 999 for missing, by column
    compared: dict[str, Variable] = Field(default_factory=dict)  # with a number, by a filter or an outcome's rule
    models: tuple[OutcomeModel, ...] = Field(min_length=1)
    example: dict[str, float | str] = Field(default_factory=dict)  # an invented patient

    @model_validator(mode="after")
    def _describes_its_columns(self) -> Self:
        if any(name != variable.name for name, variable in self.variables.items()):
            raise InputError("A variable is listed under another's name.")
        for variable in self.variables.values():  # a slip in a file typed by hand would switch off its checks and goals
            if variable.concept and variable.concept not in concepts():
                raise InputError(f"The concept “{variable.concept}” is not in the clinical vocabulary.")
        if len({model.target.key for model in self.targets}) < len(self.targets):
            raise InputError("An outcome is listed twice.")
        for model in self.targets:
            splits = model.at.tree.splits() if model.at.tree else ()
            uses = [(term.column, not term.levels) for term in model.equation.terms]
            uses += [(split.column, split.cutoff is not None) for split in splits]
            uses += [(each.column, not each.levels) for each in (model.at.fcp.used if model.at.fcp else ())]
            for column, as_number in uses:
                if column not in self.variables or as_number == bool(self.variables[column].levels):
                    raise InputError(f"It does not describe “{column}” as its models use it.")
            for term in model.equation.terms:
                if not set(term.levels) <= {OTHER, *self.variables[term.column].levels}:
                    raise InputError(f"The equation has levels of “{term.column}” that its variable lacks.")
        return self

    @property
    def targets(self) -> list[TargetModel]:
        return [target for model in self.models for target in model.targets]

    @property
    def outcome_names(self) -> list[str]:
        return list(dict.fromkeys(model.name for model in self.models))

    def models_of(self, outcome: str) -> list[OutcomeModel]:
        return [model for model in self.models if model.name == outcome]

    def horizons_of(self, outcome: str) -> list[float]:
        return [at.horizon for model in self.models_of(outcome) for at in model.horizons if at.horizon]

    def model_for(self, target: Target | None) -> TargetModel:
        """The first, if the file does not have that target."""
        return next((model for model in self.targets if target and model.target.key == target.key), self.targets[0])

    def to_json(self) -> str:
        """Refuses to write what could not be opened again."""
        text = self.model_dump_json(indent=1)
        check_size(text.encode(), "model file")
        return text


def open_model(content: bytes) -> ModelFile:
    return open_saved(ModelFile, content, {1: model_file_2})
