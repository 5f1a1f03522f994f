import threading
import time

import numpy as np
import pytest

from diabcore.clinic.model_building import model_file
from diabcore.errors import InputError
from diabcore.stage import Stage, Store, View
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


@pytest.mark.parametrize("length", [500, 1300, 2000])
def test_the_store_stays_in_bounds_by_dropping_what_was_used_longest_ago(length):
    store = Store(max_bytes=100_000)
    favourite, *others = (Stage(store, np.linspace, start, 1, length) for start in range(40))
    first = favourite.get()
    for stage in others:
        stage.get()
        assert favourite.get() is first
    kept = [stage.ready for stage in others]
    assert kept == sorted(kept)
    assert 50_000 < (sum(kept) + 1) * first.nbytes <= 100_000
    assert others[0].get()[0] == 1  # dropped, and made again


@pytest.mark.parametrize("arguments", [(lambda: 1,), (doubled, np.zeros(3))])
def test_what_a_key_cannot_describe_is_not_accepted(arguments):
    with pytest.raises(TypeError, match="cannot be part of a stage's key"):
        Stage(Store(), *arguments)


def test_one_changed_cell_is_a_different_analysis():
    frame = clinic(200)
    other = frame.assign(age=[99, *frame.age[1:]])
    assert model_file(analysis_of(frame)).key != model_file(analysis_of(other)).key


def test_a_view_takes_no_room_in_the_store():
    store = Store()
    whole = Stage(store, bytes, 1000)
    assert View(store, bytes, whole).get() == bytes(1000)
    assert store.size == 1000
