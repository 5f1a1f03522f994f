"""How the model that goes to the clinic is fitted."""

from pydantic import field_validator

from diabcore.errors import InputError
from diabcore.models.kinds import kind_named
from diabcore.record import Record


class ClinicSettings(Record):
    kind: str = "logistic"
    select: bool = True
    forced: tuple[str, ...] = ()  # predictors that selection may not drop
    balance: bool = False

    @field_validator("kind")
    @classmethod
    def _is_an_equation(cls, name: str) -> str:
        if not kind_named(name).is_equation:
            raise InputError(f"{kind_named(name).label} has no nomogram, so it cannot be the clinic's model.")
        return name
