import json

import pytest

from diabcore import CartClassifier, InputError
from diabcore.models.cart.tree import Tree
from tests.models.cart.cohorts import mixed


@pytest.fixture(scope="module")
def tree():
    return CartClassifier().fit(*mixed(0, blank=0.1)).tree_


def test_a_tree_read_back_from_json_routes_alike(tree):
    X, _ = mixed(1, blank=0.3)
    again = Tree.parse(json.loads(tree.model_dump_json()))
    assert again == tree
    assert again.route(X).tolist() == tree.route(X).tolist()


DAMAGE = {
    "no nodes": lambda nodes: nodes.clear(),
    "no root": lambda nodes: nodes.pop(0),
    "a dangling child": lambda nodes: nodes.pop(),
    "a repeated node": lambda nodes: nodes.append(nodes[-1]),
    "a child that is its own ancestor": lambda nodes: nodes[1].update(id=1),
    "an orphan": lambda nodes: nodes.append(nodes[-1] | {"id": 4000}),
    "children of a leaf": lambda nodes: nodes[0].update(fork=None, stop="depth"),
    "neither split nor leaf": lambda nodes: nodes[-1].update(stop=None),
    "more events than patients": lambda nodes: nodes[-1].update(events=10**6),
    "counts that do not add up": lambda nodes: nodes[0].update(n=10**6),
    "a rate above one": lambda nodes: nodes[-1].update(rate={"value": 2, "low": 0, "high": 3}),
    "a rate with no interval": lambda nodes: nodes[-1].update(rate={"value": 0.5}),
    "a split with no sides": lambda nodes: nodes[0]["fork"].update(split={"column": "sbp"}),
    "a cutoff that is not a number": lambda nodes: nodes[0]["fork"]["split"].update(cutoff=float("nan")),
    "a printed cutoff that is another": lambda nodes: nodes[0]["fork"]["split"].update(printed=1.0),
    "a number split by levels": lambda nodes: nodes[0]["fork"]["surrogates"][0].update(
        split={"column": "sbp", "left": ["a"], "right": ["b"]}
    ),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_a_damaged_tree_is_refused_when_it_is_read(tree, fault):
    saved = json.loads(tree.model_dump_json())
    DAMAGE[fault](saved["nodes"])
    with pytest.raises(InputError):
        Tree.parse(saved)
