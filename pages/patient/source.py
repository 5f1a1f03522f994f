"""Which model the Patient page reads, and whose values are on its form."""

from dataclasses import dataclass

import streamlit as st

from diabcore.clinic.consultation import Consultation, form_of
from diabcore.clinic.model_building import model_file
from diabcore.clinic.model_file import ModelFile, TargetModel, open_model
from diabcore.clinic.published import built_in
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.widgets import download, file_stem, show_refusal, upload

_VALIDATING = "Validating the model"


@dataclass
class Screen:
    """What the page is working with."""

    tab: Tab
    file: ModelFile
    model: TargetModel
    consultation: Consultation
    is_draft: bool = False  # its validation is still to come


def model_menu(tab: Tab) -> None:
    upload(
        "Open a model file",
        lambda file: tab.open_model(open_model(file.content)),
        key="model upload",
        max_upload_size=50,
    )
    if tab.model:
        st.button("Use the loaded cohort's model", on_click=tab.open_model, args=(None,))
    recode = "Use RECODe, for six complications"
    st.button(recode, on_click=lambda: tab.open_model(built_in("recode").replace(example={})))
    st.button("Use the FCP paper's models, for teaching", on_click=lambda: tab.open_model(built_in("ghosh")))


def open_screen(tab: Tab, draft_will_do: bool = False) -> Screen | None:
    """None while the model is still being fitted."""
    show_refusal("model upload")
    is_draft = draft_will_do and tab.model is None and not model_file(tab.analysis).ready
    file = tab.model or wait_for(model_file(tab.analysis, is_draft), "Fitting the model" if is_draft else _VALIDATING)
    if file is None:
        return None
    if tab.consultation is None:
        tab.consultation = Consultation(form_of(file), whose="example" if file.example else "own")
        tab.consultation.load(file.example)
    tab.consultation.form = form_of(file)
    return Screen(tab, file, file.model_for(tab.model_target if tab.model else tab.target), tab.consultation, is_draft)


def finish_draft(tab: Tab) -> None:
    """Validates in the background. The page then runs again, with the whole model file."""
    if wait_for(model_file(tab.analysis), _VALIDATING, patient=False):
        st.rerun()


def save_model(file: ModelFile, **options: object) -> None:
    download("Save the model file", file.to_json, f"{file_stem(file.name) or 'my'}-model.json", **options)
