"""A published or saved model beside the cohort's own."""

from functools import partial

import streamlit as st

from diabcore.clinic.batch import read_batch
from diabcore.clinic.matching import Matching
from diabcore.clinic.model_file import ModelFile, open_model
from diabcore.clinic.published import built_in
from diabcore.clinic.rival import rival_model, rival_risks, side_by_side
from diabcore.errors import InputError
from diabcore.evaluation.result import Validation
from diabcore.stage import Stage
from diabcore.study.comparison import balanced_as
from diabcore.study.models import Entry
from diabcore.views.comparison import tables
from diabcore.views.comparison.figures import calibration_figure, roc_figure
from diabcore.views.external import rival_sentence
from pages.models.controls import panels
from pages.patient.matching import show_matching
from pages.shell.jobs import wait_for
from pages.shell.state import RivalChoices, Tab
from pages.shell.widgets import bound, literal, show_error, show_figure, show_refusal, show_sheet, upload


def show_rival(tab: Tab, results: dict[Entry, Validation], focus: Entry) -> None:
    st.subheader("Would a published model do as well?", anchor=False)
    if tab.rival is None or tab.rival.data != tab.analysis.source.digest:
        _choose_model(tab)
        return
    choices, file, target = tab.rival, tab.rival.file, tab.target
    names = file.outcome_names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = bound(
            st.selectbox,
            f"Which outcome of {file.name} is “{target.outcome}”?",
            choices.outcomes.get(target.id, names[0] if len(names) == 1 else None),
            partial(choices.outcomes.__setitem__, target.id),
            key="rival outcome",
            options=names,
            index=None,
            placeholder="Choose an outcome",
            width=420,
        )
        st.button("Remove the model", icon=":material/close:", type="tertiary", on_click=_keep_model, args=(tab, None))
    if name is None:
        return
    try:
        rival_model(file, name, tab.analysis.cohort(target).get())  # before anyone is asked to match its columns
    except InputError as error:
        show_error(error)
        return

    # The file is read as the study reads it, so an answer about a column is a change to the study.
    matching = choices.matching.replace(reading=tab.study.reading, meanings=tab.study.variables)

    def keep(new: Matching) -> None:
        choices.matching = new
        if (new.reading, new.meanings) != (matching.reading, matching.meanings):
            tab.change(reading=new.reading, variables=new.meanings)

    reading = Stage(tab.private_store, read_batch, file, tab.analysis.source, matching, name)
    if (batch := wait_for(reading, "Matching the columns")) is None:
        return
    answer = st.container()
    show_matching(file, batch, matching, keep)
    if not batch.is_ready:
        answer.write(literal(f"Say below how the file holds what {file.name} needs."))
        return
    try:
        rival = Stage(tab.private_store, rival_risks, file, name, reading, tab.analysis.cohort(target)).get()
    except InputError as error:
        with answer:
            show_error(error)
        return
    together = side_by_side(file.name, rival, {focus: results[focus], **balanced_as(focus, results)})
    with answer:
        st.markdown(literal(rival_sentence(file.name, focus, together, rival.is_flattered)))
        st.caption(literal(" ".join([*batch.notes, *rival.notes])))
    threshold = tab.study.comparison.threshold
    curves, calibration = panels(520, 520)
    with curves:
        show_figure(roc_figure(together, file.name, threshold), "ROC curves on the same patients")
    with calibration:
        pair = {key: together[key] for key in (focus, file.name)}
        show_figure(calibration_figure(pair), "Calibration on the same patients")
    show_sheet(tables.differences_sheet(together, file.name))
    show_sheet(tables.calibration_sheet(together, threshold))


def _choose_model(tab: Tab) -> None:
    st.write("It is applied unchanged, to the same patients.")
    st.button("Compare with RECODe", on_click=lambda: _keep_model(tab, built_in("recode")))
    upload(
        "Or with a model file",
        lambda file: _keep_model(tab, open_model(file.content)),
        key="rival upload",
        max_upload_size=50,
        width=520,
    )
    show_refusal("rival upload")


def _keep_model(tab: Tab, file: ModelFile | None) -> None:
    tab.rival = RivalChoices(file, tab.analysis.source.digest) if file else None
