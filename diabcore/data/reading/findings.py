"""What the reader tells the user: changes that it made, and choices that it will not make."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from diabcore.formatting import listing

Changes = Mapping[str, Any]  # fields of a column's options or choices; of ReadOptions if there is no column


@dataclass(frozen=True)
class Note:
    column: str | None
    text: str
    alternatives: Mapping[str, Changes] = field(default_factory=dict)  # ways to overrule it, by label
    discreet: str = ""  # the text for a report, if the full one quotes whatever someone typed

    def __str__(self) -> str:
        return f"{self.column}: {self.text}" if self.column else self.text


@dataclass(frozen=True)
class Question:
    column: str
    text: str
    answers: Mapping[str, Changes]

    def __str__(self) -> str:
        return f"{self.column}: {self.text}"


@dataclass
class Findings:
    """Collects the notes and questions about one column."""

    column: str
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    unit: str = ""  # as typed beside the numbers
    unreadable: np.ndarray | None = None  # the positions of cells that were blanked for making no sense

    def note(self, text: str, alternatives: Mapping[str, Changes], discreet: str = "") -> None:
        self.notes.append(Note(self.column, text, alternatives, discreet))

    def ask(self, text: str, answers: Mapping[str, Changes]) -> None:
        self.questions.append(Question(self.column, text, answers))


def examples(values: Iterable[str], most: int = 3) -> str:
    """`“a”, “b”, “c” and others`."""
    shown = [f"“{value[:40]}{('…' if len(value) > 40 else '')}”" for value in islice(values, most + 1)]
    return listing([*shown[:most], "others"] if len(shown) > most else shown)
