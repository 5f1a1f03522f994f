"""The patient by the other two models: their subgroup in the tree, and their FCP score."""

import streamlit as st

from diabcore.clinic.assessment import Values, row_of
from diabcore.formatting import count, decimals, interval, listing, percent
from diabcore.views.fcp.figures import shares_figure, trapezoid_figure
from diabcore.views.fcp.tables import contrary_sentence
from diabcore.views.patient.text import outcome_phrase
from diabcore.views.tree.drawing import inline_svg, tree_dot
from pages.patient.source import Screen
from pages.shell.components import show_picture
from pages.shell.widgets import lead, literal, show_figure


def show_subgroup(screen: Screen, values: Values) -> None:
    tree, variables = screen.model.at.tree, screen.file.variables
    if tree is None or not tree.forks:
        st.write("This model has no subgroups. The tree found no split that held up.")
        return
    path = tree.path(row_of(values, tree.columns)) if any(column in values for column in tree.columns) else []
    if path:
        leaf = tree.node(path[-1].child)
        rate = interval(leaf.rate, percent)
        lead(f"Of the {count(leaf.n)} patients in this one's subgroup, {rate} {outcome_phrase(screen.model)}.")
        st.markdown("\n".join(f"1. {literal(step.text(variables))}" for step in path))
    else:
        lead(f"Enter {listing(variables[column].label for column in tree.split_columns)} to see the path.")
    svg = inline_svg(tree_dot(tree, variables, path, tests=False, sideways=len(tree.leaves) > 6))
    show_picture(f'<div class="paper">{svg}</div>', key="path")


def show_fcp(screen: Screen, values: Values) -> None:
    fcp, variables = screen.model.at.fcp, screen.file.variables
    if fcp is None:
        return
    if not any(column in values for column in fcp.columns):
        lead(f"Enter {listing(variables[column].label for column in fcp.columns)} to see the score.")
        return
    score = fcp.assess(values)
    place = "" if score.percentile is None else f" It is higher than that of {score.percentile:.0f}% of the cohort."
    lead(f"The FCP index is {decimals(4)(score.index)}, on a scale from 0 (best) to 1 (worst).{place}")
    blanks = listing(variables[column].label for column in score.assumed)
    widened = f" {blanks}: blank, so the whole usual range is allowed for." if blanks else ""
    st.caption(
        literal(f"An index, not a probability. Type a range, such as 130-150, if a value is uncertain.{widened}")
    )
    left, right = st.columns(2)
    with left:
        show_figure(trapezoid_figure(score), "The patient's trapezoid")
    with right:
        show_figure(shares_figure(score, variables), "Each indicator's share of the index")
    st.caption(literal(contrary_sentence(fcp.spec, variables)))
