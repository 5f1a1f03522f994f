"""Which subgroups are at risk, and at which cutoffs?"""

import streamlit as st

from diabcore.figures.tree_plots import pruning_figure
from diabcore.study import tree_tables, trees
from diabcore.study.tree_text import headline, nearest_text
from diabcore.ui.jobs import wait_for
from diabcore.ui.state import current
from diabcore.ui.tree_controls import show_drawing, show_edits, show_settings
from diabcore.ui.tree_inspector import show_node
from diabcore.ui.widgets import lead, literal, show_figure, show_sheet

SHEETS = {
    "Subgroups": tree_tables.subgroups_sheet,
    "Cutoffs": tree_tables.cutoffs_sheet,
    "Predictor importance": tree_tables.importance_sheet,
}

tab = current()
cohort = tab.analysis.cohort(tab.target).get()
variables = cohort.variables

st.title("Subgroups and cutoffs", anchor=False)
answer = st.container()
show_settings(tab)

if model := wait_for(trees.fitted_tree(tab.analysis, tab.target), "Growing the tree"):
    tree = model.tree_
    with answer:
        lead(headline(model, cohort))
        if not tree.forks:
            root = trees.inspection(tab.analysis, tab.target, 1).get()
            st.markdown(literal(nearest_text(root, model.settings_, variables)))
    picked = show_drawing(tab, tree, variables)
    with st.container():  # always there, so that what follows keeps its place as edits come and go
        show_edits(tab, model, variables)
    with st.container(border=True):
        show_node(tab, model, picked, variables)

    if model.pruning_ and model.settings_.prune:
        st.subheader("Pruning", anchor=False)
        show_figure(pruning_figure(model.pruning_, model.settings_.prune), "Error by size of tree")
    if tree.forks:
        st.subheader("The whole tree", anchor=False)
        views = st.tabs(list(SHEETS), key="tree table", on_change="rerun")
        for view, sheet in zip(views, SHEETS.values(), strict=True):
            if view.open:
                with view:
                    show_sheet(sheet(tree, variables))
