"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from diabcore.paths import ASSETS, DASHBOARD
from diabcore.ui.server import KeepLocal, lifespan, show_error

PAGES = ("data", "cohort", "tree", "models", "fuzzy", "patient", "report", "learn")


def main() -> None:
    from diabcore.ui import shell  # here, so that the server is listening while pandas loads

    st.set_page_config("diabcore", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=230)
    pages = [st.Page(DASHBOARD / "pages" / f"{name}.py", title=name.title(), default=name == "data") for name in PAGES]
    shell.show(st.navigation(pages, position="top"))


app = st.App(main, middleware=[Middleware(KeepLocal)], lifespan=lifespan, on_script_error=show_error)
