"""The dashboard with one more page, on which a test can cause what users cannot cause at will."""

import gc
import os
import time
import warnings
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from diabcore.executor import run_task
from diabcore.paths import DASHBOARD
from pages.shell import server
from pages.shell.server import KeepLocal, lifespan, on_script_error

SECRET = "Ada Lovelace"
server._warm_up = lambda: None  # these tests need none of the sample's results


def spin(pid_file):
    Path(pid_file).write_text(str(os.getpid()))
    while True:
        time.sleep(1)


def spin_on_a_worker(pid_file):
    run_task(spin, pid_file)


def files_held():
    from streamlit.runtime.uploaded_file_manager import UploadedFileRec

    from diabcore.data.reading.source import Source

    gc.collect()
    return sorted({each.name for each in gc.get_objects() if type(each) in (Source, UploadedFileRec)})


def probe():
    from pages.shell.jobs import wait_for
    from pages.shell.state import current
    from pages.shell.widgets import download

    download("Faulty download", lambda: str(float(SECRET)), "faulty.txt")
    st.button("Faulty callback", on_click=lambda: [warnings.warn(SECRET, stacklevel=1), float(SECRET)])
    st.button("Expire at once", on_click=os.environ.update, args=({"DIABCORE_KEEP_MINUTES": "0"},))
    if st.button("List files"):
        st.text(f"Held: {files_held()}")
    if pid_file := st.query_params.get("spin"):
        wait_for(current().analysis.stage(spin_on_a_worker, pid_file), "Spinning")


def main():
    from pages.shell import frame

    real = [
        st.Page(DASHBOARD / "pages" / name / "page.py", title=name.title(), url_path=name, default=name == "data")
        for name in ("data", "patient")
    ]
    frame.show(st.navigation([*real, st.Page(probe, title="Probe")], position="top"))


app = st.App(main, middleware=[Middleware(KeepLocal)], lifespan=lifespan, on_script_error=on_script_error)
