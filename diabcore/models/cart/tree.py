"""A fitted tree, which holds no patient rows, and the one way of routing patients through it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from diabcore.data.meaning.variable import Variables
from diabcore.errors import InputError
from diabcore.estimate import Estimate
from diabcore.models.cart.settings import MAX_DEPTH
from diabcore.models.cart.split import LEFT, RIGHT, UNKNOWN, CodedColumns, ColumnValues, Split, Surrogate, conditions
from diabcore.models.inputs import as_numbers, level_codes
from diabcore.record import Record

Stop = Literal["pure", "depth", "min_parent", "min_child", "not_significant", "unconfirmed", "pruned", "collapsed"]


class Evidence(Record):
    improvement: float = Field(ge=0)
    p_value: float = Field(ge=0, le=1)
    p_adjusted: float = Field(ge=0, le=1)
    exact: bool = False  # p_value is Fisher's p′, not Pearson's p

    def deciding_p(self, adjust: bool) -> float:
        return self.p_adjusted if adjust else self.p_value


class Fork(Record):
    """How a node divides its patients."""

    split: Split
    evidence: Evidence
    surrogates: tuple[Surrogate, ...] = ()
    larger_side: Literal[0, 1]
    by_hand: bool = False

    def sides(self, columns: CodedColumns, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's side, and what chose it: 0 the split, k the kth surrogate, one more the larger side."""
        side = self.split.sides(columns[self.split.column][rows])
        chooser = np.zeros(len(rows), np.int8)
        waiting = np.flatnonzero(side == UNKNOWN)
        for rank, surrogate in enumerate(self.surrogates, 1):
            if not len(waiting):
                break
            vote = surrogate.split.sides(columns[surrogate.split.column][rows[waiting]])
            side[waiting], chooser[waiting] = vote ^ surrogate.flipped, rank
            waiting = waiting[vote == UNKNOWN]
        side[waiting], chooser[waiting] = self.larger_side, len(self.surrogates) + 1
        return side, chooser


class Node(Record):
    """The root is node 1, and the children of node k are 2k (left) and 2k + 1."""

    id: int = Field(ge=1, lt=2 ** (MAX_DEPTH + 1))
    n: int = Field(ge=1)
    events: int = Field(ge=0)
    censored: int = Field(0, ge=0)  # of the n, those whose outcome is unknown
    inferred: int = Field(0, ge=0)  # of the n, those whom some split above could not place by their own value
    rate: Estimate
    share: float = Field(ge=0, le=1)  # of the cohort's weight
    gini: float = Field(ge=0, le=0.5)
    fork: Fork | None = None
    stop: Stop | None = None  # why it is a leaf

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if (self.fork is None) == (self.stop is None):
            raise InputError(f"Node {self.id} of the tree must be either split or a leaf.")
        if self.events + self.censored > self.n or not 0 <= self.rate.low <= self.rate.value <= self.rate.high <= 1:
            raise InputError(f"Node {self.id} of the tree has impossible counts or an impossible rate.")
        return self

    @property
    def depth(self) -> int:
        return self.id.bit_length() - 1

    def as_leaf(self, stop: Stop) -> "Node":
        return self.model_copy(update={"fork": None, "stop": stop})


@dataclass(frozen=True)
class PathStep:
    """One turn on a patient's way down, from the node with id `node` to the one with id `child`."""

    node: int
    child: int
    split: Split
    how: Literal["value", "surrogate", "larger child"]
    surrogate: Surrogate | None
    riskier: bool  # the child taken has a higher event rate than its sibling

    @property
    def column(self) -> str:
        return self.split.column

    def text(self, variables: Variables) -> str:
        side = self.child % 2
        condition = self.split.condition(side, variables)
        if self.how == "value":
            return condition
        if self.surrogate is None:
            return f"{condition} (assumed: no usable value, so the larger group is followed)"
        stand_in = self.surrogate.split.condition(side ^ self.surrogate.flipped, variables)
        return f"{condition} (assumed: no usable value, but {stand_in})"


