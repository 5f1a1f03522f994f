"""The cohorts that ship with diabcore."""

from typing import Any

from diabcore.data.reading.source import Source
from diabcore.paths import ASSETS
from diabcore.record import Record

FOLDER = ASSETS / "samples"
KEYS = ("complications", "heart", "screening", "retinopathy", "simulated")


class Sample(Record):
    key: str
    title: str
    description: str
    credit: str
    study: dict[str, Any]  # the fields of a Study
    example: dict[str, float | str]  # an invented patient, by column

    def source(self) -> Source:
        return Source(f"{self.key}.csv", (FOLDER / f"{self.key}.csv").read_bytes())


def samples() -> dict[str, Sample]:
    """By key; the first is the default."""
    return {key: Sample.model_validate_json((FOLDER / f"{key}.json").read_bytes()) for key in KEYS}
