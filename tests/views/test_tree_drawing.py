import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from diabcore import CartClassifier, InputError
from diabcore.data.meaning.variable import Variable
from diabcore.models.cart.inspection import inspect_node
from diabcore.models.cart.sample import CodedCohort
from diabcore.views.style import BLUE
from diabcore.views.tree.drawing import MOST_NODES, render, tree_dot
from diabcore.views.tree.plots import cutoff_figure
from tests.models.cart.cohorts import mixed, noise

AWKWARD = ["<15.75", "<= 6", "a*b_c", "<b>", "ends\\", "\\N \\G", "R&D &amp;", '"x" > y', "]]>", "糖尿病"]


def drawn(dot):
    """Each group's texts, by its id."""
    groups = ElementTree.fromstring(render(dot, "svg")).findall(".//{*}g")
    return {group.get("id"): [text.text for text in group.findall(".//{*}text")] for group in groups}


def stump(level):
    sample = CodedCohort(pd.DataFrame({"x": np.repeat([level, "other"], 20)}), np.repeat([0, 1], 20))
    return CartClassifier().fit_sample(sample), sample


@pytest.mark.parametrize("text", AWKWARD)
def test_levels_and_labels_are_drawn_literally(text):
    variables = {"x": Variable(name="x", label=text, kind="category")}
    texts = drawn(tree_dot(stump(text)[0].tree_, variables))
    assert text in texts["node-1"]
    assert texts["graph0"].count(text) == 2


def test_levels_are_not_markup_in_the_cutoff_plot():
    model, sample = stump("<b>")
    profile = inspect_node(sample, model.settings_, model.tree_, 1).profiles["x"]
    assert cutoff_figure(profile, {}).layout.xaxis.ticktext == ("&lt;b&gt;", "other")


def test_a_node_shows_both_classes_and_its_test():
    X = pd.DataFrame({"sbp": np.repeat([140, 149], [32, 8])})
    tree = CartClassifier().fit(X, np.repeat([0, 1, 0, 1], [29, 3, 2, 6])).tree_
    texts = drawn(tree_dot(tree, {"sbp": Variable(name="sbp", label="Systolic", kind="number", unit="mmHg")}))
    assert texts["node-3"] == ["Node 3 · n = 8", "Event", "6", "75.0%", "No event", "2", "25.0%"]
    assert texts["node-1"][-3:] == ["Systolic", "Improvement 0.1378", "p′<0.001, adj. <0.001"]
    assert "≤ 144.5 mmHg" in texts["graph0"]


def test_only_a_patients_path_stands_out():
    X, y = mixed(0)
    tree = CartClassifier().fit(X, y).tree_
    path = tree.path(X)
    svg = ElementTree.fromstring(render(tree_dot(tree, {}, path), "svg"))
    marked = [n.id for n in tree.nodes if svg.find(f".//*[@id='node-{n.id}']/*[@stroke='{BLUE.lower()}']") is not None]
    assert marked == [1, *(step.child for step in path)]


def test_a_huge_tree_is_drawn_to_the_depth_that_fits_and_says_so():
    tree = CartClassifier(max_depth=25, min_parent=2, min_child=1, alpha=None).fit(*noise(0, 1000, 2)).tree_
    dot = tree_dot(tree, {})
    assert 100 < dot.count("pickable") <= MOST_NODES < len(tree.nodes)
    assert "branch not drawn" in dot


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_it_is_saved_in_print_formats(kind, start):
    assert render(tree_dot(stump("a")[0].tree_, {}), kind).startswith(start)


def test_missing_system_libraries_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(InputError, match="libglib2"):
        render("digraph {}", "svg")
