"""What do I take away?"""

from collections.abc import Callable
from functools import partial

import streamlit as st
from plotly.offline import get_plotlyjs

from diabcore.clinic.model_building import model_file
from diabcore.study.study_file import study_json
from diabcore.views.patient.calculator import calculator_html
from diabcore.views.report.bundle import bundle
from pages.shell.components import component
from pages.shell.jobs import wait_for
from pages.shell.state import current
from pages.shell.widgets import bound, download, file_stem, lead

_CARDS = {
    "report.html": ("Report", "A few pages for each outcome, and an appendix. It opens offline and prints on A4."),
    "tables.xlsx": ("Tables", "The report's tables as a workbook, unrounded."),
    "calculator.html": ("Calculator", "The risks and the nomogram in one page, for any browser, without diabcore."),
    "model.json": ("Model file", "For a clinician, who opens it on the Patient page with no data at all."),
    "study.json": ("Study file", "Every setting. Open it with the data to carry on, or to rerun next year."),
}
_EXTRAS = {"instability": "Bootstrap refits", "imputation": "Imputation comparison", "grid": "Scenario grid"}

tab = current()
analysis, stem = tab.analysis, file_stem(tab.analysis.name) or "diabcore"

st.title("Report", anchor=False)
lead("Five files hold the whole analysis. None of them has a patient's row in it.")
cards = st.grid(5, min_column_width=190, border=True)
bound(
    st.pills,
    "Slower analyses to add to the appendix",
    list(analysis.study.report_extras),
    lambda chosen: tab.change(report_extras=sorted(chosen)),
    key="report extras",
    options=list(_EXTRAS),
    format_func=_EXTRAS.get,
    selection_mode="multi",
)
files = wait_for(bundle(analysis), "Writing the report")
model = model_file(analysis)

makers: dict[str, Callable[[], bytes | str]] = {"study.json": lambda: study_json(analysis, tab.target)}
if model.ready:
    makers |= {"calculator.html": lambda: calculator_html(model.get()), "model.json": lambda: model.get().to_json()}
if files:
    makers |= {name: partial(files.__getitem__, name) for name in ("report.html", "tables.xlsx")}
for name, (title, purpose) in _CARDS.items():
    with cards.container(height="stretch", vertical_alignment="distribute"):
        st.markdown(f"**{title}**\n\n{purpose}")
        make = makers.get(name)
        download(f"Save the {title.lower()}", make or str, f"{stem}-{name}", type="primary", disabled=not make)

if files:
    before, _, after = files["report.html"].decode().partition(get_plotlyjs())
    component("preview")(data={"before": before, "after": after}, key="report preview")
