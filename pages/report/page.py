"""What do I take away?"""

import streamlit as st

from diabcore.clinic.model_building import model_file
from diabcore.study.grid import scenario_grid
from diabcore.study.study_file import study_json
from diabcore.views.report.bundle import bundle
from diabcore.views.report.contents import methods, summary
from pages.shell.jobs import wait_for
from pages.shell.state import current
from pages.shell.widgets import download, file_stem, lead, literal

tab = current()
analysis, stem = tab.analysis, file_stem(tab.analysis.name) or "diabcore"

st.title("Report", anchor=False)
lead("Four files hold the whole analysis. None of them has a patient's row in it.")
cards = st.grid(4, min_column_width=220, border=True)
with_grid = scenario_grid(analysis).ready
files = wait_for(bundle(analysis, with_grid), "Writing the report")
model = model_file(analysis)

for title, purpose, name, make in (
    (
        "Report",
        "Every result with its methods, in one file that opens offline and prints.",
        "report.html",
        files and (lambda: files["report.html"]),
    ),
    (
        "Tables",
        "The report's tables as a workbook, unrounded.",
        "tables.xlsx",
        files and (lambda: files["tables.xlsx"]),
    ),
    (
        "Model file",
        "For a clinician, who opens it on the Patient page with no data at all.",
        "model.json",
        model.ready and (lambda: model.get().to_json()),
    ),
    (
        "Study file",
        "Every setting. Open it with the data on the Data page to carry on, or to rerun next year.",
        "study.json",
        lambda: study_json(analysis, tab.target),
    ),
):
    with cards.container(height="stretch", vertical_alignment="distribute"):
        st.markdown(f"**{title}**\n\n{purpose}")
        download(f"Save the {title.lower()}", make or str, f"{stem}-{name}", type="primary", disabled=not make)

if files:
    st.header("Summary", anchor=False)
    for paragraph in summary(analysis):
        st.markdown(literal(paragraph))
    if not with_grid:
        st.caption("Run the scenario grid on the Models page, and the report will include it.")
    with st.expander("Methods, as the report gives them"):
        for paragraph in methods(analysis):
            st.markdown(literal(paragraph))
