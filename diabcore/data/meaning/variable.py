"""What a column means."""

from collections.abc import Mapping
from typing import Literal

from diabcore.record import Record

Kind = Literal["number", "category", "ordinal", "date", "text"]


class Variable(Record):
    name: str
    label: str
    kind: Kind
    unit: str = ""
    levels: tuple[str, ...] = ()
    concept: str | None = None  # its key in the clinical vocabulary

    @property
    def title(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label


Variables = Mapping[str, Variable]


def title_of(column: str, variables: Variables) -> str:
    return variables[column].title if column in variables else column
