"""What a column means."""

from collections.abc import Mapping

from pydantic import Field

from diabcore.data.reading.options import Kind
from diabcore.record import Record

OTHER = "Other"  # the level that stands for all those too rare to be named


class Variable(Record):
    name: str
    label: str
    kind: Kind
    unit: str = ""
    levels: tuple[str, ...] = ()
    concept: str | None = None  # its key in the clinical vocabulary
    names: dict[str, str] = Field(default_factory=dict)  # the levels that the user has named, by code

    @property
    def title(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label

    def name_of(self, code: str) -> str:
        """Settings hold a level's code, which is what it is called without the user's names."""
        return self.names.get(code) or self.names.get(code.removesuffix(".0"), code)

    def code_of(self, level: str) -> str:
        return next((code for code, name in self.names.items() if name == level), level)


Variables = Mapping[str, Variable]


def title_of(column: str, variables: Variables) -> str:
    return variables[column].title if column in variables else column


def label_of(column: str, variables: Variables) -> str:
    return variables[column].label if column in variables else column
