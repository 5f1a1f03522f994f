import streamlit as st

from diabcore.errors import InputError
from diabcore.ui.data_columns import reading_section, show_questions
from diabcore.ui.data_file import choose_file, reading_settings, show_loaded
from diabcore.ui.data_outcomes import outcome_section
from diabcore.ui.state import current
from diabcore.ui.widgets import literal

tab = current()
st.title("Data", anchor=False)
try:
    table = tab.draft.table.get()
except InputError as error:
    show_loaded(tab, None)
    choose_file(tab)
    st.error(literal(str(error)))
    reading_settings(tab, None)
else:
    show_loaded(tab, table)
    choose_file(tab, table)
    show_questions(tab)
    if tab.problem and tab.draft.study.outcomes:
        st.error(literal(tab.problem))
    outcome_section(tab)
    reading_section(tab)
    reading_settings(tab, table)
