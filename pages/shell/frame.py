"""What surrounds every page."""

from importlib import import_module

import streamlit as st

from diabcore.errors import InputError
from diabcore.paths import ASSETS
from diabcore.views.font import served_faces
from pages.shell.server import first_page_shown
from pages.shell.sessions import resume
from pages.shell.sidebar import show_cohort, show_model, show_new_file, show_undo_and_clear
from pages.shell.state import current
from pages.shell.widgets import literal

_STYLE = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("sheet.css", "style.css"))


def show(page: st.Page) -> None:
    st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
    st.html(f"<style>{served_faces('/fonts')}{_STYLE}</style>")
    if not resume():
        return
    with st.sidebar:
        tab = current()
        if tab.model and page.url_path == "patient":
            show_model(tab, tab.model)
        elif page.title == "Data" and tab.draft.source.digest != tab.analysis.source.digest:
            show_new_file(tab)
        else:
            show_cohort(tab)
        if page.title == "Learn":
            st.caption("The lessons do not use this cohort, but the diabetes screening sample and random numbers.")
        show_undo_and_clear(tab)
    if page.title != "Data":  # which alone needs none of the heavy libraries
        import_module("pages.shell.warm_up")
    try:
        page.run()
    except InputError as error:
        st.error(literal(str(error)))
    finally:
        first_page_shown.set()
