"""Scoring a file of patients, and checking the model against its outcomes."""

from typing import Any

import pandas as pd
import streamlit as st

from diabcore.clinic.batch import Batch, read_batch
from diabcore.clinic.external import shifted, validate_externally
from diabcore.clinic.scoring import scored_file, scores
from diabcore.data.reading.source import Source
from diabcore.formatting import decimals, interval, listing, percent, plural
from diabcore.stage import Stage
from diabcore.views.comparison.figures import calibration_figure, roc_figure
from diabcore.views.comparison.tables import calibration_sheet, metrics_sheet
from diabcore.views.spreadsheet import csv_bytes
from pages.patient.source import Screen, save_model
from pages.shell.jobs import wait_for
from pages.shell.widgets import download, file_stem, lead, literal, show_figure, show_sheet

_PREVIEW_ROWS = 200


def show_batch(screen: Screen) -> None:
    tab, file, model = screen.tab, screen.file, screen.model

    def keep_upload() -> None:
        upload = st.session_state["batch upload"]
        tab.batch = upload and Source(upload.name, upload.getvalue())

    needed = dict.fromkeys(column for each in file.targets for column in each.equation.columns)
    st.file_uploader("A file with a row for each patient", key="batch upload", on_change=keep_upload)
    st.caption(literal(f"It needs the columns {listing(f'{name} ({file.variables[name].title})' for name in needed)}."))
    if tab.batch is None:
        return
    batch = Stage(tab.private_store, read_batch, file, tab.batch)
    result = wait_for(Stage(tab.private_store, scores, file, model, batch), "Scoring")
    if result is None:
        return
    refused = int(result["risk"].isna().sum())
    why = f" The note says why {plural(refused, 'row')} could not be." if refused else ""
    lead(f"{plural(len(result) - refused, 'patient')} of {tab.batch.name} scored.{why}")
    for note in batch.get().notes:
        st.caption(literal(note))
    name = f"{file_stem(tab.batch.name.rpartition('.')[0])}-scored.csv"
    download("Save the scored file", lambda: csv_bytes(scored_file(file, batch.get()).frame), name, type="primary")
    _preview(result)
    _external(screen, batch)


def _preview(result: pd.DataFrame) -> None:
    """Rows that could not be scored come first."""
    shown = result.iloc[result["risk"].notna().argsort(kind="stable")[:_PREVIEW_ROWS]]
    shares = {"risk": "Risk", "risk_low": "95% low", "risk_high": "95% high", "subgroup_rate": "Subgroup's rate"}
    columns = {name: st.column_config.NumberColumn(label, format="percent") for name, label in shares.items()}
    others: dict[str, Any] = {
        "subgroup": "Subgroup",
        "fcp_index": "FCP index",
        "note": st.column_config.TextColumn("Note", width=260),
        "_index": "Row",
    }
    st.dataframe(
        shown.set_axis(shown.index + 1),
        column_order=["risk", "risk_low", "risk_high", "note", "fcp_index", "subgroup_rate", "subgroup"],
        column_config={**columns, **others},
        height=280,
        placeholder="",
    )


def _external(screen: Screen, batch: Stage[Batch]) -> None:
    file, model = screen.file, screen.model
    if model.whole.outcome is None:
        return
    if not set(model.whole.outcome.columns) <= set(batch.get().table.frame):
        st.caption(literal(f"With {listing(model.whole.outcome.columns)} too, the file would also validate the model."))
        return
    st.subheader("External validation", anchor=False)
    external = wait_for(Stage(screen.tab.private_store, validate_externally, file, model, batch), "Validating")
    if external is None:
        return
    validation = external.validation
    if screen.tab.batch and screen.tab.batch.digest == screen.tab.analysis.source.digest:
        st.warning("This is the loaded cohort's own file. If the model was fitted on it, these figures flatter it.")
    lead(
        f"On {plural(external.centre.patients, 'patient')} with outcomes, the AUC is "
        f"{interval(validation.auc, decimals(2))}. The model expects an event rate of "
        f"{percent(external.expected)}, and it is {percent(external.centre.rate)}."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if model.at.shifted_to == external.centre:
            st.caption("The intercept was shifted on these same patients, which flatters the calibration.")
            save_model(file)
        else:
            st.button(
                "Shift the intercept to this centre's event rate",
                on_click=lambda: screen.tab.open_model(shifted(file, model, external), model.target),
            )
    results = {"Logistic regression": validation}
    left, right = st.columns(2)
    with left:
        show_figure(roc_figure(results), "External ROC curve")
    with right:
        show_figure(calibration_figure(results), "External calibration")
    show_sheet(metrics_sheet(results))
    show_sheet(calibration_sheet(results))
