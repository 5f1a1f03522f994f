"""The comparison's settings, and running it so that the quick models show while the slow ones work."""

from typing import Any

import streamlit as st

from diabcore.evaluation.settings import PAPERS_MODELS, SCHEME_LABELS
from diabcore.models.kinds import KINDS
from diabcore.study.comparison import Comparison, Plan, comparison, entries, plan
from diabcore.study.models import Entry, clinic_entry
from pages.shell.jobs import wait_for
from pages.shell.state import Tab
from pages.shell.warm_up import VALIDATING
from pages.shell.widgets import bound

_SIZES: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "kfold": {
        "folds": ("Folds", {"min_value": 2, "max_value": 20}),
        "repeats": ("Repeats", {"min_value": 1, "max_value": 20}),
    },
    "bootstrap": {"bootstrap_samples": ("Samples", {"min_value": 20, "max_value": 2000, "step": 20})},
    "holdout": {"holdout_share": ("Share held out", {"min_value": 0.1, "max_value": 0.5, "step": 0.05})},
}


def panels(*widths: int) -> list[Any]:
    """Side by side where there is room; unlike columns, they stack on a tablet."""
    row = st.container(horizontal=True, gap="medium")
    return [row.container(width=width) for width in widths]


def change_comparison(tab: Tab, **fields: Any) -> None:
    tab.change(comparison=tab.study.comparison.replace(**fields))


def choose_focus(tab: Tab) -> Entry:
    """The clinic's model, until the user picks another."""
    options = {str(entry): entry for entry in entries(tab.analysis)}
    wanted = (st.session_state.get("models focus chosen"), str(clinic_entry(tab.analysis)), *options)
    label = bound(
        st.selectbox,
        "Model in focus",
        next(label for label in wanted if label in options),
        lambda new: st.session_state.update({"models focus chosen": new}),
        key="models focus",
        options=list(options),
        width=250,
    )
    return options[label]


def show_settings(tab: Tab) -> None:
    settings = tab.study.comparison

    def resampling(widget: Any, label: str, field: str, **options: Any) -> None:
        def apply(value: Any) -> None:
            change_comparison(tab, resampling=tab.study.comparison.resampling.replace(**{field: value}))

        bound(widget, label, getattr(settings.resampling, field), apply, key=f"models {field}", **options)

    resampling(
        st.selectbox, "Validation", "scheme", options=list(SCHEME_LABELS), format_func=SCHEME_LABELS.get, width=190
    )
    has_eight = settings.with_balanced and set(PAPERS_MODELS) <= set(settings.models)
    bound(
        st.toggle,
        "The paper's eight",
        has_eight,
        lambda on: tab.change(comparison=tab.study.comparison.with_papers_eight(on)),
        key="models eight",
        help="Dagliati et al. (2018): logistic regression, naive Bayes, SVM and forest, each plain and balanced.",
    )
    with st.popover("More settings", icon=":material/tune:"):
        bound(
            st.pills,
            "Models",
            list(settings.models),
            lambda names: change_comparison(tab, models=tuple(names)),
            key="models compared",
            options=list(KINDS),
            format_func=lambda name: KINDS[name].label,
            selection_mode="multi",
        )
        bound(
            st.toggle,
            "Also their balanced forms",
            settings.with_balanced,
            lambda on: change_comparison(tab, with_balanced=on),
            key="models balanced",
            help="Fitted with the outcomes weighted to parity, then mapped back to the real event rate. "
            "That leaves naive Bayes exactly as it was.",
        )
        for field, (label, limits) in _SIZES.get(settings.resampling.scheme, {}).items():
            resampling(st.number_input, label, field, **limits)


def run_comparison(tab: Tab) -> Comparison:
    """What has been validated so far."""
    whole, planned = comparison(tab.analysis, tab.target), plan(tab.analysis, tab.target)
    if found := wait_for(whole, VALIDATING):
        return found
    finished, job = planned.finished(), tab.jobs.find(whole, VALIDATING)
    if job and not job.work.cancelled.is_set():
        # Drawing takes cores from the workers, so only the first curve is shown without delay.
        st.fragment(_redraw_on_news, run_every=2.5 if finished.stages else 0.25)(planned, len(finished.stages))
    return finished.run()


def _redraw_on_news(planned: Plan, shown: int) -> None:
    if len(planned.finished().stages) > shown:
        st.rerun()
