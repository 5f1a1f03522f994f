import math
import os
import threading

import pytest

from diabcore.errors import Cancelled
from diabcore.executor import Work, parallel, run_task, run_tasks, steps


def test_the_pool_gives_the_results_of_a_plain_loop_in_order():
    arguments = [(n,) for n in range(30, 0, -1)]
    with parallel() as work:
        assert run_tasks(math.factorial, arguments) == [math.factorial(n) for (n,) in arguments]
        assert run_task(os.getpid) != os.getpid()
    assert work.done >= 1
    assert run_task(os.getpid) == os.getpid()


def test_cancelling_stops_further_work():
    reached = []
    with parallel(Work(cancelled=threading.Event())) as work, pytest.raises(Cancelled):
        for step in steps(range(10)):
            reached.append(step)
            if step == 2:
                work.cancelled.set()
    assert reached == [0, 1, 2]


def test_nested_loops_share_out_the_progress():
    with parallel() as work:
        seen = [work.done for _ in steps(range(2)) for _ in steps(range(2))]
    assert [*seen, work.done] == [0, 0.25, 0.5, 0.75, 1]


def test_a_failed_task_fails_the_job():
    with parallel(), pytest.raises(ValueError, match="domain"):
        run_tasks(math.sqrt, [(1,), (-1,), (4,)])
