from importlib import import_module

import streamlit as st

from diabcore.errors import InputError
from pages.data.columns import reading_section, show_questions
from pages.data.file import choose_file, reading_settings, show_loaded
from pages.data.outcomes import outcome_section
from pages.shell.server import warmed_up
from pages.shell.state import current
from pages.shell.widgets import literal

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
    if warmed_up.is_set():  # this page never waits for the heavy libraries
        import_module("pages.shell.warm_up").validate_ahead(tab)
    outcome_section(tab)
    reading_section(tab)
    reading_settings(tab, table)
