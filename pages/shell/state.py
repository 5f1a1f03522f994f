"""What one browser tab has loaded. All of it survives a reload."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import streamlit as st

from diabcore.clinic.consultation import Consultation
from diabcore.clinic.goals import GoalsFile
from diabcore.clinic.matching import Matching
from diabcore.clinic.model_file import ModelFile
from diabcore.data.cohort.settings import Target
from diabcore.data.meaning.variable import Variables
from diabcore.data.reading.source import Source
from diabcore.errors import InputError
from diabcore.stage import Store
from diabcore.study.analysis import Analysis, open_sample
from diabcore.study.samples import samples
from diabcore.study.study import Study
from diabcore.study.study_file import StudyFile, reopen, suits
from pages.shell.background import Jobs

_STEPS_BACK = 100
_LEAST_BYTES = 2_000_000  # stands for the study, the model and the patient


class _Step(NamedTuple):
    analysis: Analysis
    draft: Analysis
    problem: str | None
    target: Target


@dataclass
class BatchChoices:
    """What the user has said about a file to score. It holds for as long as the model has these variables."""

    variables: Variables = field(default_factory=dict)
    matching: Matching = field(default_factory=Matching)
    outcomes: dict[str, dict[str, Any]] = field(default_factory=dict)  # the form's fields, by the model's outcome
    visits: dict[str, Any] = field(default_factory=dict)
    scopes: dict[str, str] = field(default_factory=dict)
    updated: ModelFile | None = None  # to this file's outcomes
    original: ModelFile | None = None  # the same before that
    opened: ModelFile | None = None  # the tab's model then


@dataclass
class Unsaved:
    """What is half filled in on the Data page."""

    data: str = ""  # the digest of the file that it is about
    outcome: dict[str, Any] | None = None  # the form's fields, while it is open
    editing: str | None = None  # the name of the outcome that it replaces
    filter: dict[str, Any] = field(default_factory=dict)


@dataclass
class Tab:
    """`analysis` always has a cohort. `draft` is what the Data page is preparing, which may not have one."""

    analysis: Analysis
    draft: Analysis
    target: Target
    problem: str | None = None  # why the draft has not taken over
    jobs: Jobs = field(default_factory=Jobs)
    history: list[_Step] = field(default_factory=list)  # of the draft's file, for Undo
    _unsaved: Unsaved = field(default_factory=Unsaved)
    set_aside: Analysis | None = None  # the user's own file, while a sample is on show
    opened_study: StudyFile | None = None  # until its own data arrive
    study_waits: bool = False  # it has not been applied to any file yet
    model: ModelFile | None = None  # opened on the Patient page, in place of the cohort's own
    model_target: Target | None = None
    consultation: Consultation | None = None
    goals: GoalsFile | None = None  # the clinic's, which outlast a patient and a model
    batch: Source | None = None  # a file to score
    batch_choices: BatchChoices = field(default_factory=BatchChoices)
    private_store: Store = field(default_factory=Store)  # for `batch`: a sample's store is shared

    @property
    def study(self) -> Study:
        return self.analysis.study

    @property
    def unsaved(self) -> Unsaved:
        if self._unsaved.data != self.draft.source.digest:
            self._unsaved = Unsaved(self.draft.source.digest)
        return self._unsaved

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        sources = [*self._held(Source), *(each.source for each in self._held(Analysis))]
        files = {id(source): len(source.content) for source in sources}
        return _LEAST_BYTES + sum(files.values()) + sum(store.size for store in self._stores())

    def open(self, source: Source) -> None:
        """Start a draft on an uploaded file, with a store of its own, under the study that is meant for it."""
        earlier, self.set_aside = self.set_aside or self.draft, None
        # A corrected copy of the same file keeps all that was said about it.
        is_copy = earlier.sample is None and earlier.source.name == source.name
        self.propose(Analysis(source, earlier.study if is_copy else Study()))
        saved = self.opened_study
        if saved and (saved.data_digest == source.digest or (self.study_waits and suits(saved, self.draft))):
            self.apply_study()

    def open_study(self, saved: StudyFile) -> None:
        """It goes to its own data, or to a file that suits it and has no set-up to lose. Otherwise it waits."""
        self.opened_study, self.study_waits = saved, True
        if self.set_aside and self.set_aside.source.digest == saved.data_digest:
            self.show_instead(self.set_aside)
        elif self.draft.source.digest != saved.data_digest:
            for key, sample in samples().items():
                if sample.source().digest == saved.data_digest:
                    self.show_instead(open_sample(key))
        is_own = self.draft.source.digest == saved.data_digest
        if is_own or (not self.draft.study.outcomes and suits(saved, self.draft)):
            self.apply_study()

    def apply_study(self) -> None:
        if (saved := self.opened_study) is None:
            return
        if saved.data_digest == self.draft.source.digest:
            self.propose(replace(self.draft, study=saved.study, changes=()))
            self.opened_study = None
        else:
            self.propose(reopen(saved, self.draft.source))
        self.study_waits = False
        if self.problem is None:
            self.target = self.analysis.first_usable(saved.chosen)

    def show_instead(self, analysis: Analysis) -> None:
        """Switch between the samples and the user's own file."""
        if analysis.sample is None:
            self.set_aside = None
        elif self.draft.sample is None:
            self.set_aside = self.draft
            self.draft.store.clear()
        self.propose(analysis)

    def propose(self, draft: Analysis) -> None:
        before, self.draft = self._step(), draft
        try:
            draft.table.get()
            self._adopt(draft)
        except InputError as error:
            self.problem = str(error)
        else:
            self.problem = None
        self._remember(before)

    def change(self, **settings: Any) -> None:
        """Change the loaded study, or raise InputError and leave it as it was."""
        before = self._step()
        self._adopt(self.analysis.changed(**settings))
        if self.problem is None:
            self.draft = self.analysis
        elif self.draft.source == self.analysis.source:
            self.draft = self.draft.changed(**settings)
        self._remember(before)

    def undo(self) -> list[str]:
        """Take back the latest change to the study. Returns the names of the fields that it had changed."""
        if not self.history:
            return []
        step, now = self.history.pop(), self._step()
        self._adopt(step.analysis)
        self.draft, self.problem, self.target = step.draft, step.problem, step.target
        return _changed_fields(step, now)

    def open_model(self, model: ModelFile | None) -> None:
        self.model, self.consultation = model, None
        self.model_target = model.targets[0].target if model else None

    def forget_results(self) -> None:
        """Let go of all that can be computed again."""
        for store in self._stores():
            store.clear()

    def erase(self) -> None:
        """In place, because Streamlit's widgets go on holding the tab."""
        self.jobs.cancel_all()
        self.forget_results()
        vars(self).update(vars(on_the_sample()))

    def _held(self, kind: type[Any]) -> list[Any]:
        return [value for value in vars(self).values() if isinstance(value, kind)]

    def _stores(self) -> set[Store]:
        return {*self._held(Store), *(each.store for each in self._held(Analysis) if each.sample is None)}

    def _step(self) -> _Step:
        return _Step(self.analysis, self.draft, self.problem, self.target)

    def _remember(self, before: _Step) -> None:
        if before.draft.source.key != self.draft.source.key:
            self.history = []
        elif _changed_fields(before, self._step()):
            self.history = [*self.history, before][-_STEPS_BACK:]

    def _adopt(self, analysis: Analysis) -> None:
        self.target = analysis.first_usable(self.target)
        if analysis.source.digest != self.analysis.source.digest:
            self.jobs.cancel_all()
            self.open_model(None)
        self.analysis = analysis


def _changed_fields(before: _Step, after: _Step) -> list[str]:
    same_draft = before.draft.study == after.draft.study
    old, new = (step.analysis.study if same_draft else step.draft.study for step in (before, after))
    return [name for name, value in old if value != getattr(new, name)]


def on_the_sample() -> Tab:
    analysis = open_sample()
    return Tab(analysis, analysis, analysis.first_usable())


def current() -> Tab:
    if "tab" not in st.session_state:
        st.session_state.tab = on_the_sample()
    return st.session_state.tab
