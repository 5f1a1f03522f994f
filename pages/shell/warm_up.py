"""The heavy libraries, and work done ahead so that the default sample's pages never keep anyone waiting.

Every thread loads those libraries by importing this module, which makes the others wait. Two threads that enter
them by different doors can each get a half-loaded module.
"""

from diabcore.study.analysis import open_sample
from diabcore.views.report.bundle import bundle
from diabcore.workers import POOL, Share
from pages.shell.background import Job


def warm_up() -> None:
    POOL.warm(bundle.__module__)
    Job(bundle(open_sample()), Share())
