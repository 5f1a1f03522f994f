"""What the reader tells the user: changes that it made, and choices that it will not make."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd

from diabcore.formatting import listing

Changes = Mapping[str, Any]  # fields of a column's options or choices; of ReadOptions if there is no column
Topic = Literal["", "codes", "units"]  # the doubts that knowing what a column measures may settle


@dataclass(frozen=True)
class Finding:
    """`text` may be saved and sent on, so it quotes no cell. Cells go in `example`, which is for the screen only."""

    column: str | None
    text: str
    _: KW_ONLY
    example: str = ""
    topic: Topic = ""

    @property
    def in_full(self) -> str:
        return f"{self.text} {self.example}".strip()

    def __str__(self) -> str:
        return f"{self.column}: {self.in_full}" if self.column else self.in_full


@dataclass(frozen=True)
class Note(Finding):
    alternatives: Mapping[str, Changes] = field(default_factory=dict)  # ways to overrule it, by label


@dataclass(frozen=True)
class Question(Finding):
    column: str
    answers: Mapping[str, Changes]


@dataclass
class Findings:
    """Collects the notes and questions about one column."""

    column: str
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    unit: str = ""  # as typed beside most of the numbers
    other_units: dict[str, pd.Series] = field(default_factory=dict)  # the numbers typed with each, by position
    codes: tuple[float, ...] = ()  # numbers that seem to stand for a missing value
    unreadable: np.ndarray | None = None  # the positions of cells that were blanked for making no sense

    def note(self, text: str, alternatives: Mapping[str, Changes], example: str = "", topic: Topic = "") -> None:
        self.notes.append(Note(self.column, text, alternatives, example=example, topic=topic))

    def ask(self, text: str, answers: Mapping[str, Changes], example: str = "", topic: Topic = "") -> None:
        self.questions.append(Question(self.column, text, answers, example=example, topic=topic))


def examples(values: Iterable[str], most: int = 3) -> str:
    """`“a”, “b”, “c” and others`."""
    shown = [f"“{value[:40]}{('…' if len(value) > 40 else '')}”" for value in islice(values, most + 1)]
    return listing([*shown[:most], "others"] if len(shown) > most else shown)


def found(values: Iterable[str], row: int | None = None) -> str:
    """A sentence that quotes cells, to be a finding's example."""
    return f"Found: {examples(values)}" + ("." if row is None else f" (first in row {row}).")
