"""Waiting for long work on a page: progress, cancel and start."""

import time
from typing import TypeVar

import streamlit as st

from diabcore.stage import Stage
from pages.shell.background import Job
from pages.shell.state import current
from pages.shell.widgets import literal, show_error

T = TypeVar("T")

PATIENCE = 0.4  # seconds: quick work appears without a flash of progress bar


def wait_for(stage: Stage[T], label: str, *, start: bool | str = True, patient: bool = True) -> T | None:
    """The stage's result, or None with its progress on show. `label` is unique on a page.

    Unless `start` is True, the work waits for a button, which has `start` as its text if that is text.
    With `patient` off, the page does not pause at all for work that has just begun.
    """
    jobs = current().jobs
    job = jobs.find(stage, label)
    if job and job.error:
        error, job.error = job.error, None
        job.work.cancelled.set()
        show_error(error)
    cancelled = job is not None and job.work.cancelled.is_set()
    if not stage.ready and (job is None or cancelled or not job.thread.is_alive()):
        if cancelled or start is not True:
            text = start if isinstance(start, str) else f"Start: {label}"
            st.button(literal(text), key=f"start {label}", type="primary", on_click=jobs.start, args=(stage, label))
            return None
        jobs.start(stage, label)
        job = jobs.find(stage, label)
    if job and patient and not stage.ready and time.monotonic() - job.began < 4 * PATIENCE:  # or it is not quick
        job.thread.join(PATIENCE)
        if job.error:
            return wait_for(stage, label, start=start)
    if job is None or stage.ready:
        return stage.get()
    with st.container(key=f"job {label}"):
        _progress(job, label)
    return None


@st.fragment(run_every=0.3)
def _progress(job: Job, label: str) -> None:
    if not job.thread.is_alive() or job.work.cancelled.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.work.done, 1.0), literal(f"{label}…"))
        st.button("Cancel", key=f"cancel {label}", on_click=job.work.cancelled.set)
