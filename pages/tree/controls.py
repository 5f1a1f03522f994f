"""The tree's settings, its drawing, and the edits made so far."""

from functools import partial
from typing import Any

import streamlit as st

from diabcore.data.meaning.variable import Variables
from diabcore.formatting import percent
from diabcore.models.cart.classifier import CartClassifier
from diabcore.models.cart.settings import SIZINGS, sizing_of
from diabcore.models.cart.tree import Tree
from diabcore.study import trees
from diabcore.views.tree.drawing import inline_svg, render, tree_dot
from diabcore.views.tree.text import dropped_texts, edits_text
from pages.shell.components import component
from pages.shell.state import Tab
from pages.shell.widgets import bound, download, literal

_SIZINGS = {"adjusted": "Adjusted test", "paper": "The paper's unadjusted test", "pruned": "Cross-validated pruning"}
_PRUNINGS = {"one-se": "One-standard-error rule", "lowest": "Lowest error", None: "Unpruned"}
_LEVELS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2)
_DEEPEST = 8
_KNOWN = "Counts patients whose outcome is known."


def show_settings(tab: Tab) -> None:
    settings = tab.study.tree

    def change(**fields: Any) -> None:
        tab.change(tree=tab.study.tree.replace(**fields))

    def control(widget: Any, label: str, field: str, **options: Any) -> None:
        value = getattr(settings, field)
        bound(widget, label, value, lambda new: change(**{field: new}), key=f"tree {field}", **options)

    with st.container(horizontal=True):
        sizing = bound(
            st.selectbox,
            "Size the tree by",
            sizing_of(settings),
            lambda name: change(**SIZINGS[name]),
            key="tree sizing",
            options=list(_SIZINGS),
            format_func=_SIZINGS.get,
            width=240,
        )
        if sizing == "pruned":
            control(st.selectbox, "Prune to", "prune", options=list(_PRUNINGS), format_func=_PRUNINGS.get, width=220)
        else:
            control(
                st.selectbox, "Split if p is below", "alpha", options=sorted({*_LEVELS, settings.alpha or 1}), width=140
            )
        control(
            st.slider,
            "Depth",
            "max_depth",
            min_value=min(1, settings.max_depth),
            max_value=max(_DEEPEST, settings.max_depth),
            width=170,
        )
        control(st.number_input, "Smallest parent", "min_parent", min_value=2, step=10, help=_KNOWN, width=140)
        control(st.number_input, "Smallest child", "min_child", min_value=1, step=5, help=_KNOWN, width=140)
    if sizing == "paper":
        st.caption("This test ignores the search for a cutoff, so it splits most cohorts of pure noise too.")


def picked_node(tree: Tree) -> int:
    return tree.nearest(st.session_state.get("tree node", 1))


def _pick() -> None:
    if picked := st.session_state["tree drawing"].get("picked"):
        st.session_state["tree node"] = picked
        st.rerun("node")  # the script has marked it in the drawing already


@st.fragment  # so that a click waits for a run of the whole page, and does not cut it short
def show_drawing(tab: Tab, tree: Tree, variables: Variables) -> None:
    dot = tree_dot(tree, variables)
    names = {
        node.id: f"Node {node.id}: {tree.rule(node.id, variables)}. Event rate {percent(node.rate.value)}."
        for node in tree.nodes
    }
    component("tree")(
        key="tree drawing",
        data={"svg": tab.analysis.stage(inline_svg, dot).get(), "names": names, "selected": picked_node(tree)},
        on_picked_change=_pick,
    )
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        timed = " Rates allow for censoring." if tree.node(1).censored else ""
        st.caption(f"Click a node to inspect or edit it.{timed}", width="content")
        with st.container(horizontal=True, width="content"):
            for kind in ("svg", "png", "pdf"):
                download(kind.upper(), partial(render, dot, kind), f"tree.{kind}")
            download("DOT", lambda: dot, "tree.dot")


def show_edits(tab: Tab, model: CartClassifier, variables: Variables) -> None:
    analysis, target = tab.analysis, tab.target
    if not trees.edits_of(analysis, target):
        return

    def remove_all() -> None:
        tab.change(tree_edits=trees.with_edits(tab.analysis, target, ()).study.tree_edits)

    with st.container(horizontal=True, vertical_alignment="center", border=True):
        text = "The tree is as its rules grow it."
        if model.tree_.edited:
            text = (
                f"{edits_text(model, variables)} Validation cannot repeat such choices: its AUC of "
                f"{trees.apparent_auc(analysis, target).get():.2f} is apparent only, and likely too high."
            )
        st.markdown(literal(text), width="stretch")
        st.button("Remove all edits", on_click=remove_all)
    if dropped := dropped_texts(model, variables):
        st.warning("\n\n".join(map(literal, dropped)))
