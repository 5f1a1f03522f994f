"""How a tree is grown, and what was then changed by hand."""

from typing import Literal, Self

from pydantic import Field, model_validator

from diabcore.errors import InputError
from diabcore.record import Record

MAX_DEPTH = 30
Pruning = Literal["one-se", "lowest"]


class TreeSettings(Record):
    """The sizes count patients whose outcome is known."""

    max_depth: int = Field(4, ge=0, le=MAX_DEPTH)
    min_parent: int = Field(20, ge=2, le=10**9)
    min_child: int = Field(7, ge=1, le=10**9)
    alpha: float | None = Field(0.05, gt=0, le=1)  # None turns the test off
    adjust: bool = True  # whether alpha acts on the adjusted p, or on the raw one
    prune: Pruning | None = None


# What each way of sizing a tree sets. Depth and the smallest groups are chosen apart from it.
SIZINGS: dict[str, dict[str, object]] = {
    "adjusted": {"alpha": 0.05, "adjust": True, "prune": None},
    "paper": {"alpha": 0.02, "adjust": False, "prune": None},
    "pruned": {"alpha": None, "adjust": True, "prune": "one-se"},
}


def sizing_of(settings: TreeSettings) -> str:
    if settings.prune or settings.alpha is None:
        return "pruned"
    return "adjusted" if settings.adjust else "paper"


class Edit(Record):
    """One change by hand. It replaces all that was at and below its node."""

    action: Literal["split", "regrow", "collapse"]
    node: int = Field(ge=1, lt=2**MAX_DEPTH)
    above: tuple[str, ...] = ()  # the columns split on from the root down: they show if the node is still there
    column: str | None = None
    cutoff: float | None = None  # with neither a cutoff nor levels, the column's best split is taken
    levels: tuple[str, ...] = ()  # those that go left

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.action == "split") != (self.column is not None):
            raise InputError("An edit of the tree names a predictor if it is a split, and only then.")
        if self.cutoff is not None and self.levels:
            raise InputError("An edit of the tree gives a cutoff or a group of levels, not both.")
        return self
