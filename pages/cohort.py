"""Who are these patients?"""

import streamlit as st

from diabcore.figures.cohort import flow_figure
from diabcore.study.profile import cohort_sentence, flow_sheet
from diabcore.ui.cohort_imputation import imputation_section
from diabcore.ui.cohort_sections import baseline_section, distribution_section, missing_section, profile_section
from diabcore.ui.state import current
from diabcore.ui.widgets import lead, literal, show_figure, show_sheet

tab = current()
cohort = tab.analysis.cohort(tab.target).get()

st.title("Cohort", anchor=False)
lead(cohort_sentence(cohort))
show_figure(flow_figure(cohort), "Flow of patients")
for note in cohort.notes:
    st.caption(literal(note))
with st.expander("The flow as a table"):
    show_sheet(flow_sheet(cohort))

profile_section(tab)
baseline_section(tab)
distribution_section(tab)
missing_section(tab)
imputation_section(tab)
