"""Who are these patients?"""

import streamlit as st

from diabcore.views.cohort.figures import flow_figure
from diabcore.views.cohort.tables import cohort_sentence, flow_sheet
from pages.cohort.imputation import imputation_section
from pages.cohort.sections import baseline_section, distribution_section, missing_section, profile_section
from pages.shell.state import current
from pages.shell.widgets import lead, literal, show_figure, show_sheet

tab = current()
cohort = tab.analysis.cohort(tab.target).get()

st.title("Cohort", anchor=False)
lead(cohort_sentence(cohort))
show_figure(flow_figure(cohort), "Flow of patients")
for note in cohort.notes:
    st.caption(literal(note))
if len(cohort.flow) > 1:
    with st.expander("The flow as a table"):
        show_sheet(flow_sheet(cohort))

profile_section(tab)
baseline_section(tab)
distribution_section(tab)
missing_section(tab)
imputation_section(tab)
