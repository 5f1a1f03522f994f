"""A published or saved model beside the cohort's own."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from diabcore.clinic.matching import Matching
from diabcore.clinic.model_file import ModelFile, open_model
from diabcore.clinic.published import built_in
from diabcore.clinic.rival import (
    Rival,
    rival_at,
    rival_batch,
    rival_file,
    rival_matching,
    rival_model,
    rival_outcome,
    side_by_side,
)
from diabcore.errors import InputError
from diabcore.evaluation.result import Validation
from diabcore.study.models import Entry
from diabcore.study.study import Matches, RivalSettings
from diabcore.views.comparison import tables
from diabcore.views.comparison.figures import calibration_figure, roc_figure
from diabcore.views.external import rival_sentence
from pages.models.controls import panels
from pages.patient.matching import show_matching
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import bound, literal, show_error, show_figure, show_refusal, show_sheet, upload


def show_rival(tab: Tab, results: dict[Entry, Validation], focus: Entry) -> None:
    st.subheader("Would a published model do as well?", anchor=False)
    if tab.study.rival is None:
        _choose_model(tab)
        return
    chosen, answer = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    try:
        rival = _matched(tab, tab.study.rival, chosen)
    except InputError as error:
        rival = None
        with answer:
            show_error(error)
    chosen.button("Remove the model", icon=":material/close:", type="tertiary", on_click=lambda: tab.change(rival=None))
    if rival is None:
        return
    together = side_by_side(rival, {focus: results[focus]})
    answer.markdown(literal(rival_sentence(rival, focus, together)))
    answer.caption(literal(" ".join(rival.notes)))
    threshold = tab.study.comparison.threshold
    curves, calibration = panels(520, 520)
    with curves:
        show_figure(roc_figure(together, rival.name, threshold), "ROC curves on the same patients")
    with calibration:
        show_figure(calibration_figure(together), "Calibration on the same patients")
    show_sheet(tables.differences_sheet(together, rival.name))
    show_sheet(tables.calibration_sheet(together, threshold))


def _matched(tab: Tab, settings: RivalSettings, beside: DeltaGenerator) -> Rival | None:
    """Asks which outcome it is and which columns it takes. None until all that is said."""
    analysis, target = tab.analysis, tab.target
    file, name = rival_file(analysis), rival_outcome(analysis, target)
    assert file is not None

    def keep(new: Matching) -> None:
        matches = Matches(**{field: getattr(new, field) for field in Matches.model_fields})
        tab.change(reading=new.reading, variables=new.meanings, rival=settings.replace(matches=matches))

    with beside:
        bound(
            st.selectbox,
            f"Which outcome of {file.name} is “{target.outcome}”?",
            name,
            lambda name: tab.change(rival=settings.replace(outcomes={**settings.outcomes, target.id: name})),
            key="rival outcome",
            options=file.outcome_names,
            index=None,
            placeholder="Choose an outcome",
            width=420,
        )
    if name is None:
        return None
    rival_model(file, name, analysis.cohort(target).get())  # refuses before anyone is asked to match its columns
    if (batch := wait_for(rival_batch(analysis, file, name), "Matching the columns")) is None:
        return None
    if not batch.is_ready:
        st.write(literal(f"Say how the file holds what {file.name} needs."))
    show_matching(file, batch, rival_matching(tab.study), keep)
    return rival_at(analysis, target) if batch.is_ready else None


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


def _keep_model(tab: Tab, file: ModelFile) -> None:
    only = file.outcome_names[0] if len(file.outcome_names) == 1 else None
    tab.change(rival=RivalSettings(outcomes={tab.target.id: only}, model=file.model_dump_json()))
