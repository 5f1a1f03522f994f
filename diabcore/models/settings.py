"""How the model that goes to the clinic is fitted."""

from pydantic import Field, field_validator

from diabcore.errors import InputError
from diabcore.models.kinds import kind_named
from diabcore.record import Record


class ClinicSettings(Record):
    kind: str = "additive"
    select: bool = True
    forced: tuple[str, ...] = ()  # predictors that selection may not drop
    dropped: tuple[str, ...] = ()  # predictors that no equation may use
    straight: tuple[str, ...] = ()  # numbers that get neither a logarithm nor a curve
    references: dict[str, str] = Field(default_factory=dict)  # by column, the code that ratios compare with
    balance: bool = False  # for a kind that has a balanced form

    @field_validator("kind")
    @classmethod
    def _is_an_equation(cls, name: str) -> str:
        if not kind_named(name).is_equation:
            raise InputError(f"{kind_named(name).label} has no nomogram, so it cannot be the clinic's model.")
        return name
