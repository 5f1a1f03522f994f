"""What a Fuzzy Composite Programming (FCP) model is made of: a hierarchy of groups and indicators."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Discriminator, Tag, model_validator

from diabcore.errors import InputError
from diabcore.record import Record

LARGEST_P = 10.0


class Indicator(Record):
    """A number, with its best and worst values, or a category, with each level's value from 0 (best) to 1."""

    column: str
    best: float | None = None
    worst: float | None = None
    levels: dict[str, float] = {}  # noqa: RUF012 (pydantic copies it)
    weight: float = 1.0
    error: float = 0.0  # of measurement, either way, on the scale of the values

    @property
    def name(self) -> str:
        return self.column

    @property
    def key(self) -> str:
        """Unique among the groups and indicators of a model."""
        return f"indicator {self.column}"

    @property
    def ends(self) -> tuple[float, float]:
        """The best and the worst value."""
        return (0.0, 1.0) if self.best is None or self.worst is None else (self.best, self.worst)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.levels:
            if self.best is not None or self.worst is not None:
                raise InputError(f"“{self.column}” takes levels, or a best and a worst value, but not both.")
            if not all(0 <= value <= 1 for value in self.levels.values()):
                raise InputError(f"Each level of “{self.column}” needs a value from 0 (best) to 1 (worst).")
        elif self.best is None or self.worst is None:
            raise InputError(f"“{self.column}” needs a best and a worst value.")
        elif self.best == self.worst:
            raise InputError(f"The best and worst values of “{self.column}” must differ.")
        if self.error < 0:
            raise InputError(f"The measurement error of “{self.column}” cannot be negative.")
        return self


def _kind(child: Any) -> str:
    is_group = isinstance(child, Group) or (isinstance(child, dict) and "children" in child)
    return "group" if is_group else "indicator"


class Group(Record):
    """Weights are relative: each group scales its members' weights to sum to 1."""

    name: str = "Overall"
    p: float = 1.0  # the balancing factor
    weight: float = 1.0
    children: tuple[
        Annotated[Annotated["Group", Tag("group")] | Annotated[Indicator, Tag("indicator")], Discriminator(_kind)], ...
    ]

    @property
    def key(self) -> str:
        return f"group {self.name}"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.name.strip():
            raise InputError("A group needs a name.")
        if not self.children:
            raise InputError(f"The group “{self.name}” has no members.")
        if not 1 <= self.p <= LARGEST_P:
            raise InputError(f"The balancing factor of “{self.name}” must be from 1 to {LARGEST_P:.0f}.")
        for member in (self, *self.children):
            if member.weight < 0:
                raise InputError(f"The weight of “{member.name}” cannot be negative.")
        if not any(child.weight for child in self.children):
            raise InputError(f"At least one member of “{self.name}” needs a weight above 0.")
        for members in (self.indicators(), self.groups()):
            name, times = Counter(member.name for member in members).most_common(1)[0]
            if times > 1:
                raise InputError(f"“{name}” is in the model more than once.")
        return self

    def members(self) -> list[tuple["Member", float]]:
        """Each child, with its weight scaled so that they sum to 1."""
        largest = max(child.weight for child in self.children)
        total = sum(child.weight / largest for child in self.children)
        return [(child, child.weight / largest / total) for child in self.children]

    def share_of(self, member: "Member") -> float:
        return next(share for child, share in self.members() if child.key == member.key)

    def parent_of(self, member: "Member") -> "Group":
        return next(parent for parent, each, _ in self.walk() if each.key == member.key)

    def walk(self, weight: float = 1.0) -> Iterator[tuple["Group", "Member", float]]:
        """Everything below this group, depth first: its parent, itself, and its weight in the whole."""
        for child, share in self.members():
            yield self, child, weight * share
            if isinstance(child, Group):
                yield from child.walk(weight * share)

    def everything(self) -> list["Member"]:
        """This group, and all below it."""
        return [self, *(member for _, member, _ in self.walk())]

    def indicators(self) -> list[Indicator]:
        return [member for _, member, _ in self.walk() if isinstance(member, Indicator)]

    def weighted(self) -> list[Indicator]:
        """The indicators that count towards the index."""
        return [member for _, member, weight in self.walk() if isinstance(member, Indicator) and weight]

    def groups(self) -> list["Group"]:
        return [member for member in self.everything() if isinstance(member, Group)]


Member = Group | Indicator

# Ghosh's Table 1, by vocabulary key: weight, best, worst, and the unit of those two.
PAPER_TABLE = {
    "pregnancies": (0.15, 1.0, 9.0, ""),
    "bmi": (0.14, 19.0, 58.0, "kg/m²"),
    "pedigree": (0.15, 0.27, 1.6, ""),
    "glucose_2h": (0.14, 88.0, 173.0, "mg/dL"),
    "age": (0.14, 21.0, 81.0, "years"),
    "serum_insulin": (0.14, 111.0, 540.0, "µU/mL"),
    "skinfold": (0.14, 23.0, 38.0, "mm"),
}
