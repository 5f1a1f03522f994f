"""Scoring a file of patients."""

from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
import streamlit as st

from diabcore.clinic.batch import Batch, read_batch
from diabcore.clinic.model_file import TargetModel
from diabcore.clinic.scoring import checked, scored_file, scores
from diabcore.data.meaning.identifiers import is_identifier
from diabcore.data.reading.source import Source
from diabcore.formatting import listing, plural
from diabcore.stage import Stage
from diabcore.views.scored import scored_csv, scored_workbook
from pages.patient.external import show_external
from pages.patient.matching import show_matching
from pages.patient.source import Screen
from pages.shell.jobs import wait_for
from pages.shell.state import BatchChoices, Tab
from pages.shell.widgets import download, file_stem, lead, literal, upload

_PREVIEW_ROWS = 200


def show_batch(screen: Screen) -> None:
    tab, file = screen.tab, screen.file
    if tab.batch is None:
        _ask_for_file(screen)
        return
    # The file is named for as long as its results are there, since an uploader forgets it with a change of page.
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(tab.batch.name)
        st.button("Remove the file", icon=":material/close:", type="tertiary", on_click=_keep_file, args=(tab, None))
    if tab.batch_choices.variables != file.variables:
        tab.batch_choices = BatchChoices(file.variables)
    choices = tab.batch_choices
    # Updating a model changes nothing about how a file is matched to it.
    as_given = choices.original if choices.original and file is choices.updated else file
    stage = Stage(tab.private_store, read_batch, as_given, tab.batch, choices.matching)
    if (batch := wait_for(stage, "Reading")) is None:
        return
    answer = st.container()
    show_matching(file, batch, choices.matching, partial(setattr, choices, "matching"))
    with answer:
        if not batch.is_ready:
            wanted = listing(each.variable.label for each in batch.columns.values() if each.gap)
            lead(f"Nobody can be scored yet. Say below how the file holds {wanted}.")
            return
        result = _answer(screen, stage)
    if result is not None:
        _preview(result, batch)
        show_external(screen, as_given, stage)


def _ask_for_file(screen: Screen) -> None:
    file = screen.file
    needed = dict.fromkeys(file.variables[name].label for each in file.models for name in each.equation.columns)
    upload("A file with a row for each patient", partial(_keep_file, screen.tab), key="batch upload")
    st.caption(
        literal(f"The model uses {listing(needed) or 'no column'}. With outcomes too, the file can validate it.")
    )


def _keep_file(tab: Tab, source: Source | None) -> None:
    tab.batch, tab.batch_choices = source, BatchChoices()
    tab.private_store.clear()


def _answer(screen: Screen, stage: Stage[Batch]) -> pd.DataFrame | None:
    file, store, batch = screen.file, screen.tab.private_store, stage.get()
    result = wait_for(Stage(store, scores, file, screen.model, stage), "Scoring")
    if result is None:
        return None
    scored = int(result["risk"].count())
    causes = Stage(store, _causes, screen.model, stage).get() if scored < len(result) else ""
    lead(f"{screen.model.target.title}: {scored:,} of {plural(len(result), 'patient')} scored.")
    if notes := " ".join(filter(None, [causes, *(each.note for each in batch.columns.values())])):
        st.markdown(literal(notes))
    name = f"{file_stem(batch.table.source.name.rpartition('.')[0])}-scored"
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Save the scored file",
            lambda: b"".join(scored_csv(scored_file(file, batch))),
            f"{name}.csv",
            type="primary",
        )
        download("As a workbook", lambda: scored_workbook(scored_file(file, batch)), f"{name}.xlsx")
    return result


def _causes(model: TargetModel, batch: Batch) -> str:
    return checked(model, batch).causes


def _preview(result: pd.DataFrame, batch: Batch) -> None:
    """The highest risks first, beside the columns that say whose they are."""
    unscored = result.index[result["risk"].isna()][:_PREVIEW_ROWS]
    rows = result["risk"].dropna().nlargest(_PREVIEW_ROWS).index.append(unscored)[:_PREVIEW_ROWS]
    shown, frame, variables = result.loc[rows], batch.table.frame, batch.described.variables
    naming = (name for name in frame if not variables[name].concept and is_identifier(name, frame[name].head(1000)))
    whose = {f"whose {place}": name for place, name in enumerate(islice(naming, 2))}
    shares = {"risk": "Risk", "risk_low": "95% low", "risk_high": "95% high", "subgroup_rate": "Subgroup's rate"}
    columns: dict[str, Any] = {
        **whose,
        **{name: st.column_config.NumberColumn(label, format="%.1f%%") for name, label in shares.items()},
        "subgroup": "Subgroup",
        "fcp_index": "FCP index",
        "note": st.column_config.TextColumn("Note", width="large"),
        "_index": "Row",
    }
    shown = shown.assign(
        **{key: frame[name].loc[rows].astype(object).map(_spelt) for key, name in whose.items()},
        **{name: 100 * shown[name] for name in shares if name in shown},
    )
    st.dataframe(
        shown.set_axis(rows + 1),
        column_order=[*whose, "risk", "risk_low", "risk_high", "note", "fcp_index", "subgroup_rate", "subgroup"],
        column_config=columns,
        placeholder="",
    )
    if len(result) > _PREVIEW_ROWS:
        st.caption(f"The {_PREVIEW_ROWS} highest risks. The saved file has every row.")


def _spelt(cell: Any) -> str:
    return "" if pd.isna(cell) else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
