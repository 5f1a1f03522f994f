"""The published models that need no data. Each is an ordinary model file in `assets/models`."""

from functools import cache

from diabcore.clinic.model_file import ModelFile, open_model
from diabcore.paths import ASSETS

_FOLDER = ASSETS / "models"


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.json"))


@cache
def built_in(name: str) -> ModelFile:
    return open_model((_FOLDER / f"{name}.json").read_bytes())
