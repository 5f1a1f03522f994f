"""Which subgroups are at risk, and at which cutoffs?"""

import streamlit as st

from diabcore.study import trees
from diabcore.views.tree import tables as tree_tables
from diabcore.views.tree.plots import pruning_figure
from diabcore.views.tree.text import headline, nearest_text
from pages.shell.jobs import wait_for
from pages.shell.state import current
from pages.shell.widgets import lead, literal, show_figure, show_sheet, tabs
from pages.tree.controls import show_drawing, show_edits, show_settings
from pages.tree.inspector import show_node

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
        if tree.node(1).stop in ("not_significant", "unconfirmed"):
            root = trees.inspection(tab.analysis, tab.target, 1).get()
            st.markdown(literal(nearest_text(root, model.settings_, variables)))
    show_drawing(tab, tree, variables)
    with st.container():  # always there, so that what follows keeps its place as edits come and go
        show_edits(tab, model, variables)
        if model.pruning_ and model.settings_.prune:
            st.subheader("Pruning", anchor=False)
            show_figure(pruning_figure(model.pruning_, model.settings_.prune), "Error by size of tree")
    with st.container(border=True):
        show_node(tab, tab.study, model, variables)

    if tree.forks:
        st.subheader("The whole tree", anchor=False)
        show_sheet(SHEETS[tabs(SHEETS, of="whole tree")](tree, variables))
