"""What a column means."""

from collections.abc import Mapping

from diabcore.data.reading.options import Kind
from diabcore.record import Record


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


def label_of(column: str, variables: Variables) -> str:
    return variables[column].label if column in variables else column
