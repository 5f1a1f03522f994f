"""The published models that need no data. Each is an ordinary model file in `assets/models`."""

from functools import cache
from pathlib import Path

from diabcore.clinic.model_file import ModelFile, open_model
from diabcore.paths import ASSETS
from diabcore.study.saved import read_saved

_FOLDER = ASSETS / "models"


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


@cache
def built_in(name: str) -> ModelFile:
    return open_model((_FOLDER / f"{name}.json").read_bytes())


def model_named(path: Path) -> ModelFile:
    """A model file, or else the built-in model of that name."""
    name = str(path).lower()
    return built_in(name) if name in built_in_names() and not path.is_file() else open_model(read_saved(path))
