import os
import time
from concurrent.futures import wait

import psutil
import pytest

from diabcore.executor import Work, parallel, run_task
from diabcore.stage import Stage, Store
from diabcore.workers import Pool, Share, WorkerLost


@pytest.fixture(scope="module")
def pool():
    return Pool(cores=2, spares=1)


def die(times, tally):
    """Ends its process on the first `times` calls."""
    with tally.open("a") as file:
        file.write("x")
    if len(tally.read_text()) <= times:
        os._exit(1)
    return "done"


def die_twice(folder):
    from pathlib import Path

    return run_task(die, 2, Path(folder) / "tally")


def hold(started, release):
    """Occupies its worker until the file `release` exists."""
    started.with_suffix(".part").write_text(str(os.getpid()))
    started.with_suffix(".part").rename(started)
    while not release.exists():
        time.sleep(0.01)
    return os.getpid()


def pid_in(path):
    while not path.exists():
        time.sleep(0.01)
    return int(path.read_text())


def test_a_task_whose_worker_dies_is_tried_once_more(pool, tmp_path):
    assert Share(pool).submit(die, 1, tmp_path / "tally").result() == "done"


def test_a_second_death_fails_the_job_and_is_not_stored(pool, tmp_path):
    stage = Stage(Store(), die_twice, str(tmp_path))
    with parallel(Work(lambda: Share(pool))):
        with pytest.raises(WorkerLost, match="memory"):
            stage.get()
        assert (tmp_path / "tally").read_text() == "xx"
        assert not stage.ready
        assert stage.get() == "done"


def test_one_user_fills_every_core_but_blocks_nobody_and_cancels_alone(pool, tmp_path):
    greedy, other, release = Share(pool), Share(pool), tmp_path / "release"
    tasks, pids = [], []
    for name in "ab":
        tasks.append(greedy.submit(hold, tmp_path / name, release))
        pids.append(pid_in(tmp_path / name))
    third = greedy.submit(hold, tmp_path / "c", release)
    assert other.submit(os.getpid).result(60) not in pids
    assert not (tmp_path / "c").exists()

    tasks[0].cancel()
    pid_in(tmp_path / "c")  # which has taken the cancelled task's place
    assert not psutil.pid_exists(pids[0])
    release.touch()
    wait([third])
    assert tasks[1].result() == pids[1]


def test_a_command_is_one_of_its_own_workers_and_hears_of_its_errors():
    pool = Pool(cores=1, spares=0)
    pool.warm("math", with_this_process=True)
    assert Share(pool).submit(os.getpid).result() == os.getpid()
    with pytest.raises(ZeroDivisionError):
        Share(pool).submit(divmod, 1, 0).result()