class Tree(Record):
    """Parents come before their children. A node's id fixes its place, so no file can describe a cycle."""

    nodes: tuple[Node, ...] = Field(fail_fast=True)
    edited: bool = False

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        ids = [node.id for node in self.nodes]
        forks = [node for node in self.nodes if node.fork]
        if ids != sorted({1, *(2 * node.id + side for node in forks for side in (LEFT, RIGHT))}):
            raise InputError("The tree's nodes do not join up: one is missing, repeated or out of place.")
        if any(node.n != sum(child.n for child in self.children(node.id)) for node in forks):
            raise InputError("The tree's nodes do not add up: a node's patients differ from its children's.")
        if len({(split.column, split.cutoff is None) for split in self.splits()}) > len(self.columns):
            raise InputError("The tree treats one predictor both as a number and as a category.")
        return self

    @cached_property
    def by_id(self) -> dict[int, Node]:
        return {node.id: node for node in self.nodes}

    @property
    def leaves(self) -> list[Node]:
        """From left to right."""
        return sorted((node for node in self.nodes if not node.fork), key=lambda node: bin(node.id))

    @property
    def forks(self) -> dict[int, Fork]:
        return {node.id: node.fork for node in self.nodes if node.fork}

    @property
    def split_columns(self) -> list[str]:
        return list(dict.fromkeys(fork.split.column for fork in self.forks.values()))

    @property
    def columns(self) -> list[str]:
        """Those of the splits, then those that only surrogates use."""
        return list(dict.fromkeys([*self.split_columns, *(split.column for split in self.splits())]))

    def node(self, node_id: int) -> Node:
        return self.by_id[node_id]

    def nearest(self, node_id: int) -> int:
        """The id itself or, if that node has been cut away, the id of the leaf that took it in."""
        while node_id not in self.by_id:
            node_id //= 2
        return node_id

    def children(self, node_id: int) -> tuple[Node, Node]:
        return self.node(2 * node_id), self.node(2 * node_id + 1)

    def riskier_side(self, node_id: int) -> int:
        """RIGHT if risk rises with a number's value, LEFT if it falls."""
        left, right = self.children(node_id)
        return RIGHT if right.rate.value > left.rate.value else LEFT

    def turns(self, node_id: int) -> list[tuple[Split, int]]:
        """The splits from the root to a node, each with the side taken."""
        lineage = [node_id >> up for up in reversed(range(node_id.bit_length() - 1))]
        return [(fork.split, child % 2) for child in lineage if (fork := self.node(child // 2).fork)]

    def rule(self, node_id: int, variables: Variables) -> str:
        return ", and ".join(conditions(self.turns(node_id), variables)) or "All patients"

    def route(self, X: pd.DataFrame) -> np.ndarray:
        """The id of each row's leaf. A column that only surrogates use may be absent."""
        return self.descend(self._read(X), np.arange(len(X)))

    def descend(self, columns: CodedColumns, rows: np.ndarray) -> np.ndarray:
        leaf = np.ones(len(rows), np.int64)
        waiting = {1: np.arange(len(rows))}
        for node_id, fork in self.forks.items():
            here = waiting.pop(node_id)
            side, _ = fork.sides(columns, rows[here])
            leaf[here] = side + np.int64(2 * node_id)
            waiting |= {2 * node_id + taken: here[side == taken] for taken in (LEFT, RIGHT)}
        return leaf

    def risk(self, X: pd.DataFrame) -> np.ndarray:
        """The event rate of each row's leaf."""
        rates = np.array([node.rate.value for node in self.nodes])
        return rates[np.searchsorted(list(self.by_id), self.route(X))]

    def path(self, X: pd.DataFrame) -> list[PathStep]:
        """The turns that the first row takes."""
        columns, node_id, steps = self._read(X), 1, []
        while fork := self.node(node_id).fork:
            side, chooser = (int(each[0]) for each in fork.sides(columns, np.array([0])))
            surrogate = dict(enumerate(fork.surrogates, 1)).get(chooser)
            child, riskier = 2 * node_id + side, side == self.riskier_side(node_id)
            steps.append(
                PathStep(
                    node_id,
                    child,
                    fork.split,
                    "surrogate" if surrogate else "larger child" if chooser else "value",
                    surrogate,
                    riskier,
                )
            )
            node_id = child
        return steps

    def splits(self) -> Iterator[Split]:
        """Surrogates included."""
        for fork in self.forks.values():
            yield fork.split
            yield from (surrogate.split for surrogate in fork.surrogates)

    def _read(self, X: pd.DataFrame) -> CodedColumns:
        if absent := [column for column in self.split_columns if column not in X]:
            raise InputError(f"The tree needs the column {absent[0]}, which is not there.")
        levels: dict[str, set[str]] = {}
        for split in self.splits():
            levels.setdefault(split.column, set()).update(split.left, split.right)
        blank = pd.Series(np.full(len(X), np.nan))
        return {column: _values(X.get(column, blank), list(named)) for column, named in levels.items()}


def is_within(node_id: int, top: int) -> bool:
    """Whether a node is `top` or lies below it."""
    return node_id >> max(node_id.bit_length() - top.bit_length(), 0) == top


def _values(column: pd.Series, levels: list[str]) -> ColumnValues:
    return pd.Categorical.from_codes(level_codes(column, levels), levels) if levels else as_numbers(column)
