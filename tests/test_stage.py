import threading
import time

import numpy as np
import pytest

from diabcore.clinic.model_building import model_file
from diabcore.errors import InputError
from diabcore.stage import Stage, Store
from tests.cohorts import analysis_of, clinic

calls = []


def doubled(value):
    calls.append(value)
    time.sleep(0.01)
    if value < 0:
        raise InputError("Negative.")
    return 2 * value


@pytest.fixture(autouse=True)
def _forget_calls():
    calls.clear()


def test_a_stage_follows_its_parents():
    store = Store()
    assert [Stage(store, doubled, Stage(store, doubled, start)).get() for start in (1, 3, 1)] == [4, 12, 4]
    assert calls == [1, 2, 3, 6]


def test_threads_that_ask_together_share_one_computation():
    stage = Stage(Store(), doubled, 5)
    threads = [threading.Thread(target=stage.get) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert calls == [5]


def test_a_refusal_is_remembered():
    stage = Stage(Store(), doubled, -1)
    for _ in range(2):
        with pytest.raises(InputError, match="Negative"):
            stage.get()
    assert calls == [-1]


def test_the_store_drops_its_oldest_results_to_stay_in_bounds():
    store = Store(max_bytes=100_000)
    stages = [Stage(store, np.linspace, start, 1, 2000) for start in range(20)]
    for stage in stages:
        stage.get()
    assert [stage.ready for stage in stages] == [False] * 14 + [True] * 6


@pytest.mark.parametrize("arguments", [(lambda: 1,), (doubled, np.zeros(3))])
def test_what_a_key_cannot_describe_is_not_accepted(arguments):
    with pytest.raises(TypeError, match="cannot be part of a stage's key"):
        Stage(Store(), *arguments)


def test_one_changed_cell_is_a_different_analysis():
    frame = clinic(200)
    other = frame.assign(age=[99, *frame.age[1:]])
    assert model_file(analysis_of(frame)).key != model_file(analysis_of(other)).key
