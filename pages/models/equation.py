"""The model that goes to the clinic, in full, and the choices that shape it."""

from functools import partial
from typing import Any

import streamlit as st

from diabcore.clinic.measure import measures_of
from diabcore.clinic.model_building import bare_model
from diabcore.data.cohort.cohort import CohortAt
from diabcore.models.kinds import KINDS
from diabcore.study.clinic import PAPERS_CHOICE, PAPERS_HORIZON, ClinicFit, clinic_fit, papers_target
from diabcore.study.models import clinic_entry, estimator
from diabcore.views.equation import effects, tables, text
from diabcore.views.patient.text import contrary_axes
from pages.models.controls import panels
from pages.models.robustness import show_instability
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_figure, show_sheet


def show_equation(tab: Tab) -> None:
    cohort, settings = tab.analysis.cohort(tab.target).get(), tab.study.clinic
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        _choose_kind(tab)
        _choose_predictors(tab, cohort)
    fit = wait_for(clinic_fit(tab.analysis, tab.target), "Fitting the clinic's model")
    if fit is None:
        return
    with controls:
        _choose_references(tab, fit, cohort)
    contrary = contrary_axes(bare_model(tab.analysis, tab.target), measures_of(cohort.variables))
    st.markdown(literal(" ".join([text.summary_text(fit, cohort), contrary])))
    if notes := text.findings(fit, cohort, settings.dropped):
        st.caption(literal(" ".join(notes)))
    if fit.equation.terms:
        with st.grid(4, min_column_width=250):
            for column, drawing in effects.effect_figures(fit, cohort, settings.references).items():
                show_figure(drawing, f"Effect of {cohort.variables[column].label}")
        st.caption("Bands and bars are 95% intervals. The grey columns show where the patients lie.")
        show_sheet(effects.ratios_sheet(fit, cohort, settings.references))
    details = st.expander("The equation, and how it was chosen", key="equation details", on_change="rerun")
    if details.open:
        with details:
            _show_details(fit, cohort)
    if (refits := show_instability(tab)) and settings.select:
        with st.container(width=600):
            show_sheet(tables.selection_sheet(fit, cohort, refits))


def _show_details(fit: ClinicFit, cohort: CohortAt) -> None:
    sheets = [tables.equation_sheet(fit.equation, cohort.variables, cohort.outcome.horizons)]
    if fit.path:
        sheets.append(tables.path_sheet(fit, cohort.variables))
    for sheet, column in zip(sheets, panels(480, 370), strict=False):
        with column:
            st.markdown(f"**{sheet.title}**")
            show_sheet(sheet)


def _change(tab: Tab, **fields: Any) -> None:
    tab.change(clinic=tab.study.clinic.replace(**fields))


def _choose_kind(tab: Tab) -> None:
    settings = tab.study.clinic
    bound(
        st.selectbox,
        "For the clinic",
        settings.kind,
        lambda kind: _change(tab, kind=kind),
        key="clinic kind",
        options=[name for name, kind in KINDS.items() if kind.is_equation],
        format_func=lambda name: KINDS[name].label,
        help="The Patient page, the model file and the report use this model.",
        width=220,
    )


def _choose_predictors(tab: Tab, cohort: CohortAt) -> None:
    settings = tab.study.clinic

    def choose(field: str, chosen: list[str]) -> None:
        """Choices about another outcome's predictors stay. A predictor is never both kept and left out."""
        elsewhere = [name for name in getattr(tab.study.clinic, field) if name not in cohort.X]
        changes = {field: (*elsewhere, *chosen)}
        if opposite := {"forced": "dropped", "dropped": "forced"}.get(field):
            changes[opposite] = tuple(name for name in getattr(tab.study.clinic, opposite) if name not in chosen)
        _change(tab, **changes)

    def use_papers_choice() -> None:
        _change(tab, **PAPERS_CHOICE)
        tab.target = papers_target(tab.analysis, tab.target)

    lists = {"forced": ("Always keep", list(cohort.X)), "dropped": ("Leave out", list(cohort.X))}
    if "straight" in estimator(tab.analysis, clinic_entry(tab.analysis)).get_params():
        lists["straight"] = ("Keep straight", list(cohort.X.select_dtypes("number")))
    with st.popover("Predictors", icon=":material/tune:"):
        for field, (label, options) in lists.items():
            bound(
                st.multiselect,
                label,
                [name for name in getattr(settings, field) if name in options],
                partial(choose, field),
                key=f"clinic {field}",
                options=options,
                format_func=lambda name: cohort.variables[name].label,
                placeholder="None",
                width=320,
            )
        bound(
            st.toggle, "Drop weak predictors", settings.select, lambda on: _change(tab, select=on), key="clinic select"
        )
        if KINDS[settings.kind].can_balance:
            bound(st.toggle, "Balanced", settings.balance, lambda on: _change(tab, balance=on), key="clinic balance")
        st.button(
            "The paper's choice",
            key="papers choice",
            on_click=use_papers_choice,
            help=f"Dagliati et al. (2018): balanced stepwise logistic regression, at {PAPERS_HORIZON} years if the "
            "study has that horizon.",
        )


def _choose_references(tab: Tab, fit: ClinicFit, cohort: CohortAt) -> None:
    def choose(column: str, level: str) -> None:
        _change(tab, references=tab.study.clinic.references | {column: cohort.variables[column].code_of(level)})

    choices = {term.column: effects.reference_choices(term, cohort.X[term.column]) for term in fit.for_inference.terms}
    if not any(choices.values()):
        return
    with st.popover("Reference levels"):
        for column, levels in choices.items():
            if levels:
                variable = cohort.variables[column]
                chosen = effects.reference_of(variable, levels, tab.study.clinic.references)
                bound(
                    st.selectbox,
                    variable.label,
                    chosen,
                    partial(choose, column),
                    key=f"reference {column}",
                    options=levels,
                )
