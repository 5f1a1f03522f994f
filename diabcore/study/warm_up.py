"""Work done ahead, so that the default sample's pages never keep anyone waiting."""

from importlib import import_module

from diabcore.executor import WORKERS, parallel, process_pool
from diabcore.study.analysis import open_sample
from diabcore.study.model_building import model_file

_MODELS = "diabcore.study.comparison"


def warm_up() -> None:
    for _ in range(WORKERS):
        process_pool().submit(_load_models)
    analysis = open_sample()
    with parallel():
        model_file(analysis).get()
        import_module(_MODELS).comparison(analysis, analysis.first_usable()).get()


def _load_models() -> None:
    import_module(_MODELS)
