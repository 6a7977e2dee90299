import time

import numba
import pytest
from threadpoolctl import threadpool_limits

from harness.boosting.runtime import thread_pool
from harness.boosting.runtime.thread_pool import resolve_thread_count
from harness.boosting.runtime.threads import (
    AdaptiveRegionRunner,
    run_parallel_region,
    wait_at_barrier,
)


@numba.njit(nogil=True)
def pass_barrier(context):
    wait_at_barrier(context)


@pytest.mark.parametrize("failing_thread", [0, 1])
def test_exception_on_any_thread_reaches_caller(failing_thread):
    def run_thread(context):
        if context.thread_index == failing_thread:
            raise MemoryError
        pass_barrier(context)

    with pytest.raises(MemoryError):
        run_parallel_region(2, run_thread)


def test_waiting_thread_sleeps():
    def run_thread(context, delay):
        time.sleep(delay * context.thread_index)
        pass_barrier(context)

    run_parallel_region(2, run_thread, 0)  # compiles
    assert run_parallel_region(2, run_thread, 0.5) < 0.25  # CPU seconds


def test_regions_that_obtain_no_cpu_become_serial():
    runner, thread_counts = AdaptiveRegionRunner(2), []

    def run_thread(context):
        if context.thread_index == 0:
            thread_counts.append(context.n_threads)
            time.sleep(0.1)

    for _ in range(3):
        runner.run_region(run_thread)
    assert thread_counts == [2, 2, 1]


def test_first_parallel_batch_is_one_round():
    assert [AdaptiveRegionRunner(n).limit_batch(100) for n in (1, 2)] == [100, 1]


def test_thread_count_is_within_cpus_and_threadpool_limits(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(thread_pool, "_count_usable_cpus", lambda: 4)
    with threadpool_limits(4):
        assert [resolve_thread_count(n) for n in (None, 3, 99, -1, -2)] == [4, 3, 4, 4, 3]
    with threadpool_limits(2):
        assert [resolve_thread_count(n) for n in (None, 1, 3, -1)] == [2, 1, 2, 2]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with threadpool_limits(1):  # what the variable does to an OpenMP runtime
        assert [resolve_thread_count(n) for n in (None, 3)] == [1, 3]
