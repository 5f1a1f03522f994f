"""The heavy libraries, and work done ahead so that the default sample's pages never keep anyone waiting.

Every thread loads those libraries by importing this module, which makes the others wait. Two threads that enter
them by different doors can each get a half-loaded module.
"""

from diabcore.export.bundle import bundle
from diabcore.study.analysis import open_sample
from diabcore.ui.background import Job


def warm_up() -> None:
    Job(bundle(open_sample()))
