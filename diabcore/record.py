"""The base of everything that is saved as JSON: settings and fitted models."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from diabcore.errors import InputError


class Record(BaseModel):
    """Frozen and strict about its fields. Validators raise InputError with a sentence for the user."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Build from plain data, or raise an InputError that names the first fault."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            if cause := fault.get("ctx", {}).get("error"):
                raise InputError(str(cause)) from None
            place = " › ".join(str(part) for part in fault["loc"])
            raise InputError(f"{place}: {fault['msg']}." if place else f"{fault['msg']}.") from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return self.parse({**{name: getattr(self, name) for name in type(self).model_fields}, **changes})
