"""The Patient page's answer: the risk, and the views that explain it."""

from collections.abc import Mapping

import streamlit as st

from diabcore.clinic.assessment import Values, point_of, risk_of, row_of
from diabcore.clinic.priorities import contrary_axes
from diabcore.formatting import count, decimals, interval, listing, percent
from diabcore.views.fcp.figures import shares_figure, trapezoid_figure
from diabcore.views.fcp.tables import contrary_sentence
from diabcore.views.markup import render
from diabcore.views.patient import text as patient_text
from diabcore.views.patient.nomogram import draw_nomogram
from diabcore.views.patient.people import people_svg
from diabcore.views.patient.text import in_100, outcome_phrase, provenance
from diabcore.views.spreadsheet import csv_bytes
from diabcore.views.tree.drawing import inline_svg, tree_dot
from pages.patient.priorities import show_priorities
from pages.patient.source import Screen, save_model
from pages.shell.components import component, show_picture
from pages.shell.widgets import download, lead, literal, show_figure, show_sheet


def show_answer(screen: Screen, values: Values, refusals: Mapping[str, str]) -> None:
    _headline(screen, values, refusals)
    views = {"Nomogram": _nomogram, "Priorities": show_priorities, "Subgroup": _subgroup, "FCP score": _fcp}
    tabs = st.tabs(list(views), key="patient view", on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                if refusals and view is not _nomogram:
                    st.write("Correct the form first.")
                else:
                    view(screen, values)
    st.caption(literal(provenance(screen.file, screen.model)))


def _headline(screen: Screen, values: Values, refusals: Mapping[str, str]) -> None:
    model, consultation = screen.model, screen.consultation
    risk = None if refusals else risk_of(model, values)
    lines = patient_text.caveats(model, risk, values, consultation.measures) if risk else []
    real_values, real_refusals = consultation.read(real=True)
    if risk and real_values != values and not real_refusals and (today := risk_of(model, real_values)):
        lines.insert(
            0,
            f"What if: patients with today's values are at {percent(today.estimate.value)}. The difference is an "
            "association in the cohort, not the effect of a treatment.",
        )
    if risk:
        sentence = f"Of 100 patients like this one, {in_100(risk.estimate.value)} {outcome_phrase(model)}."
    else:
        sentence = f"No result: {next(iter(refusals.values()))}" if refusals else "Enter the patient's values."
    show_picture(
        render(
            "answer.html",
            risk=risk and risk.estimate,
            has_interval=model.has_interval,
            percent=percent,
            sentence=sentence,
            average=model.average,
            people=risk and people_svg(risk.estimate.value, model.average),
            lines=lines,
        ),
        key="answer",
    )
    if risk and len(screen.file.targets) > 1:
        show_sheet(patient_text.all_risks(screen.file, values), downloadable=False)


def _nomogram(screen: Screen, values: Values) -> None:
    model, consultation, measures = screen.model, screen.consultation, screen.consultation.measures
    real_values, refusals = consultation.read(real=True)[0], consultation.read()[1]
    today = None if consultation.today is None else point_of(real_values)
    has_risk = not refusals and any(column in values for column in model.equation.columns)
    drawing = draw_nomogram(model, measures, point_of(values), today, with_total=has_risk)

    def move() -> None:
        if moved := st.session_state["nomogram"].get("moved"):
            consultation.enter(moved["column"], moved["value"])

    def blank() -> str:
        return draw_nomogram(model, measures).svg

    component("nomogram")(data=vars(drawing), key="nomogram", on_moved_change=move)
    shading = " Shading shows where the cohort's patients lie." if model.whole.spreads else ""
    st.caption(
        literal(f"Drag a marker, click an axis or use the arrow keys.{shading} {contrary_axes(model, measures)}")
    )
    stamps = [
        (" (example patient)" if consultation.whose == "example" else ""),
        (" (what if)" if today is not None else ""),
    ]
    title = model.target.title + "".join(stamps)
    page = render("nomogram.html", title=title, source=provenance(screen.file, model), svg=drawing.svg)
    with st.container(horizontal=True, vertical_alignment="center"):
        component("printer")(data={"label": "Print", "html": page}, key="print nomogram", width=80)
        download("SVG", blank, "nomogram.svg")
        download("Table of points", lambda: csv_bytes(patient_text.points_table(model, measures).shown()), "points.csv")
        save_model(screen.file)


def _subgroup(screen: Screen, values: Values) -> None:
    tree, variables = screen.model.at.tree, screen.file.variables
    if tree is None or not tree.forks:
        st.write("This model has no subgroups." + (" The tree found no split that held up." if tree else ""))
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


def _fcp(screen: Screen, values: Values) -> None:
    fcp, variables = screen.model.at.fcp, screen.file.variables
    if fcp is None:
        st.write("This model has no FCP score.")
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
