"""What one browser tab has loaded."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from diabcore.clinic.consultation import Consultation
from diabcore.clinic.model_file import ModelFile
from diabcore.data.cohort.settings import Target
from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.stage import Store
from diabcore.study.analysis import Analysis, open_sample
from diabcore.study.samples import samples
from diabcore.study.study import Study
from diabcore.study.study_file import StudyFile, reopen
from pages.shell.background import Jobs
from pages.shell.sessions import on_leaving


@dataclass
class Tab:
    """`analysis` always has a cohort. `draft` is what the Data page is preparing, which may not have one."""

    analysis: Analysis
    draft: Analysis
    target: Target
    problem: str | None = None  # why the draft has not taken over
    jobs: Jobs = field(default_factory=Jobs)
    waiting_study: StudyFile | None = None  # opened before its data
    model: ModelFile | None = None  # opened on the Patient page, in place of the cohort's own
    model_target: Target | None = None
    consultation: Consultation | None = None
    batch: Source | None = None  # a file to score
    private_store: Store = field(default_factory=Store)  # for `batch`: a sample's store is shared

    @property
    def study(self) -> Study:
        return self.analysis.study

    def open(self, source: Source) -> None:
        """Start a draft on an uploaded file, with a store of its own, under the study that waits for it."""
        saved, self.waiting_study = self.waiting_study, None
        self.propose(Analysis(source, Study()))
        if saved:
            self.open_study(saved)

    def open_study(self, saved: StudyFile) -> None:
        """Apply it to the sample that it was made on, or to the uploaded file; or else wait for one."""
        own = [key for key, sample in samples().items() if sample.source().digest == saved.data_digest]
        if own and self.draft.sample:
            self.propose(replace(open_sample(own[0]), study=saved.study))
        elif self.draft.sample:
            self.waiting_study = saved
        else:
            self.propose(reopen(saved, self.draft.source))

    def propose(self, draft: Analysis) -> None:
        self.draft = draft
        try:
            draft.table.get()
            self._adopt(draft)
        except InputError as error:
            self.problem = str(error)
        else:
            self.problem = None

    def change(self, **settings: Any) -> None:
        """Change the loaded study, or raise InputError and leave it as it was."""
        self._adopt(self.analysis.changed(**settings))
        if self.problem is None:
            self.draft = self.analysis
        elif self.draft.source == self.analysis.source:
            self.draft = self.draft.changed(**settings)

    def open_model(self, model: ModelFile | None, target: Target | None = None) -> None:
        self.model, self.consultation = model, None
        self.model_target = target or (model.targets[0].target if model else None)

    def rest(self) -> None:
        """The browser has gone: stop working for it and let go of all that can be computed again."""
        self.jobs.cancel_all()
        self.private_store.clear()
        for analysis in (self.analysis, self.draft):
            if analysis.sample is None:
                analysis.store.clear()

    def _adopt(self, analysis: Analysis) -> None:
        self.target = analysis.first_usable(self.target)
        if analysis.source.digest != self.analysis.source.digest:
            self.jobs.cancel_all()
            self.open_model(None)
        self.analysis = analysis


def current() -> Tab:
    if "tab" not in st.session_state:
        analysis = open_sample()
        st.session_state.tab = Tab(analysis, analysis, analysis.first_usable())
        on_leaving(st.session_state.tab.rest)
    return st.session_state.tab
