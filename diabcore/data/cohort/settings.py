"""Who is in a study, what is predicted, and from what."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from diabcore.data.meaning.variable import Variables
from diabcore.errors import InputError
from diabcore.formatting import exact, listing
from diabcore.record import Record

Design = Literal["present", "follow-up"]  # a patient "has" the outcome, or "develops" it
Operator = Literal["is", "<", "<=", "=", ">=", ">"]
Role = Literal["non_event", "unknown"]  # of a level that is not the event
Summary = Literal["mean", "geometric", "median"]
TimeUnit = Literal["years", "months", "weeks", "days"]

SIGNS = {"is": "is", "<": "<", "<=": "≤", "=": "=", ">=": "≥", ">": ">"}
DEFAULT_HORIZONS = (3.0, 5.0, 7.0)
BLANK_CELL = ""  # among the codes for no event, where only the event is ticked


class Unanswered(InputError):
    """A question on which the cohort depends.

    `settings` are the fields, of an outcome or of the population, any of which could answer it. Where the message
    quotes a cell or a rare level, `discreet` is its cause without that.
    """

    def __init__(self, cause: str, settings: tuple[str, ...] = (), remedy: str = "", discreet: str = "") -> None:
        super().__init__(cause, remedy)
        self.settings, self.cause = settings, discreet or cause


def years(horizon: float) -> str:
    return f"{exact(horizon)} year" + ("" if horizon == 1 else "s")


class _OtherLevels(Record):
    """What the levels of an outcome's column mean that are not the event. Those that are evident need no entry."""

    non_event: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    rare_levels: Role | None = None  # the role of those left that are too rare to be named in a saved file
    others_are_non_events: bool = False  # in place of a question about any that are left

    @property
    def other_levels(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OtherLevels.model_fields}


def _refuse_two_roles(*roles: tuple[str, ...]) -> None:
    codes = [code for role in roles for code in set(role)]
    if twice := next((code for code in codes if codes.count(code) > 1), None):
        raise InputError(f"“{twice}” has been given two meanings. Choose one.")


class Condition(_OtherLevels):
    """`column` is one of `levels`, or compares with `value`. It is unknown where the column is blank.

    Here and in every other setting, a level goes by its code, whatever the user has named it.
    """

    column: str
    comparison: Operator = "is"
    levels: tuple[str, ...] = ()
    value: float | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.comparison == "is" and not self.levels:
            raise InputError(f"Choose at least one level of “{self.column}”.")
        if self.comparison != "is" and self.value is None:
            raise InputError(f"Give the number to compare “{self.column}” with.")
        _refuse_two_roles(self.levels, self.non_event, self.unknown)
        return self

    def text(self, variables: Variables) -> str:
        variable = variables.get(self.column)
        label, unit = (variable.label, variable.unit) if variable else (self.column, "")
        if self.comparison == "is" or self.value is None:
            return f"{label} is {listing(map(variable.name_of, self.levels) if variable else self.levels, 'or')}"
        return f"{label} {SIGNS[self.comparison]} {exact(self.value)} {unit}".strip()


class Population(Record):
    """With `patient`, rows are visits: in `visit_order`, or else as all their dates agree. Filters test the first."""

    filters: tuple[Condition, ...] = ()
    patient: str | None = None
    visit_order: str | None = None
    in_file_order: bool = False  # confirmed, and believed unless the dates say otherwise
    rows_are_patients: bool = False  # confirmed, although an identifier repeats
    without_copies: bool = False  # of rows that are copies of each other, only the first counts


class _Named(Record):
    name: str
    id: str = ""  # by which other settings refer to it: its first name, whatever it is called later

    @model_validator(mode="before")
    @classmethod
    def _identified(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and not fields.get("id"):
            return {**fields, "id": str(fields.get("name")).strip()}
        return fields

    @field_validator("name")
    @classmethod
    def _named(cls, name: str) -> str:
        if not name.strip():
            raise InputError("An outcome needs a name.")
        return name.strip()


class _Untimed(_Named):
    design: Design = "present"

    @property
    def horizons(self) -> tuple[float, ...]:
        return ()


class _Timed(_Named):
    horizons: tuple[float, ...] = DEFAULT_HORIZONS  # years from the first visit

    @field_validator("horizons")
    @classmethod
    def _ascending(cls, horizons: tuple[float, ...]) -> tuple[float, ...]:
        if not horizons or min(horizons) <= 0:
            raise InputError("Give at least one horizon, each a number of years above zero.")
        return tuple(sorted(set(horizons)))

    @property
    def design(self) -> Design:
        return "follow-up"


class ColumnOutcome(_Untimed, _OtherLevels):
    kind: Literal["column"] = "column"
    column: str
    event: tuple[str, ...]

    @model_validator(mode="after")
    def _has_event(self) -> Self:
        if not self.event:
            raise InputError("Choose which level is the event.")
        _refuse_two_roles(self.event, self.non_event, self.unknown)
        return self

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (Condition(column=self.column, levels=self.event, **self.other_levels),)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)


