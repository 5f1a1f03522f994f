"""The dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from diabcore.paths import ASSETS, DASHBOARD
from pages.shell.server import ROUTES, KeepLocal, lifespan, on_script_error

PAGES = ("data", "cohort", "tree", "models", "fuzzy", "patient", "report", "learn")


def main() -> None:
    from pages.shell import frame

    st.set_page_config("diabcore", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=230)
    pages = [
        st.Page(DASHBOARD / "pages" / name / "page.py", title=name.title(), url_path=name, default=name == "data")
        for name in PAGES
    ]
    frame.show(st.navigation(pages, position="top"))


app = st.App(
    main,
    routes=ROUTES,
    middleware=[Middleware(KeepLocal)],
    lifespan=lifespan,
    on_script_error=on_script_error,
)
