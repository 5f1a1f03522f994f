"""Which model is best, and can I trust it?"""

import streamlit as st

from diabcore.formatting import listing
from diabcore.views.comparison.text import headline, skipped_texts
from pages.models import views
from pages.models.controls import choose_focus, run_comparison, show_settings
from pages.models.equation import show_equation
from pages.shell.state import current
from pages.shell.widgets import lead, literal, tabs

OF_THE_COMPARISON = {
    "ROC and metrics": views.show_performance,
    "Calibration and benefit": views.show_calibration,
    "Harder tests": views.show_harder_tests,
}
ON_THEIR_OWN = {"The clinic's model": show_equation, "Scenario grid": views.show_grid}

tab = current()
st.title("Models compared", anchor=False)
answer = st.container()
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    focus = choose_focus(tab)
    show_settings(tab)
with st.container():
    found = run_comparison(tab)

with answer:
    cohort = tab.analysis.cohort(tab.target).get()
    if suspects := listing(f"“{cohort.variables[name].label}”" for name in cohort.suspects):
        st.warning(literal(f"{suspects} may give the outcome away, and flatter every model. See the Data page."))
    if found.results or found.skipped:
        lead(headline(found, focus))
    for sentence in skipped_texts(found):
        st.caption(literal(sentence))

view = tabs([*OF_THE_COMPARISON, *ON_THEIR_OWN], of="models")
if view in ON_THEIR_OWN:
    ON_THEIR_OWN[view](tab)
elif focus in found.results:
    OF_THE_COMPARISON[view](tab, found.results, focus)
