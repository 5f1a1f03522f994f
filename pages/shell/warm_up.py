"""The heavy libraries, and work done ahead so that the default sample and small cohorts keep nobody waiting.

Every thread loads those libraries by importing this module, which makes the others wait. Two threads that enter
them by different doors can each get a half-loaded module.
"""

import pandas as pd

from diabcore.evaluation.settings import Resampling
from diabcore.study.analysis import open_sample
from diabcore.study.comparison import comparison
from diabcore.views.report.bundle import bundle
from diabcore.views.style import figure
from diabcore.workers import POOL, Share
from pages.shell.background import Job
from pages.shell.state import Tab

VALIDATING = "Validating the models"
_FEW_CELLS = 50_000  # a second or two of work


def warm_up() -> None:
    POOL.warm(bundle.__module__)
    figure().add_scatter(x=pd.Series([0])).add_bar().to_json()  # plotly loads its parts on first use
    Job(bundle(open_sample()), Share())


def validate_ahead(tab: Tab) -> None:
    """Start the Models page's job while the user still reads about their cohort."""
    analysis = tab.analysis
    if analysis.study.comparison.resampling == Resampling() and analysis.cohort(tab.target).get().X.size <= _FEW_CELLS:
        stage = comparison(analysis, tab.target)
        if not stage.ready and tab.jobs.find(stage, VALIDATING) is None:
            tab.jobs.start(stage, VALIDATING)
