"""Opening the versioned JSON files that users keep."""

import json
from typing import TypeVar

from diabcore.errors import InputError
from diabcore.record import Record

R = TypeVar("R", bound=Record)

_NAMES = {"diabcore-model": "model file", "diabcore-study": "study file"}
_LARGEST = 50_000_000


def open_saved(kind: type[R], content: bytes) -> R:
    """`kind` has `format` and `version` fields, whose defaults are what this release writes."""
    expected, newest = (kind.model_fields[name].default for name in ("format", "version"))
    name = _NAMES[expected]
    if len(content) > _LARGEST:
        raise InputError(f"This is not a diabcore {name}: it is over {_LARGEST // 10**6} MB.")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(f"This is not a diabcore {name}, or it is damaged: it is not whole JSON.") from None
    found = str(data.get("format")) if isinstance(data, dict) else ""
    if found != expected:
        other = f": it is a {_NAMES[found]}" if found in _NAMES else ""
        raise InputError(f"This is not a diabcore {name}{other}.")
    if isinstance(data.get("version"), int) and data["version"] > newest:
        raise InputError(f"This {name} was saved by a newer diabcore. Update diabcore to open it.")
    try:
        return kind.parse(data)
    except InputError as error:
        raise InputError(f"This {name} is damaged. {error}") from None
