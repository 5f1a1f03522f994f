"""The other end of `edits.js`: each edit is applied once, and only to the patient for whom it was made."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from diabcore.clinic.consultation import Consultation
from pages.shell.components import component


def show_editor(
    name: str, shared: tuple[str, ...], consultation: Consultation, data: dict[str, Any], apply: Callable[..., None]
) -> None:
    """Shows the component `name`, and hands each of its edits to `apply`."""

    def seen() -> int:
        patient, number = st.session_state.get(f"{name} edits seen", ("", 0))
        return int(number) if patient == consultation.identity else 0

    def apply_new() -> None:
        for edit in st.session_state[name].get("edits") or ():
            if edit["patient"] == consultation.identity and edit["number"] > seen():
                st.session_state[f"{name} edits seen"] = consultation.identity, edit["number"]
                apply(edit)

    data = {**data, "patient": consultation.identity, "seen": seen()}
    component(name, "edits", *shared)(data=data, key=name, on_edits_change=apply_new)
