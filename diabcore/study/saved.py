"""Opening the versioned JSON files that users keep."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from diabcore.errors import InputError
from diabcore.record import Record

R = TypeVar("R", bound=Record)
Migration = Callable[[dict[str, Any]], dict[str, Any]]

_NAMES = {"diabcore-model": "model file", "diabcore-study": "study file", "diabcore-goals": "goals file"}
_LARGEST = 50_000_000
_MOST_GROUPS, _MOST_VALUES = 200_000, 2_500_000  # counted by brackets and commas, before anything is built
_LONGEST_LIST = 10_000
_LONGEST = {"outcomes": 100, "models": 100, "horizons": 50, "targets": 500}  # each of these is work on every page


def read_saved(path: Path) -> bytes:
    """No more than it takes to see that a file is too large."""
    with path.open("rb") as file:
        return file.read(_LARGEST + 1)


def format_of(content: bytes) -> str:
    return str(_document(content, "study or model file").get("format"))


def open_saved(kind: type[R], content: bytes, migrations: Mapping[int, Migration]) -> R:
    """`kind` has `format` and `version` fields, whose defaults are what this release writes.

    `migrations` holds, by version, the step from that version to the next.
    """
    expected, newest = (kind.model_fields[name].default for name in ("format", "version"))
    name = _NAMES[expected]
    document = _document(content, name)
    if (found := str(document.get("format"))) != expected:
        other = f": it is a {_NAMES[found]}" if found in _NAMES else ""
        raise InputError(f"This is not a diabcore {name}{other}.")
    if isinstance(document.get("version"), int) and document["version"] > newest:
        raise InputError(f"This {name} was saved by a newer diabcore. Update diabcore to open it.")
    while isinstance(version := document.get("version", 1), int) and version in migrations:
        try:
            document = {**migrations[version](document), "version": version + 1}
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"This {name} is damaged: a part that version {version} must have is missing.") from None
    try:
        return kind.parse(document)
    except InputError as error:
        raise InputError(f"This {name} is damaged. {error}") from None


def check_size(content: bytes, name: str) -> None:
    if len(content) > _LARGEST:
        raise InputError(f"This {name} is past the limit of {_LARGEST // 10**6} MB.")
    if content.count(b"{") + content.count(b"[") > _MOST_GROUPS or content.count(b",") > _MOST_VALUES:
        raise InputError(f"This {name} is past the limit of {_MOST_GROUPS:,} lists or {_MOST_VALUES:,} values.")


def _document(content: bytes, name: str) -> dict[str, Any]:
    check_size(content, name)

    def within_limits(fields: dict[str, Any]) -> dict[str, Any]:
        for field, value in fields.items():
            limit = _LONGEST.get(field, _LONGEST_LIST)
            if isinstance(value, list | dict) and len(value) > limit:
                raise InputError(f"This {name} lists {len(value):,} {field[:40]}, and the limit is {limit:,}.")
        return fields

    try:
        document = json.loads(content, object_hook=within_limits)
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError(f"This is not a diabcore {name}, or it is damaged: it is not whole JSON.") from None
    return document if isinstance(document, dict) else {}
