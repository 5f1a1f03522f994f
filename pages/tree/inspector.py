"""One node of the tree: what the search saw there, and the means to overrule it."""

from typing import Any

import streamlit as st

from diabcore.data.meaning.variable import Variables, title_of
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.cart.editing import edit_of
from diabcore.models.cart.inspection import Inspection
from diabcore.models.cart.split import Split
from diabcore.models.cart.tree import Node, Tree, is_within
from diabcore.study import trees
from diabcore.study.study import Study
from diabcore.views.tree import tables as tree_tables
from diabcore.views.tree.plots import cutoff_figure
from diabcore.views.tree.text import node_text, stability_text
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import attempt, literal, show_figure, show_refusal, show_sheet, tabs
from pages.tree.controls import picked_node

_QUICK_STABILITY = 20_000  # patients; a larger node's bootstrap waits to be asked for


@st.fragment(key="node")
def show_node(tab: Tab, study: Study, model: CartClassifier, variables: Variables) -> None:
    if tab.study is not study:  # an edit changes the whole page
        st.rerun()
    tree = model.tree_
    node = tree.node(picked_node(tree))
    st.subheader(literal(f"Node {node.id}: {tree.rule(node.id, variables)}"), anchor=False)
    st.markdown(literal(node_text(node, model.settings_)))
    inspection = wait_for(trees.inspection(tab.analysis, tab.target, node.id), "Searching the node")
    if inspection is None or not inspection.candidates:
        return
    view = tabs(["Competing predictors", "Cutoffs and edits", "Surrogates", "Stability"], of="tree node")
    if view == "Competing predictors":
        show_sheet(tree_tables.competitors_sheet(inspection, variables))
    elif view == "Cutoffs and edits":
        _show_editor(tab, tree, node, inspection, variables)
    elif view == "Stability":
        _show_stability(tab, node, (node.fork or inspection.candidates[0]).split.column, variables)
    elif node.fork is None:
        st.write("A node that is not split needs no surrogates.")
    elif node.fork.surrogates:
        show_sheet(tree_tables.surrogates_sheet(node.fork, variables))
    else:
        st.write("No other predictor imitates this split, so a blank goes with the larger group.")


def _show_editor(tab: Tab, tree: Tree, node: Node, inspection: Inspection, variables: Variables) -> None:
    splits = {each.split.column: each.split for each in inspection.candidates}
    if node.fork:
        splits[node.fork.split.column] = node.fork.split
    # The widgets start afresh for each node of each tree.
    key = f"tree {trees.fitted_tree(tab.analysis, tab.target).key} {node.id}"

    def edit(action: str, **split: Any) -> None:
        changed = trees.with_edit(tab.analysis, tab.target, edit_of(tree, node.id, action, **split))
        tab.change(tree_edits=changed.study.tree_edits)

    def button(label: str, action: Any, **options: Any) -> None:
        st.button(label, on_click=lambda: attempt(action, key="tree edit"), **options)

    both = st.grid(2, min_column_width=340, gap="medium")
    with both.cell():
        column = st.selectbox(
            "Predictor",
            list(splits),
            index=list(splits).index(node.fork.split.column) if node.fork else 0,
            format_func=lambda column: title_of(column, variables),
            key=key,
        )
        field, typed = _ask_where(splits[column], f"{key} {column}")
        with st.container(horizontal=True):
            button(
                "Split here",
                lambda: edit("split", column=column, **{field: st.session_state[f"{key} {column}"]}),
                type="primary",
                disabled=typed == [],
            )
            button("Split at the best", lambda: edit("split", column=column))
            if node.fork:
                button("Collapse", lambda: edit("collapse"), help="Make this node a subgroup.")
            if any(is_within(each.node, node.id) for each in trees.edits_of(tab.analysis, tab.target)):
                button("Regrow", lambda: edit("regrow"), help="Forget your edits to this node and all below it.")
        show_refusal("tree edit")
        st.caption("Below a split of yours, the tree grows again by its usual rules.")
    with both.cell():
        cutoff = typed if field == "cutoff" else None
        show_figure(cutoff_figure(inspection.profiles[column], variables, cutoff), "Improvement by cutoff")


def _ask_where(split: Split, key: str) -> tuple[str, Any]:
    """The field of an edit that places this kind of split, and what the user has put in it."""
    if split.cutoff is None:
        return "levels", st.multiselect("Levels that go left", split.left + split.right, split.left, key=key)
    return "cutoff", st.number_input(
        "Cutoff",
        value=split.shown_cutoff,
        step=1.0,
        format="%g",
        key=key,
        help="A value equal to the cutoff goes left.",
    )


def _show_stability(tab: Tab, node: Node, column: str, variables: Variables) -> None:
    stage = trees.stability(tab.analysis, tab.target, node.id)
    if stability := wait_for(stage, "Resampling the node", start=node.n <= _QUICK_STABILITY):
        st.markdown(literal(stability_text(stability, column, variables)))
        show_sheet(tree_tables.stability_sheet(stability, variables))