class RuleOutcome(_Untimed):
    kind: Literal["rule"] = "rule"
    conditions: tuple[Condition, ...]
    combine: Literal["any", "all"] = "any"
    confirmed: bool = False  # it must hold at two visits

    @model_validator(mode="after")
    def _has_parts(self) -> Self:
        if not self.conditions:
            raise InputError("A rule needs at least one condition.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(condition.column for condition in self.conditions)


class TimeOutcome(_Timed, _OtherLevels):
    """`time` runs from the first visit, or is a date counted from `start`. A status that is a non-event is censored."""

    kind: Literal["time"] = "time"
    time: str
    time_unit: TimeUnit = "years"
    start: str | None = None
    status: str
    event: tuple[str, ...]
    competing: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.time == self.status:
            raise InputError("The time and the status must be different columns.")
        if not self.event:
            raise InputError("Choose which status is the event.")
        _refuse_two_roles(self.event, self.competing, self.non_event, self.unknown)
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.time, self.status, self.start) if self.start else (self.time, self.status)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (Condition(column=self.status, levels=self.event, **self.other_levels),)


class DatesOutcome(_Timed):
    """Every field up to `competing` names a column of dates.

    `recorded` says that the complication occurred, which shows up onsets that have no date. Without
    `onset`, the onset is the first visit at which `recorded` holds.
    """

    kind: Literal["dates"] = "dates"
    first_visit: str
    onset: str | None = None
    last_contact: str
    competing: str | None = None
    recorded: Condition | None = None
    confirmed: bool = False  # without `onset`: it must be recorded again at a later visit
    exclude_short_follow_up: bool = False  # the paper's rule, in place of censoring weights

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.onset is None and self.recorded is None:
            raise InputError("Choose the date of onset, or a column that records it at each visit.")
        if self.onset and self.onset in (self.first_visit, self.last_contact, self.competing):
            raise InputError("The onset needs a column of its own.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        recorded = self.recorded.column if self.recorded else None
        named = (self.first_visit, self.onset, self.last_contact, self.competing, recorded)
        return tuple(column for column in named if column)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.recorded,) if self.recorded else ()


Outcome = Annotated[ColumnOutcome | RuleOutcome | TimeOutcome | DatesOutcome, Field(discriminator="kind")]


class PredictorChoice(Record):
    """Departures from the default, which is every column that nothing speaks against."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class BaselineSettings(Record):
    """How to summarise numbers, by column. Otherwise: the median if skewed, and the mean if not."""

    summaries: dict[str, Summary] = Field(default_factory=dict)


class Target(Record):
    """An outcome at one of its horizons."""

    id: str  # the outcome's
    outcome: str  # its name, for people
    horizon: float | None = None

    @property
    def key(self) -> str:
        """Renaming the outcome leaves it alone."""
        return self.id if self.horizon is None else f"{self.id}@{exact(self.horizon)}"

    @property
    def title(self) -> str:
        return self.outcome if self.horizon is None else f"{self.outcome} within {years(self.horizon)}"


def targets_of(outcomes: Sequence[Outcome]) -> tuple[Target, ...]:
    return tuple(
        Target(id=outcome.id, outcome=outcome.name, horizon=horizon)
        for outcome in outcomes
        for horizon in outcome.horizons or (None,)
    )


def outcome_of(outcomes: Sequence[Outcome], target: Target) -> Outcome:
    for outcome in outcomes:
        if outcome.id == target.id and target.horizon in (outcome.horizons or (None,)):
            return outcome
    raise InputError(f"The study has no outcome “{target.title}”.")
